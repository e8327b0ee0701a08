"""One game's service, apart from how calls reach it."""

import asyncio
import time
from collections.abc import Callable
from itertools import chain

import structlog

from kifu._domain.entry import BrokenHistory, DecodedEntry, decode
from kifu._domain.state import MatchState, RulesFailed
from kifu._errors import Refusal, SetupError, internal, malformed, no_such, unavailable
from kifu._eventstore import EventStore, Partition, StoreUnavailable
from kifu._game_service.cache import Cache, CachedMatch
from kifu._game_service.commands import Commands
from kifu._game_service.describing import describe, public_keys
from kifu._game_service.metrics import GameMetrics
from kifu._game_service.reads import Reads
from kifu._game_service.rendering import EntryRenderer
from kifu._game_service.repository import Repository
from kifu._game_service.showing import Showing
from kifu._game_service.tail import Tail
from kifu._game_service.watchers import Receiver, Watchers
from kifu._ids import split_match_id
from kifu._keyring import KeyFile
from kifu._runtime import tracing
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu.rules import Game
from kifu.v1.entry_pb2 import Limits
from kifu.v1.game_service_pb2 import Answer, Call, DescribeResponse, Nudge

# Each kind of call that only reads, with the field of its answer.
_READS = {
    "get_match": "match",
    "list_entries": "entries",
    "get_receipt": "receipt",
    "get_record": "record",
    "verify_match": "verification",
}

_KEY_CHECK_ENTRIES = 50

log = structlog.get_logger()


def limits_of(settings: Settings) -> Limits:
    """What a match that is created now keeps for life."""
    return Limits(
        match_entries=settings.max_match_entries,
        match_bytes=settings.max_match_bytes,
        entry_bytes=settings.max_entry_bytes,
        text_characters=settings.max_text_characters,
        open_seconds=settings.open_seconds,
        idle_seconds=settings.idle_seconds,
        absent_seconds=settings.absent_seconds,
    )


class GameService:
    def __init__(self, game: Game, store: EventStore, keys: KeyFile, settings: Settings) -> None:
        self.game = game
        self.partitions: list[Partition] = []
        self._store = store
        self._keys = keys
        self._most_pending = settings.max_pending_calls
        self._pending = 0
        self._description = describe(game)
        self._tasks = Tasks()
        self._metrics = metrics = GameMetrics(game.id)
        self.nudged: set[Callable[[Nudge], None]] = set()
        """One for each gateway and each copy of the workers."""
        self.watchers = Watchers(self._failed)
        self._cache = Cache(settings.cache_matches, settings.cache_bytes, settings.cache_seconds)
        self._repository = repository = Repository(game, store, self._cache, metrics, self._loaded)
        self._commands = Commands(
            repository,
            self.watchers,
            showing := Showing(),
            keys,
            metrics,
            limits=limits_of(settings),
            retry_seconds=settings.log_seconds,
            log_all=settings.log_level == "debug",
        )
        self._reads = Reads(repository, showing, keys, settings.max_page_rows)
        self._tail = Tail(repository, store, self.watchers, self._tasks)
        metrics.cached.set_function(self._cache.__len__)
        metrics.log_up.set_function(lambda: not self.unready())

    def _loaded(self, cached: CachedMatch, match: MatchState, entry: DecodedEntry) -> None:
        if cached.match_id in self.watchers:
            self.watchers.push(cached.renderer(match), EntryRenderer(self.game, entry))

    def _failed(self, error: Exception, match_id: str, command_id: str = "") -> Refusal:
        """Log an error, and say whose it is: the game's or ours."""
        reason = "rules_failed" if isinstance(error, RulesFailed) else "internal"
        log.error(reason, match_id=match_id, command_id=command_id, exc_info=error)
        if isinstance(error, RulesFailed):
            self._metrics.rules_failed.inc()
        return internal(reason)

    async def start(self) -> None:
        try:
            await self._store.prepare(self.game.id)
            self.partitions = await self._store.partitions(self.game.id)
            await self._tail.start(self.partitions)
            await self._check_keys()
        except StoreUnavailable as error:
            raise SetupError(f"The log of {self.game.id} can't be opened. {error}") from None
        self._metrics.partitions.set(len(self.partitions))
        self._tasks.every(1, self._cache.drop_idle)

    async def _check_keys(self) -> None:
        # A trimmed partition begins in the middle of some match, and the archive may be away.
        oldest = (self._store.hot.read(one, 0, _KEY_CHECK_ENTRIES) for one in self.partitions)
        for stored in chain.from_iterable(await asyncio.gather(*oldest)):
            try:
                header = decode(stored.data).body.header
            except BrokenHistory:
                continue
            if header.key_id and self._keys.version(header.key_id) is None:
                raise SetupError(
                    f"The key file {self._keys.path} is not the one that the log of"
                    f" {self.game.id} was written with, which has key {header.key_id}."
                    " Put that one back."
                )

    async def stop(self) -> None:
        await self._tasks.stop()

    def unready(self) -> str:
        if not self._tail.reachable:
            return "The log does not answer."
        return "" if self._repository.writable else "The log takes no entries."

    def describe(self) -> DescribeResponse:
        response = DescribeResponse(keys=public_keys(self.game, self._keys.ring))
        response.MergeFrom(self._description)
        return response

    def relay(self, nudge: Nudge) -> None:
        for listener in list(self.nudged):
            listener(nudge)

    async def answer(self, call: Call, receiver: Receiver | None = None) -> Answer:
        """Never raises: a refusal is an answer. `receiver` takes the pushes of a `follow`."""
        answer = Answer()
        answer.id = call.id
        self._pending += 1
        try:
            if self._pending > self._most_pending:
                raise unavailable(f"The {self.game.id} service is overloaded.", "overloaded")
            if split_match_id(match_id := call.match_id)[0] != self.game.id:
                raise no_such("match")
            if beginning := self._tail.cover(match_id):
                await beginning
            if (kind := call.WhichOneof("kind") or "") == "submit":
                began = time.time_ns()
                await self._commands.submit(match_id, call.caller, call.submit, answer)
                if tracing.enabled():
                    tracing.trace("game", match_id, call.submit.command_id, began)
            else:
                await self._read(kind, call, answer, receiver)
            return answer
        except Refusal as error:
            refusal = error
        except StoreUnavailable as error:
            refusal = unavailable(str(error))
            log.warning("log_unavailable", **_ids(call), cause=str(error))
        except Exception as error:
            refusal = self._failed(error, **_ids(call))
        finally:
            self._pending -= 1
        if (cached := self._cache.peek(call.match_id)) and not (cached.match or cached.fault):
            self._cache.drop(cached)
        self._metrics.refusals(refusal.code.name).inc()
        log.debug("refused", **_ids(call), reason=refusal.reason)
        answer.error.CopyFrom(refusal.as_error())
        return answer

    async def _read(self, kind: str, call: Call, answer: Answer, receiver: Receiver | None) -> None:
        match_id, caller = call.match_id, call.caller
        if kind in _READS:
            found = await getattr(self._reads, kind)(match_id, caller, getattr(call, kind))
            getattr(answer, _READS[kind]).CopyFrom(found)
        elif kind == "follow" and receiver:
            watch, backlog = call.follow, answer.backlog
            await self._reads.fill_backlog(backlog, match_id, caller, watch)
            if not backlog.more and not backlog.ended:
                self.watchers.add(match_id, backlog.version, receiver, watch)
        else:
            raise malformed("This call asks for nothing that can be done here.")


def _ids(call: Call) -> dict[str, str]:
    return {"match_id": call.match_id[:80], "command_id": call.submit.command_id[:80]}
