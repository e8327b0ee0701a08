import socket

import pytest

from tests.support.proxy import Proxy


def test_a_black_hole_tells_nobody_and_what_was_sent_arrives_late():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        Proxy(server.getsockname()[1]) as proxy,
        socket.create_connection(("127.0.0.1", proxy.port)) as near,
        server.accept()[0] as far,
    ):
        proxy.black_hole()
        near.sendall(b"late")
        near.close()
        far.settimeout(0.2)
        with pytest.raises(TimeoutError):
            far.recv(4)
        proxy.heal()
        far.settimeout(60)
        assert far.recv(4) == b"late"
        assert far.recv(4) == b""
