"""The live socket."""

import asyncio
import struct
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import structlog
from aiohttp import WSCloseCode, WSMessage, WSMsgType, web
from aiohttp.abc import AbstractStreamWriter

from kifu import _json
from kifu._errors import Code, Refusal, malformed, too_large
from kifu._runtime.effort import aside
from kifu._schema import LearntSchema
from kifu._units import KIB
from kifu.v1.live_pb2 import LiveRequest, LiveResponse
from kifu_gateway.addresses import Proxies
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.live.session import Session, SessionNeeds
from kifu_gateway.live.sessions import Sessions
from kifu_gateway.transports import decoding
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.encoding import LONG_BYTES, json_of
from kifu_gateway.transports.rest import address_of

_TEXT, _BINARY, _PING, _PONG = 0x81, 0x82, 0x89, 0x8A
"""The first byte of a frame that is a whole message."""
_DATA = (WSMsgType.BINARY, WSMsgType.TEXT)
_CROWD_WRITES_AT_ONCE = 32
# A real pause: a loop that never sleeps starves the thread that commits to a SQLite log.
_CROWD_PAUSE_SECONDS = 0.003
_FRAMES_AT_ONCE = 64
# A watcher that is catching up waits while more than this is unsent.
_ROOM_BYTES = 64 * KIB

log = structlog.get_logger()


def _frame(kind: int, payload: bytes) -> bytes:
    """Framing here lets many sockets share one frame, and one write carry many."""
    if (size := len(payload)) < 126:
        return struct.pack("!BB", kind, size) + payload
    if size < 65536:
        return struct.pack("!BBH", kind, 126, size) + payload
    return struct.pack("!BBQ", kind, 127, size) + payload


def _text_frame(response: bytes, schema: LearntSchema | None) -> bytes:
    return _frame(_TEXT, _json.to_json(LiveResponse.FromString(response), schema))


def _binary_frame(response: bytes, _: LearntSchema | None) -> bytes:
    return _frame(_BINARY, response)


def _id_among(fields: dict[str, Any]) -> int:
    """Of a request that could not be read. 0 if it has none that can be answered."""
    request_id = fields.get("id")
    return request_id if type(request_id) is int and 0 <= request_id < 2**32 else 0


class _Flusher:
    """Writes once to each socket in a turn of the loop. A crowd's sockets go a few at a time."""

    def __init__(self) -> None:
        self._prompt: list[_Socket] = []
        self._crowd: deque[_Socket] = deque()

    def add(self, socket: "_Socket", crowded: bool) -> None:
        waiting = self._crowd if crowded else self._prompt
        if not waiting:
            asyncio.get_running_loop().call_soon(self._flush_crowd if crowded else self._flush)
        waiting.append(socket)

    def _flush(self) -> None:
        sockets, self._prompt = self._prompt, []
        for socket in sockets:
            socket.flush()

    def _flush_crowd(self) -> None:
        crowd = self._crowd
        sockets = [crowd.popleft() for _ in range(min(len(crowd), _CROWD_WRITES_AT_ONCE))]
        if crowd:
            asyncio.get_running_loop().call_later(_CROWD_PAUSE_SECONDS, self._flush_crowd)
        for socket in sockets:
            socket.flush()


class _Socket(Session):
    def __init__(
        self,
        endpoint: "LiveEndpoint",
        address: str,
        socket: web.WebSocketResponse,
        transport: asyncio.Transport,
        writer: AbstractStreamWriter,
    ) -> None:
        super().__init__(endpoint.needs, address)
        self._bounds = endpoint.bounds
        self._games = endpoint.games
        self._writer = writer
        transport.set_write_buffer_limits(_ROOM_BYTES)
        self.encode = _text_frame
        self._socket = socket
        self._transport = transport
        self._flusher = endpoint.flusher
        self._most_unread = endpoint.bounds.max_backlog_bytes
        self._frames: list[bytes] = []
        self._prompt = False
        self._heard = True
        self._heard_at = 0.0
        self._pinged = False
        self._closing: asyncio.Task[bool] | None = None

    def write(self, encoded: bytes, crowded: bool = False) -> None:
        if not self._frames or not (crowded or self._prompt):
            self._prompt = not crowded
            self._flusher.add(self, crowded)
        self._frames.append(encoded)

    def send(self, response: LiveResponse, match_id: str = "") -> None:
        if self.encode is _binary_frame:
            self.write(_frame(_BINARY, response.SerializeToString()))
        else:
            schema = self._games.of_match(match_id).schema if match_id else None
            self.write(_frame(_TEXT, _json.to_json(response, schema)))

    async def prepare(self, responses: Sequence[LiveResponse], match_id: str) -> list[bytes]:
        if not responses:
            return []
        encoded = [response.SerializeToString() for response in responses]
        binary = b"".join([_frame(_BINARY, one) for one in encoded])
        if self.encode is _binary_frame:
            return [binary]
        schema = self._games.of_match(match_id).schema

        def write() -> bytes:
            return b"".join([_text_frame(one, schema) for one in encoded])

        return [await json_of(binary, (LiveResponse, schema), write)]

    def flush(self) -> None:
        frames, self._frames, self._prompt = self._frames, [], False
        transport = self._transport
        if not frames or self._socket.closed or transport.is_closing():
            return
        if transport.get_write_buffer_size() > self._most_unread:
            log.info("slow_reader_dropped", caller=self.who and self.who.id)
            transport.abort()
        else:
            transport.write(b"".join(frames))

    async def drained(self) -> None:
        self.flush()
        with suppress(ConnectionError):
            await self._writer.drain()

    def hang_up(self, refusal: Refusal | None) -> None:
        if self.closed:
            return
        self.flush()
        self.release()
        code, reason = WSCloseCode.SERVICE_RESTART, "restarting"
        if refusal:
            passing = refusal.code in (Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED)
            code = WSCloseCode.TRY_AGAIN_LATER if passing else WSCloseCode.POLICY_VIOLATION
            reason = refusal.reason
        self._closing = asyncio.create_task(
            self._socket.close(code=code, message=reason.encode(), drain=False)
        )

    def check(self) -> None:
        """Pings a silent peer. aiohttp's own heartbeat would reset a timer for every frame."""
        super().check()
        now, patience = time.monotonic(), self._bounds.silence_seconds
        if self._heard:
            self._heard, self._heard_at, self._pinged = False, now, False
        elif self._pinged and now - self._heard_at > 3 * patience:
            self._transport.abort()
        elif not self._pinged and now - self._heard_at > 2 * patience:
            self._pinged, self._heard_at = True, now - 2 * patience
            self.write(_frame(_PING, b""), crowded=True)

    def _is_control(self, message: WSMessage) -> bool:
        if message.type is WSMsgType.PING:
            self.write(_frame(_PONG, bytes(message.data)))
        return message.type in (WSMsgType.PING, WSMsgType.PONG)

    async def converse(self) -> None:
        try:
            async with asyncio.timeout(self._bounds.silence_seconds):
                while self._is_control(first := await self._socket.receive()):  # noqa: ASYNC110
                    await asyncio.sleep(0)
        except TimeoutError:
            self.hang_up(self.refuse(0, malformed("No signIn came in time.")))
            return
        if first.type is WSMsgType.BINARY:
            self.encode = _binary_frame
        elif first.type is WSMsgType.TEXT:
            self.takes_bare_moves = False
        else:
            return
        request_id = 0
        try:
            if len(first.data) > LONG_BYTES:
                raise too_large(f"A signIn frame has at most {LONG_BYTES} bytes.")
            request = self._read(first, {})
            request_id = request.id
            await self.sign_in(request)
        except Exception as error:
            self.hang_up(self.refuse(request_id, error))
            return
        count = 0
        while not self.closed:
            message = await self._socket.receive()
            self._heard = True
            if message.type in _DATA:
                if message.type is WSMsgType.TEXT and len(message.data) > LONG_BYTES and self.who:
                    await self._take_long(self.who, message)
                else:
                    self._take(message)
            elif not self._is_control(message):
                return
            if (count := count + 1) % _FRAMES_AT_ONCE == 0:
                await asyncio.sleep(0)

    def _take(self, message: WSMessage) -> None:
        fields: dict[str, Any] = {}
        try:
            self.receive(self._read(message, fields))
        except Refusal as refusal:
            self.refuse_unread(_id_among(fields), refusal)

    async def _take_long(self, who: Identity, message: WSMessage) -> None:
        """A refusal needs the id inside, so a caller who is past their share waits instead."""
        fields: dict[str, Any] = {}
        shares = self._api.shares
        if account := shares.account(who, commands=True):
            await asyncio.sleep(account.overdrawn_seconds)
        try:
            reading = aside(lambda: self._read(message, fields))
            self.receive(await shares.pay_for(who, reading, commands=True))
        except Refusal as refusal:
            self.refuse_unread(_id_among(fields), refusal)

    def _read(self, message: WSMessage, fields: dict[str, Any]) -> LiveRequest:
        """Leaves a text frame's JSON in `fields`, so that a refusal can name its request."""
        if message.type is WSMsgType.BINARY:
            return decoding.from_bytes(message.data, LiveRequest)
        fields |= _json.loads(message.data, self._bounds.max_depth)
        return decoding.live_request(fields, self._games)

    async def closed_down(self) -> None:
        if self._closing:
            await self._closing


class LiveEndpoint:
    def __init__(
        self,
        needs: SessionNeeds,
        sessions: Sessions,
        games: Catalogue,
        proxies: Proxies,
        bounds: Bounds,
    ) -> None:
        self.needs = needs
        self.games = games
        self.bounds = bounds
        self.sessions = sessions
        self.flusher = _Flusher()
        self._proxies = proxies

    async def handle(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(
            timeout=1,
            compress=False,
            autoping=False,
            # aiohttp refuses a message of exactly this size too.
            max_msg_size=self.bounds.max_body_bytes + 1,
        )
        if not socket.can_prepare(request).ok or request.transport is None:
            raise malformed("This route is a WebSocket. Connect with a WebSocket client.")
        session = _Socket(
            self, address_of(request, self._proxies), socket, request.transport, request.writer
        )
        try:
            await socket.prepare(request)
        except ConnectionError:
            raise malformed("The connection was closed during the handshake.") from None
        with self.sessions.holding(session):
            await session.converse()
        await session.closed_down()
        await socket.close()
        # These tie the whole connection into a cycle, which only a long pause can collect.
        if error := socket.exception():
            error.__traceback__ = error.__context__ = None
        return socket
