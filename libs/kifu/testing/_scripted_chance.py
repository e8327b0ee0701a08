"""Chance that gives what a test tells it to."""

import reprlib
from collections import deque
from collections.abc import Iterable, Sequence
from typing import TypeVar

from kifu.rules import Chance

T = TypeVar("T")

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 40
_brief.maxother = 60


class ScriptedChance(Chance):
    """Each value is what the next `roll` or `below` gives, or the item that the next `pick` gives.
    A `shuffle` takes its items in their new order, all but the last.

    >>> chance = ScriptedChance([6, "queen"])
    >>> chance.roll(6), chance.pick(["king", "queen"])
    (6, 'queen')
    """

    def __init__(self, values: Iterable[object] = ()) -> None:
        self._unused = deque(values)
        self._used = 0

    def below(self, bound: int) -> int:
        return self._next(f"below({bound})", range(bound))

    def roll(self, sides: int) -> int:
        return self._next(f"roll({sides})", range(1, sides + 1))

    def pick(self, items: Sequence[T]) -> T:
        # In a string, `in` would look for a substring.
        is_text = isinstance(items, str)
        return self._next(None, list(items) if is_text else items)

    def _place_among(self, items: Sequence[object]) -> int:
        return items.index(self.pick(items))

    def assert_used_up(self) -> None:
        if self._unused:
            raise AssertionError(
                f"The chance script is too long: the rules used {self._used} of its values, and"
                f" left {_brief.repr(list(self._unused))}."
            )

    def _next(self, call: str | None, possible: Sequence[T]) -> T:
        if self._unused and self._unused[0] in possible:
            self._used += 1
            return possible[possible.index(self._unused.popleft())]
        call = call or f"pick({_brief.repr(list(possible))})"
        if self._unused:
            raise AssertionError(
                f"The chance script is impossible: value {self._used + 1} is"
                f" {self._unused[0]!r}, which {call} can't give."
            )
        raise AssertionError(
            f"The chance script is too short: it has no value {self._used + 1} for {call}."
        )
