"""What one game's log can carry: conditional appends of real entries, with no rules or gateway."""

import asyncio
import secrets
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import mean

import uvloop

from kifu._eventstore.sqlite import SqliteEventStore
from kifu._games import load_game
from tests.bench.report import print_runs
from tests.support.histories import played
from tests.support.nats import LocalNats, NatsCluster

AT_ONCE = 200
SERVERS = {
    "SQLite": lambda _: nullcontext(),
    "JetStream, one node": LocalNats,
    "JetStream, three nodes on one disk": NatsCluster,
}


async def append_for(log, entries, seconds):
    began, appended = time.perf_counter(), 0

    async def write():
        nonlocal appended
        while time.perf_counter() < began + seconds:
            match_id, position = f"bossa-{secrets.token_hex(16)}", 0
            for data in entries:
                position = await log.append(match_id, data, position)
            appended += len(entries)

    await asyncio.gather(*(write() for _ in range(AT_ONCE)))
    return {"entries/s": appended / (time.perf_counter() - began)}


async def _measure(folder, nats, entries, options):
    async with (
        await nats.open_event_store() if nats else SqliteEventStore(folder / "log.db") as log
    ):
        await log.prepare("bossa")
        return [await append_for(log, entries, options.seconds / 2) for _ in range(options.repeats)]


def one_stream(options, targets):
    entries, runs = played(load_game("bossa")).stored, {}
    for name, server in SERVERS.items():
        with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as nats:
            runs[name] = uvloop.run(_measure(Path(folder), nats, entries, options))
    size = mean(map(len, entries))
    print_runs(f"One game's log: {AT_ONCE} writers, and entries of {size:.0f} bytes", runs)
