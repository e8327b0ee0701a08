"""Players' requests to be paired into a match. Erasing a player deletes theirs.

A request goes from waiting to paired, which fixes its match's id, and to matched once that match
exists. So whoever finds paired requests can finish the job, and nobody can pair them again.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select, tuple_

from kifu._accounts import suspensions
from kifu._accounts.tables import match_requests, players
from kifu._errors import Code, Refusal, suspended, too_many
from kifu._units import DAY

State = Literal["waiting", "paired", "matched", "cancelled"]

_MOST_WAITING = 10
_KEPT_MS = 7 * DAY * 1000

_column = match_requests.c
_is_unsettled = _column.state.in_(["waiting", "paired"])
# As an expression, so that SQLite goes by the ids beside it and not through all who wait.
_is_waiting_unindexed = _column.state.concat("") == "waiting"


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


def submit(connection: Connection, new: Sequence[Request]) -> list[Request | Refusal | None]:
    """Gives each as stored, which for a repeat is the first; None if its player is erased."""
    # The lock on the players keeps out an erasure, and their other requests.
    askers = select(players.c.player_id).where(players.c.player_id.in_({r.player_id for r in new}))
    known = connection.scalars(askers.order_by(players.c.player_id).with_for_update(key_share=True))
    present = set(known)
    barred = suspensions.among(connection, list(present))
    stored = find(connection, [one.request_id for one in new])
    theirs = select(_column.player_id).where(_column.player_id.in_(present), _is_waiting_unindexed)
    waiting = Counter(connection.scalars(theirs))
    added = []

    def judge(one: Request) -> Request | Refusal | None:
        if one.player_id not in present:
            return None
        if one.player_id in barred:
            return suspended()
        if earlier := stored.get(one.request_id):
            if earlier.terms != one.terms:
                message = "That commandId was used for another request. Choose a new one."
                return Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
            return earlier
        if waiting[one.player_id] >= _MOST_WAITING:
            message = f"You have {_MOST_WAITING} requests waiting. Cancel one first."
            return too_many("too_many_requests_waiting", message, retry_after=10)
        waiting[one.player_id] += 1
        stored[one.request_id] = one
        added.append(one._asdict())
        return one

    answers = [judge(one) for one in new]
    if added:
        connection.execute(match_requests.insert(), added)
    return answers


def find(connection: Connection, request_ids: Collection[str]) -> dict[str, Request]:
    rows = connection.execute(select(match_requests).where(_column.request_id.in_(request_ids)))
    return {row.request_id: Request(*row) for row in rows}


def unsettled(connection: Connection) -> list[Request]:
    """The waiting and the paired, oldest first."""
    query = select(match_requests).where(_is_unsettled)
    return [Request(*row) for row in connection.execute(query.order_by(_column.created_ms))]


def unsettled_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(_column.request_id).where(_is_unsettled)))


def waiting_like(connection: Connection, request_ids: Collection[str]) -> list[Request]:
    """Those that wait on the same terms as any of these requests, oldest first."""
    these = match_requests.alias("these").c
    terms = select(*(these[name] for name in Terms._fields)).where(
        these.request_id.in_(request_ids)
    )
    alike = tuple_(*(_column[name] for name in Terms._fields)).in_(terms)
    query = select(match_requests).where(_column.state == "waiting", alike)
    return [Request(*row) for row in connection.execute(query.order_by(_column.created_ms))]


def pair(connection: Connection, pairings: Mapping[str, Collection[str]]) -> list[str]:
    """Takes request ids by match id. Gives the matches made: those whose requests all waited."""
    ids = [one for request_ids in pairings.values() for one in request_ids]
    locking = select(_column.request_id).where(_column.request_id.in_(ids), _is_waiting_unindexed)
    waiting = set(connection.scalars(locking.order_by(_column.request_id).with_for_update()))
    made = [match_id for match_id, own in pairings.items() if waiting.issuperset(own)]
    if rows := [
        {"id": one, "match_id": match_id} for match_id in made for one in pairings[match_id]
    ]:
        this = match_requests.update().where(_column.request_id == bindparam("id"))
        connection.execute(this.values(state="paired"), rows)
    return made


def conclude(connection: Connection, fates: Collection[tuple[str, str, State]]) -> None:
    """Records each request's new state, unless another worker has dealt with its pairing.

    Each fate is a request's id, the id of the match that it was paired for, and the state.
    """
    rows = []
    for request_id, match_id, state in sorted(fates):
        kept = match_id if state == "matched" else ""
        rows.append({"id": request_id, "paired": match_id, "state": state, "match_id": kept})
    this = _column.request_id == bindparam("id"), _column.match_id == bindparam("paired")
    connection.execute(match_requests.update().where(*this, _column.state == "paired"), rows)


def cancel(connection: Connection, request_id: str, player_id: str) -> None:
    this = _column.request_id == request_id, _column.player_id == player_id
    waiting = match_requests.update().where(*this, _column.state == "waiting")
    connection.execute(waiting, {"state": "cancelled"})


def cancel_all(connection: Connection, player_id: str) -> None:
    """Also those that are paired: the others of the pairing then wait again."""
    theirs = match_requests.update().where(_column.player_id == player_id, _is_unsettled)
    connection.execute(theirs, {"state": "cancelled"})


def cancel_older(connection: Connection, time_ms: int) -> None:
    stale = _column.state == "waiting", _column.created_ms < time_ms
    connection.execute(match_requests.update().where(*stale), {"state": "cancelled"})


def prune(connection: Connection, expired_ms: int) -> None:
    """Deletes the settled requests that were made a week or more before `expired_ms`."""
    before_ms = expired_ms - _KEPT_MS
    old = _column.state.in_(["matched", "cancelled"]), _column.created_ms < before_ms
    connection.execute(match_requests.delete().where(*old))
