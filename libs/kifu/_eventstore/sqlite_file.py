"""The SQLite file of the event store: its format, its two connections, and its writing thread."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from kifu._errors import SetupError
from kifu._eventstore.contract import StoreUnavailable

T = TypeVar("T")

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"kifu")


class LogFile:
    def __init__(self, path: Path, seconds: float) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Closing a second descriptor would drop this process's locks, so none is opened twice.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self.writer = _connect(path, seconds)
            try:
                self._check_format(seconds)
                self.reader = _connect(path, seconds)
            except BaseException:
                self.writer.close()
                raise
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise SetupError(f"The log {path} can't be opened: {cause}.") from None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="log")
        self._closed = False

    def _check_format(self, seconds: float) -> None:
        marks = (
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if self.writer.execute(marks).fetchone() == (0, 0, 0):
            _turn_on_wal(self.writer, seconds)
            with self._transaction():
                self.writer.execute(f"PRAGMA application_id={_APPLICATION_ID}")
                self.writer.execute(f"PRAGMA user_version={FORMAT}")
        application, found, _ = self.writer.execute(marks).fetchone()
        if application != _APPLICATION_ID:
            raise SetupError(f"The file {self.path} is a database, but not a Kifu log.")
        if found != FORMAT:
            raise SetupError(f"The log {self.path} has format {found}. Upgrade Kifu.")
        _turn_on_wal(self.writer, seconds)

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.reader.close()
            await asyncio.get_running_loop().run_in_executor(self._thread, self.writer.close)
            self._thread.shutdown()

    async def write(self, work: Callable[[], T]) -> T:
        """Run `work` in one transaction, in the thread that alone may use `writer`."""

        def run() -> T:
            with self._transaction():
                return work()

        if self._closed:
            raise StoreUnavailable("The log is closed.")
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run)
        except sqlite3.Error as error:
            raise unavailable(error) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self.writer.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.writer.execute("COMMIT")
        finally:
            if self.writer.in_transaction:
                self.writer.execute("ROLLBACK")


def unavailable(error: sqlite3.Error) -> StoreUnavailable:
    return StoreUnavailable(f"The log failed: {str(error).rstrip('.')}.")


def _connect(path: Path, seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=seconds, isolation_level=None, check_same_thread=False, cached_statements=1024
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
