"""Running totals over all of a game's matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, select

from kifu.v1.standings_pb2 import GameStatistics
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_OPEN, STATUS_PLAYING
from kifu_projection.match_store import Change
from kifu_projection.storage import write_rows
from kifu_projection.tables import storable, tallies

_STATUSES = {STATUS_OPEN: "open", STATUS_PLAYING: "playing", STATUS_ENDED: "ended"}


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


def game_statistics(connection: Connection, game: str, generations: list[int]) -> GameStatistics:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in connection.execute(select(tallies).where(tallies.c.generation.in_(generations))):
        totals[row.kind][row.name] += row.total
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
