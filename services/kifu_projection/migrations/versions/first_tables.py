"""Editions, and the matches, seats, listings, results, standings and tallies of each."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_WORD = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_BIG = sa.BigInteger


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]


def _create(name: str, key: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        f"projection_{name}",
        sa.Column("edition", sa.Integer, nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("edition", *key.split()),
        sqlite_with_rowid=False,
    )


def _index(name: str, table: str, columns: str, where: str = "", unique: bool = False) -> None:
    condition = sa.text(where) if where else None
    op.create_index(
        f"projection_{name}",
        f"projection_{table}",
        columns.split(),
        unique=unique,
        sqlite_where=condition,
        postgresql_where=condition,
    )


def upgrade() -> None:
    op.create_table(
        "projection_editions",
        sa.Column("edition", sa.Integer, primary_key=True),
        *_columns(_WORD, "game state"),
        *_columns(_BIG, "position"),
        *_columns(_WORD, "fingerprint"),
        sqlite_autoincrement=True,
    )
    _create(
        "matches",
        "number",
        *_columns(_BIG, "number"),
        *_columns(_WORD, "match_id"),
        *_columns(_BIG, "rules_version"),
        *_columns(sa.Boolean, "rated private"),
        *_columns(_WORD, "creator_id"),
        *_columns(_BIG, "move_seconds open_seconds idle_seconds created_ms"),
        *_columns(sa.SmallInteger, "status outcome"),
        *_columns(_WORD, "reason"),
        *_columns(_BIG, "version"),
        *_columns(sa.LargeBinary, "hash"),
        *_columns(_BIG, "updated_ms"),
        *_columns(sa.LargeBinary, "turns"),
    )
    _create(
        "seats",
        "number seat",
        *_columns(_BIG, "number"),
        *_columns(sa.SmallInteger, "seat"),
        *_columns(_WORD, "player_id"),
        *_columns(sa.Integer, "bot"),
        *_columns(_WORD, "reserved_for"),
        *_columns(sa.Boolean, "resigned added_entropy won"),
    )
    _create(
        "listings",
        "number player_id",
        *_columns(_BIG, "number"),
        *_columns(_WORD, "player_id"),
        *_columns(sa.Boolean, "private"),
        *_columns(_BIG, "created_ms"),
        *_columns(sa.Boolean, "seated"),
        *_columns(sa.SmallInteger, "status"),
        sa.Column("ended_ms", _BIG),
    )
    _create(
        "results", "player_id", *_columns(_WORD, "player_id"), *_columns(_BIG, "won drawn lost")
    )
    _create(
        "standings",
        "player_id",
        *_columns(_WORD, "player_id"),
        *_columns(sa.Double, "rating mu sigma"),
        *_columns(_BIG, "played won drawn"),
    )
    _create("tallies", "kind name", *_columns(_WORD, "kind name"), *_columns(_BIG, "total"))
    _create(
        "set_aside",
        "match_id",
        *_columns(_WORD, "match_id"),
        *_columns(_BIG, "position"),
        *_columns(_WORD, "why"),
    )
    _index("live", "editions", "game", "state = 'live'", unique=True)
    _index("matches_by_id", "matches", "edition match_id", unique=True)
    _index("listings_by_creation", "listings", "edition player_id private status created_ms number")
    _index(
        "listings_by_ending",
        "listings",
        "edition player_id private ended_ms number",
        "ended_ms IS NOT NULL",
    )
    _index("standings_by_rating", "standings", "edition rating player_id")
