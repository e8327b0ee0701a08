"""Makes the read models anew beside the live ones, and swaps each partition's in at once."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from kifu._errors import SetupError
from kifu._eventstore import EventStore, Partition
from kifu._eventstore.contract import LEDGER
from kifu._eventstore.reading import stretch
from kifu._sql import Database
from kifu_projection import generations, ledger_store
from kifu_projection.projector import SetAside
from kifu_projection.sources import AnyProjector, projector_for
from kifu_projection.storage import damage_explained, migrate, open_database, refresh_planner

OnProgress = Callable[[str, int, int], None]
"""Is told a game, the entries that have been folded, and the entries to fold."""
OnPosition = Callable[[int], None] | None


@dataclass
class Rebuilt:
    game: str
    entries: int = 0
    leaves: int = 0
    set_aside: list[SetAside] = field(default_factory=list)


async def rebuild(
    url: str, store: EventStore, on_progress: OnProgress | None = None
) -> list[Rebuilt]:
    """Raises `SetupError`, `StoreUnavailable` or `DatabaseUnavailable`.

    Each partition is swapped whole, and those that are done by then stay so.
    """
    with closing(open_database(url)) as database, damage_explained():
        await asyncio.to_thread(migrate, database)
        if count := await store.partition_count():
            await database.write(partial(generations.retire_other_counts, count=count))
        partitions = {*await store.partitions(), *await database.read(generations.live_checkpoints)}
        ledgers = {*await store.ledgers.partitions()}
        ledgers.update(await database.read(partial(generations.live_checkpoints, source=LEDGER)))
        done = [Rebuilt(game) for game in sorted({one.game for one in partitions | ledgers})]
        try:
            for one in done:
                own = sorted(partition for partition in partitions if partition.game == one.game)
                total = sum([await store.last_position(partition) for partition in own])
                for partition in own:
                    report = reporter(on_progress, one.game, one.entries, total)
                    built, faults = await _rebuild(database, store, partition, report)
                    one.entries += built.position
                    one.set_aside += faults
                if (ledger := Partition(one.game)) in ledgers:
                    built, _ = await _rebuild(database, store.ledgers, ledger, None)
                    tree = partial(ledger_store.frontier, generation=built.generation)
                    one.leaves = (await database.read(tree)).size
        except generations.Overtaken:
            raise SetupError("Another `kifu rebuild` has taken over from this one.") from None
    return done


def reporter(on_progress: OnProgress | None, game: str, before: int, total: int) -> OnPosition:
    """For one partition of a game, whose earlier ones had `before` entries."""
    if on_progress is None:
        return None
    return lambda position: on_progress(game, before + position, max(total, before + position))


async def fold_up_to(
    projector: AnyProjector,
    store: EventStore,
    partition: Partition,
    position: int,
    on_progress: OnPosition,
) -> list[SetAside]:
    faults = []
    async for batch in stretch(store, partition, projector.checkpoint.position, position):
        faults += await projector.apply(batch)
        if on_progress:
            on_progress(batch[-1].position)
    return faults


async def _rebuild(
    database: Database, store: EventStore, partition: Partition, on_progress: OnPosition
) -> tuple[generations.Checkpoint, list[SetAside]]:
    """`store` is the logs or the ledgers."""
    empty = await database.write(
        partial(generations.begin_building, partition=partition, source=store.noun)
    )
    await _sweep(database)
    projector = projector_for(store, database, empty)
    faults = await fold_up_to(
        projector, store, partition, await store.last_position(partition), on_progress
    )
    await database.write(refresh_planner)
    # The new generation must not trail the live one, unless that one has entries the log lacks.
    live_position = 0
    while True:
        end = await store.last_position(partition)
        faults += await fold_up_to(projector, store, partition, end, on_progress)
        built, rewound = projector.checkpoint, end < live_position
        promote = partial(
            generations.promote,
            partition=partition,
            built=built,
            source=store.noun,
            may_go_back=rewound,
        )
        if not (live_position := await database.write(promote)):
            break
    await _sweep(database)
    return built, faults


async def _sweep(database: Database) -> None:
    """SQLite's lock has no queue, so without pauses the live projection would never get it."""
    while True:
        started = time.monotonic()
        if not await database.write(generations.sweep):
            return
        await asyncio.sleep((time.monotonic() - started) / 2)
