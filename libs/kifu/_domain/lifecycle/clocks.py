"""The arithmetic of lifecycle 2's clocks. A turn has used the time since its `began_ms`."""

from msgspec.structs import replace

from kifu._domain.clock import LONGEST_SECONDS
from kifu._domain.entry import Turn
from kifu._domain.summary import Seat, Spent, Summary

# What a bank is topped up to when it has run out and play goes on, or the next turn would be lost.
_GRACE_MS = 10_000
# An outage is found within seconds of its end, and lasts longer than a quick turn.
_REMEMBERED_MS, _SHORTEST_SPENT_MS, _MOST_SPENT = 60_000, 500, 3


def with_deadline(match: Summary, turn: Turn) -> Turn:
    """The turn with the deadline that its start gives. A stand-in has none, nor has a pause."""
    terms, seat = match.terms, match.seats[turn.seat]
    if not terms.has_clock or seat.stand_in or match.paused_ms:
        return replace(turn, deadline_ms=0)
    allowed_ms = terms.move_seconds * 1000
    if terms.bank_seconds:
        allowed_ms = min(allowed_ms, seat.bank_ms) if allowed_ms else seat.bank_ms
    return replace(turn, deadline_ms=turn.began_ms + allowed_ms)


def shifted(turn: Turn, by_ms: int, running_since_ms: int) -> Turn:
    """The turn as if it had begun that much later."""
    if not turn.began_ms:
        return turn
    return replace(turn, began_ms=turn.began_ms + by_ms, running_since_ms=running_since_ms)


def bank_after(match: Summary, turn: Turn, now_ms: int) -> tuple[int, list[Spent]]:
    """A seat's bank once its turn is over, and the turns that an outage may yet be found in."""
    seat, used_ms = match.seats[turn.seat], now_ms - turn.began_ms
    left_ms = max(0, seat.bank_ms - used_ms) + match.terms.increment_seconds * 1000
    recent = [spent for spent in seat.recent if spent.to_ms > now_ms - _REMEMBERED_MS]
    if now_ms - turn.running_since_ms >= _SHORTEST_SPENT_MS:
        recent.append(Spent(turn.running_since_ms, now_ms, max(0, used_ms - seat.bank_ms)))
        recent.sort(key=lambda spent: spent.from_ms - spent.to_ms)
    return min(left_ms, LONGEST_SECONDS * 1000), recent[:_MOST_SPENT]


def grace_ms(match: Summary) -> int:
    return min(_GRACE_MS, match.terms.bank_seconds * 1000)


def refund(seat: Seat, start_ms: int, end_ms: int) -> tuple[int, list[Spent]]:
    """What an outage took from the turns that a seat has finished, and those turns afterwards."""
    refund_ms, recent = 0, []
    for spent in seat.recent:
        until_ms = min(end_ms, spent.to_ms)
        if (lost_ms := until_ms - max(start_ms, spent.from_ms)) > 0:
            refund_ms += max(0, lost_ms - spent.unpaid_ms)
            spent = Spent(until_ms, spent.to_ms, max(0, spent.unpaid_ms - lost_ms))
        recent.append(spent)
    return min(refund_ms, LONGEST_SECONDS * 1000 - seat.bank_ms), recent
