import pytest

from tests.support.browser import browser, chromium
from tests.support.deployment import Deployment

__all__ = ["browser", "chromium"]


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """One `kifu serve` for all the browser tests that leave it running."""
    with Deployment(tmp_path_factory.mktemp("site")) as deployment:
        yield deployment
