"""The read models' tables. Each row is of a generation: one fold of a partition or a ledger."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    text,
)
from sqlalchemy.schema import SchemaItem

from kifu._leases import lease_table

metadata = MetaData()

_LONGEST_WORD = 200

# Ordered byte by byte, so that both databases, and Python, agree on the order of rows.
Word = Text().with_variant(Text(collation="C"), "postgresql")

IS_LIVE = text("state = 'live'")
_HAS_ENDED = text("ended_ms IS NOT NULL")


def storable(word: str) -> str:
    """PostgreSQL refuses a NUL or a long key, and one refused row would stop the whole game."""
    return word[:_LONGEST_WORD].replace("\0", "\ufffd")


generations = Table(
    "projection_generations",
    metadata,
    Column("generation", Integer, primary_key=True),
    Column("game", Word, nullable=False),
    Column("state", Word, nullable=False),
    # The checkpoint: the last entry folded in, and its fingerprint.
    Column("position", BigInteger, nullable=False),
    Column("fingerprint", Word, nullable=False),
    # What is folded: `log` or `ledger`.
    Column("source", Word, nullable=False, server_default="log"),
    Column("partition_number", Integer, nullable=False, server_default="0"),
    Column("partition_count", Integer, nullable=False, server_default="1"),
    Index(
        "projection_live",
        *("game", "source", "partition_number", "partition_count"),
        unique=True,
        sqlite_where=IS_LIVE,
        postgresql_where=IS_LIVE,
    ),
    sqlite_autoincrement=True,
)


leases = lease_table("projection_leases", metadata)


def _of_a_generation(name: str, *items: SchemaItem) -> Table:
    generation = Column("generation", Integer, primary_key=True)
    return Table(name, metadata, generation, *items, sqlite_with_rowid=False)


# A match's number is the position of its first entry. As a key it keeps running matches on
# neighbouring pages, and no index here has a column that a move changes.
matches = _of_a_generation(
    "projection_matches",
    Column("number", BigInteger, primary_key=True),
    Column("match_id", Word, nullable=False),
    # The kernel's `Summary`, encoded.
    Column("summary", LargeBinary, nullable=False),
    Index("projection_matches_by_id", "generation", "match_id", unique=True),
)

# A match is listed once under the empty player id, and once under each player who has a part in it.
listings = _of_a_generation(
    "projection_listings",
    Column("number", BigInteger, primary_key=True),
    Column("player_id", Word, primary_key=True),
    Column("private", Boolean, nullable=False),
    Column("created_ms", BigInteger, nullable=False),
    # False for a private match's creator, who may know of it without having or being kept a seat.
    Column("seated", Boolean, nullable=False),
    Column("status", SmallInteger, nullable=False),
    Column("ended_ms", BigInteger),
    Index(
        "projection_listings_by_creation",
        *("generation", "player_id", "private", "status", "created_ms", "number"),
    ),
    Index(
        "projection_listings_by_ending",
        *("generation", "player_id", "private", "ended_ms", "number"),
        sqlite_where=_HAS_ENDED,
        postgresql_where=_HAS_ENDED,
    ),
)

results = _of_a_generation(
    "projection_results",
    Column("player_id", Word, primary_key=True),
    Column("won", BigInteger, nullable=False),
    Column("drawn", BigInteger, nullable=False),
    Column("lost", BigInteger, nullable=False),
)

standings = _of_a_generation(
    "projection_standings",
    Column("player_id", Word, primary_key=True),
    Column("ladder", Word, primary_key=True),
    Column("rating", Double, nullable=False),
    Column("mu", Double, nullable=False),
    Column("sigma", Double, nullable=False),
    Column("played", BigInteger, nullable=False),
    Column("won", BigInteger, nullable=False),
    Column("drawn", BigInteger, nullable=False),
    Index("projection_standings_by_rating", "generation", "ladder", "rating", "player_id"),
)

# What an ending or a voiding, named by its leaf's index, did to one player's standing.
rating_changes = _of_a_generation(
    "projection_rating_changes",
    Column("player_id", Word, primary_key=True),
    Column("ladder", Word, primary_key=True),
    Column("leaf", BigInteger, primary_key=True),
    Column("match_id", Word, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("voided", Boolean, nullable=False),
    Column("time_ms", BigInteger, nullable=False),
    *(
        Column(f"{name}_{when}", Double, nullable=False)
        for when in ("before", "after")
        for name in ("rating", "mu", "sigma")
    ),
)

leaves = _of_a_generation(
    "projection_leaves",
    Column("match_id", Word, primary_key=True),
    Column("kind", Word, primary_key=True),
    Column("leaf", BigInteger, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# The hash of each perfect subtree of the ledger, by `kifu._ledger.tree.node_number`.
nodes = _of_a_generation(
    "projection_nodes",
    Column("number", BigInteger, primary_key=True),
    Column("hash", LargeBinary, nullable=False),
)

tallies = _of_a_generation(
    "projection_tallies",
    Column("kind", Word, primary_key=True),
    Column("name", Word, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

set_aside = _of_a_generation(
    "projection_set_aside",
    Column("match_id", Word, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("why", Word, nullable=False),
)

OF_THE_LOG = (matches, listings, tallies, set_aside)
OF_THE_LEDGER = (nodes, leaves, results, standings, rating_changes)
READ_MODELS = (*OF_THE_LOG, *OF_THE_LEDGER)
