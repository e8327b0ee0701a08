"""The accounts' tables. Their prefix lets them share a database with the read models."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from kifu._leases import lease_table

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

suspensions = Table(
    "account_suspensions",
    metadata,
    Column("player_id", Text, primary_key=True),
    Column("suspended", Boolean, nullable=False),
    Column("changed_ms", BigInteger, nullable=False, index=True),
)

departures = Table(
    "account_departures",
    metadata,
    Column("player_id", Text, primary_key=True),
    Column("forfeit", Boolean, nullable=False),
    Column("left_ms", BigInteger, nullable=False),
    Column("released", Boolean, nullable=False),
    Column("done_in", Text, nullable=False, server_default=""),
)

leases = lease_table("account_leases", metadata)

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
    Column("subject", Text, nullable=False, index=True),
    Column("detail", Text, nullable=False, server_default=""),
)

webhooks = Table(
    "account_webhooks",
    metadata,
    Column("webhook_id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("types", Text, nullable=False),
    Column("created_ms", BigInteger, nullable=False),
    Column("game", Text, nullable=False, server_default=""),
    Column("private_entries", Boolean, nullable=False, server_default=false()),
    Column("disabled", Boolean, nullable=False, server_default=false()),
    # Its receiver is overloaded, and is sent nothing before this time.
    Column("quiet_until_ms", BigInteger, nullable=False, server_default="0"),
)

# How far each game's log, and as GAME/ledger its ledger, has been turned into deliveries.
cursors = Table(
    "account_cursors",
    metadata,
    Column("game", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
)

deliveries = Table(
    "account_deliveries",
    metadata,
    Column("number", SERIAL, primary_key=True),
    Column(
        "webhook_id",
        Text,
        ForeignKey("account_webhooks.webhook_id", ondelete="CASCADE"),
        nullable=False,
    ),
    Column("match_id", Text, nullable=False),
    Column("notice_id", Text, nullable=False),
    # The host's own ids are added on sending, so that erasing a player leaves none here.
    Column("notice", LargeBinary, nullable=False),
    Column("state", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("last_error", Text, nullable=False),
    # Only the one whose turn it is within its match has this. While held, it ends the lease.
    Column("due_ms", BigInteger),
    Column("holder", Text),
    Column("finished_ms", BigInteger),
    Index("ix_account_deliveries_notice", "webhook_id", "notice_id", unique=True),
    Index("ix_account_deliveries_line", "webhook_id", "state", "match_id", "number"),
    Index("ix_account_deliveries_listed", "webhook_id", "state", "number"),
    Index("ix_account_deliveries_due", "webhook_id", "due_ms"),
    Index("ix_account_deliveries_finished", "state", "finished_ms"),
)

# A part is a game, or the gateways.
heartbeats = Table(
    "account_heartbeats",
    metadata,
    Column("part", Text, primary_key=True),
    Column("beat_ms", BigInteger, nullable=False),
    Column("last_outage_end_ms", BigInteger, nullable=False),
)

outages = Table(
    "account_outages",
    metadata,
    Column("game", Text, primary_key=True),
    Column("start_ms", BigInteger, primary_key=True),
    Column("end_ms", BigInteger, nullable=False),
    # The clock has since been set back to before its end, so it is no longer to be made good.
    Column("superseded", Boolean, nullable=False, server_default=false()),
)

# Each time that a game's heartbeat was taken up again at an earlier time than it had reached.
clock_steps = Table(
    "account_clock_steps",
    metadata,
    Column("game", Text, primary_key=True),
    Column("from_ms", BigInteger, primary_key=True),
    Column("to_ms", BigInteger, nullable=False),
)

match_requests = Table(
    "account_match_requests",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column(
        "player_id",
        Text,
        ForeignKey("account_players.player_id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("game", Text, nullable=False),
    Column("seat_count", Integer, nullable=False),
    Column("move_seconds", BigInteger, nullable=False),
    Column("rated", Boolean, nullable=False),
    Column("skill", Double, nullable=False),
    Column("created_ms", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("match_id", Text, nullable=False),
    Column("bank_seconds", BigInteger, nullable=False, server_default="0"),
    Column("increment_seconds", BigInteger, nullable=False, server_default="0"),
    Index("ix_account_match_requests_state", "state", "created_ms"),
)
