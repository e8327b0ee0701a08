"""The administration log: who did what to whom. It holds ids, and never a name or a secret."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts.tables import admin_log
from kifu._time import now_ms

Action = Literal[
    "key_made",
    "key_revoked",
    "ring_rotated",
    "token_minted",
    "match_aborted",
    "match_voided",
    "match_adjudicated",
    "match_paused",
    "match_resumed",
    "seat_forfeited",
    "stand_in_seated",
    "player_erased",
    "player_suspended",
    "player_reinstated",
    "webhook_added",
    "webhook_removed",
    "webhook_disabled",
    "seat_viewed",
]

OPERATOR = "operator"
"""The actor of what is done from a terminal."""


class Line(NamedTuple):
    time_ms: int
    actor: str
    action: str
    subject: str
    detail: str = ""
    """Such as the version of the match that the action made."""


def note(
    connection: Connection, actor: str, action: Action, subject: str, detail: str = ""
) -> None:
    connection.execute(admin_log.insert(), Line(now_ms(), actor, action, subject, detail)._asdict())


def note_once(
    connection: Connection, actor: str, action: Action, subject: str, detail: str = ""
) -> None:
    """Notes an action that can happen only once, so that a retry leaves no second line."""
    noted = select(admin_log.c.line).where(
        admin_log.c.subject == subject, admin_log.c.detail == detail
    )
    if connection.scalar(noted.where(admin_log.c.action == action).limit(1)) is None:
        note(connection, actor, action, subject, detail)


def lines(connection: Connection) -> Iterator[Line]:
    """The lines of the administration log, oldest first."""
    query = select(*(admin_log.c[name] for name in Line._fields)).order_by(admin_log.c.line)
    for row in connection.execute(query.execution_options(yield_per=1000)):
        yield Line(*row)
