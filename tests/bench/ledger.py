"""The ledger: its share of the race's CPU, its leaves a second, and a proof's cost by size."""

import asyncio
import gc
import random
import tempfile
import time
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median

from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.contract import LEDGER
from kifu._eventstore.reading import stretch
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._keyring import SEQUENCER
from kifu._ledger.appending import append_batch, next_batch, open_ledger
from kifu._ledger.batches import latest_batch
from kifu._ledger.signing import ledger_signers
from kifu.v1.ledger_pb2 import GetConsistencyRequest, LedgerLeaf
from kifu.v1.projection_service_pb2 import InclusionQuery
from kifu_bossa import GAME as BOSSA
from kifu_cli.deployment import locate, reach
from kifu_projection.generations import ensure_live
from kifu_projection.ledger_projector import LedgerProjector
from kifu_projection.queries import Queries
from kifu_projection.storage import migrate, open_database
from tests.bench.report import print_rows, print_runs
from tests.bench.systems import Kifu, play
from tests.support.histories import RING, History
from tests.support.ledgers import sequence
from tests.support.nats import LocalNats

GAME = BOSSA.id
WHOLE = Partition(GAME)
LEAVES_IN_A_BATCH = 2500


def match_id(number):
    return f"{GAME}-{number:032x}"


def read_models(folder):
    database = open_database(f"sqlite:///{folder}/folded.db")
    migrate(database)
    return closing(database)


async def fold(store, database):
    """A transaction for each batch, which is the most that a running projection makes."""
    start = await database.write(partial(ensure_live, partition=WHOLE, source=LEDGER))
    projector = LedgerProjector(database, start)
    async for page in stretch(store.ledgers, WHOLE, 0, await store.ledgers.last_position(WHOLE)):
        for batch in page:
            await projector.apply([batch])


async def repeat_hidden_work(server):
    """The CPU seconds of the ledger's work in NATS and in the projection, when it is done again."""
    async with reach(locate(server.deployment.data)) as deployment:
        store, before = deployment.store, server.cpu_seconds()
        for partition in await store.partitions(GAME):
            async for _ in stretch(store, partition, 0, await store.last_position(partition)):
                pass
        with read_models(server.deployment.folder) as database:
            began = time.process_time()
            await fold(store, database)
            folding = time.process_time() - began
        return {"nats": (server.cpu_seconds() - before)["nats"], "projection": folding}


def shares_of_the_race(seconds):
    with Kifu("up").running() as server:
        before = server.cpu_seconds()
        play(server, seconds=seconds, warm_up=2)
        spent = server.cpu_seconds() - before
        own = {"sequencer": spent["sequencer"], **asyncio.run(repeat_hidden_work(server))}
    shares = {name: 100 * part / spent.total() for name, part in own.items()}
    return shares | {"all": sum(shares.values())}


async def fill_log(store, matches):
    """Copies of the shortest match: two leaves for every four entries."""
    model = History(BOSSA, rated=True).fill().resign(0)
    copies = [
        (own, data.replace(model.match_id.encode(), own.encode()))
        for own in map(match_id, range(matches))
        for data in model.stored
    ]
    await store.prepare(GAME)
    await store.restore(WHOLE, [LogEntry(own, n, data) for n, (own, data) in enumerate(copies, 1)])


async def timed_sequencing(store, matches):
    gc.freeze()  # As a service does once it has started.
    began = time.perf_counter()
    await sequence(store)
    seconds = time.perf_counter() - began
    gc.unfreeze()
    assert (await latest_batch(store, GAME)).body.size == 2 * matches
    return 2 * matches / seconds


async def leaves_a_second(folder, matches):
    """From entries in the log to signed batches on disk, in each event store."""
    async with SqliteEventStore(folder / "log.db") as store:
        await fill_log(store, matches)
        rates = {"SQLite": await timed_sequencing(store, matches)}
    nats = LocalNats(folder / "nats", RING)
    try:
        nats.start(synced=False)
        async with await nats.open_event_store() as store:
            await fill_log(store, matches)
        nats.kill()
        nats.start()
        async with await nats.open_event_store(SEQUENCER) as store:
            return rates | {"NATS": await timed_sequencing(store, matches)}
    finally:
        nats.kill()


async def fill_ledger(store, size):
    signers = ledger_signers(RING, GAME)
    await store.prepare(GAME)
    head = await open_ledger(store, GAME, signers)
    for first in range(0, size, LEAVES_IN_A_BATCH):
        leaves = [
            LedgerLeaf(match_id=match_id(n), version=1, hash=bytes(32), created={})
            for n in range(first, min(first + LEAVES_IN_A_BATCH, size))
        ]
        encoded = [leaf.SerializeToString() for leaf in leaves]
        await append_batch(store, head := next_batch(head, encoded, head.reached, signers))
    # A proof reads the last batch, which is small in a ledger that is kept up.
    await append_batch(store, next_batch(head, [], head.reached, signers))


def inclusion(queries, number):
    return queries.get_inclusion(InclusionQuery(match_id=match_id(number)))


def consistency(queries, number):
    return queries.get_consistency(GetConsistencyRequest(game=GAME, **{"from": 1 + number}))


async def proof_times(folder, sizes, rounds):
    """The median milliseconds of each kind of proof at each size, which take turns."""
    chance, queries, times = random.Random(0), {}, {}
    async with AsyncExitStack() as stack:
        for size in sizes:
            (own := folder / str(size)).mkdir()
            store = await stack.enter_async_context(SqliteEventStore(own / "log.db"))
            database = stack.enter_context(read_models(own))
            await fill_ledger(store, size)
            await fold(store, database)
            queries[size] = Queries(database, store, 500)
        for ask in (inclusion, consistency):
            taken = {size: [] for size in sizes}
            for size in sizes * rounds:
                began = time.perf_counter()
                proof = await ask(queries[size], chance.randrange(size - 1))
                taken[size].append(1000 * (time.perf_counter() - began))
                assert proof.hashes
            times[ask.__name__] = [median(taken[size]) for size in sizes]
    return times


def ledger(options, targets):
    runs = [shares_of_the_race(options.seconds) for _ in range(min(options.repeats, 3))]
    print_runs("The ledger's share of the servers' CPU in the race, in %", {"kifu up": runs})
    shares = [run["all"] for run in runs]
    targets.at_most("The ledger's % of the race's CPU", shares, 5, name="ledger_share")

    few, many = sizes = (1000, 10_000) if options.small else (10_000, 1_000_000)
    with tempfile.TemporaryDirectory(prefix="kifu-bench-") as folder:
        matches, rates = 2000 if options.small else 25_000, []
        for _ in runs:
            rates.append(asyncio.run(leaves_a_second(Path(tempfile.mkdtemp(dir=folder)), matches)))
        times = asyncio.run(proof_times(Path(folder), sizes, 30 if options.small else 500))
    for store in rates[0]:
        own = [rate[store] for rate in rates]
        targets.at_least(f"Leaves/s, {store}", own, 20_000, name=f"leaves_{store.lower()}")
    print("\nA proof, in ms\n")
    rows = [[kind, *(f"{ms:.2f}" for ms in own)] for kind, own in times.items()]
    print_rows([["", f"{few:,} leaves", f"{many:,} leaves"], *rows])
    worst = max(large / small for small, large in times.values())
    targets.at_most(f"The worst proof, {many:,} / {few:,} leaves", [worst], 2, name="ledger_proof")
