"""Ten minutes of matches that begin and end, with memory sampled throughout."""

from statistics import mean

from tests.bench.report import print_rows
from tests.bench.systems import Kifu, play

RATE = 600
WINDOWS = 20


def soak(options, targets):
    seconds = 20 if options.small else 600
    with Kifu("up").running() as server:
        load = {"seconds": seconds / WINDOWS, "windows": WINDOWS, "rate": RATE}
        windows, _ = play(server, warm_up=10, **load)
    rate, matches = (mean(window[name] for window in windows) for name in ("moves/s", "matches/s"))
    print(f"\nkifu up: {seconds} s at {rate:,.0f} moves/s, {matches * seconds:,.0f} matches\n")
    nats = _fifths([window["nats MB"] for window in windows])
    ours = _fifths([window["memory MB"] - window["nats MB"] for window in windows])
    rows = [["MB", *(f"fifth {n}" for n in range(1, 6))]]
    for name, sizes in {"Kifu": ours, "nats-server": nats}.items():
        rows.append([name, *(f"{size:.1f}" for size in sizes)])
    print_rows(rows)
    targets.at_most("Kifu's memory in the soak, last fifth / second", [ours[-1] / ours[1]], 1.02)


def _fifths(sizes):
    return [mean(sizes[n : n + WINDOWS // 5]) for n in range(0, WINDOWS, WINDOWS // 5)]
