"""Players' wishes for a game. Erasing a player deletes theirs.

A request goes from waiting to paired, which fixes its match's id, and to matched once that match
exists. So whoever finds paired requests can finish the job, and nobody can pair them again.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from kifu._accounts.tables import match_requests, players

State = Literal["waiting", "paired", "matched", "cancelled"]

_column = match_requests.c


class Terms(NamedTuple):
    game: str
    seat_count: int
    move_seconds: int
    rated: bool


class Request(NamedTuple):
    request_id: str
    player_id: str
    game: str
    seat_count: int
    move_seconds: int
    rated: bool
    skill: float
    created_ms: int
    state: State = "waiting"
    match_id: str = ""

    @property
    def terms(self) -> Terms:
        return Terms(self.game, self.seat_count, self.move_seconds, self.rated)


def lock_player(connection: Connection, player_id: str) -> bool:
    """Whether the player exists, which then holds until the transaction ends."""
    query = select(players.c.player_id).where(players.c.player_id == player_id)
    return connection.scalar(query.with_for_update(key_share=True)) is not None


def count_waiting(connection: Connection, player_id: str) -> int:
    theirs = _column.player_id == player_id, _column.state == "waiting"
    return connection.scalar(select(func.count()).where(*theirs)) or 0


def add(connection: Connection, request: Request) -> None:
    connection.execute(match_requests.insert(), request._asdict())


def find(connection: Connection, request_id: str, player_id: str) -> Request | None:
    this = _column.request_id == request_id, _column.player_id == player_id
    row = connection.execute(select(match_requests).where(*this)).first()
    return Request(*row) if row else None


def unsettled(connection: Connection) -> list[Request]:
    """The waiting and the paired, oldest first."""
    query = select(match_requests).where(_column.state.in_(["waiting", "paired"]))
    return [Request(*row) for row in connection.execute(query.order_by(_column.created_ms))]


def pair(connection: Connection, request_ids: Collection[str], match_id: str) -> bool:
    """All of them, or none if one has stopped waiting."""
    these = _column.request_id.in_(request_ids), _column.state == "waiting"
    locking = select(_column.request_id).where(*these).order_by(_column.request_id)
    if len(connection.execute(locking.with_for_update()).all()) < len(request_ids):
        return False
    connection.execute(
        match_requests.update().where(*these), {"state": "paired", "match_id": match_id}
    )
    return True


def conclude(connection: Connection, match_id: str, state: State) -> None:
    """Says what became of a pairing. Only the first word counts."""
    paired = _column.state == "paired", _column.match_id == match_id
    changes = {"state": state, "match_id": match_id if state == "matched" else ""}
    connection.execute(match_requests.update().where(*paired), changes)


def cancel(connection: Connection, request_id: str, player_id: str) -> None:
    this = _column.request_id == request_id, _column.player_id == player_id
    waiting = match_requests.update().where(*this, _column.state == "waiting")
    connection.execute(waiting, {"state": "cancelled"})


def cancel_older(connection: Connection, time_ms: int) -> None:
    stale = _column.state == "waiting", _column.created_ms < time_ms
    connection.execute(match_requests.update().where(*stale), {"state": "cancelled"})


def prune(connection: Connection, before_ms: int) -> None:
    old = _column.state.in_(["matched", "cancelled"]), _column.created_ms < before_ms
    connection.execute(match_requests.delete().where(*old))
