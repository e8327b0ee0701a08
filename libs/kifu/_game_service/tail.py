"""Watches the end of the log for entries that other replicas append."""

import asyncio
import time

import structlog

from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, StoreUnavailable
from kifu._game_service.followers import Followers
from kifu._game_service.store import Store
from kifu._runtime.retry import attempts
from kifu._runtime.tasks import Tasks

_PAUSE_SECONDS = 0.1
_CHECK_SECONDS = 1.0
_SILENCE_SECONDS = 3.0
_PAGE = 2000

log = structlog.get_logger()


class Tail:
    """Routing keeps a match on one replica, so this is only for when routes differ or change."""

    def __init__(
        self, store: Store, entries: EventStore, followers: Followers, tasks: Tasks
    ) -> None:
        self._store = store
        self._log = entries
        self._followers = followers
        self._tasks = tasks
        self._position = 0
        self._checked_at = float("-inf")
        self._looked_short = False
        self._refreshing: set[str] = set()

    @property
    def reachable(self) -> bool:
        return time.monotonic() - self._checked_at < _SILENCE_SECONDS

    async def start(self) -> None:
        self._position = await self._log.last_position(self._store.game.id)
        self._checked_at = time.monotonic()
        self._tasks.every(_PAUSE_SECONDS, self._look)

    async def _look(self) -> None:
        own, game = self._store.own_positions, self._store.game.id
        try:
            while True:
                while self._position + 1 in own:
                    self._position += 1
                own.difference_update([position for position in own if position <= self._position])
                page = await self._log.read(game, self._position, _PAGE)
                for stored in page:
                    if stored.position not in own:
                        self._notice(stored)
                    self._position = stored.position
                if time.monotonic() - self._checked_at > _CHECK_SECONDS:
                    await self._check_end(game)
                if len(page) < _PAGE:
                    return
        except StoreUnavailable:
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _check_end(self, game: str) -> None:
        end = await self._log.last_position(game)
        self._checked_at = time.monotonic()
        if end < self._position and self._looked_short:
            log.error("log_rewound", game=game, had=self._position, has=end)
            self._position = end
            self._store.own_positions.clear()
            self._store.cache.drop_all()
            self._followers.recheck_all()
        self._looked_short = end < self._position

    def _notice(self, stored: LogEntry) -> None:
        match_id = stored.match_id
        followed = match_id in self._followers
        cached = self._store.cache.use(match_id) if followed else self._store.cache.peek(match_id)
        if cached is None or cached.position >= stored.position:
            return
        cached.heard = stored.position
        # A match that is being loaded now may have a follower by the time that it is.
        if (followed or cached.lock.locked()) and match_id not in self._refreshing:
            self._refreshing.add(match_id)
            self._tasks.spawn(self._refresh(match_id))

    async def _refresh(self, match_id: str) -> None:
        try:
            async for _ in attempts():
                cached = self._store.cache.use(match_id)
                try:
                    async with cached.lock:
                        if cached.match is None or cached.position < cached.heard:
                            await self._store.catch_up(cached)
                except StoreUnavailable:
                    continue
                except Refusal:
                    break
                if cached.fault or cached.match is None:
                    break
                if cached.position >= cached.heard and self._store.cache.peek(match_id) is cached:
                    return
                if match_id not in self._followers:
                    return
            self._followers.recheck(match_id)
        finally:
            self._refreshing.discard(match_id)
