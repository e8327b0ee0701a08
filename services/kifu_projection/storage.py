"""The read models' database, and what differs in it between SQLite and PostgreSQL."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, Table, exc
from sqlalchemy.dialects import postgresql

from kifu._errors import SetupError
from kifu._sql import Database
from kifu_projection.tables import READ_MODELS

T = TypeVar("T")

# Few enough for every size of INSERT to stay in SQLite's statement cache.
_SQLITE_SIZES = (256, 64, 32, 16, 8, 4, 2, 1)
_KEYS_AT_ONCE = 10_000


def open_database(url: str) -> Database:
    """Not durable: what a power cut loses is folded again from the log."""
    return Database(url, "projection", durable=False)


def migrate(database: Database) -> None:
    """Blocks."""
    with damage_explained():
        database.migrate("kifu_projection:migrations")


@contextmanager
def damage_explained() -> Iterator[None]:
    """For the errors that are not outages, such as a corrupt file or a missing privilege."""
    try:
        yield
    except exc.DatabaseError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise SetupError(
            f"The projection database can't be used: {cause}. If it is damaged, delete its file,"
            " or its tables named projection_*, and run `kifu rebuild`."
        ) from error


def _is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def hold_snapshot(connection: Connection) -> None:
    """Make a new transaction see one moment throughout, as on SQLite it does anyway."""
    if _is_postgresql(connection):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")


async def read_snapshot(database: Database, work: Callable[[Connection], T]) -> T:
    def read(connection: Connection) -> T:
        hold_snapshot(connection)
        return work(connection)

    return await database.read(read)


def limit_lock_holding(connection: Connection) -> None:
    """A copy that freezes in mid-transaction must not keep the others from the checkpoint."""
    if _is_postgresql(connection):
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10s'")


def refresh_planner(connection: Connection) -> None:
    """PostgreSQL takes a generation that it has not sampled for empty, and plans to match."""
    if _is_postgresql(connection):
        connection.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in READ_MODELS)}")


def select_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    keys: Collection[Any],
    generation: int,
    **values: object,
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows of a query whose parameter `among` is any number of keys."""
    among = list(keys)
    for start in range(0, len(among), _KEYS_AT_ONCE):
        some = {"generation": generation, "among": among[start : start + _KEYS_AT_ONCE]}
        yield from connection.execute(query, some | values).all()


def write_rows(
    connection: Connection,
    table: Table,
    rows: Sequence[Sequence[Any]],
    *,
    changing_from: str,
    add: bool = False,
) -> None:
    """Insert whole rows. Where one exists, replace its columns from one on, or add to them.

    Many rows go in one statement. `executemany` gives up the interpreter's lock for each row, and
    a busy event loop is slow to hand it back.
    """
    if not rows:
        return
    if _is_postgresql(connection):
        columns = tuple(map(list, zip(*rows, strict=True)))
        connection.exec_driver_sql(_upsert(table, None, changing_from, add), columns)
        return
    start = 0
    for size in _SQLITE_SIZES:
        while len(rows) - start >= size:
            values = tuple(chain.from_iterable(rows[start : start + size]))
            connection.exec_driver_sql(_upsert(table, size, changing_from, add), values)
            start += size


@lru_cache(maxsize=128)
def _upsert(table: Table, size: int | None, changing_from: str, add: bool) -> str:
    """For SQLite with `size` rows of values; for PostgreSQL with an array for each column."""
    names = table.columns.keys()
    if size is None:
        dialect = postgresql.dialect()  # type: ignore[no-untyped-call]
        kinds = (column.type.compile(dialect).partition(" COLLATE")[0] for column in table.columns)
        source = f"SELECT * FROM unnest({', '.join(f'%b::{kind}[]' for kind in kinds)})"
    else:
        source = "VALUES " + ",".join([f"({','.join('?' * len(names))})"] * size)
    changes = (
        f"{name} = excluded.{name}" + (f" + {table.name}.{name}" if add else "")
        for name in names[names.index(changing_from) :]
    )
    return (
        f"INSERT INTO {table.name} ({', '.join(names)}) {source}"
        f" ON CONFLICT ({', '.join(table.primary_key.columns.keys())})"
        f" DO UPDATE SET {', '.join(changes)}"
    )
