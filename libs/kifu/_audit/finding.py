"""The verdict on a record file: its bytes, its readable part, its signer and any receipts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from kifu._audit.chain import Chain
from kifu._audit.files import RecordFile, Unreadable, parse_record, read_text
from kifu._audit.readable import LaterSchema, check_readable
from kifu._audit.trust import SignedHash, Signer, check_receipts, is_pinned
from kifu._audit.verifying import blame, find_game, judge
from kifu._domain.entry import BrokenHistory
from kifu.rules import Game


class Verdict(IntEnum):
    """Each value is the exit status of `kifu verify`."""

    SOUND = 0
    NOT_SOUND = 1
    NOT_A_RECORD = 2
    RULES_MISSING = 3


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    why: str = ""
    bad_version: int = 0
    match_id: str = ""
    game: str = ""
    rules_version: int = 0
    entries: int = 0
    public_key: str = ""
    signer_checked: bool = False
    receipts: int = 0
    """How many of those given are of this match."""
    # The rest is known only if no fault was found.
    players: tuple[str, ...] = ()
    entropy_seats: tuple[int, ...] = ()
    outcome: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Examiner:
    most_bytes: int
    signers: Sequence[Signer] = ()
    receipts: Mapping[str, Sequence[SignedHash]] = field(default_factory=dict)
    """By match id."""
    games: Callable[[str], Game | None] = find_game

    def read(self, name: str) -> RecordFile:
        return parse_record(read_text(name, self.most_bytes))

    def examine_file(self, name: str) -> Finding:
        try:
            return self.examine(self.read(name))[0]
        except Unreadable as error:
            return Finding(Verdict.NOT_A_RECORD, str(error))
        except MemoryError:
            return Finding(Verdict.NOT_A_RECORD, "there is not enough memory to read it")

    def examine(self, record: RecordFile) -> tuple[Finding, Chain]:
        """Raises `Unreadable`."""
        chain = Chain(record.bodies, record.signature, record.public_key, may_run=False)
        if not chain.bodies:
            found = judge(None, chain)
            return Finding(Verdict.NOT_SOUND, found.why, 1, entries=found.entries), chain
        match_id, header = chain.bodies[0].match_id, chain.bodies[0].header
        game = self.games(header.game)
        found = judge(game, chain)
        try:
            has_rules = game and game.rules_of(header.rules_version)
            check_readable(record, chain, game if has_rules else None, self.most_bytes)
        except BrokenHistory as fault:
            blame(found, fault)
        except LaterSchema as later:
            if found.sound:
                found.sound, found.rules_missing, found.why = False, True, str(later)
        if self.signers and not is_pinned(self.signers, record.public_key, match_id):
            why = f"it is signed by a key that --key does not give for {header.game}"
            blame(found, BrokenHistory(len(record.bodies), why))
        receipts = self.receipts.get(match_id, ())
        try:
            check_receipts(chain, record.public_key, receipts)
        except BrokenHistory as fault:
            blame(found, fault)

        verdict = Verdict.RULES_MISSING if found.rules_missing else Verdict.SOUND
        ending = None if found.bad_version else chain.ending
        finding = Finding(
            Verdict.NOT_SOUND if found.bad_version else verdict,
            found.why,
            found.bad_version,
            match_id,
            header.game,
            header.rules_version,
            found.entries,
            record.public_key.hex(),
            signer_checked=bool(self.signers),
            receipts=len(receipts),
            players=tuple(seat.player_id for seat in ending.seats) if ending else (),
            entropy_seats=tuple(found.entropy_seats),
            outcome=record.fields["outcome"] if ending else None,
        )
        return finding, chain
