"""The feed, straight from the event store."""

import asyncio
import heapq
from collections.abc import Collection
from contextlib import AsyncExitStack

from kifu._domain.notice_types import MATCH_VOIDED, chosen_types
from kifu._errors import malformed, unavailable
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._eventstore.bell import Bell
from kifu._eventstore.follow import HistoryLost
from kifu._eventstore.reading import stretch
from kifu._notices.reading import EntryNotices, NoticeReader
from kifu._partitions import partitions_of
from kifu._units import MIB
from kifu.v1.notices_pb2 import Feed, Notice
from kifu.v1.requests_pb2 import ReadFeedRequest
from kifu_projection.feed_cursor import Cursor, Place, diverged, read_cursor, write_cursor

_LEAST_READ, _LEAST_OF_A_PARTITION = 50, 8
_LEDGER_PAGE = 200
_LONGEST_WAIT_SECONDS = 5
# Entries that tell nothing, such as seats being taken, are passed over this many pages at a time.
_MOST_ROUNDS = 20
_PAGE_BYTES = MIB


async def read_feed(reader: NoticeReader, request: ReadFeedRequest, size: int) -> Feed:
    """Each partition's notices come in its order, and the partitions are merged by time.

    A voiding comes after its match's ending. A page may be empty though its cursor has moved.
    """
    types, start = chosen_types(request.types), getattr(request, "from")
    if start not in ("", "now"):
        raise malformed("`from` can only be `now`. To go on from elsewhere, give a cursor.")
    store = reader.store
    count = await store.partition_count() or 1
    if start and not request.cursor:
        ends = Cursor(await _ends(store), await _ends(store.ledgers))
        return Feed(cursor=write_cursor(ends, count))
    cursor = read_cursor(request.cursor, count)
    games = [request.game] if request.game else await store.games()
    games = sorted({*games, *(one.game for one in cursor.logs if not request.game)})
    partitions = [partition for game in games for partition in partitions_of(game, count)]
    ledgers = [Partition(game) for game in games if MATCH_VOIDED in types]
    page = _Page(reader, cursor, size, count)
    async with AsyncExitStack() as stack:
        bells = [
            await stack.enter_async_context(source.bell(partition))
            for source, some in ((store, partitions), (store.ledgers, ledgers))
            for partition in some
            if request.wait
        ]
        moved = await page.fill(partitions, ledgers, types)
        if bells and not moved:
            await _first_ring(bells, min(request.wait, _LONGEST_WAIT_SECONDS))
            await page.fill(partitions, ledgers, types)
    return Feed(notices=page.notices, cursor=write_cursor(cursor, count))


async def _first_ring(bells: list[Bell], seconds: float) -> None:
    waits = [asyncio.create_task(bell.wait(0)) for bell in bells]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()


class _Page:
    """A page that is being filled. It moves the cursor past all that it has dealt with."""

    def __init__(self, reader: NoticeReader, cursor: Cursor, size: int, count: int) -> None:
        self.notices: list[Notice] = []
        self.full = False
        self.at_end = False
        self._reader = reader
        self._cursor = cursor
        self._size = size
        # Twice a partition's even share of the page.
        self._limit = max(2 * max(size, _LEAST_READ) // max(count, 2), _LEAST_OF_A_PARTITION)
        self._bytes = 0

    async def fill(
        self, partitions: list[Partition], ledgers: list[Partition], types: Collection[str]
    ) -> bool:
        """Gives whether the cursor moved."""
        for rounds in range(_MOST_ROUNDS):
            moved = await self._add_voidings(ledgers)
            if not self.full:
                moved |= await self._add_entries(partitions, types)
            if self.full or not moved or (self.notices and self.at_end):
                return moved or rounds > 0
        return True

    def _add(self, notices: list[Notice]) -> bool:
        """Whether they fitted. They stay together, so only a page of one entry can be too long."""
        if notices:
            self._bytes += sum(notice.ByteSize() for notice in notices)
            too_long = len(self.notices) + len(notices) > self._size or self._bytes > _PAGE_BYTES
            self.full = too_long and bool(self.notices)
        if not self.full:
            self.notices += notices
        return not self.full

    async def _add_entries(self, partitions: list[Partition], types: Collection[str]) -> bool:
        """Gives whether there were any."""
        places, limit = self._cursor.logs, self._limit
        store = self._reader.store
        pages = await asyncio.gather(
            *(_next_page(store, one, places.get(one), limit) for one in partitions)
        )
        read: list[list[tuple[EntryNotices, Partition, LogEntry]]] = []
        for partition, page in zip(partitions, pages, strict=True):
            told = await self._reader.of_entries(page, types)
            read.append([(one, partition, stored) for one, stored in zip(told, page, strict=True)])
        self.at_end = all(len(page) < limit for page in read)
        # Past the end of a page that is not its partition's last, the order by time is not known.
        horizons = {id(page[-1]) for page in read if len(page) == limit}
        dealt_with: dict[Partition, LogEntry] = {}
        for item in heapq.merge(*read, key=lambda item: item[0].time_ms):
            one, partition, stored = item
            if not self._add(one.notices):
                break
            dealt_with[partition] = stored
            if id(item) in horizons:
                break
        places.update({partition: Place.of(stored) for partition, stored in dealt_with.items()})
        return any(read)

    async def _add_voidings(self, ledgers: list[Partition]) -> bool:
        """Gives whether the cursor moved. A voiding waits until its ending has been told."""
        logs, places = self._cursor
        before = dict(places)
        store = self._reader.store.ledgers
        for ledger in ledgers:
            for stored in await _next_page(store, ledger, places.get(ledger), _LEDGER_PAGE):
                if voiding := await self._reader.of_batch(stored):
                    told = logs.get(voiding.partition, Place()).position
                    if voiding.log_position > told or not self._add([voiding.notice]):
                        break
                places[ledger] = Place.of(stored)
        return places != before


async def _ends(store: EventStore) -> dict[Partition, Place]:
    places = {}
    for partition in await store.partitions():
        if end := await store.last_position(partition):
            try:
                async for (last,) in stretch(store, partition, end - 1, end):
                    places[partition] = Place.of(last)
            except HistoryLost as error:
                raise unavailable(f"The end of the {store.noun} can't be read.") from error
    return places


async def _next_page(
    store: EventStore, partition: Partition, place: Place | None, limit: int
) -> list[LogEntry]:
    if place is None:
        return await store.read(partition, 0, limit)
    page = await store.read(partition, place.position - 1, limit + 1)
    if not page and await store.last_position(partition) >= place.position:
        return []
    if not page or not place.names(page[0]):
        raise diverged(
            f"The {store.noun} of {partition} no longer has the entry that this cursor names: an"
            " older copy may have been restored."
        )
    # One large entry can fill a page.
    return page[1:] or await store.read(partition, place.position, limit)
