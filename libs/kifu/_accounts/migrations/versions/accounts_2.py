"""What the workers keep: webhooks and their deliveries, heartbeats, and requests for matches."""

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
)

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "account_webhooks",
        Column("webhook_id", Text, primary_key=True),
        Column("url", Text, nullable=False),
        Column("types", Text, nullable=False),
        Column("created_ms", BigInteger, nullable=False),
    )
    op.create_table(
        "account_cursors",
        Column("game", Text, primary_key=True),
        Column("position", BigInteger, nullable=False),
    )
    op.create_table(
        "account_deliveries",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column(
            "webhook_id",
            Text,
            ForeignKey("account_webhooks.webhook_id", ondelete="CASCADE"),
            nullable=False,
        ),
        Column("match_id", Text, nullable=False),
        Column("notice_id", Text, nullable=False),
        Column("notice", LargeBinary, nullable=False),
        Column("state", Integer, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("last_error", Text, nullable=False),
        Column("due_ms", BigInteger),
        Column("holder", Text),
        Column("finished_ms", BigInteger),
        Index("ix_account_deliveries_notice", "webhook_id", "notice_id", unique=True),
        Index("ix_account_deliveries_line", "webhook_id", "state", "match_id", "number"),
        Index("ix_account_deliveries_listed", "webhook_id", "state", "number"),
        Index("ix_account_deliveries_due", "webhook_id", "due_ms"),
        Index("ix_account_deliveries_finished", "state", "finished_ms"),
    )
    op.create_table(
        "account_heartbeats",
        Column("part", Text, primary_key=True),
        Column("beat_ms", BigInteger, nullable=False),
        Column("last_outage_end_ms", BigInteger, nullable=False),
    )
    op.create_table(
        "account_outages",
        Column("game", Text, primary_key=True),
        Column("start_ms", BigInteger, primary_key=True),
        Column("end_ms", BigInteger, nullable=False),
    )
    op.create_table(
        "account_match_requests",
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
        Index("ix_account_match_requests_state", "state", "created_ms"),
    )
