"""Keeps each match as the kernel's summary, calls each fold a generation, and folds the ledger.

The rows are emptied, and the projection folds them again.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_KEPT = ("generations", "listings", "results", "tallies", "set_aside")
_WORD = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_BIG, _BYTES = sa.BigInteger, sa.LargeBinary
_LIVE = sa.text("state = 'live'")


def _create(name: str, key: str, *groups: tuple[Any, str]) -> None:
    op.create_table(
        f"projection_{name}",
        sa.Column("generation", sa.Integer, nullable=False),
        *(sa.Column(one, kind, nullable=False) for kind, names in groups for one in names.split()),
        sa.PrimaryKeyConstraint("generation", *key.split()),
        sqlite_with_rowid=False,
    )


def upgrade() -> None:
    for name in ("seats", "matches", "standings"):
        op.drop_table(f"projection_{name}")
    op.drop_index("projection_live")
    op.rename_table("projection_editions", "projection_generations")
    for name in _KEPT:
        op.execute(f"DELETE FROM projection_{name}")
        op.execute(f"ALTER TABLE projection_{name} RENAME COLUMN edition TO generation")
    source = sa.Column("source", _WORD, nullable=False, server_default="log")
    op.add_column("projection_generations", source)
    for name, default in ("partition_number", "0"), ("partition_count", "1"):
        column = sa.Column(name, sa.Integer, nullable=False, server_default=default)
        op.add_column("projection_generations", column)
    op.create_table(
        "projection_leases",
        sa.Column("holder", sa.Text, primary_key=True),
        sa.Column("games", sa.Text, nullable=False),
        sa.Column("renewals", _BIG, nullable=False),
    )
    op.create_index(
        "projection_live",
        "projection_generations",
        ["game", "source", "partition_number", "partition_count"],
        unique=True,
        sqlite_where=_LIVE,
        postgresql_where=_LIVE,
    )
    _create("matches", "number", (_BIG, "number"), (_WORD, "match_id"), (_BYTES, "summary"))
    op.create_index(
        "projection_matches_by_id", "projection_matches", ["generation", "match_id"], unique=True
    )
    _create(
        "standings",
        "player_id ladder",
        (_WORD, "player_id ladder"),
        (sa.Double, "rating mu sigma"),
        (_BIG, "played won drawn"),
    )
    op.create_index(
        "projection_standings_by_rating",
        "projection_standings",
        ["generation", "ladder", "rating", "player_id"],
    )
    _create(
        "rating_changes",
        "player_id ladder leaf",
        (_WORD, "player_id ladder"),
        (_BIG, "leaf"),
        (_WORD, "match_id"),
        (sa.Boolean, "private voided"),
        (_BIG, "time_ms"),
        (sa.Double, "rating_before mu_before sigma_before rating_after mu_after sigma_after"),
    )
    _create("leaves", "match_id kind", (_WORD, "match_id kind"), (_BIG, "leaf"), (_BYTES, "data"))
    _create("nodes", "number", (_BIG, "number"), (_BYTES, "hash"))
