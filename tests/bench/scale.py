"""Many live matches, many spectators, and more moves than can be taken."""

import json

import psutil
import psycopg

from tests.bench.report import COLUMNS, print_runs, ratios
from tests.bench.systems import UP_PARTS, Kifu, expect, node, play
from tests.support.postgres import LocalPostgres, fresh_database

RATE = 300


def _windows(options):
    """Filling a server takes long, so the repeats are windows of one run."""
    return {"seconds": options.seconds, "warm_up": 6, "windows": options.repeats}


def many_matches(options, targets, mode):
    """Both players watch each match. Each player has a socket, and sits at two matches."""
    few, many = (100, 1000) if options.small else (1000, 10_000)
    runs = {}
    for tables in (few, many):
        with Kifu(mode).running() as server:
            load = {"tables": tables, "players": tables, "rate": RATE}
            runs[tables], _ = play(server, **_windows(options), **load)
    named = {f"{tables:,} matches": own for tables, own in runs.items()}
    title = f"kifu {mode}: live, watched matches at {RATE} moves a second"
    print_runs(title, named, [*COLUMNS, "generator pause ms"])
    slower = ratios(runs[many], runs[few], "p99 ms")
    name = "p99_many_matches" if mode == "serve" else None
    targets.at_most(f"p99, {many:,} / {few:,} matches, kifu {mode}", slower, 2, 1, name=name)
    added = [
        1000 * (more["memory MB"] - less["memory MB"]) / (many - few)
        for less, more in zip(runs[few], runs[many], strict=True)
    ]
    targets.at_most(f"kB for each added live match, kifu {mode}", added, 60, 20)


def crowd(options, targets):
    """The watched match moves as often as each of the other hundred."""
    size = 100 if options.small else 1000
    for mode in ("serve", "up"):
        runs = {0: [], size: []}
        with Kifu(mode).running() as server:
            for _ in range(options.repeats):
                for spectators, own in runs.items():
                    own.append(_beside_a_crowd(server, spectators, options.seconds))
        named = {f"{spectators:,} spectators": own for spectators, own in runs.items()}
        print_runs(f"kifu {mode}: 100 matches beside a watched one", named, COLUMNS)
        slower = ratios(runs[size], runs[0], "p99 ms")
        targets.at_most(f"p99 of others, {size:,} spectators / none, kifu {mode}", slower, 2, 1)


def _beside_a_crowd(server, spectators, seconds):
    plan = server.plan(2) | {"spectators": spectators, "rate": RATE / 100, "seconds": seconds + 5}
    with node("crowd.js", plan=plan) as watched:
        expect(watched, "ready")
        (figures,), _ = play(server, seconds=seconds, warm_up=2, rate=RATE)
        seen = json.loads(watched.stdout.readline())
    if seen["moves"] < seconds or seen["updates"] < spectators * (seen["moves"] - 1):
        raise RuntimeError(f"The crowd did not see the match: {seen}")
    return figures


def overload(options, targets):
    """Every match moves flat out, which is more calls at once than a game's service takes."""
    tables, calm = 600 if options.small else 6000, {**_windows(options), "rate": RATE}
    settings = {"max_pending_calls": 300} if options.small else {}
    with Kifu("up", settings=settings).running() as server:
        (before,), _ = play(server, **calm | {"windows": 1})
        during, reached = play(
            server, **_windows(options), tables=tables, players=800, retries=True
        )
        (after,), _ = play(server, **calm | {"windows": 1})
        server.check(reached)
    rows = {"before": [before], "overloaded": during, "after": [after]}
    print_runs(
        f"kifu up: {tables:,} matches flat out, and {RATE} moves a second before and after",
        rows,
        [*COLUMNS, "refusals/s", "refusal p50 ms"],
    )
    first, last = (one["memory MB"] - one["nats MB"] for one in (during[0], during[-1]))
    targets.at_least("Refusals a second under overload", [w["refusals/s"] for w in during], 1)
    targets.at_most("Kifu's memory under overload, last window / first", [last / first], 1.1)


def postgresql(options, targets):
    """With so many matches, a batch has no two moves of one, and each move writes a row."""
    tables = 200 if options.small else 2000
    with LocalPostgres() as database, fresh_database(database.url) as url:
        kifu = Kifu("up", settings={"projection_db": url})
        with kifu.running() as server, psycopg.connect(url, autocommit=True) as sql:
            before = _costs(database, sql)
            runs, reached = play(server, **_windows(options), tables=tables, players=800)
            cpu, wal = (now - then for now, then in zip(_costs(database, sql), before, strict=True))
    if not wal:
        raise RuntimeError("Nothing was written to PostgreSQL.")
    # Every match has three entries that are not moves.
    moves = sum(reached.values()) - 3 * len(reached)
    title = f"kifu up with read models in PostgreSQL: {tables:,} matches flat out, CPU µs/move"
    print_runs(title, {"kifu up": runs}, ["moves/s", *UP_PARTS])
    whole_run = {"CPU µs/move": 1e6 * cpu / moves, "bytes of its log/move": wal / moves}
    print_runs("PostgreSQL, over the whole run", {"PostgreSQL": [whole_run]})


def _costs(database, sql):
    """The CPU seconds of its processes, those that have ended too, and the bytes it has logged."""
    first = psutil.Process(database.process.pid)
    cpu = sum(sum(process.cpu_times()[:4]) for process in [first, *first.children()])
    [(logged,)] = sql.execute("SELECT pg_current_wal_lsn() - '0/0'")
    return cpu, int(logged)
