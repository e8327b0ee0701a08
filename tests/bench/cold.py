"""Loading a match that is not in memory, from a log and from one ten times its size."""

import asyncio
import contextlib
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._game_service.service import GameService
from kifu._games import load_game
from kifu._keyring import KeyFile
from kifu._runtime.settings import Settings
from kifu.v1.game_service_pb2 import Call
from tests.bench.report import print_runs, ratios
from tests.support.histories import RING, played
from tests.support.nats import LocalNats

AT_ONCE = 1000
LOADS = 60
BOSSA = load_game("bossa")


async def _fill(log, size, histories):
    """Real matches lie evenly among others, which are copies of one under new ids."""
    await log.prepare(BOSSA.id)
    filler, ids, end = histories[0].stored, random.Random(0), 0
    rounds = size // (AT_ONCE * len(filler)) + 1
    for number in range(rounds):
        matches = {f"bossa-{ids.getrandbits(128):032x}": filler for n in range(AT_ONCE)}
        matches |= {history.match_id: history.stored for history in histories[number::rounds]}
        entries = [
            (match_id, stored[step])
            for step in range(max(map(len, matches.values())))
            for match_id, stored in matches.items()
            if step < len(stored)
        ]
        batch = [LogEntry(match, end + n, data) for n, (match, data) in enumerate(entries, 1)]
        await log.restore(Partition(BOSSA.id), batch)
        end += len(batch)
    await log.close()


@contextlib.asynccontextmanager
async def _filled(kind, folder, size, histories):
    """Opened afresh, so that the log's own caches are empty."""
    if kind == "SQLite":
        await _fill(SqliteEventStore(folder / "log.db"), size, histories)
        log = SqliteEventStore(folder / "log.db")
        yield log
        await log.close()
        return
    with LocalNats(folder, RING) as nats:
        _restart(nats, synced=False)
        await _fill(await nats.open_event_store(), size, histories)
        _restart(nats)
        log = await nats.open_event_store()
        yield log
        await log.close()


def _restart(nats, **how):
    nats.process.terminate()
    nats.process.wait()
    nats.start(**how)


async def _median_load(service, histories):
    seconds = []
    for history in histories:
        began = time.perf_counter()
        answer = await service.answer(Call(match_id=history.match_id, get_match={}))
        seconds.append(time.perf_counter() - began)
        if answer.match.version != len(history.stored):
            raise RuntimeError(f"{history.match_id} did not load: {answer.error}")
    return {"ms": 1000 * median(seconds)}


async def _compare(kind, sizes, histories, repeats):
    runs = {size: [] for size in sizes}
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        RING.save(folder / "keys.json")
        services = {}
        for size in sizes:
            log = await stack.enter_async_context(
                _filled(kind, folder / str(size), size, histories)
            )
            services[size] = GameService(
                BOSSA, log, KeyFile(folder / "keys.json", "bossa"), Settings()
            )
            stack.push_async_callback(services[size].stop)
            await services[size].start()
        for repeat in range(repeats):
            for size, service in services.items():
                runs[size].append(await _median_load(service, histories[repeat::repeats]))
    return runs


def cold_loads(options, targets):
    few, many = (10_000, 40_000) if options.small else (100_000, 1_000_000)
    histories = [played(BOSSA, number) for number in range(LOADS * options.repeats)]
    for kind in ("SQLite", "JetStream"):
        runs = asyncio.run(_compare(kind, (few, many), histories, options.repeats))
        named = {f"{size:,} entries": own for size, own in runs.items()}
        print_runs(f"Loading a cold match from {kind}", named)
        slower = ratios(runs[many], runs[few], "ms")
        targets.at_most(f"Cold load, {many:,} / {few:,} entries, {kind}", slower, 3, 1)
