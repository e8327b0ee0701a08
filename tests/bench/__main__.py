"""Kifu's benchmarks, side by side in one run. docs/operate/performance.md explains each part."""

import argparse
import json
import os
import platform
import subprocess
import sys
import sysconfig
import time
import traceback
from functools import partial
from pathlib import Path

from tests.bench import (
    archive,
    cold,
    fairness,
    ledger,
    moves,
    partitions,
    race,
    scale,
    soak,
    stream,
    web,
)
from tests.bench.report import Targets, print_rows
from tests.bench.systems import install_peers


def _script(module, options):
    """In a process of its own, which starts with clean memory."""
    command = [sys.executable, "-m", f"tests.bench.{module}", "--json"]
    command += ["--small"] * options.small
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def lists(options, targets):
    result = _script("lists", options)
    few, many = result["few"], result["many"]
    print("\nA page of a list, in ms\n")
    rows = [[p["page"], f"{p['fewMs']:.2f}", f"{p['manyMs']:.2f}"] for p in result["pages"]]
    print_rows([["", f"{few:,} matches", f"{many:,} matches"], *rows])
    targets.at_most(f"The worst page, {many:,} / {few:,} matches", [result["worstRatio"]], 2, 1)


def audit(options, targets):
    result, rows = _script("audit", options), [["", "entries", "entries/s", "peak MB"]]
    for job in ("verify", "rebuild", "audit"):
        for run in (result[job]["small"], result[job]["large"]):
            figures = run["entries"], run["entriesPerSecond"], run["peakBytes"] / 1e6
            rows.append([job, *(f"{figure:,.0f}" for figure in figures)])
    print("\nVerifying, rebuilding, and an audit that does both\n")
    print_rows(rows)
    for job in ("verify", "rebuild"):
        own = result[job]
        if options.live_entries:
            faster = own["large"]["entriesPerSecond"] / options.live_entries
            targets.at_least(f"Entries/s, {job} / live play", [faster], 5)
        targets.at_most(f"Time an entry, {job}, 10 times the log", [own["timePerEntryRatio"]], 1.3)
        targets.at_most(f"Memory, {job}, 10 times the log", [own["memoryRatio"]], 1.3)


PARTS = {
    "race": race.flat_out,
    "web": web.web_moves,
    "steady": race.steady,
    "matches": partial(scale.many_matches, mode="serve"),
    "matches-up": partial(scale.many_matches, mode="up"),
    "crowd": scale.crowd,
    "overload": scale.overload,
    "stream": stream.one_stream,
    "headers": stream.header_parser,
    "moves": moves.move_costs,
    "cold": cold.cold_loads,
    "lists": lists,
    "audit": audit,
    "ledger": ledger.ledger,
    "neighbour": fairness.noisy_neighbour,
    "bot-hog": fairness.bot_hog,
    "bot-clock": fairness.hurried_bots,
    "rush": fairness.pairing_rush,
    "deadlines": fairness.deadlines,
    "idle": fairness.idle,
    "partitions": partitions.gain,
    "sharing": partitions.shared_work,
    "live-100k": partitions.live_100k,
    "postgresql": scale.postgresql,
    "archive": archive.segments_and_rebuilds,
    "archive-soak": archive.hot_store_soak,
    "soak": soak.soak,
}


def interpreter():
    optimized = "--enable-optimizations" in (sysconfig.get_config_var("CONFIG_ARGS") or "")
    return f"Python {platform.python_version()} built {'with' if optimized else 'without'} PGO"


def main():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help=f"of {', '.join(PARTS)}. By default all, but the soaks only with --json",
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=5, help="measured in each run")
    parser.add_argument("--small", action="store_true", help="only show that it runs")
    parser.add_argument("--json", type=Path, metavar="FILE", help="gets each named ratio's median")
    options = parser.parse_args(namespace=argparse.Namespace(live_entries=None))
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent}")
    install_peers()
    print(f"{os.cpu_count()} cores, {platform.platform()}, {interpreter()}")
    targets = Targets()
    broken = []
    usual = [part for part in PARTS if options.json or not part.endswith("soak")]
    for name in options.parts or usual:
        began = time.monotonic()
        try:
            PARTS[name](options, targets)
        except Exception:
            traceback.print_exc()
            broken.append(name)
        print(f"\n({name} took {time.monotonic() - began:.0f} s)", flush=True)
        if options.json:
            options.json.write_text(json.dumps(targets.medians, indent=2) + "\n")
    targets.print()
    sys.exit(f"These parts failed: {', '.join(broken)}." if broken else targets.missed)


if __name__ == "__main__":
    main()
