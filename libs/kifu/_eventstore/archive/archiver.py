"""Moves entries to the archive, and trims the hot store. It needs the archiver's NATS login.

Each step can be done twice, or by two at once, and a crash between any two loses nothing:
write a segment, read it back, catalogue it; later, compare it with the hot store again, and trim.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kifu._domain.entry import BrokenHistory, decode
from kifu._errors import SetupError
from kifu._eventstore.archive import segments
from kifu._eventstore.archive.catalogue import Segment
from kifu._eventstore.archive.epochs import Epoch, register_epoch
from kifu._eventstore.archive.errors import SegmentLost, SegmentMissing
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.contract import ArchiveUnavailable, LogEntry
from kifu._eventstore.reading import stretch
from kifu._partitions import Partition
from kifu._runtime.steady_clock import steady_ms
from kifu._units import MIB

SEGMENT_ENTRIES = 50_000
SEGMENT_BYTES = 16 * MIB

_OWN_EPOCH = "A copy of the data needs an epoch of its own, which a backup and a restore give it"


class Trimmed(NamedTuple):
    entries: int
    held_by: str = ""
    """An unfinished match whose last entry is old enough, and must stay."""
    denied: bool = False
    """The stream denies purges, as the first release's do."""
    young: bool = False
    """The next entry is not old enough."""


class Backlog(NamedTuple):
    hot_entries: int
    unarchived_entries: int
    unarchived_seconds: float
    """The age of the oldest of those."""


class Archiver:
    def __init__(self, store: TieredEventStore, after_seconds: float) -> None:
        if store.archive is None:
            raise SetupError("There is no archive. Set KIFU_ARCHIVE_URL for the whole deployment.")
        self._store, self._hot, self._archive = store, store.hot, store.archive
        self._catalogue = store.archive.catalogue
        self._after_seconds = after_seconds

    async def open_epoch(self, new: Epoch | None = None) -> Epoch | None:
        """The store's epoch, in an archive that has it. A store that has none begins one.

        An empty store is left without, unless `new` is given: a restore may yet be made into it.
        """
        objects = self._archive.objects
        if not await self._store.epoch():
            partitions = await self._hot.partitions()
            if not new and not any([await self._hot.last_position(one) for one in partitions]):
                return None
            for partition in partitions:
                if trimmed := (await self._hot.edge(partition)).trimmed:
                    await self._store.check_archive(partition, trimmed)
            new = new or Epoch.new(self._archive.url)
            await objects.put_if_absent(new.marker, new.model_dump_json(indent=2).encode())
            # Trimming rests on both: a second write changes nothing, and the first reads back.
            await objects.put_if_absent(new.marker, b"")
            if not await objects.get(new.marker):
                raise ArchiveUnavailable(
                    f"The archive at {self._archive.url} can't be used: it does not exist, or"
                    " lacks conditional writes (If-None-Match)."
                )
            await register_epoch(self._hot, new)
        if not (epoch := await self._store.epoch()):
            raise ArchiveUnavailable("The log does not show the archive's epoch yet.")
        await self._archive.check_has(epoch)
        return epoch

    async def backlog(self, epoch: Epoch, partition: Partition) -> Backlog:
        trimmed = (await self._hot.edge(partition)).trimmed
        archived = max(trimmed, await self._catalogue.archived(epoch.log(partition)))
        end = await self._hot.last_position(partition)
        oldest = await self._hot.read(partition, archived, 1) if archived < end else []
        age = max(0, steady_ms() - _time_of(oldest[0])) / 1000 if oldest else 0
        return Backlog(end - trimmed, max(0, end - archived), age)

    async def take_turn(self, epoch: Epoch, partition: Partition, seconds: float) -> bool:
        """False if some archiver has taken it within so many seconds."""
        return await self._catalogue.take_turn(epoch.log(partition), seconds)

    async def archive(
        self, epoch: Epoch, partition: Partition, only_full: bool = False
    ) -> AsyncIterator[int]:
        """Writes segments up to the present end, and gives how many entries each has."""
        log = epoch.log(partition)
        if (before := await self._catalogue.archived(log)) > (
            end := await self._hot.last_position(partition)
        ):
            raise ArchiveUnavailable(
                f"The archive has {partition} up to position {before}, but the log ends at {end}."
                f" {_OWN_EPOCH}."
            )
        while True:
            await self._archive.cover(epoch, partition, (await self._hot.edge(partition)).trimmed)
            after = await self._catalogue.archived(log)
            if end - after < (SEGMENT_ENTRIES if only_full else 1):
                return
            entries = await self._next_run(partition, after, min(end, after + SEGMENT_ENTRIES))
            stored, outline = await self._archive.write(epoch, partition, entries)
            if len(stored) > len(entries):
                entries += await self._entries(partition, entries[-1].position, stored[-1].position)
            _check_same(epoch.segment(partition, after + 1), stored, entries[: len(stored)])
            if await self._catalogue.add(log, outline):
                yield len(stored)

    async def _next_run(self, partition: Partition, after: int, until: int) -> list[LogEntry]:
        entries, room = [], SEGMENT_BYTES
        async for page in stretch(self._store, partition, after, until):
            entries += page
            if (room := room - sum(len(entry.data) for entry in page)) <= 0:
                break
        return entries

    async def _entries(self, partition: Partition, after: int, until: int) -> list[LogEntry]:
        """Through both tiers, since another archiver may trim meanwhile."""
        pages = stretch(self._store, partition, after, until)
        return [entry async for page in pages for entry in page]

    async def trim(self, epoch: Epoch, partition: Partition) -> Trimmed:
        """Up to the earliest of: what is archived, what is young, and an unfinished match's end."""
        if not (edge := await self._hot.edge(partition)).may_trim:
            return Trimmed(0, denied=True)
        log, cutoff = epoch.log(partition), steady_ms() - self._after_seconds * 1000
        archived, unfinished = await self._catalogue.trimmable(log)
        limit = min(archived, await self._hot.last_position(partition) - 1)
        trimmed, held_by = edge.trimmed, ""
        while oldest := await self._store.read(partition, trimmed, 1):
            if _time_of(oldest[0]) > cutoff:
                return Trimmed(trimmed - edge.trimmed, young=True)
            if unfinished and unfinished.position <= trimmed + 1:
                held_by = unfinished.match_id
                break
            if trimmed >= limit:
                break
            segment = await self._archive.segment_at(epoch, partition, trimmed + 1)
            until = min(limit, segment.last, unfinished.position - 1 if unfinished else limit)
            # Days have passed since it was written, and either side may have changed.
            stored = await self._stored(epoch, partition, segment)
            due = stored[trimmed + 1 - segment.first : until + 1 - segment.first]
            young = (n for n, entry in enumerate(due) if n and _time_of(entry) > cutoff)
            due = due[: next(young, len(due))]
            kept = await self._entries(partition, trimmed, due[-1].position)
            _check_same(epoch.segment(partition, segment.first), due, kept)
            await self._archive.check_has(epoch)
            await self._hot.trim(partition, trimmed := due[-1].position)
        return Trimmed(trimmed - edge.trimmed, held_by)

    async def _stored(self, epoch: Epoch, partition: Partition, segment: Segment) -> list[LogEntry]:
        """One that has gone while the hot store still has its entries is written again."""
        with suppress(SegmentMissing):
            return await self._archive.unpack(epoch, partition, segment.first)
        entries = await self._entries(partition, segment.first - 1, segment.last)
        name = epoch.segment(partition, segment.first)
        encoded = await asyncio.to_thread(segments.encode, name, entries)
        if segments.decode_outline(name, encoded).digest == segment.digest:
            await self._archive.objects.put_if_absent(name, encoded)
        return await self._archive.unpack(epoch, partition, segment.first)


def _time_of(stored: LogEntry) -> int:
    """What can't be decoded has no age to wait for."""
    try:
        return decode(stored.data).body.time_ms
    except BrokenHistory:
        return 0


def _check_same(name: str, archived: Sequence[LogEntry], hot: Sequence[LogEntry]) -> None:
    if archived != hot:
        raise SegmentLost(name, f"has other entries than the log. {_OWN_EPOCH}")
