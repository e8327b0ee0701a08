"""How long play paused.

A round's pause is the longest that any one table went without a new version reaching its
spectator, among the waits that end during the round.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from tests.chaos.schedule import ACTIONS, TARGETS

CALM = "nothing", "no fault"
STORM = "several", "at once"

_ORDER = [CALM, *((target, action) for target in TARGETS for action in ACTIONS), STORM]


def pause_of(one, beats):
    longest = 0
    for times in beats.values():
        first, last = bisect_right(times, one.began), bisect_right(times, one.ended)
        around = times[max(0, first - 1) : last]
        longest = max([longest, *(after - before for before, after in pairwise(around))])
    return longest


def pauses_by_kind(notes):
    """Each round's pause, and whether it lasted until the fault was undone."""
    pauses = defaultdict(list)
    for one in notes.rounds:
        kind = STORM if len(one.faults) > 1 else one.faults[0].kind if one.faults else CALM
        pauses[kind].append((pause_of(one, notes.beats), one.outlasted))
    return {kind: pauses[kind] for kind in _ORDER if kind in pauses}
