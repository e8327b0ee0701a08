"""A renewed certificate, on each kind of port."""

import asyncio
import shutil
import ssl

import pytest

from kifu._runtime.listening import Endpoint
from kifu._runtime.rpc import RpcServer
from kifu._runtime.status import status_server
from kifu_gateway.routes import SERVICE
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.web_server import WebServer
from tests.support.certificates import make_certificates
from tests.support.ports import free_port


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.setattr("kifu._runtime.tls._LOOK_SECONDS", 0)
    return make_certificates(tmp_path / "served")


@pytest.fixture(params=["status", "gateway", "gRPC"])
async def port(request, served):
    endpoint = Endpoint("127.0.0.1", free_port(), served.tls_cert, served.tls_key)
    if request.param == "status":
        async with status_server(endpoint, lambda: ""):
            yield endpoint.port
        return
    if request.param == "gRPC":
        server = RpcServer(endpoint, SERVICE, {}, [])
    else:
        server = WebServer(endpoint, Bounds(1024, 8, 1024, 100, 60, 60), [], [], lambda _: None)
    await server.start()
    yield endpoint.port
    if request.param == "gateway":
        server.stop_listening()
    await server.stop()


async def is_vouched_for(port, authority):
    trust = ssl.create_default_context(cafile=authority)
    trust.set_alpn_protocols(["h2"])
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port, ssl=trust)
    except ssl.SSLCertVerificationError:
        return False
    writer.transport.abort()
    return True


async def test_the_new_pair_serves_once_it_is_whole_and_the_old_until_then(port, served, tmp_path):
    old = served.tls_ca
    for name in ("second", "third"):
        new = make_certificates(tmp_path / name)
        shutil.copy(new.tls_cert, served.tls_cert)
        assert await is_vouched_for(port, old)
        served.tls_key.unlink()
        assert await is_vouched_for(port, old)
        shutil.copy(new.tls_key, served.tls_key)
        assert await is_vouched_for(port, new.tls_ca)
        assert not await is_vouched_for(port, old)
        old = new.tls_ca
