"""Chance as rules see it, and the keyed stream behind it, which docs/audit/format.md specifies."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_WORD_RANGE = 1 << 32


class Chance(ABC):
    """The only source of luck that rules may use."""

    @abstractmethod
    def below(self, bound: int) -> int:
        """One of 0 to `bound` - 1, each as likely."""

    def roll(self, sides: int) -> int:
        """A die: one of 1 to `sides`."""
        return self.below(sides) + 1

    def pick(self, items: Sequence[T]) -> T:
        """One of `items`. Keep them in a fixed order, or a replay will pick another."""
        return items[self.below(len(items))]

    def shuffle(self, items: Iterable[T]) -> list[T]:
        """A new list of `items`, in an order that is as likely as any other.

        It picks the first from all of them, the next from the rest, and so on up to the last two.
        """
        left = list(items)
        shuffled = [left.pop(self._place_among(left)) for _ in range(len(left) - 1)]
        return shuffled + left

    def _place_among(self, items: Sequence[object]) -> int:
        return self.below(len(items))


class SeededChance(Chance):
    """Chance that follows from a key alone.

    >>> SeededChance(b"a key").roll(6) == SeededChance(b"a key").roll(6)
    True
    """

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._blocks = 0
        self._unread = b""

    def below(self, bound: int) -> int:
        if not 0 < bound <= _WORD_RANGE:
            raise ValueError(f"chance needs from 1 to 2**32 possibilities, not {bound}")
        # Words past the last whole multiple of the bound would favour the low results.
        fair = _WORD_RANGE - _WORD_RANGE % bound
        while (word := self._word()) >= fair:
            pass
        return word % bound

    def _word(self) -> int:
        if not self._unread:
            self._unread = hmac.digest(self._key, self._blocks.to_bytes(4, "big"), "sha256")
            self._blocks += 1
        word, self._unread = self._unread[:4], self._unread[4:]
        return int.from_bytes(word, "big")
