"""What each event that lifecycle 2 adds, or reads otherwise, changes in a match."""

from kifu._domain.summary import Spent, Summary
from kifu._time import END_OF_9999_MS
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent
from kifu.v1.table_pb2 import ROLE_SYSTEM


def evolve(match: Summary, kind: str | None, event: LifecycleEvent, body: EntryBody) -> None:
    """Runs after version 1's. Raises `ValueError` for an event that no command could have made."""
    match kind:
        case "seat_moved":
            moved = event.seat_moved
            match.draw_offers = ()
            match.pause_requests = _without(match.pause_requests, moved.seat)
            if moved.by_person:
                match.change_seat(moved.seat, moved=True, time_outs=0)
        case "bank_set":
            bank = event.bank_set
            recent = tuple([Spent(one.from_ms, one.to_ms, one.unpaid_ms) for one in bank.recent])
            match.change_seat(bank.seat, bank_ms=bank.bank_ms, recent=recent)
        case "match_created":
            match.join_by_ms, match.join_running_since_ms = body.header.join_by_ms, body.time_ms
            for seat in range(len(match.seats) if match.terms.bank_seconds else 0):
                match.change_seat(seat, bank_ms=match.terms.bank_seconds * 1000)
        case "seat_taken":
            taken = event.seat_taken
            match.change_seat(taken.seat, entropy=b"", named_commitment=taken.named_commitment)
        case "entropy_added":
            match.change_seat(event.entropy_added.seat, entropy=event.entropy_added.entropy)
        case "seat_vacated":
            match.change_seat(event.seat_vacated.seat, named_commitment=False)
        case "seat_declined":
            vacated = {"player_id": "", "entropy": b"", "named_commitment": False}
            match.change_seat(event.seat_declined.seat, **vacated)
        case "join_by_extended":
            extended = event.join_by_extended
            if not 0 <= extended.join_by_ms <= END_OF_9999_MS:
                raise ValueError("an appointment is not between 1970 and 9999")
            match.join_by_ms = extended.join_by_ms
            match.join_running_since_ms = extended.outage_end_ms
        case "seat_timed_out":
            seat = event.seat_timed_out.seat
            match.change_seat(seat, time_outs=match.seat(seat).time_outs + 1)
        case "seat_resigned":
            _drop_requests(match)
        case "seat_forfeited":
            match.change_seat(event.seat_forfeited.seat, resigned=True, forfeited=True)
            _drop_requests(match)
        case "stand_in_seated":
            match.change_seat(event.stand_in_seated.seat, stand_in=event.stand_in_seated.level)
            _drop_requests(match)
        case "seat_retaken":
            match.change_seat(event.seat_retaken.seat, stand_in=0, time_outs=0)
        case "draw_offered":
            match.draw_offers = tuple(sorted({*match.draw_offers, event.draw_offered.seat}))
        case "pause_asked":
            seat = event.pause_asked.seat
            match.pause_requests = tuple(sorted({*match.pause_requests, seat}))
            match.change_seat(seat, pauses_asked=match.seat(seat).pauses_asked + 1)
        case "pause_withdrawn":
            match.pause_requests = _without(match.pause_requests, event.pause_withdrawn.seat)
        case "match_paused":
            match.paused_ms, match.pause_requests = match.paused_ms or body.time_ms, ()
            match.paused_by_host = event.match_paused.by_host
        case "match_resumed":
            match.paused_ms, match.paused_by_host = 0, False
        case "clock_stepped_back":
            back_ms = event.clock_stepped_back.milliseconds
            match.paused_ms = match.paused_ms and match.paused_ms - back_ms
            # A host names a time to join by. A pairing or a rematch allows so many seconds.
            if match.join_by_ms and not match.full and match.terms.creator.role == ROLE_SYSTEM:
                match.join_by_ms -= back_ms
            match.join_running_since_ms = min(match.join_running_since_ms, body.time_ms)
            for seat in range(len(match.seats)):
                match.change_seat(seat, recent=())
        case "match_ended":
            match.paused_ms, match.paused_by_host = 0, False
            _drop_requests(match)


def _drop_requests(match: Summary) -> None:
    """Those who are left must ask anew: fewer of them now make everyone."""
    match.draw_offers = match.pause_requests = ()


def _without(seats: tuple[int, ...], seat: int) -> tuple[int, ...]:
    return tuple(each for each in seats if each != seat)
