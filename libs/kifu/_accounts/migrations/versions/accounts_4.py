"""A webhook's game, its right to private entries, and what its receiver has asked of us."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text, false

revision = "4"
down_revision = "3"


def upgrade() -> None:
    table = "account_webhooks"
    op.add_column(table, Column("game", Text, nullable=False, server_default=""))
    for name in ("private_entries", "disabled"):
        op.add_column(table, Column(name, Boolean, nullable=False, server_default=false()))
    op.add_column(table, Column("quiet_until_ms", BigInteger, nullable=False, server_default="0"))
