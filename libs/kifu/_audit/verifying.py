"""The verdict on one match: its chain first, then its replay."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from kifu._audit.chain import Chain, drop_unknown_fields
from kifu._audit.replaying import Replayed, replay
from kifu._domain.entry import BrokenHistory, decode_body, ending_of, open_envelope
from kifu._errors import SetupError
from kifu._games import load_game
from kifu.rules import Game
from kifu.v1.entry_pb2 import StoredEntry
from kifu.v1.record_pb2 import Verification


class Unpacked(NamedTuple):
    bodies: list[bytes]
    signature: bytes
    key_id: str
    faults: list[BrokenHistory]


def verify_stored(game: Game, stored: Sequence[bytes], public_key: bytes) -> Verification:
    """Check an ended match. Each of `stored` is an encoded StoredEntry."""
    unpacked = unpack(stored)
    chain = Chain(unpacked.bodies, unpacked.signature, public_key, may_run=False)
    return judge(game, chain, unpacked.faults)


def unpack(stored: Sequence[bytes]) -> Unpacked:
    bodies, faults, entry = [], [], StoredEntry()
    for version, data in enumerate(stored, 1):
        try:
            entry = open_envelope(data, version)
        except BrokenHistory as fault:
            entry = StoredEntry()
            faults.append(fault.with_traceback(None))
        if drop_unknown_fields(entry):
            faults.append(BrokenHistory(version, "it has a field that the format does not"))
        if entry.signature and version < len(stored):
            faults.append(_signed_early(version, entry))
        if entry.key_id and not entry.signature:
            faults.append(BrokenHistory(version, "it names a key, but is not signed"))
        bodies.append(entry.body)
    return Unpacked(bodies, entry.signature, entry.key_id, faults)


def _signed_early(version: int, entry: StoredEntry) -> BrokenHistory:
    with suppress(BrokenHistory):
        if ending_of(decode_body(entry.body).body):
            return BrokenHistory(version + 1, "it comes after the match's end")
    return BrokenHistory(version, "it is signed, but is not the last entry")


def judge(
    game: Game | None,
    chain: Chain,
    other_faults: Iterable[BrokenHistory] = (),
    *,
    seed: bytes | None = None,
    replayed: Replayed | None = None,
) -> Verification:
    """The earliest fault decides. `seed` is for a match that has not revealed its own.

    `replayed` is filled in as the commands are played again.
    """
    faults = [*other_faults, *filter(None, [chain.fault])]
    missing = _missing_rules(game, chain) if chain.bodies else None
    if game and chain.bodies and not missing:
        if chain.bodies[0].header.game != game.id:
            faults.append(BrokenHistory(1, f"it does not open a match of {game.id}"))
        elif seed := seed or chain.revealed_seed():
            try:
                replay(game, chain, seed, replayed or Replayed())
            except BrokenHistory as fault:
                faults.append(fault.with_traceback(None))
        else:
            missing = "it still runs, and the key of its seed is not at hand"
    verdict = Verification(
        sound=not missing,
        rules_missing=bool(missing),
        why=missing or "",
        entries=len(chain.encoded),
        entropy_seats=chain.entropy_seats(),
    )
    for each in faults:
        blame(verdict, each)
    return verdict


def blame(verdict: Verification, fault: BrokenHistory) -> None:
    """Make this the verdict's fault, unless it has one that is as early."""
    if not 0 < verdict.bad_version <= fault.version:
        verdict.sound = verdict.rules_missing = False
        verdict.bad_version = fault.version
        verdict.why = fault.why.encode(errors="replace").decode()
        verdict.ClearField("entropy_seats")


@lru_cache(maxsize=64)
def find_game(game_id: str) -> Game | None:
    """None for a game that is not installed, or does not load."""
    try:
        return load_game(game_id)
    except SetupError:
        return None


def _missing_rules(game: Game | None, chain: Chain) -> str | None:
    header = chain.bodies[0].header
    if chain.needs_later_kifu:
        return chain.needs_later_kifu
    if game is None:
        return f"the game {header.game} is not installed, or does not load"
    if game.rules_of(header.rules_version) is None:
        return f"version {header.rules_version} of the rules of {header.game} is not installed"
    return None
