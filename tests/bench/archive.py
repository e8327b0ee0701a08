"""A segment's size, a rebuild from the archive, and the hot store's size over time."""

import asyncio
import os
import tempfile
import threading
import time
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import psutil
from msgspec.structs import replace

from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.archive import segments
from kifu._eventstore.sqlite import SqliteEventStore
from kifu_bossa import GAME
from kifu_cli.auditing.cores import usable_cores, worker_pool
from kifu_projection.rebuilding import rebuild
from tests.bench.report import print_rows, print_runs, ratios
from tests.bench.systems import Kifu, play
from tests.support.archives import Tiers, sweep
from tests.support.histories import RING, History, player
from tests.support.nats import LocalNats

BOSSA = Partition(GAME.id)
AT_ONCE = 100
RATE = 600
ON_DISK = {"disk": "**/msgs/*", "of which the ledgers": "**/kifu-ledger_*/msgs/*"}


class _AsPlayed(History):
    """With the random command ids and the uneven times of real play, which compress badly."""

    def proposal(self, actor, command, **more):
        self.time_ms += self.random.randrange(20_000)
        proposal = super().proposal(actor, command, **more)
        return replace(proposal, command_id=self.random.randbytes(16).hex())


def _round_of_matches(number):
    histories = []
    for table in range(number * AT_ONCE, (number + 1) * AT_ONCE):
        history = _AsPlayed(GAME, table, time_ms=10**12, rated=True)
        histories.append(
            history.fill(*(player(history.random.getrandbits(96)) for _ in "12")).play()
        )
    steps = zip_longest(*(history.stored for history in histories))
    return [
        (history.match_id, data)
        for step in steps
        for history, data in zip(histories, step, strict=True)
        if data
    ]


def _numbered(entries):
    return [LogEntry(match_id, n, data) for n, (match_id, data) in enumerate(entries, 1)]


async def _filled(stack, kind, folder, entries):
    folder.mkdir()
    if kind == "SQLite":

        async def connect():
            return SqliteEventStore(folder / "log.db")

    else:
        nats = LocalNats(folder / "nats", RING)
        stack.callback(nats.kill)
        nats.start(synced=False)
        connect = nats.open_event_store
    tiers = await stack.enter_async_context(Tiers(connect, folder))
    log = await tiers.open()
    await log.prepare(GAME.id)
    await log.restore(BOSSA, entries)
    return tiers


async def _rebuilding(tiers, url, entries):
    """With a store of its own, which has no segment unpacked yet."""
    log = await tiers.open()
    began = time.perf_counter()
    (rebuilt,) = await rebuild(url, log)
    seconds = time.perf_counter() - began
    if rebuilt.set_aside or rebuilt.entries != len(entries):
        raise RuntimeError(f"The rebuild went wrong: {rebuilt}")
    return {"entries/s": len(entries) / seconds}


async def _compare(kind, entries, repeats):
    """Gives the runs, the hot store's bytes and the segments'."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fill = partial(_filled, stack, kind)
        stores = {name: await fill(folder / name, entries) for name in ("hot store", "archive")}
        hot_bytes = await (await stores["hot store"].open()).stored_bytes()
        moved = await sweep(await stores["archive"].archivers_store())
        if moved != (len(entries), len(entries) - 1):
            raise RuntimeError(f"Of {len(entries)} entries, {moved} were archived and trimmed.")
        runs = {name: [] for name in stores}
        for repeat in range(repeats):
            for name, tiers in stores.items():
                url = f"sqlite:///{folder / name / str(repeat)}.db"
                runs[name].append(await _rebuilding(tiers, url, entries))
        return runs, hot_bytes, sum(path.stat().st_size for path in stores["archive"].segments())


def segments_and_rebuilds(options, targets):
    with worker_pool(usable_cores()) as pool:
        rounds = list(pool.map(_round_of_matches, range(2 if options.small else 20)))
    entries = _numbered(entry for one in rounds for entry in one)
    sizes = {}
    for kind, name in ("JetStream", "archive_rebuild"), ("SQLite", None):
        runs, sizes[kind], sizes["Segments"] = asyncio.run(_compare(kind, entries, options.repeats))
        print_runs(f"Rebuilding from {len(entries):,} entries, on {kind}", runs)
        faster = ratios(runs["archive"], runs["hot store"], "entries/s")
        measure = f"Entries/s in a rebuild, a folder archive / {kind}"
        targets.at_least(measure, faster, 0.7, 1.5, name=name)
    rows = [[kind, f"{size / len(entries):.0f}"] for kind, size in sizes.items()]
    # Among very many live matches, a segment has only one entry of each.
    moves = _numbered(entry for one in rounds for entry in one[8 * AT_ONCE : 9 * AT_ONCE])
    apart = len(segments.encode("", moves)) / len(moves)
    print()
    print_rows(
        [["", "bytes an entry"], *rows, ["Segments, one move of each match", f"{apart:.0f}"]]
    )
    smaller = [sizes["Segments"] / sizes["JetStream"]]
    targets.at_most("Bytes, segments / JetStream", smaller, 0.6, 0.4, name="archive_size")


def _megabytes(folder, pattern):
    total = 0
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / 1e6


def hot_store_soak(options, targets):
    seconds = 25 if options.small else 150
    with tempfile.TemporaryDirectory() as archive:
        # The hot store has reached its size before the second fifth begins.
        settings = {"archive_url": archive, "archive_after_seconds": seconds / 6}
        with Kifu("up", settings=settings).running() as server:
            store, nats = (
                server.deployment.data / "nats",
                psutil.Process(server.deployment.pid("nats")),
            )
            samples, over = [], threading.Event()

            def sample():
                while not over.wait(0.5):
                    sizes = {name: _megabytes(store, files) for name, files in ON_DISK.items()}
                    sizes["memory"] = nats.memory_info().rss / 1e6
                    samples.append((time.monotonic(), sizes))

            (sampler := threading.Thread(target=sample)).start()
            try:
                (figures,), reached = play(server, seconds=seconds, warm_up=seconds / 15, rate=RATE)
            finally:
                over.set()
                sampler.join()
            with patch.dict(os.environ, KIFU_ARCHIVE_URL=archive):
                server.check(reached)
    measured = [sizes for when, sizes in samples if when > samples[-1][0] - seconds]
    fifths = {name: _fifths([sizes[name] for sizes in measured]) for name in measured[0]}
    rate = figures["moves/s"]
    print(f"\nnats-server, with the archive on: {seconds} s at {rate:,.0f} moves/s\n")
    rows = [[name, *(f"{size:.1f}" for size in sizes)] for name, sizes in fifths.items()]
    print_rows([["MB", *(f"fifth {n}" for n in range(1, 6))], *rows])
    growth = max(fifths[name][-1] / fifths[name][1] for name in ("disk", "memory"))
    measure = "The worse of NATS's disk and memory, last fifth / second"
    targets.at_most(measure, [growth], 1.2, 1, name="hot_store_growth")


def _fifths(sizes):
    return [mean(sizes[n * len(sizes) // 5 : (n + 1) * len(sizes) // 5]) for n in range(5)]
