"""The archiver: a worker with a process and a NATS login of its own, since it alone may purge."""

import asyncio
import random

import structlog
from prometheus_client import Counter, Gauge

from kifu._errors import SetupError
from kifu._eventstore import Partition, StoreUnavailable
from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.archive.epochs import Epoch
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._runtime.tasks import Tasks

# A segment that is not full is written once its first entry is this old.
_LONGEST_WAIT_SECONDS = 3600
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30
_AT_ONCE = 4

_BY = ["game", "partition"]
_LAG_ENTRIES = Gauge("kifu_archive_lag_entries", "Entries that are not archived yet.", _BY)
_LAG_SECONDS = Gauge("kifu_archive_lag_seconds", "The age of the oldest of them.", _BY)
_HOT_ENTRIES = Gauge("kifu_hot_entries", "Entries in the hot store.", _BY)
_STALLED = Gauge("kifu_archive_stalled", "Whether this copy fails to archive or to trim.")
_MOVED = Counter("kifu_archive_entries", "Entries archived or trimmed here.", ["game", "step"])

log = structlog.get_logger()


class ArchiveWorker:
    """Copies of it take turns at the partitions."""

    def __init__(self, store: TieredEventStore, after_seconds: float) -> None:
        self._store = store
        self._archiver = Archiver(store, after_seconds)
        self._wait_seconds = min(after_seconds, _LONGEST_WAIT_SECONDS)
        self._pause = min(max(after_seconds / 10, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._troubles: dict[Partition | None, str] = {}
        self._denied: set[Partition] = set()
        self._tasks = Tasks()
        _STALLED.set_function(lambda: bool(self._troubles))

    def start(self) -> None:
        self._tasks.spawn(self._run())

    async def stop(self) -> None:
        await self._tasks.stop()

    def unready(self) -> str:
        """Nobody calls it, and an archive out of reach must not hold up a start or an update."""
        return ""

    async def _run(self) -> None:
        while True:
            try:
                if epoch := await self._archiver.open_epoch():
                    partitions = await self._store.partitions()
                    random.shuffle(partitions)
                    await asyncio.gather(*(self._visit(epoch, one) for one in partitions))
                self._note(None, None)
            except Exception as error:
                self._note(None, error)
            await asyncio.sleep(self._pause)

    async def _visit(self, epoch: Epoch, partition: Partition) -> None:
        try:
            async with self._turns:
                age = await self._measure(epoch, partition)
                if not await self._archiver.take_turn(epoch, partition, self._pause):
                    return
                only_full = age < self._wait_seconds
                async for entries in self._archiver.archive(epoch, partition, only_full):
                    _MOVED.labels(partition.game, "archived").inc(entries)
                    await self._archiver.take_turn(epoch, partition, 0)
                    await self._measure(epoch, partition)
                await self._trim(epoch, partition)
            self._note(partition, None)
        except Exception as error:
            self._note(partition, error)

    async def _measure(self, epoch: Epoch, partition: Partition) -> float:
        backlog = await self._archiver.backlog(epoch, partition)
        for gauge, value in zip((_HOT_ENTRIES, _LAG_ENTRIES, _LAG_SECONDS), backlog, strict=True):
            gauge.labels(partition.game, partition.number).set(value)
        return backlog.unarchived_seconds

    async def _trim(self, epoch: Epoch, partition: Partition) -> None:
        trimmed = await self._archiver.trim(epoch, partition)
        _MOVED.labels(partition.game, "trimmed").inc(trimmed.entries)
        if trimmed.denied and partition not in self._denied:
            self._denied.add(partition)
            log.warning("stream_denies_trimming", partition=str(partition))

    def _note(self, partition: Partition | None, error: Exception | None) -> None:
        """Logs a trouble when it begins and when it ends, and not at each round between."""
        had, where = self._troubles.pop(partition, None), str(partition or "")
        if error is None:
            if had:
                log.info("archiving_resumed", partition=where)
            return
        self._troubles[partition] = type(error).__name__
        if had != type(error).__name__:
            foreseen = isinstance(error, StoreUnavailable | SetupError)
            log.error("archiving_stalled", partition=where, cause=str(error), exc_info=not foreseen)
