"""What an ending, or its voiding, does to its players' standings. Nothing here reads or writes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kifu.v1.ledger_pb2 import LedgerLeaf
from kifu_projection import plackett_luce
from kifu_projection.plackett_luce import Skill

_Placing = LedgerLeaf.Placing
_LEAST_SIGMA = 0.01


class Standing(NamedTuple):
    """One player's on one ladder, in the order of its table's columns."""

    rating: float = 0.0
    mu: float = Skill().mu
    sigma: float = Skill().sigma
    played: int = 0
    won: int = 0
    drawn: int = 0

    @property
    def skill(self) -> Skill:
        return Skill(self.mu, self.sigma)

    def counting(self, placing: _Placing, times: int, rating: float, skill: Skill) -> "Standing":
        won = self.won + times * (placing.result == _Placing.RESULT_WON)
        drawn = self.drawn + times * (placing.result == _Placing.RESULT_DRAWN)
        return Standing(rating, *skill, self.played + times, won, drawn)


def after_ending(ended: LedgerLeaf.Ended, before: Sequence[Standing]) -> list[Standing]:
    """Each seat's standing after a match that counts."""
    # One who gave up is behind their team, and so is a side of their own.
    seats_of: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for seat, placing in enumerate(ended.placings):
        seats_of[placing.place, placing.team if placing.HasField("team") else seat].append(seat)
    sides = [seats_of[key] for key in sorted(seats_of)]
    places = [place for place, _ in sorted(seats_of)]
    updated = plackett_luce.update([[before[n].skill for n in side] for side in sides], places)
    # A match also shrinks uncertainty, which can outweigh its result. Lifecycle 1 let it.
    bounded = ended.lifecycle_version > 1 and places[0] < places[-1]
    after = list(before)
    for side, place, skills in zip(sides, places, updated, strict=True):
        came_last, won_alone = place == places[-1], bounded and place < places[1]
        for seat, skill in zip(side, skills, strict=True):
            old, rating = before[seat].rating, skill.rating
            if (bounded and came_last and rating > old) or (won_alone and rating < old):
                rating, skill = old, skill.with_rating(old)
            after[seat] = before[seat].counting(ended.placings[seat], 1, rating, skill)
    return after


def after_voiding(placing: _Placing, now: Standing, before: Standing, after: Standing) -> Standing:
    """Take back a match that changed a standing from `before` to `after`."""
    if now.played == 1:
        return Standing()
    if now.skill == after.skill:
        return now.counting(placing, -1, before.rating, before.skill)
    sigma = max(now.sigma - (after.sigma - before.sigma), _LEAST_SIGMA)
    skill = Skill(now.mu - (after.mu - before.mu), sigma)
    return now.counting(placing, -1, skill.rating, skill)
