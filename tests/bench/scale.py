"""Many live matches, and many spectators."""

import json

from tests.bench.report import print_runs, ratios
from tests.bench.systems import Kifu, expect, node, play

COLUMNS = ["moves/s", "CPU µs/move", "p50 ms", "p99 ms", "memory MB"]
RATE = 300


def many_matches(options, targets):
    """Both players watch each match. Each player has a socket, and sits at two matches."""
    few, many = (100, 1000) if options.small else (1000, 10_000)
    for mode in ("serve", "up"):
        runs = {few: [], many: []}
        for _ in range(options.repeats):
            for tables, own in runs.items():
                with Kifu(mode).running() as server:
                    load = {"tables": tables, "players": tables, "rate": RATE}
                    own.append(play(server, seconds=options.seconds, warm_up=6, **load)[0])
        named = {f"{tables:,} matches": own for tables, own in runs.items()}
        print_runs(f"kifu {mode}: live, watched matches at {RATE} moves a second", named, COLUMNS)
        slower = ratios(runs[many], runs[few], "p99 ms")
        targets.at_most(f"p99, {many:,} / {few:,} matches, kifu {mode}", slower, 2, 1)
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
        for _ in range(options.repeats):
            with Kifu(mode).running() as server:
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
        figures, _ = play(server, seconds=seconds, warm_up=2, rate=RATE)
        seen = json.loads(watched.stdout.readline())
    if seen["moves"] < seconds or seen["updates"] < spectators * (seen["moves"] - 1):
        raise RuntimeError(f"The crowd did not see the match: {seen}")
    return figures
