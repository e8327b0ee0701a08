"""The archive as a whole: segments among the objects, found through the catalogue."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, TypeVar

from cachetools import LRUCache

from kifu._eventstore.archive import segments
from kifu._eventstore.archive.catalogue import Catalogue, Found, Place, Segment
from kifu._eventstore.archive.epochs import Epoch, marker_beside
from kifu._eventstore.archive.errors import SegmentLost, SegmentMissing
from kifu._eventstore.archive.objects import out_of_reach
from kifu._eventstore.archive.urls import absolute_url, open_objects
from kifu._eventstore.contract import ArchiveUnavailable, LogEntry
from kifu._partitions import Partition
from kifu._runtime.shielding import shielded
from kifu._units import MIB

T = TypeVar("T")

# Segments that are being read page by page stay unpacked.
_UNPACKED_BYTES = 256 * MIB
_UNPACKED_SECONDS = 20
_BYTES_AROUND_AN_ENTRY = 250


class Archive:
    """A method raises `ArchiveUnavailable`. It gives nothing that it has not checked."""

    def __init__(self, url: str, catalogue_url: str, seconds: float) -> None:
        self.url = absolute_url(url)
        self.objects = open_objects(url, seconds)
        self.catalogue = Catalogue(catalogue_url, seconds)
        self._seconds = seconds
        self._unpacked: LRUCache[tuple[str, int], list[LogEntry]] = LRUCache(_UNPACKED_BYTES, _size)
        self._shared: dict[Hashable, asyncio.Future[Any]] = {}

    async def find(self, epoch: Epoch, partition: Partition, match_id: str, trimmed: int) -> Found:
        """From a catalogue that covers all that was trimmed, so "absent" can be believed."""
        log = epoch.log(partition)
        while (found := await self.catalogue.find(log, match_id)).archived < trimmed:
            try:
                async with asyncio.timeout(self._seconds):
                    await self.cover(epoch, partition, trimmed)
            except TimeoutError:
                cause = f"The archive's catalogue of {partition} is being made again."
                raise ArchiveUnavailable(cause) from None
        return found

    async def load(
        self, epoch: Epoch, partition: Partition, match_id: str, places: Sequence[Place]
    ) -> list[LogEntry]:
        async def run_at(place: Place) -> list[LogEntry]:
            name = epoch.segment(partition, place.segment)
            frame = await self._get(epoch, name, range(place.offset, place.offset + place.size))
            run = [one for one in segments.decode_block(name, frame) if one.match_id == match_id]
            if len(run) != place.entries:
                raise SegmentLost(name, "is not the one that was catalogued")
            return run

        return [entry for run in await asyncio.gather(*map(run_at, places)) for entry in run]

    async def read(
        self, epoch: Epoch, partition: Partition, after: int, limit: int
    ) -> list[LogEntry]:
        """From the one segment that has position `after + 1`, which must have been archived."""
        log = epoch.log(partition)
        held = (key for key in self._unpacked if key[0] == log and key[1] <= after + 1)
        entries = self._unpacked.get(max(held, default=(log, 0)))
        if not entries or entries[-1].position <= after:
            key = log, (await self.segment_at(epoch, partition, after + 1)).first
            entries = await self._once(key, lambda: self.unpack(epoch, partition, key[1]))
            self._unpacked[key] = entries
            asyncio.get_running_loop().call_later(_UNPACKED_SECONDS, self._unpacked.pop, key, None)
        start = after + 1 - entries[0].position
        return entries[start : start + limit]

    async def segment_at(self, epoch: Epoch, partition: Partition, position: int) -> Segment:
        """The position must have been archived."""
        while not (found := await self.catalogue.segment_at(epoch.log(partition), position)):
            await self.cover(epoch, partition, position)
        return found

    async def unpack(self, epoch: Epoch, partition: Partition, first: int) -> list[LogEntry]:
        """A whole segment, fetched anew."""
        name = epoch.segment(partition, first)
        return await asyncio.to_thread(segments.decode, name, await self._get(epoch, name))

    async def outline(self, epoch: Epoch, partition: Partition, first: int) -> segments.Outline:
        """A segment's index, without its blocks."""
        name = epoch.segment(partition, first)
        size = segments.outline_size(name, await self._get(epoch, name, range(segments.HEAD_BYTES)))
        return segments.decode_outline(name, await self._get(epoch, name, range(size)))

    async def write(
        self, epoch: Epoch, partition: Partition, entries: Sequence[LogEntry]
    ) -> tuple[list[LogEntry], segments.Outline]:
        """Gives the segment as it reads back. It is an earlier writer's, if there was one."""
        name = epoch.segment(partition, entries[0].position)
        encoded = await asyncio.to_thread(segments.encode, name, entries)
        await self.check_has(epoch)
        await self.objects.put_if_absent(name, encoded)
        stored = await self._get(epoch, name)
        outline = segments.decode_outline(name, stored)
        return await asyncio.to_thread(segments.decode, name, stored), outline

    async def cover(self, epoch: Epoch, partition: Partition, through: int) -> None:
        """Makes the catalogue reach a position, from the segments' indexes."""
        log = epoch.log(partition)

        async def add_segments() -> None:
            while (archived := await self.catalogue.archived(log)) < through:
                await self.catalogue.add(log, await self.outline(epoch, partition, archived + 1))

        while await self.catalogue.archived(log) < through:
            await self._once(log, add_segments)

    async def check_has(self, epoch: Epoch) -> None:
        """An empty mount point takes writes too, but hides them once the archive is back."""
        if not await self._has(epoch.marker):
            raise ArchiveUnavailable(
                f"The archive at {self.url} lacks {epoch.marker}, so it is not the one"
                f" that this deployment began at {epoch.url}, or is not mounted."
            )

    async def _has(self, marker: str) -> bool:
        return await self.objects.get(marker, range(1)) is not None

    async def _get(self, epoch: Epoch, name: str, span: range | None = None) -> bytes:
        """A segment is called missing only if the archive that should have it is there."""
        if (data := await self.objects.get(name, span)) is not None:
            return data
        if await self._has(epoch.marker) or await self._has(marker_beside(name)):
            raise SegmentMissing(name)
        cause = "that whole epoch is absent, so it is not mounted, or KIFU_ARCHIVE_URL is wrong"
        raise out_of_reach(name, cause)

    async def _once(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """All who ask meanwhile share the work, which goes on if they give up."""

        if (running := self._shared.get(key)) is None:
            running = self._shared[key] = asyncio.ensure_future(work())
            running.add_done_callback(lambda _: self._shared.pop(key))
        result: T = await shielded(running)
        return result

    def close(self) -> None:
        for running in self._shared.values():
            running.cancel()
        self.catalogue.close()
        self.objects.close()


def _size(entries: list[LogEntry]) -> int:
    return sum(len(entry.data) for entry in entries) + _BYTES_AROUND_AN_ENTRY * len(entries)
