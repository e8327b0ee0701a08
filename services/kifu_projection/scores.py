"""Running totals: each player's results, and each game's tallies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum

from sqlalchemy import Connection, select

from kifu._domain.summary import Summary
from kifu.rules import OutcomeKind
from kifu.v1.standings_pb2 import GameStatistics
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_OPEN, STATUS_PLAYING
from kifu_projection.match_store import Change
from kifu_projection.storage import write_rows
from kifu_projection.tables import results, storable, tallies

_STATUSES = {STATUS_OPEN: "open", STATUS_PLAYING: "playing", STATUS_ENDED: "ended"}


class Result(IntEnum):
    """In the order of their columns."""

    WON = 0
    DRAWN = 1
    LOST = 2


def results_of(match: Summary) -> list[tuple[str, Result]]:
    """Each seat's player and result. None unless the match has ended with a result."""
    outcome = match.outcome
    if outcome is None or outcome.kind is OutcomeKind.NO_RESULT:
        return []

    def result(number: int) -> Result:
        if outcome.kind is OutcomeKind.DRAW and not match.seats[number].resigned:
            return Result.DRAWN
        return Result.WON if number in outcome.winners else Result.LOST

    return [(storable(seat.player_id), result(n)) for n, seat in enumerate(match.seats)]


def add_results(connection: Connection, generation: int, ended: Sequence[Summary]) -> None:
    """Anyone may read these, so a private match counts only if its players had it rated."""
    gains: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for match in ended:
        if match.terms.rated or not match.terms.private:
            for player_id, result in results_of(match):
                gains[player_id][result] += 1
    rows = [(generation, player_id, *gain) for player_id, gain in gains.items()]
    write_rows(connection, results, rows, changing_from="won", add=True)


def add_tallies(connection: Connection, generation: int, changes: Iterable[Change]) -> None:
    gains: Counter[tuple[str, str]] = Counter()
    for before, (_, match) in changes:
        if before is None:
            # Every tally that a match can touch gets a row, wherever the batches happen to end.
            gains.update({("status", name): 0 for name in _STATUSES.values()})
        else:
            gains["status", _STATUSES[before.status]] -= 1
        gains["status", _STATUSES[match.status]] += 1
        if outcome := match.outcome:
            gains["entries", "ended"] += match.version
            gains["reason", storable(outcome.reason)] += 1
            for number in range(len(match.seats)):
                gains["seat_wins", str(number)] += number in outcome.winners
    rows = [(generation, kind, name, gain) for (kind, name), gain in gains.items()]
    write_rows(connection, tallies, rows, changing_from="total", add=True)


def game_statistics(connection: Connection, game: str, generation: int) -> GameStatistics:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in connection.execute(select(tallies).where(tallies.c.generation == generation)):
        totals[row.kind][row.name] = row.total
    status, wins = totals["status"], totals["seat_wins"]
    return GameStatistics(
        game=game,
        open=status["open"],
        playing=status["playing"],
        ended=status["ended"],
        reasons=totals["reason"],
        seat_wins=[wins[str(seat)] for seat in range(len(wins))],
        mean_entries=totals["entries"]["ended"] / (status["ended"] or 1),
    )
