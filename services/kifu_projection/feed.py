"""The feed, straight from the log. A cursor is a position and a fingerprint for each game."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple, cast

from kifu._domain.entry import BrokenHistory, decode
from kifu._domain.notices import notices_of
from kifu._errors import Code, Refusal
from kifu._eventstore import EventStore, LogEntry
from kifu._eventstore.reading import fingerprint
from kifu._paging import bad_token, read_token, write_token
from kifu.rules._game import GAME_ID
from kifu.v1.notices_pb2 import Feed, Notice

_LEAST_READ = 50
# Entries that tell nothing, such as seats being taken, are passed over this many pages at a time.
_MOST_ROUNDS = 20

_Places = dict[str, tuple[int, str]]


class _Told(NamedTuple):
    time_ms: int
    game: str
    stored: LogEntry
    notices: list[Notice]


async def read_feed(store: EventStore, cursor: str, size: int) -> Feed:
    """Each game's notices come in its log's order, and the games are merged by time."""
    places = _read_cursor(cursor)
    games = sorted({*await store.games(), *places})
    notices: list[Notice] = []
    limit = max(size, _LEAST_READ)
    for _ in range(_MOST_ROUNDS):
        pages = {game: await _next_page(store, game, places, limit) for game in games}
        merged = heapq.merge(*map(_tell, pages, pages.values()), key=lambda told: told.time_ms)
        for _, game, stored, told in merged:
            # An entry's notices stay together, so only a page of one entry can be too long.
            if notices and len(notices) + len(told) > size:
                return Feed(notices=notices, cursor=_write_cursor(places))
            notices += told
            places[game] = stored.position, fingerprint(stored)
            if stored is pages[game][-1] and len(pages[game]) == limit:
                break
        longest = max(map(len, pages.values()), default=0)
        if not longest or (notices and longest < limit):
            break
    return Feed(notices=notices, cursor=_write_cursor(places))


async def _next_page(store: EventStore, game: str, places: _Places, limit: int) -> list[LogEntry]:
    if game not in places:
        return await store.read(game, 0, limit)
    position, had = places[game]
    page = await store.read(game, position - 1, limit + 1)
    if not page and await store.last_position(game) >= position:
        return []
    if not page or (page[0].position, fingerprint(page[0])) != (position, had):
        message = (
            f"The log of {game} no longer has the entry that this cursor names: an older copy may"
            " have been restored. Read the feed from its beginning."
        )
        raise Refusal(Code.FAILED_PRECONDITION, "history_diverged", message)
    # One large entry can fill a page.
    return page[1:] or await store.read(game, position, limit)


def _tell(game: str, page: list[LogEntry]) -> Iterator[_Told]:
    for stored in page:
        try:
            entry = decode(stored.data, stored.match_id)
        except BrokenHistory:
            # Reported when its match is set aside. It must not block the feed for all others.
            yield _Told(0, game, stored, [])
        else:
            yield _Told(entry.body.time_ms, game, stored, notices_of(entry))


def _read_cursor(cursor: str) -> _Places:
    if not cursor:
        return {}
    values = iter(read_token(cursor, "feed", str, int, str, repeat=True))
    triples = cast(Iterator[tuple[str, int, str]], zip(values, values, values, strict=True))
    places = {game: (position, had) for game, position, had in triples}
    if not all(GAME_ID.fullmatch(game) and place[0] > 0 for game, place in places.items()):
        raise bad_token()
    return places


def _write_cursor(places: _Places) -> str:
    return write_token(
        "feed", *(value for game in sorted(places) for value in (game, *places[game]))
    )
