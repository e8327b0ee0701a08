"""Kifu and its peers at 100 Bossa matches at once: flat out, and at 300 moves a second."""

from statistics import median

from tests.bench.report import COLUMNS, print_runs, ratios
from tests.bench.systems import SYSTEMS, UP_PARTS, play

KIFUS = ("kifu serve", "kifu up")
MEMORY, FILES = "boardgame.io, memory", "boardgame.io, files"
RACES = {
    "serve_vs_boardgameio": ("kifu serve", MEMORY, 1.3, 2),
    "up_vs_boardgameio": ("kifu up", MEMORY, 1.0, 1.5),
    "serve_vs_durable_colyseus": ("kifu serve", "Colyseus, with a store", None, 1),
    "json_vs_protobuf": ("kifu serve, JSON", "kifu serve", 0.7, 0.9),
}


def repeat(names, options, **load):
    """The systems take turns, so that a slow spell of the machine falls on all alike."""
    runs = {name: [] for name in names}
    for _ in range(options.repeats):
        for name in names:
            with SYSTEMS[name].running() as server:
                (figures,), reached = play(server, seconds=options.seconds, warm_up=2, **load)
                server.check(reached)
            runs[name].append(figures)
    return runs


def flat_out(options, targets):
    runs = repeat(SYSTEMS, options)
    print_runs("100 matches at once, flat out", runs, [*COLUMNS, "generator µs/move"])
    parts = [*UP_PARTS, "other"]
    print_runs("CPU µs/move in each process", {"kifu up": runs["kifu up"]}, parts)
    print("\nAfter kill -9, each syncing store held every counted move, and Kifu's passed audit.")
    for name, (ours, other, must, aim) in RACES.items():
        against = ratios(runs[ours], runs[other], "moves/s")
        targets.at_least(f"Moves/s, {ours} / {other}", against, must, aim, name=name)
    for name in KIFUS:
        against = ratios(runs[name], runs[FILES], "moves/s")
        targets.at_least(f"Moves/s, {name} / {FILES}", against, 4, 7)
    options.live_entries = max(median(run["entries/s"] for run in runs[name]) for name in KIFUS)


def steady(options, targets):
    runs = repeat([*KIFUS, FILES], options, rate=300)
    print_runs("100 matches at once, at 300 moves a second", runs, COLUMNS)
    for name in KIFUS:
        against = ratios(runs[name], runs[FILES], "p99 ms")
        targets.at_most(f"p99 at 300/s, {name} / {FILES}", against, 1, 0.5)
