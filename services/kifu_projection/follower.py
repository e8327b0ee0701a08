"""Keeps a live generation up with its partition or ledger, whatever copies and rebuilds do."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import aclosing, suppress

import structlog
from prometheus_client import Counter, Gauge

from kifu._domain.entry import BrokenHistory, decode
from kifu._eventstore import EventStore, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.contract import LOG
from kifu._eventstore.follow import HistoryLost, Progress, follow
from kifu._eventstore.reading import check_still_holds
from kifu._runtime import tracing
from kifu._runtime.retry import pause_before
from kifu._sql import Database, DatabaseUnavailable
from kifu_projection.generations import Checkpoint, Overtaken, ensure_live
from kifu_projection.projector import SetAside
from kifu_projection.sources import projector_for

_LAG = Gauge(
    "kifu_projection_lag_entries", "Entries that the read models lack.", ["game", "partition"]
)
_LEDGER_LAG = Gauge(
    "kifu_projection_lag_batches", "Batches of the ledger that ratings and proofs lack.", ["game"]
)
_ENTRIES = Counter("kifu_projection_entries", "Entries folded by this copy.", ["game"])
_SET_ASIDE = Counter("kifu_projection_set_aside", "Matches stopped by a bad entry.", ["game"])

_BATCH = 2000
# A transaction costs as much as dozens of entries, so each gathers for at least this long.
_GATHER_SECONDS = 0.1
# A copy that loses a race stands back, so that the winner keeps its cache.
_STAND_BACK_SECONDS = 0.25

logger = structlog.get_logger()


class Follower:
    def __init__(
        self, database: Database, store: EventStore, partition: Partition, *, new: bool
    ) -> None:
        """A `new` partition has come to this copy since it started, and leaves it ready."""
        self.checkpoint: Checkpoint | None = None
        """The last that this copy read or wrote."""
        self._database = database
        self._store = store
        self._partition = partition
        self._game = game = partition.game
        self._read = Progress()
        self._trouble = ""
        self._failures = 0
        self._position = 0
        self._first_end = math.inf
        self._checked, self._caught_up = False, new
        self._lag = _LAG if store.noun == LOG else _LEDGER_LAG
        self._labels = (game, str(partition.number)) if store.noun == LOG else (game,)
        self._lag.labels(*self._labels).set_function(
            lambda: max(0, self._read.latest - self._position)
        )
        self._entries = _ENTRIES.labels(game)
        self._set_aside = _SET_ASIDE.labels(game)
        self._task = asyncio.create_task(self._run())

    @property
    def catching_up(self) -> bool:
        return not (self._trouble or self._caught_up)

    def unready(self) -> str:
        if self._trouble:
            return self._trouble
        if self._caught_up:
            return ""
        return f"The read models of {self._partition} are catching up with the {self._store.noun}."

    def note_position(self, position: int) -> None:
        """Of the stored checkpoint, whichever copy moved it."""
        self._position = position
        self._caught_up |= self._checked and position >= self._first_end

    async def stop(self) -> None:
        self._lag.remove(*self._labels)
        self._task.cancel()
        await asyncio.wait([self._task])

    def restart(self) -> None:
        self._task.cancel()
        self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while True:
            try:
                await self._follow()
            except Overtaken:
                self._recovered()
                await asyncio.sleep(_STAND_BACK_SECONDS)
            except Exception as error:
                self._failed(error)
                await asyncio.sleep(pause_before(self._failures))

    async def _follow(self) -> None:
        store, partition, read = self._store, self._partition, self._read
        read.end = await store.last_position(partition)
        start = await self._database.write(lambda sql: ensure_live(sql, partition, store.noun))
        if self.checkpoint and start.position < self.checkpoint.position:
            self._checked = self._caught_up = False
            self._first_end = math.inf
        self.checkpoint = start
        await check_still_holds(store, partition, start.position, start.fingerprint)
        self._checked = True
        self._first_end = min(self._first_end, read.end)
        self.note_position(start.position)
        if read.end <= start.position:
            self._recovered()
        projector = projector_for(store, self._database, start)
        # The checkpoint's own entry is read again, so that `follow` notices if the log loses it.
        after = max(0, start.position - 1)
        batches = follow(
            store, partition, after, limit=_BATCH, progress=read, gather_seconds=_GATHER_SECONDS
        )
        async with aclosing(batches):
            async for entries in batches:
                batch = entries[1:] if entries[0].position == start.position else entries
                if not batch:
                    continue
                started_ns = time.time_ns()
                faults = await projector.apply(batch)
                self.checkpoint = projector.checkpoint
                self._recovered()
                if store.noun == LOG:
                    self._report(batch, faults, started_ns)
                self.note_position(batch[-1].position)

    def _report(
        self, batch: Sequence[LogEntry], faults: Sequence[SetAside], started_ns: int
    ) -> None:
        self._entries.inc(len(batch))
        self._set_aside.inc(len(faults))
        for fault in faults:
            logger.error("match_set_aside", game=self._game, **fault._asdict())
        if tracing.enabled():
            for stored in batch:
                with suppress(BrokenHistory):
                    command_id = decode(stored.data).body.command_id
                    tracing.trace("projection", stored.match_id, command_id, started_ns)

    def _failed(self, error: Exception) -> None:
        foreseen = isinstance(error, DatabaseUnavailable | StoreUnavailable | HistoryLost)
        trouble = (
            str(error) if foreseen else f"The projection of {self._partition} failed. See its log."
        )
        if trouble != self._trouble:
            logger.error(
                "projection_stalled",
                partition=str(self._partition),
                cause=trouble,
                exc_info=not foreseen,
            )
        self._trouble = trouble
        self._failures += 1

    def _recovered(self) -> None:
        if self._trouble:
            logger.info("projection_resumed", partition=str(self._partition))
        self._trouble, self._failures = "", 0
