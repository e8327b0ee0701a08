"""Copies the accounts, whatever tables they have, between a database and a backup.

Tables are read from the database itself, and restored at the migration that the backup had
reached. Later migrations then run on the rows as they would have in place.
"""

import json
from base64 import b64decode, b64encode
from itertools import islice
from pathlib import Path

from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, column, func, inspect, select, table, text

from kifu._accounts import MIGRATIONS
from kifu._accounts.tables import clock_steps, cursors, facts, heartbeats, leases, metadata, outages
from kifu._errors import SetupError
from kifu._sql import Database
from kifu_cli.backup.file import Backup, BackupWriter, table_member

_PREFIX = "account_"
_VERSION = table("accounts_version", column("version_num"))
_ROWS_AT_ONCE = 1000


def file_of(accounts: Database) -> Path | None:
    url = accounts.engine.url
    return Path(url.database) if url.drivername == "sqlite" and url.database else None


def exists(accounts: Database) -> bool:
    """Connecting to SQLite would make the file."""
    file = file_of(accounts)
    return file is None or file.exists()


def version(connection: Connection) -> str:
    """Empty if the accounts were never made. On SQLite, this read begins the snapshot."""
    if not inspect(connection).has_table(_VERSION.name):
        return ""
    return str(connection.scalar(select(_VERSION)) or "")


def begin_snapshot(connection: Connection) -> str:
    """Later reads of this transaction see the accounts as they are now. Gives their version."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    return version(connection)


def check_version(backup: Backup) -> None:
    config = Config()
    config.set_main_option("script_location", MIGRATIONS)
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if backup.manifest.accounts_version not in known:
        raise SetupError(f"The backup {backup.name} was made by a later Kifu. Upgrade Kifu.")


def _tables(connection: Connection) -> list[Table]:
    """Each after those that it refers to."""
    found = MetaData()
    found.reflect(
        connection, only=lambda name, _: name.startswith(_PREFIX) or name in metadata.tables
    )
    return found.sorted_tables


def ring_id(connection: Connection) -> str | None:
    if not version(connection):
        return None
    found: str | None = connection.scalar(select(facts.c.value).where(facts.c.name == "ring"))
    return found


def has_rows(connection: Connection) -> bool:
    """Other than those that starting a service leaves."""
    left = {one.name for one in (facts, cursors, heartbeats, outages, clock_steps, leases)}
    others = (found for found in _tables(connection) if found.name not in left)
    return any(connection.execute(select(found).limit(1)).first() for found in others)


def save(connection: Connection, writer: BackupWriter) -> dict[str, int]:
    """Gives each table's number of rows."""
    counts = {}
    for found in _tables(connection):
        counts[found.name] = 0
        query = select(found).order_by(*found.primary_key)
        rows = connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        with writer.member(table_member(found.name)) as write:
            for some in rows.partitions():
                lines = (json.dumps(dict(row), default=_pack_bytes) + "\n" for row in some)
                write("".join(lines).encode())
                counts[found.name] += len(some)
    return counts


def saved_cursors(backup: Backup) -> dict[str, int]:
    """How far webhooks had been collected, by partition."""
    saved = cursors.name in backup.manifest.tables
    rows = map(json.loads, backup.lines(table_member(cursors.name)) if saved else ())
    return {row["game"]: row["position"] for row in rows}


def _pack_bytes(value: bytes) -> dict[str, str]:
    return {"$base64": b64encode(value).decode()}


def _unpack_bytes(fields: dict[str, str]) -> object:
    return b64decode(fields["$base64"]) if fields.keys() == {"$base64"} else fields


def load(database: Database, connection: Connection, backup: Backup) -> None:
    """Into accounts that have no rows, which end at the newest migration."""
    wanted = backup.manifest.accounts_version
    if version(connection) not in ("", wanted):
        for empty in reversed(_tables(connection)):
            empty.drop(connection)
        connection.execute(_VERSION.delete())
    database.upgrade(connection, MIGRATIONS, wanted)
    tables = _tables(connection)
    if {found.name for found in tables} != backup.manifest.tables.keys():
        raise SetupError(f"The backup {backup.name} has other tables than its migration makes.")
    for found in tables:
        connection.execute(found.delete())
        lines = backup.lines(table_member(found.name))
        while some := list(islice(lines, _ROWS_AT_ONCE)):
            rows = [json.loads(line, object_hook=_unpack_bytes) for line in some]
            connection.execute(found.insert(), rows)
        _continue_numbering(connection, found)
    database.upgrade(connection, MIGRATIONS)
    connection.execute(leases.delete())


def _continue_numbering(connection: Connection, found: Table) -> None:
    # SQLite goes on from the highest number by itself.
    if (
        connection.dialect.name == "postgresql"
        and (serial := found.autoincrement_column) is not None
    ):
        sequence = func.pg_get_serial_sequence(found.name, serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))
