"""Verifies matches as the log stores them, running ones too, and adds up what was found."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from kifu._audit.chain import Chain
from kifu._audit.discrepancies import MOST_LISTED
from kifu._audit.odds import Odds
from kifu._audit.patterns import Sample
from kifu._audit.replaying import Replayed
from kifu._audit.sweep import Gathered
from kifu._audit.times import Downtime
from kifu._audit.trust import PinnedKeys
from kifu._audit.verifying import blame, find_game, judge, unpack
from kifu._domain.entry import BrokenHistory
from kifu._domain.proof import match_seed
from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._ledger.checkpoints import verifier_key
from kifu._ledger.signing import ledger_signers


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
    ledger: Sequence[str] = ()
    """The verifier keys of its ledger."""

    @classmethod
    def of(cls, game: str, ring: KeyRing | None, pinned: PinnedKeys | None = None) -> "GameKeys":
        """Raises `SetupError` if `ring` is a part that lacks the game's keys.

        `pinned` keys stand in for the ring's public ones.
        """
        versions = ring.part_for_game(game).versions if ring else ()
        public = {g.id: g.public_key for g in versions if g.signing}
        ledger = pinned.ledger_keys if pinned else ()
        if pinned and pinned.signers:
            public = {s.key_id: s.public_key for s in pinned.signers if s.game == game}
        if ring and not ledger:
            with suppress(SetupError):
                origin, signers = ledger_signers(ring, game)
                ledger = [verifier_key(origin, signer) for signer in signers]
        return cls(game, public, {g.id: bytes.fromhex(g.seed) for g in versions if g.seed}, ledger)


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
    samples: list[Sample] = field(default_factory=list)
    """Of the same matches. `merge` leaves them behind."""
    credits: int = 0
    """Matches that got time back for an outage."""

    def merge(self, other: "Tally") -> None:
        self.ended += other.ended
        self.running += other.running
        self.credits += other.credits
        self.not_replayed += other.not_replayed
        self.odds.merge(other.odds)
        listed = {fault.match_id for fault in self.faults} if other.faults else set()
        new = [fault for fault in other.faults if fault.match_id not in listed]
        self.not_sound += other.not_sound - (len(other.faults) - len(new))
        self.faults += new[: MOST_LISTED - len(self.faults)]


def tally_matches(keys: GameKeys, matches: Iterable[Gathered], downtime: Downtime | None) -> Tally:
    """Without `downtime`, matches' word on outages is taken."""
    tally = Tally()
    for match in matches:
        _add(tally, keys, match, downtime)
    return tally


def _add(tally: Tally, keys: GameKeys, match: Gathered, downtime: Downtime | None) -> None:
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
    replayed = Replayed()
    verdict = judge(find_game(keys.game), chain, faults, seed=seed, replayed=replayed)
    if downtime and not verdict.bad_version:
        try:
            downtime.check(chain.bodies)
        except BrokenHistory as fault:
            blame(verdict, fault)
    tally.credits += any(body.command.HasField("extend_clock") for body in chain.bodies)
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
        for draw in replayed.draws:
            tally.odds.add(draw.bound, draw.result)
        tally.samples.append(Sample.of(chain.bodies, replayed))
