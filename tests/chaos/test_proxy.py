import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.proxy import Proxy


@pytest.fixture
def link():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        Proxy(server.getsockname()[1]) as proxy,
        socket.create_connection(("127.0.0.1", proxy.port), timeout=60) as near,
        server.accept()[0] as far,
    ):
        far.settimeout(60)
        yield proxy, near, far


def test_all_that_is_sent_reaches_a_reader_who_is_slower(link):
    _, near, far = link
    data = bytes(range(256)) * 100_000
    with ThreadPoolExecutor(1) as pool, far.makefile("rb") as reader:
        pool.submit(lambda: (near.sendall(data), near.close()))
        assert reader.read() == data


def test_a_cut_closes_both_ends(link):
    proxy, near, far = link
    proxy.cut()
    assert near.recv(1) == far.recv(1) == b""


def test_a_black_hole_tells_nobody_and_what_was_sent_arrives_late(link):
    proxy, near, far = link
    proxy.black_hole()
    near.sendall(b"late")
    near.close()
    assert select.select([far], [], [], 0.2) == ([], [], [])
    proxy.heal()
    assert far.recv(4) == b"late"
    assert far.recv(4) == b""
