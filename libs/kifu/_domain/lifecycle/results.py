"""Turns the outcome that a game or a command gives into every seat's place, for ratings."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import isfinite

from kifu._domain.summary import Seat
from kifu.rules import Outcome, OutcomeKind

_PLAYED_ON, _GAVE_UP, _REPLACED = range(3)


def check_detail(outcome: Outcome, seat_count: int) -> None:
    """Raises `ValueError` unless the places, scores and teams that the rules gave are usable."""
    for name in ("places", "scores", "teams"):
        if len(getattr(outcome, name)) not in (0, seat_count):
            raise ValueError(f"an outcome's {name} must have one number for each seat, or none")
    if not all(isfinite(score) for score in outcome.scores):
        raise ValueError("an outcome's scores must be finite")
    if not all(type(team) is int and 0 <= team < 2**32 for team in outcome.teams):
        raise ValueError("an outcome's teams must be whole numbers, from 0")
    if places := outcome.places:
        if not all(type(place) is int and 1 <= place <= seat_count for place in places):
            raise ValueError(f"an outcome's places must be from 1 to {seat_count}")
        first = {seat for seat, place in enumerate(places) if place == 1}
        if not first or (outcome.winners and first != set(outcome.winners)):
            raise ValueError("an outcome's winners must be the seats in first place")


def plain_places(outcome: Outcome, seat_count: int) -> tuple[int, ...]:
    """The winners are first, and the rest share second."""
    winners = outcome.winners
    return tuple(1 if seat in winners or not winners else 2 for seat in range(seat_count))


def with_places(
    outcome: Outcome, seats: Sequence[Seat], late: Collection[int], not_played_for: Collection[int]
) -> Outcome:
    """Whoever resigned or timed out is behind all who didn't, and a stand-in's seat is last.

    `late` ran out of time together just now, and share a place. A winner whose last turn was a
    default move still wins, but not one of `not_played_for`, who only outlasted the others.
    """
    places = outcome.places or plain_places(outcome, len(seats))

    def standing(number: int) -> int:
        seat = seats[number]
        if seat.stand_in:
            return _REPLACED
        timed_out = number in not_played_for or (seat.time_outs and number not in outcome.winners)
        return _GAVE_UP if seat.resigned or timed_out else _PLAYED_ON

    keys = [(standing(number), place) for number, place in enumerate(places)]
    together = [number for number in late if keys[number][0] == _GAVE_UP]
    for number in together:
        keys[number] = _GAVE_UP, min(places[other] for other in together)
    if outcome.kind is OutcomeKind.NO_RESULT or not any(behind for behind, _ in keys):
        return replace(outcome, places=places)
    order = sorted(set(keys))
    places = tuple(order.index(key) + 1 for key in keys)
    if outcome.kind is not OutcomeKind.WIN:
        return replace(outcome, places=places)
    if order[0][0] != _PLAYED_ON:
        return replace(outcome, kind=OutcomeKind.ALL_LOSE, winners=(), places=places)
    winners = tuple(seat for seat, place in enumerate(places) if place == 1)
    return replace(outcome, winners=winners, places=places)


def is_contest(outcome: Outcome, seats: Sequence[Seat]) -> bool:
    """Whether a result is between people, and tells something about who is the better."""
    if len(seats) < 2 or any(seat.bot for seat in seats):
        return False
    return outcome.kind is OutcomeKind.DRAW or len(set(outcome.places)) > 1
