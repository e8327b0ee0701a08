import pytest

from kifu.client import Client
from tests.kifu.client.front import Front
from tests.kifu.client.sdks import JavaScriptSdk, PythonSdk, install_package
from tests.support.club import club, guest
from tests.support.suites import heavy_only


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


@pytest.fixture(scope="package")
def installed(tmp_path_factory):
    """A folder that has the packed JavaScript SDK, and nothing else of Kifu's."""
    heavy_only("Node.js")
    return install_package(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="package")
def javascript(installed):
    with JavaScriptSdk(installed) as running:
        yield running


@pytest.fixture(params=["python", pytest.param("javascript", marks=pytest.mark.heavy)])
def sdk(request, tmp_path):
    """Each SDK in turn."""
    if request.param == "python":
        return PythonSdk(tmp_path)
    return request.getfixturevalue("javascript")
