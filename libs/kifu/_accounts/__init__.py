"""Accounts: what is stored outside the event store, and that no rebuild touches.

Each module's functions take a connection, and run inside `Database.read` or `Database.write`.
"""

from kifu._sql import Database

MIGRATIONS = "kifu._accounts:migrations"
# A process that freezes must not keep the rows that it has locked from its other copies.
_STALL_MS = 10_000


def accounts_database(url: str) -> Database:
    return Database(url, "accounts", stall_ms=_STALL_MS)
