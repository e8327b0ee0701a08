"""One caller's watch on one match. It gets every version once and in order, or an error."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from time import thread_time
from typing import Protocol

from kifu._errors import Code, Refusal
from kifu._runtime.retry import attempts
from kifu._runtime.tasks import Tasks
from kifu._schema import LearntSchema
from kifu._units import KIB
from kifu.v1.game_service_pb2 import Backlog
from kifu.v1.live_pb2 import LiveResponse, Watch
from kifu_gateway.identity import Identity
from kifu_gateway.invitations import Invitations
from kifu_gateway.live.topic import Topic
from kifu_gateway.shares import Shares

# This gateway alone may be cut off from the game, so after this long its watchers are told.
_STRANDED_SECONDS = 8
# Encoding an update of up to this size costs too little to count.
_FREE_BYTES = 16 * KIB

Encoder = Callable[[bytes, LearntSchema | None], bytes]
"""Makes an encoded LiveResponse into what a connection is written."""


def as_protobuf(response: bytes, _: LearntSchema | None) -> bytes:
    return response


class Sink(ABC):
    """Where a watcher's updates go. Sinks with the same `encode` share what it makes."""

    encode: Encoder = staticmethod(as_protobuf)
    takes_bare_moves = True
    """False if `encode` needs each move's type URL."""

    @abstractmethod
    def write(self, encoded: bytes, crowded: bool = False) -> None:
        """Never waits. What goes to a crowd may be sent after what goes to others."""

    def send(self, response: LiveResponse, match_id: str = "") -> None:
        """Encodes and writes a response for this sink alone. `match_id` is the match it shows."""
        self.write(response.SerializeToString())

    async def prepare(self, responses: Sequence[LiveResponse], match_id: str) -> list[bytes]:
        """Encodes responses that may be long, for `write_all`."""
        return [response.SerializeToString() for response in responses]

    def write_all(self, prepared: list[bytes]) -> None:
        for encoded in prepared:
            self.write(encoded)

    @abstractmethod
    def watch_ended(self, match_id: str, refusal: Refusal | None) -> None:
        """The match is over, or else the watch has failed."""

    async def drained(self) -> None:
        """Waits until the reader has room for more."""
        return


class Registry(Protocol):
    """What a watcher needs of the hub that holds it."""

    invitations: Invitations
    shares: Shares
    tasks: Tasks
    resuming: asyncio.Semaphore

    def forget(self, watcher: "Watcher") -> None: ...

    def drop_if_unused(self, topic: "Topic[Watcher]") -> None: ...


class Watcher:
    __slots__ = (
        *("_bare_moves", "_epoch", "_hub", "_invite_code", "catching_up", "ended", "hash", "sink"),
        *("topic", "version", "wants", "who"),
    )

    def __init__(
        self, hub: Registry, topic: "Topic[Watcher]", who: Identity, watch: Watch, sink: Sink
    ) -> None:
        self._hub = hub
        self._epoch = topic.epoch
        self._invite_code = watch.invite_code
        self._bare_moves = watch.bare_moves and sink.takes_bare_moves
        self.topic = topic
        self.who = who
        self.sink = sink
        self.wants = watch.view or watch.legal_moves, watch.legal_moves, watch.language
        self.version: int | None = watch.after if watch.HasField("after") else None
        self.hash = watch.hash
        self.catching_up = True
        self.ended = False

    async def begin(self, accepted: Callable[[], object] = lambda: None) -> None:
        """Raises `Refusal`. `accepted` is called before the first update."""
        try:
            backlog, prepared = await self._fetch(first=True)
        except BaseException:
            self.end()
            raise
        accepted()
        if not self._take(backlog, prepared):
            self._hub.tasks.spawn(self._catch_up())

    def encode(self, response: bytes) -> bytes | None:
        """A pushed update for the sink. None if it is long, and the watcher is past its share."""
        long = len(response) > _FREE_BYTES
        if not long or (account := self._hub.shares.account(self.who)) is None:
            return self.sink.encode(response, self.topic.schema)
        if account.overdrawn_seconds:
            return None
        began = thread_time()
        encoded = self.sink.encode(response, self.topic.schema)
        account.charge(thread_time() - began)
        return encoded

    def resume(self) -> None:
        """Watch again from the last version, since pushes may have been missed."""
        if not self.catching_up and not self.ended:
            self.catching_up = True
            self._hub.tasks.spawn(self._catch_up())

    def end(self) -> None:
        if not self.ended:
            self.ended = True
            self._hub.forget(self)

    def finish(self, refusal: Refusal | None = None) -> None:
        if not self.ended:
            self.end()
            self.sink.watch_ended(self.topic.match_id, refusal)

    async def _catch_up(self) -> None:
        while not self.ended:
            await self.sink.drained()
            async for _ in attempts(first=0.1, longest=2):
                if self.ended:
                    return
                try:
                    fetching = self._fetch(first=False)
                    backlog, prepared = await self._hub.shares.pay_for(self.who, fetching)
                    break
                except Refusal as refusal:
                    if refusal.reason == "rate_limited":
                        await asyncio.sleep(refusal.retry_after)
                        continue
                    stranded = self.topic.game.replicas.down_seconds > _STRANDED_SECONDS
                    if stranded or refusal.code is not Code.UNAVAILABLE:
                        self.finish(refusal)
                        return
            if self._take(backlog, prepared):
                return

    async def _fetch(self, *, first: bool) -> tuple[Backlog, list[bytes]]:
        """What was missed, and its updates as the sink wants them."""

        async def fetch() -> tuple[Backlog, list[bytes]]:
            async with nullcontext() if first else self._hub.resuming:
                backlog = Backlog() if self.ended else await self._subscribe()
            updates = [one for one in backlog.updates if first or one.HasField("entry")]
            for update in updates:
                if update.HasField("match"):
                    self._hub.invitations.add_code(self.who, update.match)
            responses = [LiveResponse(update=update) for update in updates]
            return backlog, await self.sink.prepare(responses, self.topic.match_id)

        return await self._hub.shares.in_turn(self.who, fetch)

    async def _subscribe(self) -> Backlog:
        call = self._hub.invitations.call(self.who, self.topic.match_id, self._invite_code)
        watch = call.follow
        watch.view, watch.legal_moves, watch.language = self.wants
        watch.bare_moves = self._bare_moves
        if self.version is not None:
            watch.after, watch.hash = self.version, self.hash
        self._epoch = self.topic.epoch
        try:
            return await self.topic.watch(call)
        finally:
            self._hub.drop_if_unused(self.topic)

    def _take(self, backlog: Backlog, prepared: list[bytes]) -> bool:
        """Whether the watcher is now up to date."""
        if self.ended:
            return True
        topic = self.topic
        self.sink.write_all(prepared)
        self.version, self.hash = backlog.version, backlog.hash
        if backlog.ended:
            self.finish()
        elif backlog.more or topic.latest > backlog.version or topic.epoch != self._epoch:
            return False
        self.catching_up = False
        return True
