"""Pairs of players whose rated results look arranged. It is a reason to look, and no proof."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import permutations
from typing import NamedTuple

from kifu._audit.discrepancies import MOST_LISTED
from kifu._domain.summary import Summary
from kifu.v1.entry_pb2 import EntryBody
from kifu.v1.table_pb2 import ROLE_PLAYER

_FEW_MOVES = 3
_LEAST_THROWN = 5
_LEAST_ONE_SIDED = 10
_MOST_MATCHES_LISTED = 100


class Beaten(NamedTuple):
    """One player finished ahead of another in a match that counts."""

    match_id: str
    winner: str
    loser: str
    thrown: bool
    """The loser resigned or ran out of time, having moved `_FEW_MOVES` times at most."""


class Pair(NamedTuple):
    winner: str
    loser: str
    wins: int
    losses: int
    thrown: int
    why: str
    match_ids: Sequence[str]
    """The first of the winner's wins."""


def results(match: Summary, bodies: Sequence[EntryBody]) -> list[Beaten]:
    if not (match.counts and (outcome := match.outcome)):
        return []
    moves = Counter(
        body.seat
        for body in bodies
        if body.command.HasField("move") and body.actor.role == ROLE_PLAYER
    )
    found = []
    for ahead, behind in permutations(range(len(match.seats)), 2):
        together = outcome.teams and outcome.teams[ahead] == outcome.teams[behind]
        if outcome.places[ahead] < outcome.places[behind] and not together:
            loser = match.seats[behind]
            resigned = loser.resigned and not loser.forfeited
            gave_up = resigned or bool(loser.time_outs) or outcome.reason == "timed_out"
            thrown = gave_up and moves[behind] <= _FEW_MOVES
            winner = match.seats[ahead].player_id
            found.append(Beaten(match.terms.match_id, winner, loser.player_id, thrown))
    return found


_CANDIDATES = """
WITH pairs AS (
    SELECT winner, loser, count(*) AS wins, sum(thrown) AS thrown FROM beaten GROUP BY 1, 2
), winners AS (
    SELECT winner, sum(wins) AS wins, sum(thrown) AS thrown FROM pairs GROUP BY 1
)
SELECT p.winner, p.loser, p.wins, p.thrown, w.wins, w.thrown,
    (SELECT count(*) FROM beaten WHERE winner = p.loser AND loser = p.winner),
    (SELECT count(*) FROM beaten WHERE winner = p.loser)
        + (SELECT count(*) FROM beaten WHERE loser = p.loser)
FROM pairs p JOIN winners w USING (winner)
WHERE p.wins >= :one_sided OR (p.thrown AND w.thrown >= :thrown)
ORDER BY p.thrown DESC, p.wins DESC, 1, 2
"""


class PairTable:
    """Keeps one game's rated results in a scratch database."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        scratch.execute("CREATE TABLE beaten (match_id, winner, loser, thrown)")

    def add(self, rows: Sequence[Beaten]) -> None:
        self._db.executemany("INSERT INTO beaten VALUES (?, ?, ?, ?)", rows)

    def report(self, voided: Collection[str] = ()) -> list[Pair]:
        """Call it once. Voided matches are left out."""
        db = self._db
        db.create_function("is_voided", 1, voided.__contains__)
        db.execute("DELETE FROM beaten WHERE is_voided(match_id)")
        db.execute("CREATE INDEX by_winner ON beaten (winner, loser)")
        db.execute("CREATE INDEX by_loser ON beaten (loser)")
        won = "SELECT match_id FROM beaten WHERE winner = ? AND loser = ? ORDER BY rowid LIMIT ?"
        pairs: list[Pair] = []
        least = {"one_sided": _LEAST_ONE_SIDED, "thrown": _LEAST_THROWN}
        for row in db.execute(_CANDIDATES, least):
            winner, loser, wins, thrown, all_wins, all_thrown, losses, losers_results = row
            if thrown >= _LEAST_THROWN and 2 * thrown >= wins:
                why = f"the loser gave up {thrown} of them within {_FEW_MOVES} moves"
            elif thrown and all_thrown >= _LEAST_THROWN and 2 * all_thrown >= all_wins:
                why = (
                    f"of the winner's {all_wins} wins over anyone, {all_thrown} were given up"
                    f" within {_FEW_MOVES} moves"
                )
            elif wins >= max(_LEAST_ONE_SIDED, 9 * losses) and 5 * wins >= 4 * losers_results:
                why = "the loser nearly always loses, and plays hardly anyone else"
            else:
                continue
            ids = [found for (found,) in db.execute(won, [winner, loser, _MOST_MATCHES_LISTED])]
            pairs.append(Pair(winner, loser, wins, losses, thrown, why, ids))
            if len(pairs) == MOST_LISTED:
                break
        return pairs
