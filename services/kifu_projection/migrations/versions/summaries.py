"""Keeps each match as the kernel's summary, and calls each fold of a log a generation.

The rows are emptied, and the projection folds them again from the log.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_KEPT = ("generations", "listings", "results", "standings", "tallies", "set_aside")
_WORD = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.drop_table("projection_seats")
    op.drop_table("projection_matches")
    op.rename_table("projection_editions", "projection_generations")
    for name in _KEPT:
        op.execute(f"DELETE FROM projection_{name}")
        op.execute(f"ALTER TABLE projection_{name} RENAME COLUMN edition TO generation")
    op.create_table(
        "projection_matches",
        sa.Column("generation", sa.Integer, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("match_id", _WORD, nullable=False),
        sa.Column("summary", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("generation", "number"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "projection_matches_by_id", "projection_matches", ["generation", "match_id"], unique=True
    )
