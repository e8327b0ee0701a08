"""What the arena's games add up to."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from kifu.rules import Level, OutcomeKind
from kifu_cli.arena.bouts import Bout, Thinking

_Z = NormalDist().inv_cdf(0.975)


def rate(won: int, games: int) -> dict[str, Any]:
    """A win rate, with Wilson's 95% interval. No games give no rate."""
    if not games:
        return {"won": 0, "of": 0, "rate": None, "low": None, "high": None}
    centre = (won + _Z**2 / 2) / (games + _Z**2)
    margin = _Z * math.sqrt(won * (games - won) / games + _Z**2 / 4) / (games + _Z**2)
    low, high = max(0.0, centre - margin), min(1.0, centre + margin)
    return {"won": won, "of": games, "rate": won / games, "low": low, "high": high}


def standings(bouts: Sequence[Bout]) -> dict[str, Any]:
    """A decided game is one that some seats won and others lost."""
    seats = len(bouts[0].seating)
    kinds = Counter(bout.outcome.kind for bout in bouts)
    wins = [bout for bout in bouts if bout.outcome.kind is OutcomeKind.WIN]
    lost = kinds[OutcomeKind.ALL_LOSE]
    together = _is_cooperative(wins, lost, seats)
    decided = [] if together else [bout for bout in wins if len(bout.outcome.winners) < seats]
    levels = dict.fromkeys(level for bout in bouts for level in bout.seating)
    return {
        "games": len(bouts),
        "decided": len(decided),
        "drawn": kinds[OutcomeKind.DRAW],
        "noResult": kinds[OutcomeKind.NO_RESULT],
        "meanMoves": sum(seat.moves for bout in bouts for seat in bout.thinking) / len(bouts),
        "reasons": dict(Counter(bout.outcome.reason for bout in bouts).most_common()),
        "table": rate(len(wins), len(wins) + lost) if together else None,
        "levels": [_standing(level, bouts, decided) for level in levels],
        "bySeat": [
            rate(sum(seat in bout.outcome.winners for bout in decided), len(decided))
            for seat in range(seats)
        ],
    }


def _is_cooperative(wins: Sequence[Bout], lost: int, seats: int) -> bool:
    """Whether one team always won or lost together. A game master may be outside it."""
    teams = {bout.outcome.winners for bout in wins}
    if len(teams) > 1:
        return False
    return lost > 0 or any(len(team) > seats / 2 for team in teams)


def _standing(level: Level, bouts: Sequence[Bout], decided: Sequence[Bout]) -> dict[str, Any]:
    thinking = Thinking()
    for bout in bouts:
        for seated, spent in zip(bout.seating, bout.thinking, strict=True):
            if seated is level:
                thinking.add(spent)
    won = sum(any(bout.seating[seat] is level for seat in bout.outcome.winners) for bout in decided)
    return {
        "level": level.name.lower(),
        **rate(won, len(decided)),
        "seatShare": sum(b.seating.count(level) / len(b.seating) for b in bouts) / len(bouts),
        "moves": thinking.moves,
        "meanCpuSeconds": thinking.seconds / max(thinking.moves, 1),
        "worstCpuSeconds": thinking.worst,
    }
