"""Loads matches from the event store and appends to them, through the cache."""

import asyncio
import time
from collections.abc import Callable

import structlog

from kifu._domain.draft import Decision
from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, decode
from kifu._domain.fold import fold_match
from kifu._domain.redaction import may_know_of
from kifu._domain.state import MatchState
from kifu._domain.summary import Actor
from kifu._errors import Code, Refusal, no_such, unavailable
from kifu._eventstore import ArchiveUnavailable, Conflict, EventStore, StoreUnavailable
from kifu._game_service.cache import Cache, CachedMatch, let_others_run
from kifu._game_service.metrics import GameMetrics
from kifu._runtime.retry import pause_before
from kifu.rules import Game
from kifu.v1.game_service_pb2 import Caller

# How long to wait for a version that a caller knows of and the log does not show. A leader that
# was replaced while it was frozen can answer with an old tail for a moment.
_VERSION_WAIT_SECONDS = 1.5
# A log can be readable and yet full. After a failed append it counts as down until one succeeds,
# or for this long, since a service that is not ready may be sent none.
_UNWRITABLE_SECONDS = 20

log = structlog.get_logger()


class Repository:
    def __init__(
        self,
        game: Game,
        store: EventStore,
        cache: Cache,
        metrics: GameMetrics,
        on_loaded: Callable[[CachedMatch, MatchState, DecodedEntry], None],
    ) -> None:
        """`on_loaded` is told of each entry that is loaded, and the state after it."""
        self.game = game
        self.cache = cache
        self.on_appended: Callable[[str, int], None] = lambda *_: None
        """Is told the match and position of each append that the cache knows of."""
        self._store = store
        self._metrics = metrics
        self._on_loaded = on_loaded
        self._unwritable_until = 0.0

    @property
    def writable(self) -> bool:
        return time.monotonic() >= self._unwritable_until

    def use(self, match_id: str) -> CachedMatch:
        cached = self.cache.use(match_id)
        (self._metrics.hits if cached.match else self._metrics.misses).inc()
        return cached

    async def read(
        self, match_id: str, caller: Caller, *, known: int = 0, enough: int | None = None
    ) -> tuple[CachedMatch, MatchState]:
        """A match as the log has it now, or from memory if that has version `enough`.

        It waits a moment for version `known`, and then gives what there is.
        """
        deadline, attempt = time.monotonic() + _VERSION_WAIT_SECONDS, 0
        while True:
            cached = self.use(match_id)
            if not _is_recent_enough(cached, caller, enough):
                async with cached.lock:
                    if not _is_recent_enough(cached, caller, enough):
                        await self.catch_up(cached)
            match = visible_match(cached, caller)
            if match.version >= known or time.monotonic() > deadline:
                return cached, match
            attempt += 1
            await asyncio.sleep(pause_before(attempt, longest=0.3))

    async def catch_up(self, cached: CachedMatch) -> bool:
        """Load the entries that memory lacks, and say whether there were any. Hold the lock."""
        try:
            if cached.fault:
                return False
            loaded = await self._store.load(cached.match_id, cached.position)
            for count, (match_id, position, data) in enumerate(loaded, 1):
                entry = decode(data, match_id, len(cached.stored) + 1)
                match = fold_match(self.game, cached.match, entry)
                cached.add(match, entry, data, position)
                self._on_loaded(cached, match, entry)
                await let_others_run(count)
        except BrokenHistory as error:
            log.error("match_damaged", match_id=cached.match_id, cause=str(error))
            self._metrics.damaged.inc()
            message = f"This match is set aside, since its {error}. Tell the operator."
            cached.fault = Refusal(Code.DATA_LOSS, "match_damaged", message)
            self.cache.grew(cached)
            return True
        except UnknownVersion as error:
            log.error("match_too_new", match_id=cached.match_id, cause=str(error))
            raise unavailable(f"This server can't play the match: {error}.") from None
        finally:
            if cached.match is None and cached.fault is None:
                self.cache.drop(cached)
        if loaded:
            self.cache.grew(cached)
        return bool(loaded)

    async def append(self, cached: CachedMatch, decision: Decision, data: bytes) -> None:
        """Returns once the entry is on disk, or raises `Conflict`. Hold the lock."""
        began = time.perf_counter()
        try:
            position = await self._store.append(cached.match_id, data, cached.position)
        except Conflict:
            self._metrics.conflicts.inc()
            raise
        except BaseException as error:
            self.cache.drop(cached)
            if isinstance(error, StoreUnavailable) and not isinstance(error, ArchiveUnavailable):
                self._unwritable_until = time.monotonic() + _UNWRITABLE_SECONDS
            raise
        self._unwritable_until = 0.0
        self._metrics.append_seconds.observe(time.perf_counter() - began)
        cached.add(decision.match, decision.entry, data, position)
        if (current := self.cache.peek(cached.match_id)) is cached or current is None:
            self.on_appended(cached.match_id, position)
        self.cache.grew(cached)

    async def catch_up_after_conflict(self, cached: CachedMatch, conflicts: int) -> None:
        """`conflicts` counts those in a row. Hold the lock."""
        if not await self.catch_up(cached):
            # The rival write is still in flight, or the log has lost what memory has.
            await asyncio.sleep(pause_before(conflicts))
            cached.clear()
            await self.catch_up(cached)


def visible_match(cached: CachedMatch, caller: Caller) -> MatchState:
    """Refuses alike for a match that does not exist and for one that is hidden from the caller."""
    match = cached.match
    if match and not _may_know(caller, match):
        raise no_such("match")
    if cached.fault:
        raise Refusal(*cached.fault.args)
    if match is None:
        raise no_such("match")
    return match


def _is_recent_enough(cached: CachedMatch, caller: Caller, enough: int | None) -> bool:
    match = cached.match
    if match is None or cached.known_position > cached.position:
        return False
    if match.outcome is not None:
        return True
    return enough is not None and match.version >= enough and _may_know(caller, match)


def _may_know(caller: Caller, match: MatchState) -> bool:
    return not match.terms.private or may_know_of(
        match, Actor(caller.role, caller.id), caller.invited
    )
