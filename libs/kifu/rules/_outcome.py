"""How a game ended."""

from dataclasses import dataclass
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
    """`reason` is a stable word in the game's own terms, such as `hand_emptied`."""

    kind: OutcomeKind
    winners: tuple[int, ...]
    reason: str

    @classmethod
    def win(cls, reason: str, *winners: int) -> Self:
        return cls(OutcomeKind.WIN, tuple(sorted(winners)), reason)

    @classmethod
    def draw(cls, reason: str) -> Self:
        return cls(OutcomeKind.DRAW, (), reason)

    @classmethod
    def all_lose(cls, reason: str) -> Self:
        return cls(OutcomeKind.ALL_LOSE, (), reason)

    @classmethod
    def no_result(cls, reason: str) -> Self:
        return cls(OutcomeKind.NO_RESULT, (), reason)
