"""Deliveries: notices on their way to webhooks. Every transaction on them is here.

A webhook's pending deliveries of one match form a line, in which only the first is ever due. So a
notice that waits holds up its own match alone. Changes are made under the webhook's lock.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from kifu._accounts import admin_log, cursors, references, tables, webhooks
from kifu._accounts.tables import deliveries
from kifu._errors import no_such
from kifu._partitions import Partition
from kifu._sql import upsert
from kifu._time import now_ms, timestamp
from kifu.v1.notices_pb2 import Delivery, Notice

PENDING, DELIVERED, FAILED = Delivery.STATE_PENDING, Delivery.STATE_DELIVERED, Delivery.STATE_FAILED
_STATES = (PENDING, DELIVERED, FAILED)

_column = deliveries.c


class Claimed(NamedTuple):
    number: int
    attempts: int
    notice: Notice


class Attempt(NamedTuple):
    """What became of a claimed delivery. `due_ms` is for one that stays pending."""

    claimed: Claimed
    state: Delivery.State.ValueType
    error: str = ""
    due_ms: int | None = None
    gone: bool = False
    """The receiver wants no more notices."""
    quiet_until_ms: int = 0
    """The receiver wants none before this time."""


def skip_unless_wanted(connection: Connection, partition: Partition, to: int) -> int | None:
    """Gives the partition's cursor. With no webhook for its game, moves it and gives None."""
    cursor = cursors.lock(connection, str(partition))
    if webhooks.types_wanted(webhooks.listed(connection), partition.game):
        return cursor
    cursors.move(connection, str(partition), to)
    return None


def collect(
    connection: Connection, source: str, after: int, end: int, notices: Sequence[Notice]
) -> int:
    """Queues the notices of the positions from `after` to `end`, unless another worker has.

    `source` names the cursor, whose position it gives.
    """
    if (cursor := cursors.lock(connection, source)) != after:
        return cursor
    cursors.move(connection, source, end)
    for webhook in webhooks.listed(connection, lock=True) if notices else ():
        enqueue(connection, webhook, list(filter(webhook.wants, notices)))
    return end


def enqueue(connection: Connection, webhook: webhooks.Webhook, notices: Sequence[Notice]) -> None:
    """Queues notices, which must be in the log's order. A known one is left as it is."""
    new = {"webhook_id": webhook.webhook_id, "state": PENDING, "attempts": 0, "last_error": ""}
    if webhook.disabled:
        new |= _not_sent()
    rows = [
        new | {"match_id": n.data.match_id, "notice_id": n.id, "notice": n.SerializeToString()}
        for n in notices
    ]
    if rows:
        connection.execute(upsert(connection, deliveries).on_conflict_do_nothing(), rows)
        _move_up(connection, webhook.webhook_id, {notice.data.match_id for notice in notices})


def _not_sent() -> dict[str, Any]:
    """The columns of a delivery to a disabled webhook. It is kept, so that it can be resent."""
    error = "The webhook is disabled, since its receiver answered with HTTP 410."
    return {"state": FAILED, "last_error": error, "finished_ms": now_ms()}


def _move_up(connection: Connection, webhook_id: str, match_ids: Collection[str]) -> None:
    """Makes the first of each of these lines due, unless it is already."""
    line = deliveries.alias("line")
    first = (
        select(line.c.number)
        .where(line.c.webhook_id == webhook_id, line.c.state == PENDING)
        .where(line.c.match_id == bindparam("match"))
        .order_by(line.c.number)
        .limit(1)
    )
    if match_ids:
        waiting = _column.number == first.scalar_subquery(), _column.due_ms.is_(None)
        update = deliveries.update().where(*waiting).values(due_ms=now_ms())
        connection.execute(update, [{"match": match_id} for match_id in match_ids])


def webhooks_with_work(connection: Connection) -> list[str]:
    due = exists().where(
        _column.webhook_id == tables.webhooks.c.webhook_id, _column.due_ms <= now_ms()
    )
    open_now = tables.webhooks.c.quiet_until_ms <= now_ms()
    return list(connection.scalars(select(tables.webhooks.c.webhook_id).where(open_now, due)))


def any_pending(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(_column.state == PENDING))))


def exchange(
    connection: Connection,
    webhook_id: str,
    holder: str,
    *,
    made: Sequence[Attempt],
    held: Collection[int],
    lease_ms: int,
    room: int,
) -> tuple[str, list[Claimed]] | None:
    """Records the attempts `made`, renews the leases `held`, and claims up to `room` more.

    Gives the webhook's address and what was claimed, or None if the webhook has been removed.
    """
    if not (found := webhooks.listed(connection, webhook_id, lock=True)):
        return None
    until_ms = now_ms() + lease_ms
    settle(connection, webhook_id, holder, made)
    renew(connection, held, holder, until_ms)
    if _heed(connection, found[0], made):
        return found[0].url, []
    if claimed := claim(connection, webhook_id, holder, until_ms, room):
        references.complete_notices(connection, [one.notice for one in claimed])
    return found[0].url, claimed


def _heed(connection: Connection, webhook: webhooks.Webhook, made: Sequence[Attempt]) -> bool:
    """Records what a receiver has asked for. Gives whether it is to be left alone for now."""
    disabled = webhook.disabled or any(one.gone for one in made)
    until_ms = max([webhook.quiet_until_ms, *(one.quiet_until_ms for one in made)])
    if (disabled, until_ms) != (webhook.disabled, webhook.quiet_until_ms):
        webhooks.hold_back(
            connection, webhook.webhook_id, disabled=disabled, quiet_until_ms=until_ms
        )
    if disabled and not webhook.disabled:
        pending = _column.webhook_id == webhook.webhook_id, _column.state == PENDING
        connection.execute(
            deliveries.update()
            .where(*pending)
            .values(_not_sent() | {"due_ms": None, "holder": None})
        )
        admin_log.note(connection, "receiver", "webhook_disabled", webhook.webhook_id)
    return disabled or until_ms > now_ms()


def claim(
    connection: Connection, webhook_id: str, holder: str, until_ms: int, most: int
) -> list[Claimed]:
    """Leases those that have been due longest."""
    query = (
        select(_column.number, _column.attempts, _column.notice)
        .where(_column.webhook_id == webhook_id, _column.due_ms <= now_ms())
        .order_by(_column.due_ms)
        .limit(most)
    )
    found = [
        Claimed(number, attempts, Notice.FromString(notice))
        for number, attempts, notice in connection.execute(query)
    ]
    if found:
        these = deliveries.update().where(_column.number.in_([one.number for one in found]))
        connection.execute(these.values(holder=holder, due_ms=until_ms))
    return found


def renew(connection: Connection, numbers: Collection[int], holder: str, until_ms: int) -> None:
    if numbers:
        held = deliveries.update().where(_column.number.in_(numbers), _column.holder == holder)
        connection.execute(held.values(due_ms=until_ms))


def settle(connection: Connection, webhook_id: str, holder: str, made: Sequence[Attempt]) -> None:
    """Records attempts. One whose lease has passed to another holder changes nothing."""
    rows = [
        {
            "which": one.claimed.number,
            "state": one.state,
            "attempts": one.claimed.attempts + 1,
            "last_error": one.error,
            "due_ms": one.due_ms,
            "holder": None,
            "finished_ms": None if one.state == PENDING else now_ms(),
        }
        for one in made
    ]
    if rows:
        held = _column.number == bindparam("which"), _column.holder == holder
        connection.execute(deliveries.update().where(*held), rows)
    finished = {one.claimed.notice.data.match_id for one in made if one.state != PENDING}
    _move_up(connection, webhook_id, finished)


def resend(connection: Connection, webhook_id: str, number: int) -> Delivery:
    """Puts a delivery back in its old place, and makes its line due. Raises `Refusal`.

    It also ends whatever held the webhook back.
    """
    if not webhooks.listed(connection, webhook_id, lock=True):
        raise no_such("webhook")
    this = _column.webhook_id == webhook_id, _column.number == number
    if (row := connection.execute(select(deliveries).where(*this)).first()) is None:
        raise no_such("delivery")
    webhooks.hold_back(connection, webhook_id, disabled=False, quiet_until_ms=0)
    if row.state != PENDING:
        again = deliveries.update().where(*this).values(state=PENDING, attempts=0, finished_ms=None)
        connection.execute(again)
    line = _column.webhook_id == webhook_id, _column.state == PENDING
    # One that is being sent now stays with its holder, unless it has lost its place.
    others = _column.holder.is_(None) | (_column.number > number)
    paused = deliveries.update().where(*line, _column.match_id == row.match_id, others)
    connection.execute(paused.values(due_ms=None, holder=None))
    _move_up(connection, webhook_id, [row.match_id])
    return _shown(connection.execute(select(deliveries).where(*this)).one())


def page(
    connection: Connection, webhook_id: str, state: Delivery.State.ValueType, after: int, size: int
) -> list[Delivery]:
    """A webhook's deliveries, oldest first. Raises `Refusal`."""
    if not webhooks.listed(connection, webhook_id):
        raise no_such("webhook")
    # Each state is read by itself, so that the index gives the order.
    later = select(deliveries).where(_column.webhook_id == webhook_id, _column.number > after)
    rows = [
        row
        for one in ([state] if state else _STATES)
        for row in connection.execute(
            later.where(_column.state == one).order_by(_column.number).limit(size)
        )
    ]
    # One that changes its state meanwhile can be read twice.
    by_number = {row.number: row for row in rows}
    return [_shown(by_number[number]) for number in sorted(by_number)[:size]]


def _shown(row: Row[Any]) -> Delivery:
    return Delivery(
        delivery_id=str(row.number),
        notice_id=row.notice_id,
        type=Notice.FromString(row.notice).type,
        match_id=row.match_id,
        state=row.state,
        attempts=row.attempts,
        last_error=row.last_error,
        next_attempt_at=timestamp(row.due_ms) if row.due_ms else None,
    )


def backlog(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_column.state == PENDING)) or 0


def prune(connection: Connection, state: int, before_ms: int, most: int) -> int:
    old = select(_column.number).where(_column.state == state, _column.finished_ms < before_ms)
    still_old = _column.number.in_(old.limit(most)), _column.state == state
    return connection.execute(deliveries.delete().where(*still_old)).rowcount
