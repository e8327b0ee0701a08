"""What webhooks and the feed tell. Each notice follows from one entry, with no rules."""

from collections.abc import Iterable

from kifu._domain.entry import DecodedEntry, turns_of
from kifu._ids import split_match_id
from kifu._time import timestamp
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu.v1.notices_pb2 import Notice
from kifu.v1.table_pb2 import Outcome, Seat

MATCH_STARTED = "match.started"
TURN_BEGAN = "turn.began"
MATCH_ENDED = "match.ended"
NOTICE_TYPES = (MATCH_STARTED, TURN_BEGAN, MATCH_ENDED)


def notices_of(entry: DecodedEntry) -> list[Notice]:
    """An entry's notices, without the host's ids and reference, which only the accounts know."""
    body = entry.body
    last = body.events[-1].lifecycle if body.events else LifecycleEvent()

    def notice(
        kind: str, seats: Iterable[Notice.Participant], outcome: Outcome | None = None
    ) -> Notice:
        data = Notice.Data(
            match_id=body.match_id,
            game=split_match_id(body.match_id)[0],
            version=body.version,
            hash=entry.hash.hex(),
            seats=seats,
            outcome=outcome,
            rematch_of=last.turns_set.rematch_of or last.match_ended.rematch_of,
        )
        # Standard Webhooks joins the id to what it signs with full stops, so it has none.
        notice_id = f"{body.match_id}_{body.version}_{kind.replace('.', '_')}"
        return Notice(id=notice_id, type=kind, timestamp=timestamp(body.time_ms), data=data)

    notices = []
    for event in body.events:
        fact = event.lifecycle
        if fact.HasField("match_started"):
            notices.append(notice(MATCH_STARTED, _everyone(fact.match_started.seats)))
        elif fact.HasField("match_ended"):
            ended = fact.match_ended
            notices.append(notice(MATCH_ENDED, _everyone(ended.seats), ended.outcome))
    began = [
        Notice.Participant(
            seat=turn.seat,
            player_id=turn.player_id,
            deadline=timestamp(turn.deadline_ms) if turn.deadline_ms else None,
        )
        for turn in turns_of(body)
        if turn.since == body.version
    ]
    return [*notices, notice(TURN_BEGAN, began)] if began else notices


def _everyone(seats: Iterable[Seat]) -> list[Notice.Participant]:
    return [Notice.Participant(seat=n, player_id=seat.player_id) for n, seat in enumerate(seats)]
