"""Players' requests to be paired into a match. Erasing a player deletes theirs.

A request goes from waiting to paired, which fixes its match's id, and to matched once that match
exists. So whoever finds paired requests can finish the job, and nobody can pair them again.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from kifu._accounts import suspensions
from kifu._accounts.tables import match_requests, players
from kifu._errors import Code, Refusal, suspended, too_many
from kifu._units import DAY

State = Literal["waiting", "paired", "matched", "cancelled"]

_MOST_WAITING = 10
_KEPT_MS = 7 * DAY * 1000

_column = match_requests.c


class Terms(NamedTuple):
    game: str
    seat_count: int
    move_seconds: int
    rated: bool
    bank_seconds: int = 0
    increment_seconds: int = 0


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
    bank_seconds: int = 0
    increment_seconds: int = 0

    @property
    def terms(self) -> Terms:
        return Terms._make(getattr(self, name) for name in Terms._fields)

    @property
    def settled(self) -> bool:
        return self.state in ("matched", "cancelled")


def submit(connection: Connection, new: Request) -> Request | None:
    """Gives the request as stored, which for a repeat is the first; None if its player is erased.

    Raises `Refusal`.
    """
    # The lock on the player keeps out an erasure, and their other requests.
    player = select(players.c.player_id).where(players.c.player_id == new.player_id)
    if connection.scalar(player.with_for_update(key_share=True)) is None:
        return None
    if suspensions.among(connection, [new.player_id]):
        raise suspended()
    if earlier := find(connection, new.request_id, new.player_id):
        if earlier.terms != new.terms:
            message = "That commandId was used for another request. Choose a new one."
            raise Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
        return earlier
    waiting = _column.player_id == new.player_id, _column.state == "waiting"
    if (connection.scalar(select(func.count()).where(*waiting)) or 0) >= _MOST_WAITING:
        message = f"You have {_MOST_WAITING} requests waiting. Cancel one first."
        raise too_many("too_many_requests_waiting", message, retry_after=10)
    add(connection, new)
    return new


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
    """Pairs all of the requests, or none if one has stopped waiting. Gives whether it did."""
    these = _column.request_id.in_(request_ids), _column.state == "waiting"
    locking = select(_column.request_id).where(*these).order_by(_column.request_id)
    if len(connection.execute(locking.with_for_update()).all()) < len(request_ids):
        return False
    connection.execute(
        match_requests.update().where(*these), {"state": "paired", "match_id": match_id}
    )
    return True


def conclude(connection: Connection, match_id: str, state: State) -> None:
    """Records what became of a pairing, unless another worker already has."""
    paired = _column.state == "paired", _column.match_id == match_id
    changes = {"state": state, "match_id": match_id if state == "matched" else ""}
    connection.execute(match_requests.update().where(*paired), changes)


def cancel(connection: Connection, request_id: str, player_id: str) -> None:
    this = _column.request_id == request_id, _column.player_id == player_id
    waiting = match_requests.update().where(*this, _column.state == "waiting")
    connection.execute(waiting, {"state": "cancelled"})


def cancel_all(connection: Connection, player_id: str) -> None:
    """Also those that are paired: the others of the pairing then wait again."""
    unsettled = _column.player_id == player_id, _column.state.in_(["waiting", "paired"])
    connection.execute(match_requests.update().where(*unsettled), {"state": "cancelled"})


def cancel_older(connection: Connection, time_ms: int) -> None:
    stale = _column.state == "waiting", _column.created_ms < time_ms
    connection.execute(match_requests.update().where(*stale), {"state": "cancelled"})


def prune(connection: Connection, expired_ms: int) -> None:
    """Deletes the settled requests that were made a week or more before `expired_ms`."""
    before_ms = expired_ms - _KEPT_MS
    old = _column.state.in_(["matched", "cancelled"]), _column.created_ms < before_ms
    connection.execute(match_requests.delete().where(*old))
