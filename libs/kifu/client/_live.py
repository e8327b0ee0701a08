"""The live socket: it connects while there is something to watch, and again whenever it is lost."""

import asyncio
import time

import aiohttp
from google.protobuf.message import DecodeError
from yarl import URL

from kifu.client._errors import KifuError, Unavailable, closed, from_error, not_kifu
from kifu.client._following import Following
from kifu.client._gateways import NETWORK_FAULTS, Gateways, network_error
from kifu.v1.live_pb2 import LiveRequest, LiveResponse, SignIn, Unwatch

_PATH = "/v1/live"
_LARGEST_FRAME = 64 * 1024 * 1024
_REFUSALS_BEFORE_MOVING_ON = 2
_STEADY_SECONDS = 1.0


class _Connection:
    def __init__(self, address: str) -> None:
        self.address = address
        self.outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self.asked: dict[int, Following] = {}


class LiveSocket:
    def __init__(self, gateways: Gateways, tasks: set[asyncio.Task[None]]) -> None:
        self.following: dict[str, Following] = {}
        self._gateways = gateways
        self._tasks = tasks
        self._task: asyncio.Task[None] | None = None
        self._connection: _Connection | None = None
        self._last_id = 0

    def add(self, following: Following) -> None:
        self.following[following.match_id], following.socket = following, self
        if self._task is None:
            self.reconnect()
        self.ask(following)

    def drop(self, following: Following) -> None:
        self.pause(following)
        following.socket = None
        del self.following[following.match_id]
        if not self.following:
            self.reconnect()

    def reconnect(self) -> None:
        """Ends the connection, and makes another if there is anything to watch."""
        if self._task:
            self._task.cancel()
        self._task = self._connection = None
        if self.following:
            self._task = asyncio.create_task(self._stay_connected())
            self._tasks.add(self._task)
            self._task.add_done_callback(self._tasks.discard)

    def ask(self, following: Following) -> None:
        """Asks for what comes after the last version that it has."""
        following.accepted = False
        if (connection := self._connection) and following.socket is self and not following.paused:
            following.request_id = self._next_id()
            connection.asked[following.request_id] = following
            self._send(LiveRequest(id=following.request_id, watch=following.request()))

    def pause(self, following: Following) -> None:
        if following.accepted or following.request_id:
            self._send(
                LiveRequest(id=self._next_id(), unwatch=Unwatch(match_id=following.match_id))
            )
        following.paused, following.accepted, following.request_id = True, False, 0

    def _next_id(self) -> int:
        self._last_id = self._last_id % (2**32 - 1) + 1
        return self._last_id

    def _send(self, request: LiveRequest) -> None:
        if self._connection:
            self._connection.outbox.put_nowait(request.SerializeToString())

    async def _stay_connected(self) -> None:
        gateways, failures = self._gateways, 0
        while self._task is asyncio.current_task():
            address, began = gateways.address, time.monotonic()
            try:
                await self._converse(address)
                error: KifuError = network_error(address, ConnectionError())
            except NETWORK_FAULTS as fault:
                error = network_error(address, fault)
            except DecodeError:
                error = not_kifu(address, "a frame that can't be read")
            except KifuError as refusal:
                error = refusal
            if self._task is not asyncio.current_task():
                return
            if self._connection and time.monotonic() - began > _STEADY_SECONDS:
                failures = 0
            self._connection = None
            failures += 1
            if isinstance(error, Unavailable):
                gateways.move_on_from(address)
            waiting = list(self.following.values())
            pauses = [self._pause_or_fail(following, error, failures) for following in waiting]
            await asyncio.sleep(min((p for p in pauses if p is not None), default=0))

    def _pause_or_fail(self, following: Following, error: KifuError, failures: int) -> float | None:
        gateways = self._gateways
        following.accepted = False
        following.deadline = min(following.deadline, time.monotonic() + gateways.patience)
        pause = gateways.pause_after(error, failures, following.deadline)
        if pause is None:
            following.fail(error)
        return pause

    async def _converse(self, address: str) -> None:
        """Returns if a connection that was signed in is lost."""
        gateways = self._gateways
        async with asyncio.timeout(gateways.timeout):
            socket = await gateways.session.ws_connect(
                URL(address + _PATH, encoded=True),
                # A ping after so much silence, and a pong is due within half as long again.
                heartbeat=gateways.timeout / 1.5,
                timeout=aiohttp.ClientWSTimeout(ws_close=0.5),
                max_msg_size=_LARGEST_FRAME,
            )
        async with socket:
            async with asyncio.timeout(gateways.timeout):
                sign_in = LiveRequest(sign_in=SignIn(token=gateways.token))
                await socket.send_bytes(sign_in.SerializeToString())
                if (answer := await _receive(socket)) is None:
                    return
            if answer.HasField("error"):
                raise from_error(answer.error)
            connection = self._connection = _Connection(address)
            for following in self.following.values():
                if following.paused:
                    following.accept()
                self.ask(following)
            writer = asyncio.create_task(_write(connection.outbox, socket))
            try:
                while self._connection is connection and (response := await _receive(socket)):
                    self._take(connection, response)
            finally:
                writer.cancel()

    def _take(self, connection: _Connection, response: LiveResponse) -> None:
        kind = response.WhichOneof("kind")
        if kind == "update":
            if following := self.following.get(response.update.match_id):
                following.take(response.update)
        elif kind == "watch_failed":
            following = self.following.get(response.watch_failed.match_id)
            if following and following.accepted:
                self._refused(connection, following, from_error(response.watch_failed.error))
        elif following := connection.asked.pop(response.id, None):
            if following.request_id != response.id:
                return
            following.request_id = 0
            if kind == "error":
                self._refused(connection, following, from_error(response.error))
            else:
                following.accept()

    def _refused(self, connection: _Connection, following: Following, error: KifuError) -> None:
        gateways, addresses = self._gateways, len(self._gateways.addresses)
        following.failures += 1
        # The next attempt goes to the same gateway, so each refusal counts as a whole lap.
        pause = self._pause_or_fail(following, error, following.failures * addresses)
        if pause is None:
            return
        stuck = following.failures % _REFUSALS_BEFORE_MOVING_ON == 0
        if stuck and addresses > 1 and isinstance(error, Unavailable):
            gateways.move_on_from(connection.address)
            self.reconnect()
            return

        def again() -> None:
            if self._connection is connection:
                self.ask(following)

        asyncio.get_running_loop().call_later(pause, again)


async def _receive(socket: aiohttp.ClientWebSocketResponse) -> LiveResponse | None:
    frame = await socket.receive()
    return LiveResponse.FromString(frame.data) if frame.type is aiohttp.WSMsgType.BINARY else None


async def _write(outbox: asyncio.Queue[bytes], socket: aiohttp.ClientWebSocketResponse) -> None:
    try:
        while True:
            await socket.send_bytes(await outbox.get())
    except NETWORK_FAULTS:
        await socket.close()


class Live:
    """One socket for all watches. Only a second watch of the same match needs a second."""

    def __init__(self, gateways: Gateways) -> None:
        self._gateways = gateways
        self._sockets: list[LiveSocket] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def follow(self, following: Following) -> None:
        if self._gateways.closed:
            following.fail(closed())
            return
        free = (socket for socket in self._sockets if following.match_id not in socket.following)
        if (socket := next(free, None)) is None:
            self._sockets.append(socket := LiveSocket(self._gateways, self._tasks))
        socket.add(following)

    def sign_in_again(self) -> None:
        for socket in self._sockets:
            socket.reconnect()

    async def close(self) -> None:
        for socket in self._sockets:
            for following in list(socket.following.values()):
                following.fail(closed())
        await asyncio.gather(*self._tasks, return_exceptions=True)
