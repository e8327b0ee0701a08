"""One game's service, apart from how calls reach it."""

import time

import structlog
from google.protobuf.message import DecodeError

from kifu._domain.sight import Sight
from kifu._domain.state import MatchState
from kifu._errors import Refusal, SetupError, internal, malformed, no_such, unavailable
from kifu._eventstore import EventStore, StoreUnavailable
from kifu._game_service.cache import Cache
from kifu._game_service.commands import Commands
from kifu._game_service.describing import describe, public_keys
from kifu._game_service.followers import Followers, Receiver
from kifu._game_service.metrics import GameMetrics
from kifu._game_service.reads import Reads
from kifu._game_service.store import Store
from kifu._game_service.tail import Tail
from kifu._ids import split_match_id
from kifu._keyring import KeyFile
from kifu._runtime import tracing
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.game_service_pb2 import Answer, Call, DescribeResponse

# Each kind of call that only reads, with the field of its answer.
_READS = {
    "get_match": "match",
    "list_entries": "entries",
    "get_receipt": "receipt",
    "get_record": "record",
    "verify_match": "verification",
}

log = structlog.get_logger()


class GameService:
    def __init__(self, game: Game, entries: EventStore, keys: KeyFile, settings: Settings) -> None:
        self.game = game
        self._log = entries
        self._keys = keys
        self._most_pending = settings.max_pending_calls
        self._pending = 0
        self._description = describe(game)
        self._tasks = Tasks()
        self._metrics = metrics = GameMetrics(game.id)
        self.followers = Followers(metrics)
        self._cache = Cache(settings)
        self._store = store = Store(game, entries, self._cache, metrics, self._loaded)
        self._commands = Commands(store, self.followers, keys, settings, metrics)
        self._reads = Reads(store, keys, settings)
        self._tail = Tail(store, entries, self.followers, self._tasks)
        metrics.cached.set_function(self._cache.__len__)
        metrics.log_up.set_function(lambda: not self.unready())

    def _loaded(self, match: MatchState, body: EntryBody) -> None:
        if match.terms.match_id in self.followers:
            self.followers.tell(match, Sight(self.game, body, match.hash))

    async def start(self) -> None:
        try:
            await self._log.prepare(self.game.id)
            await self._tail.start()
            await self._check_keys()
        except StoreUnavailable as error:
            raise SetupError(f"The log of {self.game.id} can't be opened. {error}") from None
        self._tasks.every(1, self._cache.drop_idle)

    async def _check_keys(self) -> None:
        for stored in await self._log.read(self.game.id, 0, 1):
            try:
                header = EntryBody.FromString(StoredEntry.FromString(stored.data).body).header
            except DecodeError:
                return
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
        return "" if self._store.writable else "The log takes no entries."

    def describe(self) -> DescribeResponse:
        response = DescribeResponse(keys=public_keys(self.game, self._keys.ring))
        response.MergeFrom(self._description)
        return response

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
        except Exception:
            refusal = internal("rules_failed")
            log.exception("rules_failed", **_ids(call))
            self._metrics.rules_failed.inc()
        finally:
            self._pending -= 1
        if (cached := self._cache.peek(call.match_id)) and not (cached.match or cached.fault):
            self._cache.drop(cached)
        self._metrics.refusals[refusal.code.name] += 1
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
                self.followers.add(match_id, backlog.version, receiver, watch)
        else:
            raise malformed("This call asks for nothing that can be done here.")


def _ids(call: Call) -> dict[str, str]:
    return {"match_id": call.match_id[:80], "command_id": call.submit.command_id[:80]}
