"""A TCP link on loopback that can be cut and healed."""

import asyncio
import contextlib
import threading
from functools import cache, partial
from urllib.parse import urlsplit

import uvloop

from tests.support.ports import free_port


@cache
def _loop():
    """One thread carries every link of a process."""
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _wait_for(work):
    return asyncio.run_coroutine_threadsafe(work, _loop()).result()


class Proxy:
    """Use it in a `with`."""

    def __init__(self, target_port):
        self.port = free_port()
        self._target_port = target_port
        self._ends = set()
        self._state = "whole"
        self._flowing = asyncio.Event()
        self._flowing.set()

    @classmethod
    @contextlib.contextmanager
    def to_url(cls, url):
        """The proxy, and the same URL through it."""
        address = urlsplit(url)
        login, at, _ = address.netloc.rpartition("@")
        with cls(address.port) as proxy:
            yield proxy, address._replace(netloc=f"{login}{at}127.0.0.1:{proxy.port}").geturl()

    def __enter__(self):
        self._server = _wait_for(self._listen())
        return self

    def __exit__(self, *_):
        _loop().call_soon_threadsafe(self._server.close)
        self.cut()

    def cut(self):
        """Closes every connection, and each new one as soon as it is made."""
        _wait_for(self._become("cut"))

    def black_hole(self):
        """Nothing passes and nobody is told. As with TCP, what was sent arrives once it heals."""
        _wait_for(self._become("black hole"))

    def heal(self):
        _wait_for(self._become("whole"))

    async def _listen(self):
        return await _loop().create_server(partial(_End, self), "127.0.0.1", self.port)

    async def _become(self, state):
        self._state = state
        self._flowing.clear() if state == "black hole" else self._flowing.set()
        for end in list(self._ends):
            end.adjust()


class _End(asyncio.Protocol):
    """One side of a connection. That of the caller dials the target, and so gets its `other`."""

    def __init__(self, proxy, other=None):
        self._proxy, self._other = proxy, other
        self._held, self._full, self._gone = [], False, False

    def connection_made(self, transport):
        self._transport = transport
        self._proxy._ends.add(self)
        if self._other:
            self._other._other = self
            self._other.adjust()
        else:
            self._dialling = asyncio.create_task(self._dial())
        self.adjust()

    async def _dial(self):
        proxy = self._proxy
        await proxy._flowing.wait()
        try:
            if proxy._state != "cut":
                far = partial(_End, proxy, self)
                await _loop().create_connection(far, "127.0.0.1", proxy._target_port)
        except OSError:
            self._drop()

    def data_received(self, data):
        self._held.append(data)
        self.adjust()

    def connection_lost(self, _):
        self._gone = True
        self.adjust()

    def pause_writing(self):
        self._full = True

    def resume_writing(self):
        self._full = False
        self._other.adjust()

    def adjust(self):
        """Passes on what it holds, and its own end, if the link allows. Otherwise reads no more."""
        state, other, transport = self._proxy._state, self._other, self._transport
        if state == "cut":
            self._drop()
        elif state == "whole" and other and (other._gone or not other._full):
            if self._held and not other._transport.is_closing():
                other._transport.write(b"".join(self._held))
            self._held.clear()
            if self._gone:
                self._proxy._ends.discard(self)
                other._transport.close()
            elif not transport.is_closing():
                transport.resume_reading()
        elif self._held and not transport.is_closing():
            transport.pause_reading()

    def _drop(self):
        self._proxy._ends.discard(self)
        self._held.clear()
        self._transport.abort()
