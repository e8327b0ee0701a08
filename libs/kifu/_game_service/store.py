"""Keeps the matches in memory in step with the log."""

import asyncio
import time
from collections.abc import Callable

import structlog
from google.protobuf.message import DecodeError

from kifu._domain.draft import Decision
from kifu._domain.sight import may_know_of
from kifu._domain.state import Actor, BrokenHistory, MatchState, UnknownVersion, fold_entry
from kifu._errors import Code, Refusal, no_such, unavailable
from kifu._eventstore import Conflict, EventStore, LogEntry, StoreUnavailable
from kifu._game_service.cache import Cache, Cached, let_others_run
from kifu._game_service.metrics import GameMetrics
from kifu._runtime.retry import pause_before
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.game_service_pb2 import Caller

# How long a caller who knows a later version than the log shows is believed. A leader that was
# replaced while it was frozen can answer with an old tail for a moment.
_BELIEF_SECONDS = 1.5
# A log can be readable and yet full. After a failed append it counts as down until one succeeds,
# or for this long, since a service that is not ready may be sent none.
_DOUBT_SECONDS = 20

log = structlog.get_logger()


class Store:
    def __init__(
        self,
        game: Game,
        entries: EventStore,
        cache: Cache,
        metrics: GameMetrics,
        on_loaded: Callable[[MatchState, EntryBody], None],
    ) -> None:
        """`on_loaded` is told of each entry that is loaded, and the state after it."""
        self.game = game
        self.cache = cache
        self.own_positions: set[int] = set()
        """Those that this replica appended, and that the tail has not passed yet."""
        self._log = entries
        self._metrics = metrics
        self._on_loaded = on_loaded
        self._doubted_until = 0.0

    @property
    def writable(self) -> bool:
        return time.monotonic() >= self._doubted_until

    def use(self, match_id: str) -> Cached:
        cached = self.cache.use(match_id)
        self._metrics.lookups["hit" if cached.match else "miss"] += 1
        return cached

    async def read(
        self, match_id: str, caller: Caller, *, known: int = 0, enough: int | None = None
    ) -> tuple[Cached, MatchState]:
        """A match as the log has it now, or from memory if that has version `enough`.

        It waits a moment for version `known`, and then gives what there is.
        """
        deadline, attempt = time.monotonic() + _BELIEF_SECONDS, 0
        while True:
            cached = self.use(match_id)
            if not _will_do(cached, caller, enough):
                async with cached.lock:
                    if not _will_do(cached, caller, enough):
                        await self.catch_up(cached)
            match = shown_to(cached, caller)
            if match.version >= known or time.monotonic() > deadline:
                return cached, match
            attempt += 1
            await asyncio.sleep(pause_before(attempt, longest=0.3))

    async def catch_up(self, cached: Cached) -> bool:
        """Whether the log had more. The caller holds the lock."""
        try:
            if cached.fault:
                return False
            entries = await self._log.load(cached.match_id, cached.position)
            for count, stored in enumerate(entries, 1):
                self._fold(cached, stored)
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
        if entries:
            self.cache.grew(cached)
        return bool(entries)

    def _fold(self, cached: Cached, stored: LogEntry) -> None:
        version = len(cached.stored) + 1
        try:
            encoded = StoredEntry.FromString(stored.data).body
            body = EntryBody.FromString(encoded)
        except DecodeError:
            raise BrokenHistory(version, "its bytes are not an entry") from None
        if body.match_id != cached.match_id:
            raise BrokenHistory(version, "the entry belongs to another match")
        match = fold_entry(self.game, cached.match, body, encoded)
        cached.add(match, body, stored.data, stored.position)
        self._on_loaded(match, body)

    async def append(self, cached: Cached, decision: Decision, data: bytes) -> bool:
        """True once the entry is on disk; False if another writer was first. Hold the lock."""
        began = time.perf_counter()
        try:
            position = await self._log.append(cached.match_id, data, cached.position)
        except Conflict:
            self._metrics.conflicts.inc()
            return False
        except BaseException as error:
            self.cache.drop(cached)
            if isinstance(error, StoreUnavailable):
                self._doubted_until = time.monotonic() + _DOUBT_SECONDS
            raise
        self._doubted_until = 0.0
        self._metrics.append_seconds.observe(time.perf_counter() - began)
        cached.add(decision.match, decision.body, data, position)
        if (current := self.cache.peek(cached.match_id)) is cached or current is None:
            self.own_positions.add(position)
        self.cache.grew(cached)
        return True


def _will_do(cached: Cached, caller: Caller, enough: int | None) -> bool:
    match = cached.match
    if match is None or cached.heard > cached.position:
        return False
    if match.outcome is not None:
        return True
    return enough is not None and match.version >= enough and _knows(caller, match)


def _knows(caller: Caller, match: MatchState) -> bool:
    return not match.terms.private or may_know_of(
        match, Actor(caller.role, caller.id), caller.invited
    )


def shown_to(cached: Cached, caller: Caller) -> MatchState:
    """Raises the same for a match that does not exist and for one that is hidden."""
    match = cached.match
    if match and not _knows(caller, match):
        raise no_such("match")
    if cached.fault:
        raise Refusal(*cached.fault.args)
    if match is None:
        raise no_such("match")
    return match
