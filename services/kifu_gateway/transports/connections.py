"""Bounds how many HTTP connections there are, and how long one may dawdle between requests."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web

from kifu_gateway.transports.bounds import Bounds

_BUSY_BODY = b'{"code":"UNAVAILABLE","reason":"overloaded","message":"Too many connections."}'
_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 1\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
) % (len(_BUSY_BODY), _BUSY_BODY)


class _Connection(asyncio.Protocol):
    """Stands in front of aiohttp's protocol."""

    def __init__(self, owner: "Connections", inner: Any) -> None:
        self._owner = owner
        self._inner = inner
        self.transport: Any = None
        self.idle = False
        self.deadline = time.monotonic() + owner.silence_seconds

    def connection_made(self, transport: Any) -> None:
        if len(self._owner.open) >= self._owner.most:
            transport.write(_BUSY)
            transport.close()
            return
        self.transport = transport
        self._owner.open[self._inner] = self
        self._owner.unserved.add(self)
        self._inner.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        if self.idle:
            self.idle, self.deadline = False, time.monotonic() + self._owner.silence_seconds
        if self.transport:
            self._inner.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._owner.open.pop(self._inner, None):
            self._owner.unserved.discard(self)
            self._inner.connection_lost(exc)

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()


class Connections:
    def __init__(self, bounds: Bounds) -> None:
        self.most = bounds.max_connections
        self.silence_seconds = bounds.silence_seconds
        self._keep_alive_seconds = bounds.keep_alive_seconds
        self.open: dict[object, _Connection] = {}
        self.unserved: set[_Connection] = set()
        """Those with no request in hand. A live socket is one long request."""

    def guard(self, inner: Any) -> asyncio.Protocol:
        return _Connection(self, inner)

    @contextmanager
    def serving(self, request: web.Request) -> Iterator[None]:
        connection = self.open.get(request.protocol)
        if connection:
            self.unserved.discard(connection)
        try:
            yield
        finally:
            if connection and request.protocol in self.open:
                self.unserved.add(connection)
                connection.idle = True
                connection.deadline = time.monotonic() + self._keep_alive_seconds

    def drop_silent(self) -> None:
        now = time.monotonic()
        for connection in [c for c in self.unserved if c.deadline < now]:
            connection.transport.abort()
