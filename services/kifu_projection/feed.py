"""The feed, straight from the event store."""

import heapq
from collections.abc import Collection

from kifu._domain.notice_types import MATCH_VOIDED, chosen_types
from kifu._errors import malformed, unavailable
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._eventstore.follow import HistoryLost
from kifu._eventstore.reading import stretch
from kifu._notices.reading import EntryNotices, NoticeReader
from kifu._units import MIB
from kifu.v1.notices_pb2 import Feed, Notice
from kifu.v1.requests_pb2 import ReadFeedRequest
from kifu_projection.feed_cursor import Cursor, Place, diverged, read_cursor, write_cursor

_LEAST_READ = 50
# Entries that tell nothing, such as seats being taken, are passed over this many pages at a time.
_MOST_ROUNDS = 20
_PAGE_BYTES = MIB


async def read_feed(reader: NoticeReader, request: ReadFeedRequest, size: int) -> Feed:
    """Each game's notices come in its log's order, and the games are merged by time.

    A voiding comes after its match's ending. A page may be empty though its cursor has moved.
    """
    types, start = chosen_types(request.types), getattr(request, "from")
    if start not in ("", "now"):
        raise malformed("`from` can only be `now`. To go on from elsewhere, give a cursor.")
    store = reader.store
    if start and not request.cursor:
        return Feed(cursor=write_cursor(Cursor(await _ends(store), await _ends(store.ledgers))))
    cursor = read_cursor(request.cursor)
    games = [request.game] if request.game else sorted({*await store.games(), *cursor.logs})
    page = _Page(reader, cursor, size)
    for _ in range(_MOST_ROUNDS):
        moved = MATCH_VOIDED in types and await page.add_voidings(games)
        if not page.full:
            moved |= await page.add_entries(games, types)
        if page.full or not moved or (page.notices and page.at_end):
            break
    return Feed(notices=page.notices, cursor=write_cursor(cursor))


class _Page:
    """A page that is being filled. It moves the cursor past all that it has dealt with."""

    def __init__(self, reader: NoticeReader, cursor: Cursor, size: int) -> None:
        self.notices: list[Notice] = []
        self.full = False
        self.at_end = False
        self._reader = reader
        self._cursor = cursor
        self._size = size
        self._limit = max(size, _LEAST_READ)
        self._bytes = 0

    def _add(self, notices: list[Notice]) -> bool:
        """Whether they fitted. They stay together, so only a page of one entry can be too long."""
        if notices:
            self._bytes += sum(notice.ByteSize() for notice in notices)
            too_long = len(self.notices) + len(notices) > self._size or self._bytes > _PAGE_BYTES
            self.full = too_long and bool(self.notices)
        if not self.full:
            self.notices += notices
        return not self.full

    async def add_entries(self, games: list[str], types: Collection[str]) -> bool:
        """Gives whether there were any."""
        places, limit = self._cursor.logs, self._limit
        read: list[list[tuple[EntryNotices, str, LogEntry]]] = []
        for game in games:
            page = await _next_page(self._reader.store, game, places.get(game), limit)
            told = await self._reader.of_entries(page, types)
            read.append([(one, game, stored) for one, stored in zip(told, page, strict=True)])
        self.at_end = all(len(page) < limit for page in read)
        # Past the end of a page that is not its game's last, the order by time is not known.
        horizons = {id(page[-1]) for page in read if len(page) == limit}
        dealt_with: dict[str, LogEntry] = {}
        for item in heapq.merge(*read, key=lambda item: item[0].time_ms):
            one, game, stored = item
            if not self._add(one.notices):
                break
            dealt_with[game] = stored
            if id(item) in horizons:
                break
        places.update({game: Place.of(stored) for game, stored in dealt_with.items()})
        return any(read)

    async def add_voidings(self, games: list[str]) -> bool:
        """Gives whether the cursor moved. A voiding waits until its ending has been told."""
        logs, places = self._cursor
        before = dict(places)
        for game in games:
            ledgers, log_position = self._reader.store.ledgers, logs.get(game, Place()).position
            for stored in await _next_page(ledgers, game, places.get(game), self._limit):
                voiding = await self._reader.of_batch(stored)
                if voiding and not (
                    voiding.log_position <= log_position and self._add([voiding.notice])
                ):
                    break
                places[game] = Place.of(stored)
        return places != before


async def _ends(store: EventStore) -> dict[str, Place]:
    places = {}
    for game in await store.games():
        if end := await store.last_position(Partition(game)):
            try:
                async for (last,) in stretch(store, Partition(game), end - 1, end):
                    places[game] = Place.of(last)
            except HistoryLost as error:
                raise unavailable(f"The end of the {store.noun} can't be read.") from error
    return places


async def _next_page(
    store: EventStore, game: str, place: Place | None, limit: int
) -> list[LogEntry]:
    if place is None:
        return await store.read(Partition(game), 0, limit)
    page = await store.read(Partition(game), place.position - 1, limit + 1)
    if not page and await store.last_position(Partition(game)) >= place.position:
        return []
    if not page or Place.of(page[0]) != place:
        raise diverged(
            f"The {store.noun} of {game} no longer has the entry that this cursor names: an older"
            " copy may have been restored."
        )
    # One large entry can fill a page.
    return page[1:] or await store.read(Partition(game), place.position, limit)
