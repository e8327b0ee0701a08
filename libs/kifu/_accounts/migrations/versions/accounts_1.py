"""Players, server keys, revocations, references and the administration log."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "account_facts",
        Column("name", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    op.create_table(
        "account_players",
        Column("player_id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("external_id", Text, unique=True, index=True),
        Column("created_ms", BigInteger, nullable=False),
    )
    op.create_table(
        "account_server_keys",
        Column("key_id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("scopes", Text, nullable=False),
        Column("secret_hash", Text, nullable=False),
        Column("created_ms", BigInteger, nullable=False),
    )
    op.create_table(
        "account_revocations",
        Column("subject", Text, primary_key=True),
        Column("revoked_ms", BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "account_references",
        Column("match_id", Text, primary_key=True),
        Column("reference", Text, nullable=False, index=True),
        Column("reserved", Text, nullable=False),
    )
    op.create_table(
        "account_admin_log",
        Column("line", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("time_ms", BigInteger, nullable=False),
        Column("actor", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("subject", Text, nullable=False, index=True),
    )
