"""The verdict on a record file: its bytes, its readable part, its signer and any receipts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from kifu._audit.chain import Chain
from kifu._audit.facts import Facts, facts_of
from kifu._audit.files import RecordFile, Unreadable, parse_record, read_text
from kifu._audit.patterns import Sample
from kifu._audit.readable import LaterSchema, check_readable
from kifu._audit.receipts import SignedHash, check_receipts
from kifu._audit.replaying import Replayed
from kifu._audit.trust import Signer, is_pinned
from kifu._audit.verifying import blame, find_game, judge
from kifu._domain.entry import BrokenHistory
from kifu._ledger.entry_leaves import ending_leaf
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
    first_receipt: bool = False
    """Whether one is of entry 1, which fixes the seed."""
    noted_seats: tuple[int, ...] = ()
    """The seats whose entropy, as the draws use it, is noted on one."""
    last_hash: bytes = b""
    """Empty unless the chain and its signature hold."""
    # The rest is known only if no fault was found.
    players: tuple[str, ...] = ()
    entropy_seats: tuple[int, ...] = ()
    outcome: Mapping[str, object] | None = None
    facts: Facts | None = None
    ending_leaf: bytes = b""
    """What the ledger must say of the match's end."""
    sample: Sample = field(default_factory=Sample)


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
        found = judge(game, chain, replayed=(replayed := Replayed()))
        game = game if game and game.rules_of(header.rules_version) else None
        try:
            check_readable(record, chain, game, self.most_bytes)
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
        facts = facts_of(chain, game) if ending else None
        leaf = ending_leaf(chain.entries[-1], chain.bodies[0]) if facts else None
        noted = {receipt.entropy for receipt in receipts if receipt.entropy}
        used = enumerate(facts.entropies if facts else ())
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
            first_receipt=any(receipt.version == 1 for receipt in receipts),
            noted_seats=tuple(seat for seat, entropy in used if entropy in noted),
            last_hash=b"" if chain.fault else chain.entries[-1].hash,
            players=tuple(seat.player_id for seat in ending.seats) if ending else (),
            entropy_seats=tuple(found.entropy_seats),
            outcome=record.fields["outcome"] if ending else None,
            facts=facts,
            ending_leaf=leaf.SerializeToString() if leaf else b"",
            sample=Sample.of(chain.bodies, replayed) if ending else Sample(),
        )
        return finding, chain
