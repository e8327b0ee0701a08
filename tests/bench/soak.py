"""Ten minutes of matches that begin and end, with memory sampled throughout."""

import time
from statistics import linear_regression, mean

from tests.bench.report import print_rows
from tests.bench.systems import Kifu, play

RATE = 1000
SAMPLES = 60


def soak(options, targets):
    seconds, samples = 20 if options.small else 600, []
    with Kifu("up").running() as server:
        nats = server.deployment.pid("nats")

        def sample():
            for _ in range(SAMPLES):
                time.sleep(seconds / (SAMPLES + 1))
                sizes = {p.pid: p.memory_info().rss / 1e6 for p in server.processes()}
                samples.append((sizes.pop(nats), sum(sizes.values())))

        figures, _ = play(server, seconds=seconds, warm_up=10, rate=RATE, meanwhile=sample)
    matches = figures["moves/s"] * seconds / figures["moves a match"]
    print(f"\nkifu up: {seconds} s at {figures['moves/s']:,.0f} moves/s, {matches:,.0f} matches\n")
    rows = [["Resident MB", *(f"fifth {n}" for n in range(1, 6)), "MB a minute, second half"]]
    fifths = {}
    for name, sizes in zip(("nats-server", "Kifu"), zip(*samples, strict=True), strict=True):
        fifths[name] = [mean(sizes[n : n + SAMPLES // 5]) for n in range(0, SAMPLES, SAMPLES // 5)]
        later = sizes[SAMPLES // 2 :]
        slope = linear_regression(range(len(later)), later).slope * SAMPLES / seconds * 60
        rows.append([name, *(f"{size:.1f}" for size in fifths[name]), f"{slope:+.2f}"])
    print_rows(rows)
    ours = fifths["Kifu"]
    targets.at_most("Kifu's memory in the soak, last fifth / second", [ours[-1] / ours[1]], 1.02)
