"""Suspensions, departures, steps of the clock, banks in match requests, and detail in the log."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text, false

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "account_suspensions",
        Column("player_id", Text, primary_key=True),
        Column("suspended", Boolean, nullable=False),
        Column("changed_ms", BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "account_departures",
        Column("player_id", Text, primary_key=True),
        Column("forfeit", Boolean, nullable=False),
        Column("left_ms", BigInteger, nullable=False),
        Column("released", Boolean, nullable=False),
    )
    op.create_table(
        "account_clock_steps",
        Column("game", Text, primary_key=True),
        Column("from_ms", BigInteger, primary_key=True),
        Column("to_ms", BigInteger, nullable=False),
    )
    op.add_column(
        "account_outages", Column("superseded", Boolean, nullable=False, server_default=false())
    )
    op.add_column("account_admin_log", Column("detail", Text, nullable=False, server_default=""))
    for name in ("bank_seconds", "increment_seconds"):
        op.add_column(
            "account_match_requests", Column(name, BigInteger, nullable=False, server_default="0")
        )
