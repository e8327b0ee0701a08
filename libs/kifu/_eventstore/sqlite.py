"""The event store in one SQLite file: a table for each game, whose row ids are the positions."""

import asyncio
import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from kifu._errors import SetupError
from kifu._eventstore.contract import (
    PAGE_BYTES,
    Conflict,
    EventStore,
    LogEntry,
    StoreUnavailable,
    check_game,
    check_position,
    check_restorable,
)
from kifu._ids import split_match_id

T = TypeVar("T")

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"kifu")
_TABLE_PREFIX = "game_"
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
    """Writes share a commit, in a thread. Reads run on the event loop, a bounded page at a time:
    with a write-ahead log they wait for no lock, and most cost less than a hop to a thread.
    """

    def __init__(self, path: Path, *, seconds: float = 15) -> None:
        """`seconds` is how long a write waits for another process's lock."""
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Closing a second descriptor would drop this process's locks, so none is opened twice.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._writer = _connect(path, seconds)
            try:
                self._check_format(seconds)
                self._reader = _connect(path, seconds)
            except BaseException:
                self._writer.close()
                raise
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise SetupError(f"The log {path} can't be opened: {cause}.") from None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="log")
        self._waiting: list[_Append] = []
        self._committing: asyncio.Task[None] | None = None
        self._closed = False

    def _check_format(self, seconds: float) -> None:
        marks = (
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if self._writer.execute(marks).fetchone() == (0, 0, 0):
            _turn_on_wal(self._writer, seconds)
            with self._transaction():
                self._writer.execute(f"PRAGMA application_id={_APPLICATION_ID}")
                self._writer.execute(f"PRAGMA user_version={FORMAT}")
        application, found, _ = self._writer.execute(marks).fetchone()
        if application != _APPLICATION_ID:
            raise SetupError(f"The file {self.path} is a database, but not a Kifu log.")
        if found != FORMAT:
            raise SetupError(f"The log {self.path} has format {found}. Upgrade Kifu.")
        _turn_on_wal(self._writer, seconds)

    async def prepare(self, game: str) -> None:
        table = _table(check_game(game))

        def create() -> None:
            self._writer.execute(
                f"CREATE TABLE IF NOT EXISTS {table}"
                " (position INTEGER PRIMARY KEY, match_id TEXT NOT NULL, data BLOB NOT NULL)"
            )
            self._writer.execute(f"CREATE INDEX IF NOT EXISTS by_match_{game} ON {table}(match_id)")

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
                    outcomes[index] = StoreUnavailable(f"The log of {game} has not been made.")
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
        last = f"SELECT coalesce(max(position), 0) FROM {_table(game)}"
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
                f"INSERT INTO {_table(game)} (match_id, position, data)"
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
                f"SELECT match_id, position, data FROM {_table(game)}"
                f" WHERE {condition} position > ? ORDER BY position LIMIT ?",
                *values,
                limit,
            ):
                page.append(tuple.__new__(LogEntry, row))
                if (room := room - len(row[2])) <= 0:
                    return page, True
        except sqlite3.Error as error:
            raise self._unavailable(error) from error
        return page, len(page) == limit

    async def last_position(self, game: str) -> int:
        rows = self._rows(f"SELECT max(position) FROM {_table(check_game(game))}")
        return (rows and rows[0][0]) or 0

    async def games(self) -> list[str]:
        rows = self._rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
        return [n.removeprefix(_TABLE_PREFIX) for (n,) in rows if n.startswith(_TABLE_PREFIX)]

    def _rows(self, query: str) -> list[Any]:
        try:
            return list(_select(self._reader, query))
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    async def restore(self, game: str, entries: Sequence[LogEntry]) -> None:
        check_restorable(game, entries)

        def insert() -> None:
            if (found := self._tails(game, set())) is None:
                raise StoreUnavailable(f"The log of {game} has not been made.")
            if found[0] + 1 != entries[0].position:
                raise Conflict(f"The log of {game} ends at {found[0]}.")
            self._insert(game, entries)

        if entries:
            await self._write(insert)

    async def close(self) -> None:
        if self._committing:
            await asyncio.shield(self._committing)
        if not self._closed:
            self._closed = True
            self._reader.close()
            await asyncio.get_running_loop().run_in_executor(self._thread, self._writer.close)
            self._thread.shutdown()

    async def _write(self, work: Callable[[], T]) -> T:
        def run() -> T:
            with self._transaction():
                return work()

        if self._closed:
            raise StoreUnavailable("The log is closed.")
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run)
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._writer.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._writer.execute("COMMIT")
        finally:
            if self._writer.in_transaction:
                self._writer.execute("ROLLBACK")

    def _unavailable(self, error: sqlite3.Error) -> StoreUnavailable:
        return StoreUnavailable(f"The log failed: {str(error).rstrip('.')}.")


def _table(game: str) -> str:
    return _TABLE_PREFIX + game


def _connect(path: Path, seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, seconds, isolation_level=None, check_same_thread=False, cached_statements=1024
    )
    try:
        connection.execute("PRAGMA synchronous=FULL")
        # On macOS a plain fsync leaves the write in the drive's cache.
        connection.execute("PRAGMA fullfsync=ON")
        # A checkpoint holds up every append, so make them small.
        connection.execute("PRAGMA wal_autocheckpoint=200")
        connection.execute("PRAGMA journal_size_limit=67108864")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _turn_on_wal(connection: sqlite3.Connection, seconds: float) -> None:
    # This pragma does not wait its turn when two processes open a new file at once.
    deadline = time.monotonic() + seconds
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _select(connection: sqlite3.Connection, query: str, *values: object) -> Iterator[Any]:
    """A game that has no table has no rows."""
    try:
        return connection.execute(query, values)
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such table"):
            return iter(())
        raise
