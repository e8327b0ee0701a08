"""The routes as gRPC methods, and the live stream."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import unquote

import grpc

from kifu._errors import Refusal, malformed, too_many, unavailable
from kifu._runtime.listening import Endpoint
from kifu._runtime.rpc import Context, RpcServer, abort, metadata_of
from kifu._units import KIB
from kifu.v1.live_pb2 import LiveRequest
from kifu_gateway.addresses import Proxies
from kifu_gateway.api import refusal_for
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.live.session import Session, SessionNeeds
from kifu_gateway.live.sessions import Sessions
from kifu_gateway.routes import ROUTES, SERVICE, Route
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.decoding import from_bytes
from kifu_gateway.transports.reflection import EveryPool

_ROOM_BYTES = 64 * KIB
_STREAMS_PER_CONNECTION = 1024


def public_server(
    endpoint: Endpoint,
    needs: SessionNeeds,
    sessions: Sessions,
    games: Catalogue,
    proxies: Proxies,
    bounds: Bounds,
) -> RpcServer:
    api = needs.api

    def address_of(context: Context) -> str:
        peer = unquote(context.peer()).partition(":")[2]
        return proxies.client(peer, metadata_of(context, "x-forwarded-for"))

    def unary(route: Route) -> Callable[[bytes, Context], Awaitable[bytes]]:
        async def answer(who: Identity, data: bytes) -> bytes:
            response = await api.call(route, who, from_bytes(data, route.request))
            encoded: bytes = response.SerializeToString()
            return encoded

        async def handle(data: bytes, context: Context) -> bytes:
            try:
                who = await api.identify(metadata_of(context, "authorization"), address_of(context))
                api.admit(route, who)
                return await api.charged(route, who, answer(who, data))
            except Exception as error:
                await abort(context, refusal_for(error))

        return handle

    async def live(_: AsyncIterator[bytes], context: Context) -> None:
        stream = _Stream(needs, address_of(context), bounds, context)
        with sessions.holding(stream):
            await stream.converse()

    handlers: dict[str, Any] = {
        name: grpc.unary_unary_rpc_method_handler(unary(route)) for name, route in ROUTES.items()
    }
    handlers["Live"] = grpc.stream_stream_rpc_method_handler(live)
    silence_ms = int(bounds.silence_seconds * 1000)
    options = [
        ("grpc.max_receive_message_length", bounds.max_body_bytes),
        ("grpc.max_concurrent_streams", _STREAMS_PER_CONNECTION),
        ("grpc.max_allowed_incoming_connections", bounds.max_connections),
        ("grpc.server_handshake_timeout_ms", silence_ms),
        (
            "grpc.max_connection_idle_ms",
            max(20 * silence_ms, int(bounds.keep_alive_seconds * 1000)),
        ),
        ("grpc.keepalive_time_ms", 2 * silence_ms),
        ("grpc.keepalive_timeout_ms", silence_ms),
        ("grpc.keepalive_permit_without_calls", 1),
    ]
    return RpcServer(endpoint, SERVICE, handlers, options, EveryPool(games))


class _Stream(Session):
    def __init__(self, needs: SessionNeeds, address: str, bounds: Bounds, context: Context) -> None:
        super().__init__(needs, address)
        self._bounds = bounds
        self._context = context
        self._unsent: deque[bytes] = deque()
        self._unsent_bytes = 0
        self._waiting = asyncio.Event()
        self._room = asyncio.Event()
        self._over: asyncio.Future[Refusal | None] = asyncio.get_running_loop().create_future()

    def write(self, encoded: bytes, crowded: bool = False) -> None:
        if self._over.done():
            return
        if self._unsent_bytes > self._bounds.max_backlog_bytes:
            self._unsent.clear()
            self.hang_up(too_many("too_slow", "You read too slowly. Connect again, and resume."))
            return
        self._unsent.append(encoded)
        self._unsent_bytes += len(encoded)
        self._waiting.set()

    async def drained(self) -> None:
        while self._unsent_bytes > _ROOM_BYTES and not self.closed:
            self._room.clear()
            await self._room.wait()

    def hang_up(self, refusal: Refusal | None) -> None:
        self._end(refusal or unavailable("This gateway is stopping."))

    def _end(self, refusal: Refusal | None) -> None:
        if not self._over.done():
            self._over.set_result(refusal)
        self._waiting.set()

    async def converse(self) -> None:
        reading, writing = asyncio.create_task(self._read()), asyncio.create_task(self._write())
        try:
            refusal = await self._over
            await asyncio.wait([writing], timeout=1)
        finally:
            self.closed = True
            self._room.set()
            reading.cancel()
            writing.cancel()
        if refusal:
            await abort(self._context, refusal)

    async def _read(self) -> None:
        """A client that has no more to say may go on listening."""
        request_id = 0
        try:
            try:
                async with asyncio.timeout(self._bounds.silence_seconds):
                    data = await self._context.read()
            except TimeoutError:
                raise malformed("No signIn came in time.") from None
            if data is grpc.aio.EOF:
                return self._end(None)
            first = from_bytes(data, LiveRequest)
            request_id = first.id
            await self.sign_in(first)
        except Exception as error:
            return self.hang_up(self.refuse(request_id, error))
        while (data := await self._context.read()) is not grpc.aio.EOF:
            try:
                self.receive(from_bytes(data, LiveRequest))
            except Refusal as refusal:
                self.refuse_unread(0, refusal)
        return None

    async def _write(self) -> None:
        try:
            while self._unsent or not self._over.done():
                if not self._unsent:
                    self._waiting.clear()
                    await self._waiting.wait()
                    continue
                encoded = self._unsent.popleft()
                await self._context.write(encoded)
                self._unsent_bytes -= len(encoded)
                self._room.set()
        except grpc.aio.BaseError:
            self._end(None)
