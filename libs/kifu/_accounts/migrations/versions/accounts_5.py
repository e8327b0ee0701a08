"""The workers' leases, and the partitions in which a departure has been dealt with."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.create_table(
        "account_leases",
        Column("holder", Text, primary_key=True),
        Column("games", Text, nullable=False),
        Column("renewals", BigInteger, nullable=False),
    )
    op.add_column("account_departures", Column("done_in", Text, nullable=False, server_default=""))
