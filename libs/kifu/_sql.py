"""A SQL database, on SQLite or PostgreSQL, used from asyncio through a few threads."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Table, create_engine, event, exc, text
from sqlalchemy.dialects import postgresql, sqlite

from kifu._errors import SetupError
from kifu._runtime.effort import in_thread
from kifu._sql_url import database_url

T = TypeVar("T")

CONNECTIONS = 4
"""The most that one `Database` opens to PostgreSQL."""

_MOST_WAITING = 1024
_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
_MIGRATION_LOCK = 0x6B696675


class DatabaseUnavailable(Exception):
    """The database is down, full or too busy. A transaction may or may not have committed."""


class Database:
    def __init__(
        self,
        url: str,
        name: str,
        *,
        durable: bool = True,
        stall_ms: int = 0,
        connections: int = CONNECTIONS,
    ) -> None:
        """`durable=False` lets a power cut lose the last transactions, though never half of one.

        PostgreSQL ends a `write` that falls silent for `stall_ms`, and so frees its locks.
        """
        self.name = name
        address = database_url(url, name)
        if address.drivername == "sqlite":
            self.engine = create_engine(address, connect_args={"timeout": 15}, hide_parameters=True)
            self._tune_sqlite(durable)
        else:
            self.engine = create_engine(
                address,
                # A pooler may give each transaction another session, so none is relied on.
                connect_args={"prepare_threshold": None},
                pool_size=connections,
                max_overflow=0,
                pool_pre_ping=True,
                hide_parameters=True,
            )
        self._threads = ThreadPoolExecutor(connections, thread_name_prefix=name)
        self._waiting = 0
        self._stall_ms = stall_ms if self.engine.dialect.name == "postgresql" else 0

    def _tune_sqlite(self, durable: bool) -> None:
        @event.listens_for(self.engine, "connect")
        def _connect(connection: Any, _: object) -> None:
            connection.isolation_level = None
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            connection.execute("PRAGMA foreign_keys=ON")
            # An erased name must not linger in free pages.
            connection.execute(f"PRAGMA secure_delete={'ON' if durable else 'OFF'}")

        @event.listens_for(self.engine, "begin")
        def _begin(connection: Connection) -> None:
            # A writer takes the lock first, since SQLite fails one that upgrades from reading.
            writes = connection.get_execution_options().get("writes")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        """Blocks. Commits unless the block raises."""
        try:
            with self.engine.connect() as connection:
                connection.execution_options(writes=writes)
                with connection.begin():
                    yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cut_off = isinstance(error, exc.DBAPIError) and error.connection_invalidated
            if not cut_off and not isinstance(error, _OUTAGES):
                raise
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise DatabaseUnavailable(f"The {self.name} database failed: {cause}.") from error

    async def read(self, work: Callable[[Connection], T]) -> T:
        return await self._run(work, writes=False)

    async def write(self, work: Callable[[Connection], T]) -> T:
        return await self._run(work, writes=True)

    async def _run(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        def run() -> T:
            with self.transaction(writes=writes) as connection:
                if writes and self._stall_ms:
                    limit = f"idle_in_transaction_session_timeout = {self._stall_ms}"
                    connection.exec_driver_sql(f"SET LOCAL {limit}")
                return work(connection)

        if self._waiting >= _MOST_WAITING:
            raise DatabaseUnavailable(f"The {self.name} database is too busy.")
        self._waiting += 1
        try:
            return await in_thread(self._threads, run)
        finally:
            self._waiting -= 1

    async def forget_deleted(self) -> None:
        """Empty SQLite's write-ahead log, in which a deleted row would otherwise linger."""

        def checkpoint() -> None:
            with closing(self.engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

        if self.engine.dialect.name == "sqlite":
            await asyncio.get_running_loop().run_in_executor(self._threads, checkpoint)

    def migrate(self, scripts: str) -> None:
        """Blocks. `scripts` is `package:folder`; its env.py is handed the connection."""
        with self.transaction(writes=True) as connection:
            self.upgrade(connection, scripts)

    def upgrade(self, connection: Connection, scripts: str, revision: str = "head") -> None:
        """Migrates within the caller's transaction."""
        config = Config()
        config.set_main_option("script_location", scripts)
        lock_schema(connection)
        config.attributes.update(connection=connection, version_table=f"{self.name}_version")
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise SetupError(
                f"The {self.name} database was made by a later Kifu ({error}). Upgrade Kifu."
            ) from error

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.engine.dispose()


def lock_schema(connection: Connection) -> None:
    """Others who would change tables wait for this transaction, as on SQLite all writers do."""
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))


def run_migrations() -> None:
    """The whole of an Alembic env.py."""
    from alembic import context

    context.configure(**context.config.attributes)
    with context.begin_transaction():
        context.run_migrations()


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return (postgresql if connection.dialect.name == "postgresql" else sqlite).insert(table)  # type: ignore[no-any-return]
