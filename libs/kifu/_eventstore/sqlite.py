"""The event store in one SQLite file: a table for each game, whose row ids are the positions."""

import asyncio
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from kifu._eventstore.contract import (
    LOG,
    PAGE_BYTES,
    Conflict,
    EventStore,
    LogEntry,
    StoreUnavailable,
    check_game,
    check_position,
    check_restorable,
)
from kifu._eventstore.sqlite_file import LogFile, unavailable
from kifu._ids import split_match_id

# Few enough for every size of INSERT to stay in the statement cache.
_ROWS_PER_INSERT = 200
_LOAD_PAGE = 1000


class _Append(NamedTuple):
    game: str
    match_id: str
    data: bytes
    after: int
    answer: "asyncio.Future[int]"


class SqliteEventStore(EventStore):
    """Appends share a commit. Reads run on the event loop, a bounded page at a time: with a
    write-ahead log they wait for no lock, and most cost less than a hop to a thread.
    """

    def __init__(self, file: Path | LogFile, *, seconds: float = 15, noun: str = LOG) -> None:
        """`seconds` is how long a write waits for another process's lock."""
        self._file = file = file if isinstance(file, LogFile) else LogFile(file, seconds)
        self.path, self.noun = file.path, noun
        self._reader, self._writer, self._write = file.reader, file.writer, file.write
        self._prefix = "game_" if noun == LOG else f"{noun}_"
        self._waiting: list[_Append] = []
        self._committing: asyncio.Task[None] | None = None

    def _beside(self, noun: str) -> EventStore:
        return SqliteEventStore(self._file, noun=noun)

    def _table(self, game: str) -> str:
        return self._prefix + game

    async def prepare(self, game: str) -> None:
        table = self._table(check_game(game))
        index = f"by_match_{game}" if self.noun == LOG else f"by_id_{table}"

        def create() -> None:
            self._writer.execute(
                f"CREATE TABLE IF NOT EXISTS {table}"
                " (position INTEGER PRIMARY KEY, match_id TEXT NOT NULL, data BLOB NOT NULL)"
            )
            self._writer.execute(f"CREATE INDEX IF NOT EXISTS {index} ON {table}(match_id)")

        await self._write(create)

    async def append(self, match_id: str, data: bytes, after: int) -> int:
        game, _ = split_match_id(match_id)
        check_position(after)
        answer: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Append(game, match_id, data, after, answer))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_waiting())
        return await answer

    async def _commit_waiting(self) -> None:
        try:
            while batch := self._waiting:
                self._waiting = []
                await self._commit(batch)
        finally:
            self._committing = None

    async def _commit(self, batch: list[_Append]) -> None:
        outcomes: Sequence[int | Exception]
        try:
            outcomes = await self._write(lambda: self._append_all(batch))
        except Exception as error:
            outcomes = [type(error)(*error.args) for _ in batch]
        for append, outcome in zip(batch, outcomes, strict=True):
            if append.answer.done():
                continue
            if isinstance(outcome, int):
                append.answer.set_result(outcome)
            else:
                append.answer.set_exception(outcome)

    def _append_all(self, batch: list[_Append]) -> list[int | Exception]:
        # Each SQLite call gives up the interpreter's lock, and a busy event loop is slow to hand
        # it back. So a batch takes two statements for each game, however many entries it has.
        by_game = defaultdict(list)
        for index, append in enumerate(batch):
            by_game[append.game].append((index, append))
        outcomes: list[int | Exception] = [0] * len(batch)
        for game, appends in by_game.items():
            if (found := self._tails(game, {append.match_id for _, append in appends})) is None:
                for index, _ in appends:
                    outcomes[index] = StoreUnavailable(
                        f"The {self.noun} of {game} has not been made."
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
            self._insert(game, rows)
        return outcomes

    def _tails(self, game: str, match_ids: set[str]) -> tuple[int, dict[str, int]] | None:
        last = f"SELECT coalesce(max(position), 0) FROM {self._table(game)}"
        row = _select(
            self._writer,
            f"SELECT ({last}), json_group_object(value, ({last} WHERE match_id = value))"
            " FROM json_each(?)",
            json.dumps(list(match_ids)),
        )
        return next(((end, json.loads(tails)) for end, tails in row), None)

    def _insert(self, game: str, rows: Sequence[tuple[str, int, bytes]]) -> None:
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            some = rows[start : start + _ROWS_PER_INSERT]
            self._writer.execute(
                f"INSERT INTO {self._table(game)} (match_id, position, data)"
                f" VALUES {','.join(['(?,?,?)'] * len(some))}",
                list(chain.from_iterable(some)),
            )

    async def load(self, match_id: str, after: int = 0) -> list[LogEntry]:
        game, _ = split_match_id(match_id)
        entries: list[LogEntry] = []
        while True:
            page, full = self._page(game, "match_id = ? AND", (match_id, after), _LOAD_PAGE)
            entries += page
            if not full:
                return entries
            after = page[-1].position
            await asyncio.sleep(0)

    async def read(self, game: str, after: int, limit: int) -> list[LogEntry]:
        # Without this, a caller that reads a whole log would hold up every other task.
        await asyncio.sleep(0)
        return self._page(check_game(game), "", (after,), max(limit, 0))[0]

    def _page(
        self, game: str, condition: str, values: tuple[object, ...], limit: int
    ) -> tuple[list[LogEntry], bool]:
        """Entries, and whether a limit cut them short."""
        page = []
        room = PAGE_BYTES
        try:
            for row in _select(
                self._reader,
                f"SELECT match_id, position, data FROM {self._table(game)}"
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

    async def last_position(self, game: str) -> int:
        rows = self._rows(f"SELECT max(position) FROM {self._table(check_game(game))}")
        return (rows and rows[0][0]) or 0

    async def games(self) -> list[str]:
        rows = self._rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
        return [n.removeprefix(self._prefix) for (n,) in rows if n.startswith(self._prefix)]

    async def stored_bytes(self) -> int:
        pages = self._rows("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(pages[0][0])

    def _rows(self, query: str) -> list[Any]:
        try:
            return list(_select(self._reader, query))
        except sqlite3.Error as error:
            raise unavailable(error) from error

    async def restore(self, game: str, entries: Sequence[LogEntry]) -> None:
        check_restorable(game, entries)

        def insert() -> None:
            if (found := self._tails(game, set())) is None:
                raise StoreUnavailable(f"The {self.noun} of {game} has not been made.")
            if found[0] + 1 != entries[0].position:
                raise Conflict(f"The {self.noun} of {game} ends at {found[0]}.")
            self._insert(game, entries)

        if entries:
            await self._write(insert)

    async def close(self) -> None:
        if self._committing:
            await asyncio.shield(self._committing)
        await self._file.close()


def _select(connection: sqlite3.Connection, query: str, *values: object) -> Iterator[Any]:
    """A game that has no table has no rows."""
    try:
        return connection.execute(query, values)
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such table"):
            return iter(())
        raise
