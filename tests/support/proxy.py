"""A TCP link on loopback that can be cut and healed."""

import contextlib
import selectors
import socket
import threading
from urllib.parse import urlsplit

from tests.support.ports import free_port


class Proxy:
    """Use it in a `with`."""

    def __init__(self, target_port):
        self.port = free_port()
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", self.port))
        self._open = set()
        self._is_cut = self._closed = False
        self._flowing = threading.Event()
        self._flowing.set()
        self._thread = threading.Thread(target=self._accept, daemon=True)

    @classmethod
    @contextlib.contextmanager
    def to_url(cls, url):
        """The proxy, and the same URL through it."""
        address = urlsplit(url)
        login, at, _ = address.netloc.rpartition("@")
        with cls(address.port) as proxy:
            yield proxy, address._replace(netloc=f"{login}{at}127.0.0.1:{proxy.port}").geturl()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed = True
        self.cut()
        self._thread.join()
        self._listener.close()

    def cut(self):
        """Closes every connection, and each new one as soon as it is made."""
        self._is_cut = True
        self._flowing.set()
        for end in list(self._open):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def black_hole(self):
        """Nothing passes and nobody is told. As with TCP, what was sent arrives once it heals."""
        self._flowing.clear()

    def heal(self):
        self._is_cut = False
        self._flowing.set()

    def _accept(self):
        self._listener.settimeout(0.1)
        while not self._closed:
            with contextlib.suppress(TimeoutError):
                near, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near):
        self._open.add(near)
        self._flowing.wait()
        with (
            contextlib.suppress(OSError),
            near,
            socket.create_connection(self._target) as far,
            selectors.DefaultSelector() as waiting,
        ):
            for end, other in ((near, far), (far, near)):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                waiting.register(end, selectors.EVENT_READ, other)
            while not self._is_cut and all(map(self._pass_on, waiting.select())):
                pass
        self._open.discard(near)

    def _pass_on(self, ready):
        key, _ = ready
        if not self._flowing.is_set():
            self._flowing.wait()
        if data := key.fileobj.recv(65536):
            key.data.sendall(data)
        return bool(data)
