"""What one game's log can carry: conditional appends of real entries, with no rules or gateway."""

import asyncio
import secrets
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import mean
from unittest import mock

import uvloop
from nats.aio.client import Client

from kifu._eventstore import Partition, nats_link
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._games import load_game
from tests.bench.report import print_runs, ratios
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


async def _cpu_to_read(nats):
    async with await nats.open_event_store() as log:
        began, position = time.process_time(), 0
        while page := await log.read(Partition("bossa"), position, 1000):
            position = page[-1].position
        return {"CPU µs/entry": 1e6 * (time.process_time() - began) / position}


def header_parser(options, targets):
    """Whether `nats_link._Client`, which overrides a private method of nats-py, earns its place."""
    runs = {"Kifu's parser": (ours := []), "nats-py's": (theirs := [])}
    with tempfile.TemporaryDirectory() as folder, LocalNats(Path(folder)) as nats:
        uvloop.run(_measure(Path(folder), nats, played(load_game("bossa")).stored, options))
        for _ in range(options.repeats):
            ours.append(uvloop.run(_cpu_to_read(nats)))
            with mock.patch.object(nats_link, "_Client", Client):
                theirs.append(uvloop.run(_cpu_to_read(nats)))
    print_runs("Reading a log from JetStream, with each parser of headers", runs)
    dearer = ratios(theirs, ours, "CPU µs/entry")
    targets.at_least("CPU of a read, nats-py's parser / Kifu's", dearer, 1.05, name="header_parser")
