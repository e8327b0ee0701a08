"""The accounts' tables. Their prefix lets them share a database with the read models."""

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text

metadata = MetaData(naming_convention={"ix": "ix_%(column_0_N_label)s"})

SERIAL = BigInteger().with_variant(Integer, "sqlite")

facts = Table(
    "account_facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

players = Table(
    "account_players",
    metadata,
    Column("player_id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("external_id", Text, unique=True, index=True),
    Column("created_ms", BigInteger, nullable=False),
)

server_keys = Table(
    "account_server_keys",
    metadata,
    Column("key_id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("scopes", Text, nullable=False),
    Column("secret_hash", Text, nullable=False),
    Column("created_ms", BigInteger, nullable=False),
)

# A subject is an erased player's id, a keyed hash of their external id, or a server key's id.
revocations = Table(
    "account_revocations",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("revoked_ms", BigInteger, nullable=False, index=True),
)

references = Table(
    "account_references",
    metadata,
    Column("match_id", Text, primary_key=True),
    Column("reference", Text, nullable=False, index=True),
    # JSON pairs of seat and player id, so that erasing a player takes the host's id from here too.
    Column("reserved", Text, nullable=False),
)

admin_log = Table(
    "account_admin_log",
    metadata,
    Column("line", SERIAL, primary_key=True),
    Column("time_ms", BigInteger, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
)
