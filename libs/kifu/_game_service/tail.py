"""Follows the end of the log for entries that other replicas append."""

import asyncio
import time

import structlog

from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, Partition, StoreUnavailable
from kifu._game_service.repository import Repository
from kifu._game_service.watchers import Watchers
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
        self, repository: Repository, store: EventStore, watchers: Watchers, tasks: Tasks
    ) -> None:
        self._repository = repository
        self._store = store
        self._watchers = watchers
        self._tasks = tasks
        self._position = 0
        self._checked_at = float("-inf")
        self._looked_short = False
        self._refreshing: set[str] = set()

    @property
    def reachable(self) -> bool:
        return time.monotonic() - self._checked_at < _SILENCE_SECONDS

    async def start(self) -> None:
        self._position = await self._store.last_position(Partition(self._repository.game.id))
        self._checked_at = time.monotonic()
        self._tasks.every(_PAUSE_SECONDS, self._look)

    async def _look(self) -> None:
        own, game = self._repository.own_positions, self._repository.game.id
        try:
            while True:
                while self._position + 1 in own:
                    self._position += 1
                own.difference_update([position for position in own if position <= self._position])
                page = await self._store.read(Partition(game), self._position, _PAGE)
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
        end = await self._store.last_position(Partition(game))
        self._checked_at = time.monotonic()
        if end < self._position and self._looked_short:
            log.error("log_rewound", game=game, had=self._position, has=end)
            self._position = end
            self._repository.own_positions.clear()
            self._repository.cache.drop_all()
            self._watchers.recheck_all()
        self._looked_short = end < self._position

    def _notice(self, stored: LogEntry) -> None:
        match_id = stored.match_id
        watched = match_id in self._watchers
        cached = (
            self._repository.cache.use(match_id)
            if watched
            else self._repository.cache.peek(match_id)
        )
        if cached is None or cached.position >= stored.position:
            return
        cached.known_position = stored.position
        # A match that is being loaded now may have a watcher by the time that it is.
        if (watched or cached.lock.locked()) and match_id not in self._refreshing:
            self._refreshing.add(match_id)
            self._tasks.spawn(self._refresh(match_id))

    async def _refresh(self, match_id: str) -> None:
        try:
            async for _ in attempts():
                cached = self._repository.cache.use(match_id)
                try:
                    async with cached.lock:
                        if cached.match is None or cached.position < cached.known_position:
                            await self._repository.catch_up(cached)
                except StoreUnavailable:
                    continue
                except Refusal:
                    break
                if cached.fault or cached.match is None:
                    break
                if (
                    cached.position >= cached.known_position
                    and self._repository.cache.peek(match_id) is cached
                ):
                    return
                if match_id not in self._watchers:
                    return
            self._watchers.recheck(match_id)
        finally:
            self._refreshing.discard(match_id)
