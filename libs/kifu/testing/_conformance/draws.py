"""Chance that keeps a record, and can follow an earlier record with some draws changed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from kifu.rules import Chance, SeededChance

T = TypeVar("T")


class Draw(NamedTuple):
    """`value` is as a chance script has it. `event` counts the command's events before the draw."""

    place: int
    value: object
    event: int


class RecordedChance(Chance):
    def __init__(
        self, key: bytes, following: Sequence[Draw] = (), changing: Collection[int] = ()
    ) -> None:
        self._source = SeededChance(key)
        self._following = following
        self._changing = changing
        self._passed_over: list[Draw] = []
        self.draws: list[Draw] = []
        self.event = 0

    def below(self, bound: int) -> int:
        return self.pick(range(bound))

    def roll(self, sides: int) -> int:
        return self.pick(range(1, sides + 1))

    def pick(self, items: Sequence[T]) -> T:
        count, number = len(items), len(self.draws)
        place = self._source.below(count)
        if number < len(self._following):
            followed = self._following[number]
            # An item that was taken early changes places with one that was passed over.
            places = (_place_of(draw, items) for draw in (followed, *self._passed_over))
            place = next((found for found in places if found is not None), followed.place % count)
            if number in self._changing and count > 1:
                place = (place + 1 + self._source.below(count - 1)) % count
            if items[place] != followed.value:
                self._passed_over.append(followed)
        self.draws.append(Draw(place, items[place], self.event))
        return items[place]

    def _place_among(self, items: Sequence[object]) -> int:
        self.pick(items)
        return self.draws[-1].place


def _place_of(draw: Draw, items: Sequence[object]) -> int | None:
    """The same item if it is still there, since a pile shifts when another is drawn from it."""
    place = draw.place % len(items)
    if isinstance(items, range) or items[place] == draw.value:
        return place
    return next((other for other, item in enumerate(items) if item == draw.value), None)


def some(chance: Chance, items: Sequence[T], count: int) -> list[T]:
    """Up to `count` of the items, none of them twice."""
    left = list(items)
    return [left.pop(chance.below(len(left))) for _ in range(min(count, len(left)))]
