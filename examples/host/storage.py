"""The club's own database, which stands for whatever you have already."""

import sqlite3
from pathlib import Path

SCHEMA = """
CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS members (
    id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, salt BLOB NOT NULL, password_hash BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS sessions (hash BLOB PRIMARY KEY, member_id TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS bookings (
    id TEXT PRIMARY KEY, game TEXT NOT NULL, member_id TEXT NOT NULL, opponent_id TEXT NOT NULL,
    match_id TEXT NOT NULL DEFAULT '', result TEXT NOT NULL DEFAULT ''
);
-- Until it has a result, the same booking can't be made again.
CREATE UNIQUE INDEX IF NOT EXISTS one_at_a_time ON bookings (game, member_id, opponent_id)
WHERE result = '';
"""


def open_database(path: Path) -> sqlite3.Connection:
    """Each statement is its own transaction. The file holds secrets, so only its owner reads it."""
    path.touch(mode=0o600)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(SCHEMA)
    return database


def secret(database: sqlite3.Connection, name: str) -> str:
    """Empty if none is kept."""
    row = database.execute("SELECT value FROM secrets WHERE name = ?", [name]).fetchone()
    return row[0] if row else ""


def keep_secret(database: sqlite3.Connection, name: str, value: str) -> None:
    database.execute("REPLACE INTO secrets VALUES (?, ?)", [name, value])
