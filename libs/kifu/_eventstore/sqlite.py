"""The event store in one SQLite file: a table for each partition, with positions as row ids."""

import asyncio
import json
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from kifu._eventstore.bell import Bell, Bells
from kifu._eventstore.contract import (
    LOG,
    PAGE_BYTES,
    Conflict,
    EventStore,
    LogEntry,
    StoreUnavailable,
    check_position,
    check_restorable,
)
from kifu._eventstore.layout import BackEnd, Edge, stored_name
from kifu._eventstore.sqlite_file import LogFile, unavailable
from kifu._partitions import Partition, partition_of

# Few enough for every size of INSERT to stay in the statement cache.
_ROWS_PER_INSERT = 200
# Each commit takes the interpreter's lock from the loop a dozen times. So after one of this many
# appends, when the loop has other work anyway, the next gathers for longer.
_BUSY_APPENDS, _GATHER_SECONDS = 16, 0.012
_LOAD_PAGE = 1000
# Appends wait while a trim has the lock.
_TRIMMED_AT_ONCE = 500


class _Append(NamedTuple):
    partition: Partition
    match_id: str
    data: bytes
    after: int
    answer: "asyncio.Future[int]"


class SqliteEventStore(BackEnd):
    """Appends share a commit. Reads run on the event loop, a bounded page at a time: with a
    write-ahead log they wait for no lock, and most cost less than a hop to a thread.
    """

    def __init__(
        self,
        file: Path | LogFile,
        *,
        seconds: float = 15,
        noun: str = LOG,
        partitions: int | None = None,
    ) -> None:
        """`seconds` is how long a write waits for another process's lock."""
        super().__init__(noun, partitions)
        self._file = file = file if isinstance(file, LogFile) else LogFile(file, seconds)
        self.path = file.path
        self._reader, self._writer, self._write = file.reader, file.writer, file.write
        self._prefix = "game_" if noun == LOG else f"{noun}_"
        self._bells = Bells()
        self._waiting: list[_Append] = []
        self._committing: asyncio.Task[None] | None = None

    def _beside(self, noun: str) -> EventStore:
        return SqliteEventStore(self._file, noun=noun)

    def _table(self, partition: Partition) -> str:
        return f'"{self._prefix}{stored_name(partition)}"'

    async def _make(self, partition: Partition) -> None:
        table, name = self._table(partition), stored_name(partition)
        index = f'"by_match_{name}"' if self.noun == LOG else f"by_id_{self._prefix}{name}"

        def create() -> None:
            self._writer.execute(
                f"CREATE TABLE IF NOT EXISTS {table}"
                " (position INTEGER PRIMARY KEY, match_id TEXT NOT NULL, data BLOB NOT NULL)"
            )
            self._writer.execute(f"CREATE INDEX IF NOT EXISTS {index} ON {table}(match_id)")

        await self._write(create)

    async def append(
        self,
        match_id: str,
        data: bytes,
        after: int,
        before_resend: Callable[[], Awaitable[None]] | None = None,
    ) -> int:
        partition = partition_of(match_id, self._count or await self.partition_count() or 1)
        check_position(after)
        answer: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Append(partition, match_id, data, after, answer))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_waiting())
        return await answer

    async def _commit_waiting(self) -> None:
        try:
            while batch := self._waiting:
                self._waiting = []
                await self._commit(batch)
                if len(batch) >= _BUSY_APPENDS:
                    await asyncio.sleep(_GATHER_SECONDS)
        finally:
            self._committing = None

    async def _commit(self, batch: list[_Append]) -> None:
        outcomes: Sequence[int | Exception]
        try:
            outcomes = await self._write(lambda: self._append_all(batch))
        except Exception as error:
            outcomes = [type(error)(*error.args) for _ in batch]
        for append, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, int):
                self._bells.ring(stored_name(append.partition), outcome)
            if append.answer.done():
                continue
            if isinstance(outcome, int):
                append.answer.set_result(outcome)
            else:
                append.answer.set_exception(outcome)

    def _append_all(self, batch: list[_Append]) -> list[int | Exception]:
        # Each SQLite call gives up the interpreter's lock, and a busy event loop is slow to hand
        # it back. So a batch takes two statements for each partition, however long it is.
        by_partition = defaultdict(list)
        for index, append in enumerate(batch):
            by_partition[append.partition].append((index, append))
        outcomes: list[int | Exception] = [0] * len(batch)
        for partition, appends in by_partition.items():
            if (
                found := self._tails(partition, {append.match_id for _, append in appends})
            ) is None:
                for index, _ in appends:
                    outcomes[index] = StoreUnavailable(
                        f"The {self.noun} of {partition} has not been made."
                    )
                continue
            position, tails = found
            rows = []
            for index, (_, match_id, data, after, _) in appends:
                if tails[match_id] == after:
                    outcomes[index] = tails[match_id] = position = position + 1
                    rows.append((match_id, position, data))
                else:
                    outcomes[index] = Conflict(match_id)
            self._insert(partition, rows)
        return outcomes

    def _tails(
        self, partition: Partition, match_ids: set[str]
    ) -> tuple[int, dict[str, int]] | None:
        last = f"SELECT coalesce(max(position), 0) FROM {self._table(partition)}"
        row = _select(
            self._writer,
            f"SELECT ({last}), json_group_object(value, ({last} WHERE match_id = value))"
            " FROM json_each(?)",
            json.dumps(list(match_ids)),
        )
        return next(((end, json.loads(tails)) for end, tails in row), None)

    def _insert(self, partition: Partition, rows: Sequence[tuple[str, int, bytes]]) -> None:
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            some = rows[start : start + _ROWS_PER_INSERT]
            self._writer.execute(
                f"INSERT INTO {self._table(partition)} (match_id, position, data)"
                f" VALUES {','.join(['(?,?,?)'] * len(some))}",
                list(chain.from_iterable(some)),
            )

    async def load(self, match_id: str, after: int = 0) -> list[LogEntry]:
        partition = await self.partition_of(match_id)
        entries: list[LogEntry] = []
        while True:
            page, full = self._page(partition, "match_id = ? AND", (match_id, after), _LOAD_PAGE)
            entries += page
            if not full:
                return entries
            after = page[-1].position
            await asyncio.sleep(0)

    async def read(self, partition: Partition, after: int, limit: int) -> list[LogEntry]:
        # Without this, a caller that reads a whole log would hold up every other task.
        await asyncio.sleep(0)
        return self._page(await self._checked(partition), "", (after,), max(limit, 0))[0]

    def _page(
        self, partition: Partition, condition: str, values: tuple[object, ...], limit: int
    ) -> tuple[list[LogEntry], bool]:
        """Entries, and whether a limit cut them short."""
        page = []
        room = PAGE_BYTES
        try:
            for row in _select(
                self._reader,
                f"SELECT match_id, position, data FROM {self._table(partition)}"
                f" WHERE {condition} position > ? ORDER BY position LIMIT ?",
                *values,
                limit,
            ):
                page.append(tuple.__new__(LogEntry, row))
                if (room := room - len(row[2])) <= 0:
                    return page, True
        except sqlite3.Error as error:
            raise unavailable(error) from error
        return page, len(page) == limit

    async def last_position(self, partition: Partition) -> int:
        table = self._table(await self._checked(partition))
        rows = self._rows(f"SELECT max(position) FROM {table}")
        return (rows and rows[0][0]) or 0

    async def edge(self, partition: Partition, match_id: str = "") -> Edge:
        table = self._table(await self._checked(partition))
        has_match = f"EXISTS (SELECT 1 FROM {table} WHERE match_id = ?)"
        rows = self._rows(f"SELECT (SELECT min(position) FROM {table}), {has_match}", match_id)
        first, found = rows[0] if rows else (None, False)
        return Edge((first or 1) - 1, has_match=bool(found))

    async def trim(self, partition: Partition, through: int) -> None:
        table = self._table(await self._checked(partition))

        def drop_some() -> int:
            # Each position is numbered from the last, so a table is never left without a row.
            self._writer.execute(
                f"INSERT INTO {table} SELECT ?, '', x'' WHERE NOT EXISTS (SELECT 1 FROM {table})",
                [through],
            )
            return self._writer.execute(
                f"DELETE FROM {table} WHERE position <= min(?,"
                f" (SELECT max(position) FROM {table}) - 1,"
                f" (SELECT min(position) FROM {table}) + {_TRIMMED_AT_ONCE})",
                [through],
            ).rowcount

        while through > 0 and await self._write(drop_some) > _TRIMMED_AT_ONCE:
            pass

    @asynccontextmanager
    async def bell(self, partition: Partition) -> AsyncIterator[Bell]:
        """Only this store's own appends ring it."""
        with self._bells.hang(stored_name(partition)) as bell:
            yield bell

    async def _stored_names(self) -> list[str]:
        rows = self._rows("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [n.removeprefix(self._prefix) for (n,) in rows if n.startswith(self._prefix)]

    async def stored_bytes(self) -> int:
        # Trimming frees pages for later entries, and never shrinks the file.
        pages = self._rows(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(pages[0][0])

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            return list(_select(self._reader, query, *values))
        except sqlite3.Error as error:
            raise unavailable(error) from error

    async def restore(self, partition: Partition, entries: Sequence[LogEntry]) -> None:
        check_restorable(await self._checked(partition), entries)

        def insert() -> None:
            if (found := self._tails(partition, set())) is None:
                raise StoreUnavailable(f"The {self.noun} of {partition} has not been made.")
            if found[0] + 1 != entries[0].position:
                raise Conflict(f"The {self.noun} of {partition} ends at {found[0]}.")
            self._insert(partition, entries)

        if entries:
            await self._write(insert)
            self._bells.ring(stored_name(partition), entries[-1].position)

    async def close(self) -> None:
        if self._committing:
            await asyncio.shield(self._committing)
        await self._file.close()


def _select(connection: sqlite3.Connection, query: str, *values: object) -> Iterator[Any]:
    """A partition that has no table has no rows."""
    try:
        return connection.execute(query, values)
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such table"):
            return iter(())
        raise
