"""Weng and Lin's Bayesian update for the Plackett-Luce model (JMLR 12, 2011, algorithm 4).

It is here, and not a dependency, since a ledger must fold to the same ratings for ever. Its
numbers are those of `openskill` 6.2 with its defaults.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

_BETA = 25 / 6
"""The spread of one performance around a player's skill."""
_TAU = 25 / 300
"""The uncertainty that is added before each match, so that a rating can always move."""
_KAPPA = 0.0001
"""The least share of a variance that one match leaves."""


class Skill(NamedTuple):
    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma

    def with_rating(self, rating: float) -> "Skill":
        return Skill(rating + 3 * self.sigma, self.sigma)


def update(sides: Sequence[Sequence[Skill]], places: Sequence[int]) -> list[list[Skill]]:
    """Each side's players after a match. The sides come best first, and ties share a place."""
    sides = [[Skill(mu, math.sqrt(s * s + _TAU * _TAU)) for mu, s in side] for side in sides]
    variances = [_total(sigma**2 for _, sigma in side) for side in sides]
    spread = math.sqrt(_total(variance + _BETA**2 for variance in variances))
    strengths = [math.exp(_total(mu for mu, _ in side) / spread) for side in sides]
    # For each side's place: the strength of all who were still in the running for it.
    rivals = [
        _total(strength for strength, other in zip(strengths, places, strict=True) if other >= own)
        for own in places
    ]
    updated = []
    for number, (side, variance) in enumerate(zip(sides, variances, strict=True)):
        surprise = information = 0.0
        for other, place in enumerate(places):
            if place <= places[number]:
                chance, tied = strengths[number] / rivals[other], places.count(place)
                surprise += ((other == number) - chance) / tied
                information += chance * (1 - chance) / tied
        gain = surprise * (variance / spread)
        shrink = information * (variance / spread**2) * (math.sqrt(variance) / spread)
        updated.append([_moved(one, one.sigma**2 / variance, gain, shrink) for one in side])
    return updated


def _moved(skill: Skill, share: float, gain: float, shrink: float) -> Skill:
    return Skill(skill.mu + share * gain, skill.sigma * math.sqrt(max(1 - share * shrink, _KAPPA)))


def _total(numbers: Iterable[float]) -> float:
    """`sum` rounds differently from Python 3.12 on."""
    return reduce(add, numbers)
