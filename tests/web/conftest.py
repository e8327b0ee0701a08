import pytest

from tests.support.browser import UNREACHABLE, browser, start_chromium
from tests.support.deployment import Deployment
from tests.support.proxy import Proxy

__all__ = ["browser"]


@pytest.fixture(scope="package")
def chromium():
    yield from start_chromium()


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """One `kifu serve` for all the browser tests that leave it running."""
    with Deployment(tmp_path_factory.mktemp("site"), pairing_seconds=600) as deployment:
        yield deployment


@pytest.fixture(scope="package")
def host_key(site):
    return site.server_key()


@pytest.fixture
def link(site, browser):
    """A way to the site, at `link.url`, that can be held up or cut."""
    browser.allow(UNREACHABLE)
    with Proxy(site.ports[0]) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.port}"
        yield proxy
