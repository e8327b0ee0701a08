"""One deployment for all the tests here that leave it fit for the others."""

import pytest

from tests.host.issuer import Issuer, Signer
from tests.host.operating import server_key
from tests.host.transports import Transports
from tests.support.deployment import Deployment


@pytest.fixture(scope="package")
def issuer():
    with Issuer(Signer()) as started:
        yield started


@pytest.fixture(scope="package")
def kifu(tmp_path_factory, issuer):
    settings = issuer.settings | {"cors_origins": "https://host.example/, https://lobby.example"}
    with Deployment(tmp_path_factory.mktemp("host"), log_level="debug", **settings) as started:
        yield started


@pytest.fixture(scope="package")
def apart(tmp_path_factory, issuer):
    """Two gateways, in whose processes no game is loaded, open to pages of any origin."""
    settings = issuer.settings | {"cors_origins": "*"}
    with Deployment(tmp_path_factory.mktemp("apart"), "up", replicas=2, **settings) as started:
        yield started


@pytest.fixture(scope="package")
def host(kifu):
    return server_key(kifu)


@pytest.fixture(scope="package")
def auditor(kifu):
    return server_key(kifu, "audit")


@pytest.fixture(scope="package")
def transports(kifu):
    with Transports(kifu) as opened:
        yield opened
