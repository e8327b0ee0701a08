"""How a game ended."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self


class OutcomeKind(IntEnum):
    """The numbers are those of `kifu.v1.Outcome.Kind`."""

    WIN = 1
    DRAW = 2
    ALL_LOSE = 3
    NO_RESULT = 4


@dataclass(frozen=True, slots=True)
class Outcome:
    """Who won, and why. `reason` is a stable word in the game's own terms, such as `hand_emptied`.

    `places`, `scores` and `teams` each have one number for each seat, or none. They are detail,
    which `==` leaves out: compare them by themselves.
    """

    kind: OutcomeKind
    winners: tuple[int, ...]
    reason: str
    places: tuple[int, ...] = field(default=(), compare=False)
    """From 1, and ties share. Without them the winners are first, and the rest share second."""
    scores: tuple[float, ...] = field(default=(), compare=False)
    teams: tuple[int, ...] = field(default=(), compare=False)
    """Seats with the same number played together, and are rated together."""

    @classmethod
    def win(
        cls, reason: str, *winners: int, scores: Iterable[float] = (), teams: Iterable[int] = ()
    ) -> Self:
        return cls(OutcomeKind.WIN, tuple(sorted(winners)), reason, (), tuple(scores), tuple(teams))

    @classmethod
    def ranked(
        cls,
        reason: str,
        places: Iterable[int],
        *,
        scores: Iterable[float] = (),
        teams: Iterable[int] = (),
    ) -> Self:
        """Those in first place win. If that is everyone, it is a draw.

        >>> Outcome.ranked("most_points", [2, 1, 2], scores=[7, 9, 7]).winners
        (1,)
        """
        places = tuple(places)
        winners = tuple(seat for seat, place in enumerate(places) if place == 1)
        if len(winners) == len(places) > 1:
            return cls(OutcomeKind.DRAW, (), reason, places, tuple(scores), tuple(teams))
        return cls(OutcomeKind.WIN, winners, reason, places, tuple(scores), tuple(teams))

    @classmethod
    def draw(cls, reason: str, *, scores: Iterable[float] = (), teams: Iterable[int] = ()) -> Self:
        return cls(OutcomeKind.DRAW, (), reason, (), tuple(scores), tuple(teams))

    @classmethod
    def all_lose(cls, reason: str, *, scores: Iterable[float] = ()) -> Self:
        return cls(OutcomeKind.ALL_LOSE, (), reason, (), tuple(scores))

    @classmethod
    def no_result(cls, reason: str) -> Self:
        return cls(OutcomeKind.NO_RESULT, (), reason)
