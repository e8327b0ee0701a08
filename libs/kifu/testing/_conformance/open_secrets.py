"""Finds a secret that is kept in one place and told in another, for want of the right audience.

One pair of games may look like that by accident, so a verdict takes several, and few against.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from kifu.testing._conformance.steps import Fault
from kifu.testing._conformance.tellings import Excuse, Telling, tellings
from kifu.testing._conformance.twins import Pair

_ENOUGH_LEAKS = 6
_WEIGHT_OF_A_DOUBT = 3


@dataclass
class _Case:
    """The evidence on one kind of move or event, for one kind of secret at one stage."""

    weight: int = 0
    earliest: Telling | None = None


class OpenSecrets:
    def __init__(self, meant: Collection[str]) -> None:
        self._meant = set(meant)
        self._cases: defaultdict[Hashable, _Case] = defaultdict(_Case)
        self.revealed: set[str] = set()
        """The events that were taken to reveal a secret on purpose, though nobody said so."""

    def weigh(self, pairs: Sequence[Pair]) -> None:
        found: dict[Hashable, Telling] = {}
        for telling in tellings(pairs):
            pair = telling.pair
            held = bool(pair.previous and pair.previous.holders)
            stage = bool(pair.still_choosing), held
            key: Hashable = telling.name, telling.public, pair.choice, stage
            leaks = isinstance(telling.verdict, str)
            if not self._meant & {telling.name, pair.choice} and (leaks or key not in found):
                found[key] = telling
        for key, telling in found.items():
            case = self._cases[key]
            if isinstance(telling.verdict, str):
                case.weight += 1
                case.earliest = min(case.earliest or telling, telling, key=_depth)
            elif telling.verdict is not Excuse.UNCLEAR:
                case.weight -= _WEIGHT_OF_A_DOUBT
            if telling.verdict in (Excuse.REVEALED, Excuse.UNCLEAR):
                self.revealed.add(telling.name)

    @property
    def undecided(self) -> bool:
        """Whether more games may prove a leak that is suspected."""
        weights = [case.weight for case in self._cases.values() if case.earliest]
        return bool(weights) and -_ENOUGH_LEAKS < max(weights) < _ENOUGH_LEAKS

    def verdict(self) -> Fault | None:
        proved = [case.earliest for case in self._cases.values() if case.weight >= _ENOUGH_LEAKS]
        if (telling := min(filter(None, proved), key=_depth, default=None)) is None:
            return None
        message = f"{telling.verdict} If that is meant, name {telling.name} in `Game.open_secrets`."
        return Fault("open_secret", message, telling.pair.step, telling.pair.twin)


def _depth(telling: Telling) -> int:
    return telling.pair.step.depth
