"""Follows the partitions that a replica serves, for entries that other replicas append."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress

import structlog

from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, StoreUnavailable
from kifu._eventstore.bell import Bell
from kifu._eventstore.follow import FOLLOWED
from kifu._game_service.repository import Repository
from kifu._game_service.watchers import Watchers
from kifu._partitions import Partition, partition_of
from kifu._runtime.retry import attempts
from kifu._runtime.shielding import shielded
from kifu._runtime.tasks import Tasks

_PAUSE_SECONDS = 0.1
_CHECK_SECONDS = 1.0
# While it serves no partition, a check that succeeds stands for this many.
_IDLE_CHECKS = 8
_SILENCE_SECONDS = 2.0
# A partition with no call for this long, and no watcher, is left until its next call.
_UNUSED_SECONDS = 60
_PAGE = 2000

log = structlog.get_logger()


class _Place:
    """How far one partition has been followed."""

    def __init__(self, partition: Partition) -> None:
        self.partition = partition
        self.position = 0
        self.own: set[int] = set()
        """Where this replica has appended past that, which need not be read."""
        self.used_at = 0.0
        self.bell: Bell | None = None
        """None while it is not followed."""
        self.beginning: asyncio.Future[None] | None = None
        self.task: asyncio.Task[None] | None = None


class Tail:
    """Routing keeps a match on one replica, so this is only for when routes differ or change."""

    def __init__(
        self, repository: Repository, store: EventStore, watchers: Watchers, tasks: Tasks
    ) -> None:
        self._repository = repository
        self._store = store
        self._watchers = watchers
        self._tasks = tasks
        self._places: list[_Place] = []
        self._checks = 0
        self._check_by = float("-inf")
        """When the next check is due."""
        self._looks_short: _Place | None = None
        self._refreshing: set[str] = set()
        self._followed = FOLLOWED.labels(repository.game.id)
        repository.on_appended = self._appended

    @property
    def reachable(self) -> bool:
        return time.monotonic() < self._check_by + _SILENCE_SECONDS

    async def start(self, partitions: list[Partition]) -> None:
        self._places = [_Place(partition) for partition in partitions]
        await self._store.last_position(partitions[0])
        self._check_by = time.monotonic() + _CHECK_SECONDS
        self._tasks.every(_CHECK_SECONDS, self._check)
        self._tasks.every(_UNUSED_SECONDS / 4, self._leave_unused)

    def _place_of(self, match_id: str) -> _Place:
        return self._places[partition_of(match_id, len(self._places)).number]

    def cover(self, match_id: str) -> Awaitable[None] | None:
        """Call it, and await what it gives, before using the cache. Then no entry is missed."""
        place = self._place_of(match_id)
        place.used_at = time.monotonic()
        if place.bell:
            return None
        if place.beginning is None or place.beginning.done():
            place.beginning = asyncio.get_running_loop().create_future()
            place.task = self._tasks.spawn(self._follow(place, place.beginning))
        return shielded(place.beginning)

    def _appended(self, match_id: str, position: int) -> None:
        self._place_of(match_id).own.add(position)

    def _leave_unused(self) -> None:
        since = time.monotonic() - _UNUSED_SECONDS
        if unused := [place for place in self._places if place.bell and place.used_at < since]:
            for match_id in self._watchers:
                self._place_of(match_id).used_at = time.monotonic()
        for place in unused:
            if place.task and place.used_at < since:
                place.task.cancel()
                place.bell = None

    async def _follow(self, place: _Place, beginning: "asyncio.Future[None]") -> None:
        try:
            async with self._store.bell(place.partition) as bell:
                if (end := await self._store.last_position(place.partition)) != place.position:
                    self._start_over(place, end)
                place.bell = bell
                beginning.set_result(None)
                while True:
                    await bell.wait(place.position)
                    # Meanwhile this replica's own appends are answered, and more gather.
                    await asyncio.sleep(_PAUSE_SECONDS)
                    with suppress(StoreUnavailable):
                        await self._look(place, bell)
        except Exception as error:
            place.bell = None
            if beginning.done():
                self._start_over(place, 0)
                raise
            beginning.set_exception(error)
        finally:
            beginning.cancel()

    async def _look(self, place: _Place, bell: Bell) -> None:
        """Up to where the bell says that the partition ends. The poll mends a wrong ring."""
        if bell.missed:
            bell.missed = False
            bell.ring(await self._store.last_position(place.partition))
        own, end, before = place.own, bell.heard, place.position
        bell.heard = 0
        while True:
            while place.position + 1 in own:
                place.position += 1
            if (after := place.position) >= end:
                break
            page = await self._store.read(place.partition, after, _PAGE)
            if not page or place.position != after:
                break
            for stored in page:
                if stored.position not in own:
                    self._notice(stored)
            place.position = page[-1].position
        own.difference_update([position for position in own if position <= place.position])
        self._followed.inc(max(0, place.position - before))

    async def _check(self) -> None:
        """Polls the served partitions in turn, or with none, any: that shows the log to answer."""
        served = [place for place in self._places if place.bell]
        if not served and time.monotonic() < self._check_by - _CHECK_SECONDS / 2:
            return
        self._checks += 1
        turns = served or self._places
        place = self._looks_short or turns[self._checks % len(turns)]
        had = place.position
        try:
            end = await self._store.last_position(place.partition)
        except StoreUnavailable:
            return
        self._check_by = time.monotonic() + _CHECK_SECONDS * (1 if served else _IDLE_CHECKS)
        if end < had and self._looks_short:
            log.error("log_rewound", partition=str(place.partition), had=had, has=end)
            self._start_over(place, end)
        self._looks_short = place if end < had and not self._looks_short else None
        if place.bell and end > place.position:
            place.bell.ring(end)

    def _start_over(self, place: _Place, end: int) -> None:
        """Forget what memory has of a partition, which the log may no longer agree with."""
        place.position = end
        place.own.clear()
        cache = self._repository.cache
        for cached in [one for one in cache if self._place_of(one.match_id) is place]:
            cache.drop(cached)
        for match_id in [one for one in self._watchers if self._place_of(one) is place]:
            self._watchers.recheck(match_id)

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
