"""Calls each fold of a game's log a generation."""

from alembic import op

revision = "0002"
down_revision = "0001"

_TABLES = "generations matches seats listings results standings tallies set_aside"


def upgrade() -> None:
    op.rename_table("projection_editions", "projection_generations")
    for name in _TABLES.split():
        op.execute(f"ALTER TABLE projection_{name} RENAME COLUMN edition TO generation")
