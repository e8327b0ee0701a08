"""Verifies matches as the log stores them, running ones too, and adds up what was found."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kifu._audit.chain import Chain
from kifu._audit.odds import Odds
from kifu._audit.sweep import Gathered
from kifu._audit.trust import Signer
from kifu._audit.verifying import find_game, judge, unpack
from kifu._domain.entry import BrokenHistory
from kifu._domain.proof import match_seed
from kifu._keyring import KeyRing

MOST_LISTED = 1000
"""Faults beyond this many for one game are only counted."""


class Fault(NamedTuple):
    match_id: str
    version: int
    why: str


@dataclass(frozen=True)
class GameKeys:
    """What an audit knows of one game's keys, by key id."""

    game: str
    public: Mapping[str, bytes]
    seeds: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, game: str, ring: KeyRing | None, signers: Sequence[Signer] = ()) -> "GameKeys":
        """`ring` is that game's part. Pinned `signers` stand in for its public keys."""
        versions = ring.versions if ring else ()
        public = {g.id: g.public_key for g in versions if g.signing}
        if signers:
            public = {s.key_id: s.public_key for s in signers if s.game == game}
        return cls(game, public, {g.id: bytes.fromhex(g.seed) for g in versions if g.seed})


@dataclass
class Tally:
    ended: int = 0
    running: int = 0
    not_sound: int = 0
    faults: list[Fault] = field(default_factory=list)
    not_replayed: Counter[str] = field(default_factory=Counter)
    """Matches with no fault whose commands could not be played again, by cause."""
    odds: Odds = field(default_factory=Odds)
    """Of sound matches that have ended. A running match's draws may be secrets."""

    def merge(self, other: "Tally") -> None:
        self.ended += other.ended
        self.running += other.running
        self.not_replayed += other.not_replayed
        self.odds.merge(other.odds)
        listed = {fault.match_id for fault in self.faults} if other.faults else set()
        new = [fault for fault in other.faults if fault.match_id not in listed]
        self.not_sound += other.not_sound - (len(other.faults) - len(new))
        self.faults += new[: MOST_LISTED - len(self.faults)]


def tally_matches(keys: GameKeys, matches: Iterable[Gathered]) -> Tally:
    tally = Tally()
    for match in matches:
        _add(tally, keys, match)
    return tally


def _add(tally: Tally, keys: GameKeys, match: Gathered) -> None:
    bodies, signature, key_id, faults = unpack(match.stored)
    if signature and key_id not in keys.public:
        faults.append(BrokenHistory(len(bodies), f"it names an unknown key, {key_id[:64]!r}"))
    chain = Chain(bodies, signature, keys.public.get(key_id, b""), may_run=True)
    seed = None
    if chain.bodies:
        first = chain.bodies[0]
        if first.match_id != match.match_id:
            faults.append(BrokenHistory(1, "the entry belongs to another match"))
        elif seed_key := keys.seeds.get(first.header.key_id):
            seed = match_seed(seed_key, first.match_id, first.header.nonce)
            if not chain.commits_to(seed):
                seed = None
                faults.append(BrokenHistory(1, "it commits to a seed that its key does not give"))
    draws: list[tuple[int, int]] = []
    verdict = judge(
        find_game(keys.game), chain, faults, seed=seed, observer=lambda *draw: draws.append(draw)
    )
    if not match.again:
        ended = bool(signature or chain.ending)
        tally.ended += ended
        tally.running += not ended
    if verdict.bad_version:
        tally.not_sound += 1
        tally.faults.append(Fault(match.match_id, verdict.bad_version, verdict.why))
    elif verdict.rules_missing:
        tally.not_replayed[verdict.why] += 1
    elif chain.ending:
        for bound, result in draws:
            tally.odds.add(bound, result)
