"""Folds batches of a game's log into one generation: rows and checkpoint in one transaction."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, decode
from kifu._domain.fold import fold_summary
from kifu._domain.summary import Summary
from kifu._eventstore import LogEntry
from kifu._sql import Database
from kifu.v1.table_pb2 import STATUS_PLAYING
from kifu_projection import generations, match_store, tallies
from kifu_projection.generations import Checkpoint
from kifu_projection.match_store import MatchRow
from kifu_projection.storage import write_rows
from kifu_projection.tables import set_aside

_MOST_CACHED = 20_000


class SetAside(NamedTuple):
    """A match whose rows stay as they were before its first bad entry."""

    match_id: str
    position: int
    why: str


class Projector:
    """Once `apply` has raised, its cache is ahead of the tables: make another."""

    def __init__(self, database: Database, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._database = database
        # True for as long as nobody else moves the checkpoint, which every batch checks.
        self._running: OrderedDict[str, MatchRow] = OrderedDict()

    async def apply(self, batch: Sequence[LogEntry]) -> list[SetAside]:
        """Raises `Overtaken`, having written nothing, unless the stored checkpoint is ours."""
        old = self.checkpoint
        new = old.past(batch)
        # Outside the transaction, which during a rebuild leaves SQLite's lock free for live play.
        entries = list(map(_decoded, batch))

        def write(connection: Connection) -> list[SetAside]:
            generations.advance(connection, old, new)
            changes = _Changes(self._running, self._recall(connection, batch))
            changes.fold(batch, entries)
            changes.save(connection, old.generation)
            return changes.faults

        faults = await self._database.write(write)
        self.checkpoint = new
        while len(self._running) > _MOST_CACHED:
            self._running.popitem(last=False)
        return faults

    def _recall(self, connection: Connection, batch: Sequence[LogEntry]) -> set[str]:
        """Cache the batch's matches, and give those that have been set aside."""
        generation, running = self.checkpoint.generation, self._running
        missing = {stored.match_id for stored in batch if stored.match_id not in running}
        skipped = match_store.set_aside_among(connection, generation, missing)
        numbers = match_store.numbers_of(connection, generation, missing - skipped)
        for row in match_store.load(connection, generation, numbers):
            running[row.match.terms.match_id] = row
        return skipped


def _decoded(stored: LogEntry) -> DecodedEntry | BrokenHistory:
    try:
        return decode(stored.data, stored.match_id)
    except BrokenHistory as fault:
        return fault


class _Changes:
    """All that one batch does, with one write for each match however many entries it has."""

    def __init__(self, running: OrderedDict[str, MatchRow], skipped: set[str]) -> None:
        self.faults: list[SetAside] = []
        self._running = running
        self._skipped = skipped
        self._stored: dict[str, Summary | None] = {}
        """Each match that the batch changes, as it was before."""
        self._ended: list[Summary] = []

    def fold(
        self, batch: Sequence[LogEntry], entries: Sequence[DecodedEntry | BrokenHistory]
    ) -> None:
        running, skipped = self._running, self._skipped
        for (match_id, position, _), entry in zip(batch, entries, strict=True):
            if match_id in skipped:
                continue
            number, before = running.get(match_id) or (position, None)
            try:
                if isinstance(entry, BrokenHistory):
                    raise entry
                if before and before.ended and entry.body.version == 1:
                    # A second start: see `EventStore.second_starts`. The sequencer reports it.
                    self._ended.append(before)
                    continue
                match = fold_summary(before, entry)
            except (BrokenHistory, UnknownVersion) as error:
                version = before.version + 1 if before else 1
                why = error.why if isinstance(error, BrokenHistory) else error
                self.faults.append(SetAside(match_id, position, f"version {version}: {why}"))
                skipped.add(match_id)
                continue
            running[match_id] = MatchRow(number, match)
            self._stored.setdefault(match_id, before)
            if match.ended:
                self._ended.append(match)

    def save(self, connection: Connection, generation: int) -> None:
        running = self._running
        changes = [(before, running[match_id]) for match_id, before in self._stored.items()]
        for match_id in self._stored:
            running.move_to_end(match_id)
        match_store.save_summaries(connection, generation, [row for _, row in changes])
        # While a match is being played, neither its status nor its players change.
        relisted = [
            (before, row)
            for before, row in changes
            if not (before and before.status == row.match.status == STATUS_PLAYING)
        ]
        match_store.save_listings(connection, generation, relisted)
        tallies.add_tallies(connection, generation, relisted)
        faults = [(generation, *fault) for fault in self.faults]
        write_rows(connection, set_aside, faults, changing_from="position")
        for match_id in self._skipped.union(match.terms.match_id for match in self._ended):
            running.pop(match_id, None)
