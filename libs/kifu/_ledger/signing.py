"""The keys that sign a ledger's checkpoints."""

from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from kifu._keyring import SEQUENCER, KeyRing
from kifu._ledger.checkpoints import origin_of


class Signers(NamedTuple):
    origin: str
    keys: list[Ed25519PrivateKey]


def ledger_signers(ring: KeyRing, game: str) -> Signers:
    """The ring's first key and its current one, so that a rotation loses no witness."""
    part = ring.part_for(SEQUENCER)
    versions = dict.fromkeys([part.versions[0], part.current()])
    return Signers(origin_of(ring.id, game), [one.for_game(game).signer for one in versions])
