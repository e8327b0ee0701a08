"""Accounts: the one store beside the log. No rebuild touches it.

Each module's functions take a connection, and run inside `Database.read` or `Database.write`.
"""

from kifu._runtime.settings import Settings
from kifu._sql import Database

MIGRATIONS = "kifu._accounts:migrations"


def accounts_database(settings: Settings) -> Database:
    return Database(settings.accounts_url, "accounts")
