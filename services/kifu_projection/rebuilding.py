"""Makes the read models anew beside the live ones, and swaps each game's in one transaction."""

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
"""Is told a game, the position reached, and the position to reach."""


@dataclass
class Rebuilt:
    game: str
    entries: int = 0
    leaves: int = 0
    set_aside: list[SetAside] = field(default_factory=list)


async def rebuild(
    url: str, store: EventStore, on_progress: OnProgress | None = None
) -> list[Rebuilt]:
    """Raises `SetupError`, `StoreUnavailable` or `DatabaseUnavailable`, and then changes none."""
    with closing(open_database(url)) as database, damage_explained():
        await asyncio.to_thread(migrate, database)
        games = {*await store.games(), *await database.read(generations.live_checkpoints)}
        ledgers = {*await store.ledgers.games()}
        ledgers.update(await database.read(partial(generations.live_checkpoints, source=LEDGER)))
        done = [Rebuilt(game) for game in sorted(games | ledgers)]
        try:
            for one in done:
                built, one.set_aside = await _rebuild(database, store, one.game, on_progress)
                one.entries = built.position
                if one.game in ledgers:
                    built, _ = await _rebuild(database, store.ledgers, one.game, None)
                    tree = partial(ledger_store.frontier, generation=built.generation)
                    one.leaves = (await database.read(tree)).size
        except generations.Overtaken:
            raise SetupError("Another `kifu rebuild` has taken over from this one.") from None
    return done


async def fold_up_to(
    projector: AnyProjector,
    store: EventStore,
    game: str,
    position: int,
    on_progress: OnProgress | None,
) -> list[SetAside]:
    faults = []
    async for batch in stretch(store, Partition(game), projector.checkpoint.position, position):
        faults += await projector.apply(batch)
        if on_progress:
            on_progress(game, batch[-1].position, position)
    return faults


async def _rebuild(
    database: Database, store: EventStore, game: str, on_progress: OnProgress | None
) -> tuple[generations.Checkpoint, list[SetAside]]:
    """`store` is the logs or the ledgers."""
    empty = await database.write(partial(generations.begin_building, game=game, source=store.noun))
    await _sweep(database)
    projector = projector_for(store, database, empty)
    faults = await fold_up_to(
        projector, store, game, await store.last_position(Partition(game)), on_progress
    )
    await database.write(refresh_planner)
    # The new generation must not trail the live one, unless that one has entries the log lacks.
    live_position = 0
    while True:
        end = await store.last_position(Partition(game))
        faults += await fold_up_to(projector, store, game, end, on_progress)
        built, rewound = projector.checkpoint, end < live_position
        promote = partial(
            generations.promote, game=game, built=built, source=store.noun, may_go_back=rewound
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
