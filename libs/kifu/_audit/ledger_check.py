"""Holds a game's log against its ledger: the same creations and endings, in the same order."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kifu._audit.discrepancies import Discrepancies
from kifu._audit.witnesses import Sighting, check_sightings
from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, decode_body, ending_of
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._eventstore.follow import HistoryLost
from kifu._eventstore.reading import fingerprint
from kifu._ledger.batches import Batch, check_root, leaves_in, read_batches
from kifu._ledger.checkpoints import BadCheckpoint, Checkpoint, verify
from kifu._ledger.entry_leaves import creation_leaf, ending_leaf
from kifu._ledger.leaves import CREATED, ENDED, VOIDED, decode_leaf, kind_of
from kifu._ledger.tree import Frontier
from kifu.v1.ledger_pb2 import LedgerBatch, LedgerLeaf

_SCHEMA = """
CREATE TABLE ledger (match_id, kind, number INTEGER UNIQUE, data, PRIMARY KEY (match_id, kind));
CREATE TABLE logged (match_id, kind, part, position, data, PRIMARY KEY (match_id, kind));
CREATE TABLE unfinished (match_id PRIMARY KEY, first_body);
"""
_IN_LEDGER = """
SELECT match_id, kind, number, ledger.data, part, position, logged.data
FROM ledger LEFT JOIN logged USING (match_id, kind) WHERE kind != 'voided' ORDER BY number
"""
_ONLY_IN_LOG = """
SELECT match_id, kind, part, position FROM logged LEFT JOIN ledger USING (match_id, kind)
WHERE number IS NULL ORDER BY part, position
"""
_NOWHERE = LedgerBatch.Reached()
_NOUNS = {CREATED: "creation", ENDED: "ending", VOIDED: "voiding"}


class LedgerState(NamedTuple):
    checkpoint: Checkpoint
    note: str
    signer_checked: bool
    trailing: int
    """Creations and endings that the sequencer had not got to."""


class LedgerCheck:
    """Call `read_ledger`, then `add` with each entry of the log, then `finish`."""

    def __init__(self, game: str, found: Discrepancies) -> None:
        self.voided: set[str] = set()
        self.merged: dict[int, int] = {}
        """For each partition, the position up to which a restore merged it from several."""
        self._game = game
        self._found = found
        self._head: Batch | None = None
        self._reached: dict[int, LedgerBatch.Reached] = {}
        self._signer_checked = False
        # SQLite keeps a database with no name in a temporary file, behind a small cache.
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    async def read_ledger(
        self, store: EventStore, until: int, keys: Sequence[str], sightings: Sequence[Sighting]
    ) -> None:
        """Up to the batch at `until`. With no `keys`, those that the ledger gives are believed."""
        tree, roots = Frontier(), {one.checkpoint.size: b"" for one in sightings}
        try:
            async for batch in read_batches(store, self._game, 0, until):
                for (number, leaf), data in zip(leaves_in(batch), batch.body.leaves, strict=True):
                    tree.append(data)
                    if tree.size in roots:
                        roots[tree.size] = tree.root
                    self._keep(number, leaf, data)
                check_root(tree, batch)
                reached = {one.partition: one for one in batch.body.reached}
                was_merged = len(self._reached) > 1 or self.merged
                if was_merged and len(self._reached) != len(reached):
                    self.merged = {number: one.position for number, one in reached.items()}
                self._head, self._reached = batch, reached
        except HistoryLost as error:
            self._found.add("bad_ledger", str(error).removesuffix("."))
        if head := self._head:
            try:
                verify(head.body.note, keys or head.body.keys)
                self._signer_checked = bool(keys)
            except BadCheckpoint as error:
                self._found.add("bad_ledger", f"the last checkpoint does not hold, as {error}")
        check_sightings(sightings, head.checkpoint if head else None, roots, self._found)

    def _keep(self, number: int, leaf: LedgerLeaf, data: bytes) -> None:
        kind, match_id = kind_of(leaf), leaf.match_id
        insert = "INSERT OR IGNORE INTO ledger VALUES (?, ?, ?, ?)"
        if not self._db.execute(insert, [match_id, kind, number, data]).rowcount:
            why = f"leaf {number} is a second {_NOUNS[kind]} of {match_id}"
            self._found.add("bad_ledger", why, match_id)
        elif kind == VOIDED:
            self.voided.add(match_id)
            query = "SELECT data FROM ledger WHERE match_id = ? AND kind = ?"
            ended = self._db.execute(query, [match_id, ENDED]).fetchone()
            if not ended or decode_leaf(ended[0]).hash != leaf.hash:
                why = f"leaf {number} voids an ending of {match_id} that no earlier leaf has"
                self._found.add("bad_ledger", why, match_id)

    def add(self, part: int, stored: LogEntry, entry: DecodedEntry) -> None:
        """`part` is the number of the entry's partition."""
        if self._head is None:
            return
        reached, db, match_id = self._reached.get(part, _NOWHERE), self._db, stored.match_id
        if stored.position == reached.position and fingerprint(stored) != reached.fingerprint:
            why = f"the log has another entry at position {stored.position} than the ledger read"
            self._found.add("rewritten", f"{why} there")
        # An entry that gives no leaf is named when its match is verified.
        with suppress(BrokenHistory, UnknownVersion):
            if entry.body.version == 1:
                self._logged(part, stored, creation_leaf(entry))
                insert = "INSERT OR IGNORE INTO unfinished VALUES (?, ?)"
                db.execute(insert, [match_id, entry.encoded])
            if ending_of(entry.body):
                take = "DELETE FROM unfinished WHERE match_id = ? RETURNING first_body"
                for (first,) in db.execute(take, [match_id]).fetchall():
                    self._logged(part, stored, ending_leaf(entry, decode_body(first).body))

    def _logged(self, part: int, stored: LogEntry, leaf: LedgerLeaf) -> None:
        row = stored.match_id, kind_of(leaf), part, stored.position, leaf.SerializeToString()
        self._db.execute("INSERT OR IGNORE INTO logged VALUES (?, ?, ?, ?, ?)", row)

    def finish(self, ends: Mapping[Partition, int]) -> LedgerState | None:
        """None if the game has no ledger."""
        if (head := self._head) is None:
            return None
        self._compare_leaves()
        trailing = 0
        for match_id, kind, part, position in self._db.execute(_ONLY_IN_LOG):
            if position > self._reached.get(part, _NOWHERE).position:
                trailing += 1
            else:
                why = f"the ledger lacks the {_NOUNS[kind]} of {match_id}, at position {position}"
                self._found.add("left_out", why, match_id)
        for partition, end in ends.items():
            if (read := self._reached.get(partition.number, _NOWHERE).position) > end:
                why = f"the log of {partition} ends at position {end}"
                self._found.add("rollback", f"{why}, but the ledger had read it up to {read}")
        return LedgerState(head.checkpoint, head.body.note, self._signer_checked, trailing)

    def _compare_leaves(self) -> None:
        named: set[str] = set()
        last: dict[int, tuple[int, str]] = {}
        for match_id, kind, number, data, part, position, logged in self._db.execute(_IN_LEDGER):
            if match_id in named:
                continue
            subject, count = f"the {_NOUNS[kind]} of {match_id}", self._found.count
            held = f"the ledger has {subject} as leaf {number}"
            if position is None and kind == CREATED:
                self._found.add("missing", f"{held}, but the log does not have it", match_id)
            elif position is None:
                why = f"{held}, but the log does not have its version {decode_leaf(data).version}"
                self._found.add("cut_off", why, match_id)
            elif data != logged and (ours := decode_leaf(data)) != (theirs := decode_leaf(logged)):
                what = "terms or result" if ours.hash == theirs.hash else "hash"
                self._found.add("rewritten", f"{held}, with another {what} than the log", match_id)
            elif position > self.merged.get(part, 0):
                last_position, last_subject = last.get(part, (0, ""))
                if position < last_position:
                    why = f"{held}, after {last_subject}, but the log has it before that"
                    self._found.add("order", why, match_id)
                last[part] = position, subject
            if self._found.count > count:
                named.add(match_id)
