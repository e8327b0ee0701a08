"""What webhooks and the feed tell. Each notice follows from one entry or one leaf, with no rules.

The host's ids and reference are added later, since only the accounts know them.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, ending_of, turns_of
from kifu._domain.fold import fold_summary
from kifu._domain.messages import listed_match
from kifu._domain.notice_types import (
    DEFAULT_TYPES,
    ENTRY_APPENDED,
    MATCH_CREATED,
    MATCH_ENDED,
    MATCH_STARTED,
    MATCH_VOIDED,
    TURN_BEGAN,
)
from kifu._domain.redaction import event_audience, move_audience, sees
from kifu._ids import split_match_id
from kifu._time import timestamp
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent
from kifu.v1.ledger_pb2 import LedgerLeaf
from kifu.v1.match_pb2 import Entry
from kifu.v1.notices_pb2 import Notice
from kifu.v1.table_pb2 import Seat

_SPECTATOR = None


def notices_of(entry: DecodedEntry, types: Collection[str] = DEFAULT_TYPES) -> list[Notice]:
    """An entry's notices of these types, in order.

    Only a match's first entry says whether it is private, so `entry.appended` says that it is
    until the caller knows better.
    """
    body = entry.body
    last = body.events[-1].lifecycle if body.events else LifecycleEvent()
    rematch_of = body.header.rematch_of or last.turns_set.rematch_of or last.match_ended.rematch_of
    notices = []
    for kind, data in _news(entry, types):
        data.match_id, data.version, data.hash = body.match_id, body.version, entry.hash.hex()
        data.rematch_of = rematch_of
        notices.append(_notice(kind, body.time_ms, data))
    return notices


def voiding_notice(leaf: LedgerLeaf, last: DecodedEntry | None) -> Notice:
    """`last` is the match's last entry, which has the result that is taken back."""
    data = Notice.Data(
        match_id=leaf.match_id,
        version=leaf.version,
        hash=leaf.hash.hex(),
        voided_by=leaf.voided.actor,
        note=leaf.voided.note,
    )
    if last and (ended := ending_of(last.body)):
        data.seats.extend(_everyone(ended.seats))
        data.outcome.CopyFrom(ended.outcome)
        data.rematch_of = ended.rematch_of
    return _notice(MATCH_VOIDED, leaf.time_ms, data)


def _notice(kind: str, time_ms: int, data: Notice.Data) -> Notice:
    data.game = split_match_id(data.match_id)[0]
    # Standard Webhooks joins the id to what it signs with full stops, so it has none.
    notice_id = f"{data.match_id}_{data.version}_{kind.replace('.', '_')}"
    return Notice(id=notice_id, type=kind, timestamp=timestamp(time_ms), data=data)


def _news(entry: DecodedEntry, types: Collection[str]) -> Iterator[tuple[str, Notice.Data]]:
    body = entry.body
    if MATCH_CREATED in types and body.version == 1:
        created = Notice.Data()
        with suppress(BrokenHistory, UnknownVersion):
            created.match.CopyFrom(listed_match(fold_summary(None, entry)))
        yield MATCH_CREATED, created
    if ENTRY_APPENDED in types:
        yield ENTRY_APPENDED, Notice.Data(entry=_for_spectators(entry), private=True)
    for event in body.events:
        fact = event.lifecycle
        if MATCH_STARTED in types and fact.HasField("match_started"):
            yield MATCH_STARTED, Notice.Data(seats=_everyone(fact.match_started.seats))
        elif MATCH_ENDED in types and fact.HasField("match_ended"):
            ended = fact.match_ended
            yield MATCH_ENDED, Notice.Data(seats=_everyone(ended.seats), outcome=ended.outcome)
    if TURN_BEGAN in types and (began := _turns_begun(body)):
        yield TURN_BEGAN, Notice.Data(seats=began)


def _for_spectators(entry: DecodedEntry) -> Entry:
    """The game's own messages are left with no type URL, since the log does not name them."""
    body = entry.body
    shown = Entry(
        version=body.version,
        hash=entry.hash.hex(),
        time=timestamp(body.time_ms),
        seat=body.seat if body.HasField("seat") else None,
        actor=body.actor,
        command=body.command.WhichOneof("kind") or "",
        to_act=[turn.seat for turn in turns_of(body)],
    )
    if body.command.HasField("move") and sees(_SPECTATOR, move_audience(body)):
        shown.move.SetInParent()
        shown.move.value = body.command.move
    for event in body.events:
        if not sees(_SPECTATOR, event_audience(event)):
            continue
        if event.HasField("lifecycle"):
            shown.events.add().Pack(event.lifecycle)
        else:
            shown.events.add(value=event.game)
    return shown


def _turns_begun(body: EntryBody) -> list[Notice.Participant]:
    return [
        Notice.Participant(
            seat=turn.seat,
            player_id=turn.player_id,
            deadline=timestamp(turn.deadline_ms) if turn.deadline_ms else None,
        )
        for turn in turns_of(body)
        if turn.since == body.version
    ]


def _everyone(seats: Iterable[Seat]) -> list[Notice.Participant]:
    return [Notice.Participant(seat=n, player_id=seat.player_id) for n, seat in enumerate(seats)]
