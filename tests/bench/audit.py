"""How fast a log is verified and rebuilt, and in how much memory, at one size and at ten times it.

    python -m tests.bench.audit [--small] [--jetstream] [--json]

The log holds random Bossa matches, 100 at a time, and the smaller log is the start of the larger.
Each job runs in a fresh process. Its time leaves out that process's imports, but not the start of
its workers. Its memory is the peak of the summed resident sizes of the process and its workers.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import zip_longest
from pathlib import Path

import psutil

from kifu._audit.tally import GameKeys
from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.opening import open_event_store
from kifu._runtime.settings import Settings
from kifu_bossa import GAME
from kifu_cli.auditing.cores import usable_cores, worker_pool
from tests.support.histories import RING, played

AT_ONCE = 100
JOBS = {
    "rebuild": "rebuilding",
    "verify": "verifying",
    "audit": "verifying, and comparing the read models",
}


def round_of_matches(number):
    histories = [played(GAME, number * AT_ONCE + table, rated=True) for table in range(AT_ONCE)]
    return [
        (history.match_id, data)
        for step in zip_longest(*(history.stored for history in histories))
        for history, data in zip(histories, step, strict=True)
        if data
    ]


async def fill(places, rounds):
    """The first place gets `rounds` rounds of matches, and the second ten times as many."""
    logs = [await open_event_store(Settings(**place), RING) for place in places]
    for log in logs:
        await log.prepare(GAME.id)
    end = 0
    with worker_pool(usable_cores()) as pool:
        for number, entries in enumerate(pool.map(round_of_matches, range(10 * rounds))):
            batch = [LogEntry(match, end + n, data) for n, (match, data) in enumerate(entries, 1)]
            end += len(batch)
            for log in logs[number >= rounds :]:
                await log.restore(Partition(GAME.id), batch)
    for log in logs:
        await log.close()


async def run_job(job, place):
    # Each worker imports this module, and has no use for these.
    from kifu_cli.auditing.whole_log import audit_log
    from kifu_projection.rebuilding import rebuild

    settings = Settings(**place)
    log = await open_event_store(settings, RING)
    began = time.perf_counter()
    if job == "rebuild":
        (rebuilt,) = await rebuild(settings.projection_url, log)
        assert not rebuilt.set_aside
        entries = rebuilt.entries
    else:
        url = settings.projection_url if job == "audit" else None
        keys = GameKeys.of(GAME.id, RING.part_for(GAME.id))
        (audit,) = await audit_log(log, lambda _: keys, url, usable_cores())
        assert not (audit.has_faults or audit.tally.not_replayed or audit.not_compared), audit
        assert not url or audit.read_models.position == audit.end
        entries = audit.entries
    seconds = time.perf_counter() - began
    assert entries == await log.last_position(Partition(GAME.id))
    await log.close()
    return {"entries": entries, "seconds": seconds, "entriesPerSecond": entries / seconds}


def measure(job, place):
    command = [sys.executable, "-m", "tests.bench.audit", "--job", job, json.dumps(place)]
    peak = 0
    with psutil.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        if child.returncode:
            sys.exit(f"The job {job} failed.")
        return json.loads(child.stdout.read()) | {"peakBytes": peak}


def compare(rounds, jetstream):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kifu-bench-")))
        places = [{"data": str(folder / size)} for size in ("small", "large")]
        for place in places:
            Path(place["data"]).mkdir()
            if jetstream:
                from tests.support.nats import LocalNats

                place["nats_url"] = stack.enter_context(LocalNats(place["data"], RING)).urls
        asyncio.run(fill(places, rounds))
        results = {}
        for job in JOBS:
            small, large = (measure(job, place) for place in places)
            results[job] = {
                "small": small,
                "large": large,
                "timePerEntryRatio": small["entriesPerSecond"] / large["entriesPerSecond"],
                "memoryRatio": large["peakBytes"] / small["peakBytes"],
            }
    return {"log": "jetstream" if jetstream else "sqlite", "cores": usable_cores(), **results}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--small", action="store_true", help="only show that it runs")
    parser.add_argument("--jetstream", action="store_true", help="instead of SQLite")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--job", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.job:
        print(json.dumps(asyncio.run(run_job(given.job[0], json.loads(given.job[1])))))
        return
    results = compare(1 if given.small else 20, given.jetstream)
    if given.json:
        print(json.dumps(results, indent=2))
        return
    print(f"The log on {results['log']}, with {results['cores']} cores")
    for job, title in JOBS.items():
        result = results[job]
        print(f"\n{title.capitalize()}")
        for run in result["small"], result["large"]:
            print(
                f"{run['entries']:>12,} entries {run['entriesPerSecond']:>10,.0f} a second"
                f" {run['peakBytes'] / 1e6:>6,.0f} MB"
            )
        print(
            f"  With ten times the log: {result['timePerEntryRatio']:.2f} times the time for each"
            f" entry, and {result['memoryRatio']:.2f} times the memory"
        )


if __name__ == "__main__":
    main()
