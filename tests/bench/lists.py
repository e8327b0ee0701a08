"""What a page of each list costs with a million matches, against 10,000.

    python -m tests.bench.lists [--small] [--postgresql] [--json]

The tables are filled in SQL, since folding a log of that size would take minutes. Pages are asked
of the projection's own queries, at both sizes in turn, and each figure is a median.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing

from sqlalchemy import text

from kifu._domain.summary import Actor, Limits, Seat, Summary, Terms
from kifu._eventstore import Partition
from kifu._eventstore.contract import LEDGER
from kifu._paging import write_token
from kifu._time import timestamp
from kifu.rules import Outcome
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest, MatchQuery
from kifu.v1.requests_pb2 import (
    GetGameStatisticsRequest,
    GetLeaderboardRequest,
    GetPlayerStatisticsRequest,
)
from kifu.v1.table_pb2 import ROLE_AUDITOR, ROLE_HOST, ROLE_PLAYER
from kifu_projection import match_store, tables
from kifu_projection.generations import ensure_live
from kifu_projection.queries import Queries
from kifu_projection.storage import migrate, open_database, refresh_planner

GAMES = ("first", "second")
START_MS = 1_790_000_000_000
PAGE = 20
# At any size: each player has 200 matches, and the unfinished are the oldest, the last to be found.
MATCHES_PER_PLAYER = 200
OPEN = PLAYING = 250
LIMITS, WON = Limits(*[1] * 6), Outcome.win("won", 0)


def player(number):
    return f"p-{10**23 + number}"


def _digits(expression, width):
    """As many digits as an id has. Both databases join a number to text as its decimals."""
    return f"'1{'0' * (width - 11)}' || substr(CAST(10000000000 + {expression} AS text), 2)"


def fill(database, count):
    """`count` two-player matches over two games. Every seventh is private."""
    migrate(database)
    each, players = count // len(GAMES), 2 * count // MATCHES_PER_PLAYER
    indexes = [index for table in tables.READ_MODELS for index in table.indexes]
    with database.transaction(writes=True) as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA cache_size=-200000")
        for index in indexes:
            index.drop(connection)
        for game in GAMES:
            generation = ensure_live(connection, Partition(game)).generation
            of_ledger = ensure_live(connection, Partition(game), LEDGER).generation
            _fill_matches(connection, generation, game, each, players)
            for statement in _filling(generation, of_ledger, each):
                connection.execute(text(statement))
        for index in indexes:
            index.create(connection)
        refresh_planner(connection)
    database.engine.dispose()


def _fill_matches(connection, generation, game, count, players):
    def row(number):
        status = 1 + (number > OPEN) + (number > OPEN + PLAYING)
        created_ms, match_id = START_MS + 1000 * number, f"{game}-{10**31 + number}"
        terms = Terms(match_id, game, 1, 1, LIMITS, Actor(0), created_ms, private=number % 7 == 0)
        seats = tuple(Seat(player((number + seat) % players)) for seat in (0, 1))
        time_ms, outcome = created_ms + 500 * (number % 13), WON if status == 3 else None
        summary = Summary(
            terms, 30, bytes(32), time_ms, status=status, seats=seats, outcome=outcome
        )
        return match_store.MatchRow(number, summary)

    for first in range(1, count + 1, 10_000):
        rows = list(map(row, range(first, min(first + 10_000, count + 1))))
        match_store.save_summaries(connection, generation, rows)
        match_store.save_listings(connection, generation, [(None, one) for one in rows])


def _filling(generation, of_ledger, each):
    def numbers(last):
        more = f"SELECT n + 1 FROM upto WHERE n < {last}"
        return f"WITH RECURSIVE upto(n) AS (SELECT CAST(1 AS bigint) UNION ALL {more})"

    person = f"'p-' || {_digits('n', 24)}"
    yield f"""INSERT INTO projection_standings {numbers(each // 2)}
        SELECT {of_ledger}, {person}, '', n * 7919 % 40000 / 1000.0, 25, 8, 2, 1, 0 FROM upto"""
    yield f"""INSERT INTO projection_results {numbers(each // 2)}
        SELECT {of_ledger}, {person}, 1, 0, 1 FROM upto"""
    yield f"INSERT INTO projection_tallies VALUES ({generation}, 'status', 'ended', {each})"


def pages(count):
    """By name: a method of the queries, and a request whose answer is as long at any size."""
    middle = count // len(GAMES) // 2
    middle_ms = START_MS + 1000 * middle
    someone = {"role": ROLE_PLAYER, "id": player(3)}
    host, auditor = {"role": ROLE_HOST, "id": "k"}, {"role": ROLE_AUDITOR, "id": "k"}
    referenced = [f"{GAMES[0]}-{10**31 + number}" for number in range(1, 31)]

    def matches(caller=None, ids=(), page_size=PAGE, **filters):
        request = {"page_size": page_size, **filters}
        return "list_matches", MatchQuery(request=request, caller=caller, match_ids=ids)

    def board(token=""):
        request = GetLeaderboardRequest(game=GAMES[0], page_size=PAGE, page_token=token)
        return "get_leaderboard", request

    return {
        "all matches": matches(),
        "all matches, half way down": matches(
            page_token=write_token("matches", middle_ms, GAMES[0], middle)
        ),
        "as a player": matches(someone),
        "as a host": matches(host),
        "as an auditor": matches(auditor),
        "by game": matches(game=GAMES[0]),
        "open": matches(status="STATUS_OPEN"),
        "playing, by game": matches(host, game=GAMES[1], status="STATUS_PLAYING"),
        "ended": matches(host, status="STATUS_ENDED"),
        "my own": matches(someone, player=player(3)),
        "another player's": matches(someone, player=player(4)),
        "a player's that ended, by game": matches(
            player=player(3), game=GAMES[0], status="STATUS_ENDED"
        ),
        "a player with none": matches(host, player="p-nobody"),
        "ended before": matches(host, ended_before=timestamp(middle_ms)),
        "ended after": matches(ended_after=timestamp(middle_ms)),
        "ended within a minute": matches(
            ended_after=timestamp(middle_ms), ended_before=timestamp(middle_ms + 60_000)
        ),
        "a player's, ended before": matches(
            someone, player=player(3), ended_before=timestamp(middle_ms)
        ),
        "by reference": matches(host, referenced, reference="cup"),
        "unfinished": ("list_unfinished", ListUnfinishedRequest(game=GAMES[0])),
        "leaderboard": board(),
        "leaderboard, half way down": board(write_token("leaderboard", 20.0, player(1))),
        "a player's statistics": (
            "get_player_statistics",
            GetPlayerStatisticsRequest(player_id=player(3)),
        ),
        "a game's statistics": ("get_game_statistics", GetGameStatisticsRequest(game=GAMES[0])),
    }


def rows_of(answer):
    lists = ("matches", "standings", "games")
    return next((len(getattr(answer, name)) for name in lists if hasattr(answer, name)), 1)


async def measure(databases, rounds):
    """`databases` is by number of matches, the smaller first."""
    sides = [(Queries(database, None, 500), pages(count)) for count, database in databases.items()]
    results = []
    for name in sides[0][1]:
        seconds, rows = [[] for _ in sides], set()
        for _ in range(rounds):
            for taken, (queries, requests) in zip(seconds, sides, strict=True):
                method, request = requests[name]
                started = time.perf_counter()
                answer = await getattr(queries, method)(request)
                taken.append(time.perf_counter() - started)
                rows.add(rows_of(answer))
        if len(rows) > 1:
            raise SystemExit(f"The pages of {name!r} differ in length ({rows}), so can't compare.")
        few, many = (1000 * statistics.median(taken) for taken in seconds)
        results.append(
            {"page": name, "rows": rows.pop(), "fewMs": few, "manyMs": many, "ratio": many / few}
        )
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--small", action="store_true", help="40,000 matches: a trial of the script"
    )
    parser.add_argument("--postgresql", action="store_true", help="on a server of its own")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    few, many = 10_000, 40_000 if arguments.small else 1_000_000
    with ExitStack() as stack:
        if arguments.postgresql:
            from tests.support.postgres import fresh_database, running_postgres

            server = stack.enter_context(running_postgres())
            urls = [stack.enter_context(fresh_database(server)) for _ in range(2)]
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kifu-lists-"))
            urls = [f"sqlite:///{folder}/{name}.db" for name in ("few", "many")]
        databases = {}
        for count, url in zip((few, many), urls, strict=True):
            started = time.monotonic()
            databases[count] = stack.enter_context(closing(open_database(url)))
            fill(databases[count], count)
            print(
                f"Filled {count:,} matches in {time.monotonic() - started:.1f} s", file=sys.stderr
            )
        results = asyncio.run(measure(databases, rounds=5 if arguments.small else 51))
    worst = max(result["ratio"] for result in results)
    kind = "postgresql" if arguments.postgresql else "sqlite"
    if arguments.json:
        report = {"database": kind, "few": few, "many": many, "pages": results, "worstRatio": worst}
        print(json.dumps(report, indent=2))
        return
    print(f"{f'A page on {kind}, in ms':<32}{'rows':>5}{few:>11,}{many:>11,}{'ratio':>8}")
    for result in results:
        print("{page:<32}{rows:>5}{fewMs:>11.2f}{manyMs:>11.2f}{ratio:>8.2f}".format(**result))
    print(f"The worst ratio is {worst:.2f}.")


if __name__ == "__main__":
    main()
