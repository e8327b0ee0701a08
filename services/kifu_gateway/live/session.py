"""One live connection's conversation, the same over a WebSocket and over gRPC."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from kifu._errors import Refusal, malformed, too_many
from kifu._runtime.tasks import Tasks
from kifu.v1.live_pb2 import LiveRequest, LiveResponse, SignedIn, WatchFailed
from kifu.v1.requests_pb2 import Done
from kifu_gateway.api import Api, refusal_for
from kifu_gateway.authentication.authenticator import Authenticator
from kifu_gateway.identity import Identity
from kifu_gateway.limits import Limits
from kifu_gateway.live.hub import Hub
from kifu_gateway.live.watcher import Sink, Watcher
from kifu_gateway.routes import ROUTES, Route

# Each kind of request that is also a route, with the field of its answer.
_ROUTED = {
    "move": (ROUTES["MakeMove"], "moved"),
    "create": (ROUTES["CreateMatch"], "match"),
    "join": (ROUTES["JoinMatch"], "match"),
}


@dataclass(frozen=True, slots=True)
class SessionNeeds:
    """What every session works with."""

    api: Api
    authenticator: Authenticator
    limits: Limits
    hub: Hub
    requests: Tasks
    max_requests: int


class Session(Sink):
    def __init__(self, needs: SessionNeeds, address: str) -> None:
        self.who: Identity | None = None
        self.closed = False
        self._api = needs.api
        self._authenticator = needs.authenticator
        self._limits = needs.limits
        self._hub = needs.hub
        self._max_requests = needs.max_requests
        self._address = address
        self._tasks = needs.requests
        self._watchers: dict[str, Watcher] = {}

    @abstractmethod
    def hang_up(self, refusal: Refusal | None) -> None:
        """End the connection, after what has been written. None means: come back at once."""

    def refuse(self, request_id: int, error: Exception) -> Refusal:
        refusal = refusal_for(error)
        self.send(LiveResponse(id=request_id, error=refusal.as_error()))
        return refusal

    def refuse_unread(self, request_id: int, refusal: Refusal) -> None:
        """Refuses a frame that can't be decoded. It counts against the rate like any other."""
        try:
            if self.who:
                self._limits.spend(self.who)
        except Refusal as too_often:
            refusal = too_often
        self.refuse(request_id, refusal)

    async def sign_in(self, request: LiveRequest) -> None:
        """Raises `Refusal`."""
        if not request.HasField("sign_in"):
            raise malformed("The first frame must be signIn, with an empty token for a spectator.")
        token = request.sign_in.token
        who = await self._api.identify(token and f"Bearer {token}", self._address)
        self._limits.spend(who)
        self._api.admit_spectator(who)
        if not self.closed:
            self._limits.sockets.take(who)
            self.who = who
            knows = self.takes_bare_moves or None
            signed_in = SignedIn(player_id=who.player_id, bare_moves_and_receipts=knows)
            self.send(LiveResponse(id=request.id, signed_in=signed_in))

    def receive(self, request: LiveRequest) -> None:
        """Never waits: answers are written as they come."""
        who, kind = self.who, request.WhichOneof("kind") or ""
        if who is None or self.closed:
            return
        try:
            self._authenticator.confirm(who)
            if routed := _ROUTED.get(kind):
                self._api.admit(routed[0], who)
                if len(self._tasks) >= self._max_requests:
                    message = "The gateway has too many requests in hand. Try again."
                    raise too_many("overloaded", message)
                answering = self._answer(who, request.id, getattr(request, kind), *routed)
                self._tasks.begin(self._api.charged(routed[0], who, answering))
                return
            self._limits.spend(who)
            if kind == "watch":
                self._unwatch(request.watch.match_id)
                watcher = self._hub.watcher(who, request.watch, self)
                self._watchers[request.watch.match_id] = watcher
                self._tasks.spawn(self._begin(who, request.id, watcher))
            elif kind in ("unwatch", "ping"):
                self._unwatch(request.unwatch.match_id)
                self._done(request.id)
            else:
                raise malformed("Send one of: watch, unwatch, move, create, join, ping.")
        except Refusal as refusal:
            self.refuse(request.id, refusal)

    async def _answer(
        self, who: Identity, request_id: int, request: Any, route: Route, field: str
    ) -> None:
        try:
            answer = await self._api.call(route, who, request)
            response = LiveResponse()
            response.id = request_id
            getattr(response, field).CopyFrom(answer)
            if field == "match":
                self.write_all(await self.prepare([response], answer.match_id))
            else:
                self.send(response, request.match_id)
        except Exception as error:
            self.refuse(request_id, error)

    async def _begin(self, who: Identity, request_id: int, watcher: Watcher) -> None:
        try:
            await self._api.shares.pay_for(who, watcher.begin(lambda: self._done(request_id)))
        except Exception as error:
            if self._watchers.get(watcher.topic.match_id) is watcher:
                self._unwatch(watcher.topic.match_id)
            self.refuse(request_id, error)

    def _done(self, request_id: int) -> None:
        self.send(LiveResponse(id=request_id, done=Done()))

    def _unwatch(self, match_id: str) -> None:
        if watcher := self._watchers.pop(match_id, None):
            watcher.end()

    def watch_ended(self, match_id: str, refusal: Refusal | None) -> None:
        self._watchers.pop(match_id, None)
        if refusal:
            failed = WatchFailed(match_id=match_id, error=refusal.as_error())
            self.send(LiveResponse(watch_failed=failed))

    def check(self) -> None:
        """Called about once a second."""
        try:
            if self.who and not self.closed:
                self._authenticator.confirm(self.who)
        except Refusal as refusal:
            self.hang_up(self.refuse(0, refusal))

    def release(self) -> None:
        """Call once the connection is over, however it ended."""
        self.closed = True
        for match_id in list(self._watchers):
            self._unwatch(match_id)
        if self.who:
            self._limits.sockets.give_back(self.who)
            self.who = None
