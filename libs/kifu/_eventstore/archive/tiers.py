"""The hot store and the archive under one contract. No reader knows which of them answered."""

import asyncio
import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from itertools import accumulate, compress
from typing import TYPE_CHECKING, Any

import structlog

from kifu._eventstore.archive.epochs import Epoch, registered_epoch
from kifu._eventstore.bell import Bell
from kifu._eventstore.contract import PAGE_BYTES, ArchiveUnavailable, Conflict, EventStore, LogEntry
from kifu._eventstore.layout import BackEnd
from kifu._partitions import Partition

if TYPE_CHECKING:
    from kifu._eventstore.archive.catalogue import Found
    from kifu._eventstore.archive.store import Archive

# A process with no archive looks this often whether another has begun to trim.
_UNTRIMMED_SECONDS = 1.0
# No match is created, ended, archived and trimmed in less.
_PROMPT_SECONDS = 0.25
# A load of fewer entries than this took one page, so no trim can have cut into its middle.
_ONE_PAGE = 8

logger = structlog.get_logger()


class TieredEventStore(EventStore):
    """With no archive it is the hot store, but refuses whatever another process has trimmed."""

    def __init__(self, hot: BackEnd, archive: "Archive | None") -> None:
        self._hot = hot
        self.archive = archive
        self._epoch: Epoch | None = None
        self._known_trimmed: dict[Partition, int] = {}
        self._untrimmed_at: dict[Partition, float] = {}

    @property
    def hot(self) -> BackEnd:
        return self._hot

    async def epoch(self) -> Epoch | None:
        """None until something is to be archived."""
        self._epoch = self._epoch or await registered_epoch(self._hot)
        return self._epoch

    def append(self, match_id: str, data: bytes, after: int) -> Coroutine[Any, Any, int]:
        # Not a coroutine, so that a move goes straight to the hot store.
        if after == 0 and type(after) is int:
            return self._create(match_id, data)
        return self._hot.append(match_id, data, after)

    async def _create(self, match_id: str, data: bytes) -> int:
        """A trimmed match looks unborn to the hot store, so the catalogue is asked too."""
        partition, began = await self._hot.partition_of(match_id), time.monotonic()

        async def check_unborn() -> None:
            if self._lately_untrimmed(partition):
                return
            # In this order: a match that has left the hot store is in the catalogue by then.
            edge = await self._hot.edge(partition, match_id)
            if edge.has_match or await self._find(partition, match_id, edge.trimmed):
                raise Conflict(match_id)

        await check_unborn()
        position = await self._hot.append(match_id, data, 0, before_resend=check_unborn)
        late = self.archive and time.monotonic() - began > _PROMPT_SECONDS
        if late and await self.second_starts([LogEntry(match_id, position, data)]):
            raise Conflict(match_id)
        return position

    async def second_starts(self, firsts: Sequence[LogEntry]) -> Collection[LogEntry]:
        if not self.archive:
            return ()
        partitions = [await self._hot.partition_of(entry.match_id) for entry in firsts]
        trimmed = {one: (await self._hot.edge(one)).trimmed for one in set(partitions)}

        async def is_late(entry: LogEntry, partition: Partition) -> bool:
            found = await self._find(partition, entry.match_id, trimmed[partition])
            return found is not None and found.ended_before(entry.position)

        late = list(compress(firsts, await asyncio.gather(*map(is_late, firsts, partitions))))
        report_second_starts(late)
        return late

    async def load(self, match_id: str, after: int = 0) -> list[LogEntry]:
        hot = await self._hot.load(match_id, max(after - 1, 0))
        if hot and hot[0].position == after:
            # The hot store is trimmed from its start, so it has all that follows this entry.
            del hot[0]
            if len(hot) < _ONE_PAGE:
                return hot
        partition = await self._hot.partition_of(match_id)
        if self._lately_untrimmed(partition):
            return hot
        trimmed = (await self._hot.edge(partition)).trimmed
        if (trimmed and trimmed <= after) or not (
            found := await self._find(partition, match_id, trimmed)
        ):
            return hot
        assert self.archive and self._epoch
        positions = [entry.position for entry in hot]
        lacking = [
            place
            for place in found.places
            if place.last > after
            and bisect_right(positions, place.last) - bisect_right(positions, place.segment - 1)
            != place.entries
        ]
        cold = await self.archive.load(self._epoch, partition, match_id, lacking)
        if found.ended:
            cut = bisect_right(positions, found.places[-1].last)
            report_second_starts(hot[cut:])
            del hot[cut:]
        merged = {entry.position: entry for entry in (*cold, *hot) if entry.position > after}
        return [merged[position] for position in sorted(merged)]

    async def read(self, partition: Partition, after: int, limit: int) -> list[LogEntry]:
        page = await self._read_one_tier(partition, after, limit)
        if not page or after >= self._known_trimmed.get(partition, 0):
            return page
        # The end of a segment ends no page, but a fault in the next one waits for the next read.
        size = sum(len(entry.data) for entry in page)
        with suppress(ArchiveUnavailable):
            while len(page) < limit and size < PAGE_BYTES:
                last = page[-1].position
                more = await self._read_one_tier(partition, last, limit - len(page))
                page += more
                size += sum(len(entry.data) for entry in more)
                if last >= self._known_trimmed[partition]:
                    break
        return _one_page(page)

    async def _read_one_tier(self, partition: Partition, after: int, limit: int) -> list[LogEntry]:
        if limit <= 0 or after >= self._known_trimmed.get(partition, 0):
            page = await self._hot.read(partition, after, limit)
            if not page or page[0].position == after + 1:
                return page
            trimmed = (await self._hot.edge(partition)).trimmed
            if trimmed <= after or not await self.check_archive(partition, trimmed):
                return page
            self._known_trimmed[partition] = trimmed
        assert self.archive and self._epoch
        # What the hot store still has needs no archive.
        limit = min(limit, self._known_trimmed[partition] - after)
        return await self.archive.read(self._epoch, partition, after, limit)

    def _lately_untrimmed(self, partition: Partition) -> bool:
        seen_at = self._untrimmed_at.get(partition, -math.inf)
        return time.monotonic() - seen_at < _UNTRIMMED_SECONDS

    async def _find(self, partition: Partition, match_id: str, trimmed: int) -> "Found | None":
        """None if the hot store has all that there is of the match."""
        if not (trimmed and await self.check_archive(partition, trimmed)):
            if not self.archive:
                self._untrimmed_at[partition] = time.monotonic()
            return None
        assert self.archive and self._epoch
        found = await self.archive.find(self._epoch, partition, match_id, trimmed)
        return found if found.places else None

    async def check_archive(self, partition: Partition, trimmed: int) -> bool:
        """False for a log that never had an archive: then its start is a gap like any other."""
        epoch = await self.epoch()
        if epoch and not self.archive:
            raise ArchiveUnavailable(
                f"Old entries of {partition} are in an archive, and KIFU_ARCHIVE_URL is not set."
            )
        if self.archive and not epoch:
            raise ArchiveUnavailable(
                f"The log of {partition} lacks positions 1 to {trimmed}, and names no archive that"
                " has them. Restore it from a backup."
            )
        return epoch is not None

    def _beside(self, noun: str) -> EventStore:
        return self._hot._beside(noun)

    async def partition_count(self) -> int:
        return await self._hot.partition_count()

    async def prepare(self, game: str) -> None:
        await self._hot.prepare(game)

    async def last_position(self, partition: Partition) -> int:
        return await self._hot.last_position(partition)

    def bell(self, partition: Partition) -> AbstractAsyncContextManager[Bell]:
        return self._hot.bell(partition)

    async def games(self) -> list[str]:
        return await self._hot.games()

    async def stored_bytes(self) -> int:
        return await self._hot.stored_bytes()

    async def restore(self, partition: Partition, entries: Sequence[LogEntry]) -> None:
        await self._hot.restore(partition, entries)

    async def close(self) -> None:
        if self.archive:
            self.archive.close()
        await self._hot.close()


def _one_page(entries: list[LogEntry]) -> list[LogEntry]:
    sizes = list(accumulate(len(entry.data) for entry in entries))
    return entries[: bisect_left(sizes, PAGE_BYTES) + 1]


def report_second_starts(entries: Sequence[LogEntry]) -> None:
    for match_id, position, _ in entries:
        logger.warning("second_start_ignored", match_id=match_id, position=position)
