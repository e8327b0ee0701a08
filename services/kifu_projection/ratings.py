"""Ratings. Endings are rated in the log's order, so every fold gives the same numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce
from sqlalchemy import Connection, bindparam, select

from kifu._domain.summary import Summary
from kifu_projection.scores import Result, results_of
from kifu_projection.storage import write_rows
from kifu_projection.tables import standings

_MU, _SIGMA = 25.0, 25 / 3
# Spelt out, so that a change to the library's defaults changes no rebuild.
_MODEL = PlackettLuce(mu=_MU, sigma=_SIGMA, beta=25 / 6, kappa=0.0001, tau=25 / 300)
_PLAYERS_AT_ONCE = 10_000


class _Standing(NamedTuple):
    rating: float = 0
    mu: float = _MU
    sigma: float = _SIGMA
    played: int = 0
    won: int = 0
    drawn: int = 0


_STANDINGS = select(standings.c.player_id, *standings.c[*_Standing._fields]).where(
    standings.c.generation == bindparam("generation"),
    standings.c.player_id.in_(bindparam("players")),
)


def _is_contest(match: Summary) -> bool:
    """Rated, between people, and telling something about who is the better."""
    if not match.terms.rated or len(match.seats) < 2 or any(seat.bot for seat in match.seats):
        return False
    results = {result for _, result in results_of(match)}
    return Result.DRAWN in results or len(results) > 1


def rate(connection: Connection, generation: int, ended: Sequence[Summary]) -> None:
    contests = [match for match in ended if _is_contest(match)]
    known = {player_id: _Standing() for match in contests for player_id, _ in results_of(match)}
    players = list(known)
    for start in range(0, len(players), _PLAYERS_AT_ONCE):
        some = {"generation": generation, "players": players[start : start + _PLAYERS_AT_ONCE]}
        known.update((row[0], _Standing(*row[1:])) for row in connection.execute(_STANDINGS, some))
    for match in contests:
        results = results_of(match)
        before = [known[player_id] for player_id, _ in results]
        rated = _MODEL.rate(
            [[_MODEL.rating(old.mu, old.sigma)] for old in before],
            ranks=[2 if result is Result.LOST else 1 for _, result in results],
        )
        for (player_id, result), old, (new,) in zip(results, before, rated, strict=True):
            known[player_id] = _Standing(
                new.ordinal(z=3),
                new.mu,
                new.sigma,
                played=old.played + 1,
                won=old.won + (result is Result.WON),
                drawn=old.drawn + (result is Result.DRAWN),
            )
    rows = [(generation, player_id, *standing) for player_id, standing in known.items()]
    write_rows(connection, standings, rows, changing_from="rating")
