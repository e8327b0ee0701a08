"""Whether one player's draws lean high or low, for any game, from the draws alone.

Rules don't say whom a draw is for, so that is read off the event that follows it.
docs/audit/verify.md gives the method, and what it can't see.
"""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kifu._audit.discrepancies import MOST_LISTED
from kifu._audit.replaying import Draw
from kifu._domain.redaction import event_audience
from kifu._domain.summary import Seat
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody

LEAST_DRAWS = 20
SURPRISE = 0.001
"""Fair draws make some player of a game stand out in at most about one audit of a thousand."""

_PICKS_A_SEAT = " (picking a seat)"
# That of a fair coin. It bounds the tails of a biased one, which its own variance would not.
_COIN_VARIANCE = 0.25


class Lean(NamedTuple):
    """One player's draws of one kind in one match. With fair draws, `total` is 0 on average."""

    player_id: str
    event: str
    draws: int
    total: float
    variance: float


class Luck(NamedTuple):
    player_id: str
    event: str
    """The event that these draws led to."""
    matches: int
    draws: int
    z: float
    """Standard deviations above the mean of fair draws."""
    p_value: float | None
    """Corrected for the number of tests. None if there are too few draws to say."""

    @property
    def stands_out(self) -> bool:
        return self.p_value is not None and self.p_value < SURPRISE


class LuckReport(NamedTuple):
    players: int = 0
    tests: int = 0
    rows: Sequence[Luck] = ()
    """The furthest from fair, and all of the players who were asked about."""


def leans(
    game: Game, bodies: Sequence[EntryBody], seats: Sequence[Seat], draws: Sequence[Draw]
) -> list[Lean]:
    sums: dict[tuple[str, str], tuple[int, float, float]] = {}
    uncertain = (draw for draw in draws if draw.bound > 1)
    for (version, index), group in groupby(uncertain, lambda draw: draw[:2]):
        scored = _scores(game, bodies[version - 1], index, list(group), len(seats))
        for seat, event, score, variance in scored:
            if not seats[seat].bot:
                count, total, spread = sums.get(key := (seats[seat].player_id, event), (0, 0, 0))
                sums[key] = count + 1, total + score, spread + variance
    return [Lean(player_id, event, *values) for (player_id, event), values in sums.items()]


def _scores(
    game: Game, body: EntryBody, index: int, draws: Sequence[Draw], seats: int
) -> Iterator[tuple[int, str, float, float]]:
    """The seat, the event's name, the score and its variance, for the draws before one event."""
    if index >= len(body.events) or body.events[index].HasField("lifecycle"):
        return
    event = game.events.decode(body.events[index].game)
    name, bounds = event.DESCRIPTOR.name, {draw.bound for draw in draws}
    if max(bounds) <= seats and (len(draws) == 1 or len(bounds) > 1):
        # These may have chosen the seat that the event names, so they can't be counted as its own.
        if draws[0].bound == seats:
            for seat in range(seats):
                picked = draws[0].result == seat
                yield seat, name + _PICKS_A_SEAT, picked - 1 / seats, _COIN_VARIANCE
        return
    scores = [(one.result - (one.bound - 1) / 2) / _deviation(one.bound) for one in draws]
    owner = getattr(event, "seat", None)
    if owner is None and len(audience := event_audience(body.events[index]) or ()) == 1:
        (owner,) = audience
    if owner is None and body.command.HasField("move"):
        owner = body.seat
    if isinstance(owner, int) and 0 <= owner < seats:
        yield from ((owner, name, score, 1) for score in scores)
    elif len(draws) == seats > 1 and len(bounds) == 1:
        # One for each seat, as in a roll for the first turn, where it is the difference that tells.
        for seat, score in enumerate(scores):
            yield seat, name, score - (sum(scores) - score) / (seats - 1), seats / (seats - 1)


def _deviation(bound: int) -> float:
    return math.sqrt((bound * bound - 1) / 12)


class LuckTable:
    """Adds up one game's leans in a scratch database, since there may be millions of players."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        scratch.execute(
            "CREATE TABLE luck (player, event, matches, draws, total, variance,"
            " PRIMARY KEY (player, event)) WITHOUT ROWID"
        )

    def add(self, rows: Sequence[Lean]) -> None:
        self._db.executemany(
            "INSERT INTO luck VALUES (?1, ?2, 1, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET matches ="
            " matches + 1, draws = draws + ?3, total = total + ?4, variance = variance + ?5",
            rows,
        )

    def report(self, player_ids: Sequence[str] = ()) -> LuckReport:
        counts = "SELECT count(DISTINCT player), total(draws >= ?) FROM luck"
        players, tests = self._db.execute(counts, [LEAST_DRAWS]).fetchone()
        furthest = "SELECT * FROM luck ORDER BY draws < ?, total * total / variance DESC LIMIT ?"
        rows = self._db.execute(furthest, [LEAST_DRAWS, MOST_LISTED]).fetchall()
        for player_id in player_ids:
            rows += self._db.execute("SELECT * FROM luck WHERE player = ?", [player_id])
        listed = []
        for player_id, event, matches, draws, total, variance in dict.fromkeys(rows):
            z = total / math.sqrt(variance)
            p_value = min(1.0, tests * math.erfc(abs(z) / math.sqrt(2)))
            tested = draws >= LEAST_DRAWS
            listed.append(Luck(player_id, event, matches, draws, z, p_value if tested else None))
        return LuckReport(players, int(tests), listed)
