"""How draws on chance fell, against their odds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

LARGEST_COUNTED_BOUND = 128
"""Draws from more possibilities share one row, by the tenth of their range that they fell in."""

_TENTHS = 10
_LEAST_EXPECTED = 5


class Spread(NamedTuple):
    bound: int | None
    """How many possibilities each draw had. None is for all the large ones."""
    counts: list[int]
    expected: list[float]

    @property
    def chi_square(self) -> float:
        return sum((n - e) ** 2 / e for n, e in zip(self.counts, self.expected, strict=True))

    @property
    def p_value(self) -> float | None:
        """How often fair draws fall at least this unevenly. None if there are too few to say."""
        if min(self.expected) < _LEAST_EXPECTED:
            return None
        return chi_square_tail(self.chi_square, len(self.counts) - 1)


class Odds:
    """Counts draws, in memory that does not grow with their number."""

    def __init__(self) -> None:
        self._counts: dict[int, list[int]] = {}
        self._large = Spread(None, [0] * _TENTHS, [0.0] * _TENTHS)

    def add(self, bound: int, result: int) -> None:
        if bound <= LARGEST_COUNTED_BOUND:
            if bound not in self._counts:
                self._counts[bound] = [0] * bound
            self._counts[bound][result] += 1
            return
        self._large.counts[result * _TENTHS // bound] += 1
        starts = [-(-tenth * bound // _TENTHS) for tenth in range(_TENTHS + 1)]
        for tenth in range(_TENTHS):
            self._large.expected[tenth] += (starts[tenth + 1] - starts[tenth]) / bound

    def merge(self, other: "Odds") -> None:
        for bound, counts in other._counts.items():
            ours = self._counts.setdefault(bound, [0] * bound)
            ours[:] = map(sum, zip(ours, counts, strict=True))
        for tenth in range(_TENTHS):
            self._large.counts[tenth] += other._large.counts[tenth]
            self._large.expected[tenth] += other._large.expected[tenth]

    def spreads(self) -> Iterator[Spread]:
        """A draw from one possibility is no chance, and is left out."""
        for bound, counts in sorted(self._counts.items()):
            if bound > 1:
                yield Spread(bound, counts, [sum(counts) / bound] * bound)
        if any(self._large.counts):
            yield self._large


def chi_square_tail(value: float, freedom: int) -> float:
    """The upper regularised gamma function, which for half-integers is a finite sum."""
    if (half := value / 2) <= 0:
        return 1.0
    odd = freedom % 2
    powers = (step + odd / 2 for step in range(freedom // 2))
    terms = (math.exp(a * math.log(half) - half - math.lgamma(a + 1)) for a in powers)
    return min(1.0, odd * math.erfc(math.sqrt(half)) + math.fsum(terms))
