import pytest

from kifu.client import Client
from tests.kifu.client.front import Front
from tests.support.club import club, guest


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with club(tmp_path_factory.mktemp("club")) as running:
        yield running


@pytest.fixture(scope="package")
def host(server):
    with Client(server.url, server.server_key().token) as client:
        yield client


@pytest.fixture
def pair(server):
    with guest(server.url, "Ann") as ann, guest(server.url, "Bo") as bo:
        yield [ann, bo]


@pytest.fixture
def front(server):
    with Front(server.url) as running:
        yield running
