"""Chance as rules see it, and the keyed stream behind it, which docs/audit/format.md specifies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")

_WORD_RANGE = 1 << 32
_BLOCK_BYTES = 64
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))


def hmac_sha256(key: bytes, message: bytes) -> bytes:
    """What `hmac.digest` gives. That sets OpenSSL up anew each time, and so costs twice as much."""
    block = (sha256(key).digest() if len(key) > _BLOCK_BYTES else key).ljust(_BLOCK_BYTES, b"\0")
    inner = sha256(block.translate(_INNER_PAD) + message).digest()
    return sha256(block.translate(_OUTER_PAD) + inner).digest()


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
            self._unread = hmac_sha256(self._key, self._blocks.to_bytes(4, "big"))
            self._blocks += 1
        word, self._unread = self._unread[:4], self._unread[4:]
        return int.from_bytes(word, "big")
