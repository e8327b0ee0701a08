"""A reverse proxy before a real gateway, which misbehaves as a test tells it to."""

import asyncio
import re
import threading
from collections import deque

import aiohttp
from aiohttp import web
from google.protobuf import json_format
from yarl import URL

from kifu.v1.live_pb2 import LiveRequest, LiveResponse
from kifu_gateway.routes import ROUTES
from kifu_gateway.transports import decoding
from tests.support.ports import free_port

LOSE_ANSWER, SILENCE = "lose the answer", "never answer"
_OWN = ("content-length", "accept-encoding")


class Front:
    """`faults` has what becomes of the next requests whose path contains `only`.

    Each is one of the two above, an HTTP status with headers, or a function of the answer's bytes.
    """

    def __init__(self, target):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.faults, self.only = deque(), ""
        self.bodies = []
        """Of the requests whose path contains `only`."""
        self.requests = []
        """All of them, each as its verb, its URL and its body."""
        self.ask = self.answer = lambda data: data
        """What becomes of the bytes of every request's path and body, and of every answer."""
        self.sockets, self.frames = 0, []
        self.deaf_sockets = 0
        """The sockets up to this number pass nothing on, pongs included."""
        self.edit = lambda response: [response]
        self._target = target
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def spoil(self, only, *faults):
        self.only, self.bodies, self.faults = only, [], deque(faults)

    def asked(self, route):
        """The requests that were made of a route, such as `JoinMatch`, as messages."""
        route = ROUTES[route]
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", route.path)
        found = []
        for verb, url, body in list(self.requests):
            if verb == route.verb and (path := re.fullmatch(pattern, url.path)):
                request = route.request.FromString(body)
                query = decoding.query_fields(url.query.items(), route.request)
                json_format.ParseDict(query | path.groupdict(), request)
                found.append(request)
        return found

    def sent(self, kind):
        return [getattr(frame, kind) for frame in list(self.frames) if frame.HasField(kind)]

    async def _start(self):
        self._session = aiohttp.ClientSession()
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()

    async def _stop(self):
        await self._runner.cleanup()
        await self._session.close()

    async def _handle(self, request):
        body, fault = await request.read(), None
        self.requests.append((request.method, request.rel_url, body))
        if self.only in request.path:
            self.bodies.append(body)
            fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, tuple):
            return web.Response(status=fault[0], headers=fault[1], text="<h1>Sorry</h1>")
        if fault == SILENCE:
            await asyncio.Event().wait()
        if request.path == "/v1/live":
            return await self._relay(request)
        body = self.ask(body)
        url = URL(self._target + self.ask(request.raw_path.encode()).decode(), encoded=True)
        headers = {name: text for name, text in request.headers.items() if name.lower() not in _OWN}
        async with self._session.request(request.method, url, data=body, headers=headers) as answer:
            body = self.answer(await answer.read())
        if fault == LOSE_ANSWER:
            request.transport.abort()
        body = fault(body) if callable(fault) else body
        return web.Response(status=answer.status, body=body, content_type=answer.content_type)

    async def _relay(self, request):
        self.sockets += 1
        number, near = self.sockets, web.WebSocketResponse(autoping=False)
        await near.prepare(request)

        async def downwards(far):
            async for frame in far:
                for response in self.edit(LiveResponse.FromString(self.answer(frame.data))):
                    if number > self.deaf_sockets:
                        await near.send_bytes(response.SerializeToString())

        async with self._session.ws_connect(self._target + request.path) as far:
            task = asyncio.create_task(downwards(far))
            try:
                async for frame in near:
                    if frame.type is aiohttp.WSMsgType.BINARY:
                        self.frames.append(LiveRequest.FromString(frame.data))
                        await far.send_bytes(frame.data)
                    elif number > self.deaf_sockets:
                        await near.pong(frame.data)
            finally:
                task.cancel()
        return near
