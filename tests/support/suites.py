"""A pytest plug-in that sorts tests into the quick suite and the rest, and spreads them over cores.

The quick suite needs only Python and nats-server. Every other test has the mark `heavy`.
"""

import os
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
HEAVY_FOLDERS = {"deploy"}
HEAVY_FIXTURES = {"chromium", "postgres_server"}
# These go first, so that no core is left with a long file at the end.
SLOWEST_FOLDERS = [
    "chaos",
    "deploy",
    "web",
    "system",
    "host",
    "kifu_workers",
    "kifu_gateway",
    "plugins",
]

_running = None


def heavy_only(need):
    """Fails a test of the quick suite, even on a machine that has what it needs."""
    if _running and not _running.get_closest_marker("heavy"):
        pytest.fail(f"This test needs {need}, so mark it with @pytest.mark.heavy.", pytrace=False)


class Folder(pytest.Package):
    """A package without __init__.py, so that fixtures of scope "package" end with their folder."""

    def setup(self):
        pass


def pytest_collect_directory(path, parent):
    if TESTS in path.parents:
        return Folder.from_parent(parent, path=path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _folder(item) in HEAVY_FOLDERS or HEAVY_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.heavy)
    ranks = {folder: rank for rank, folder in enumerate(SLOWEST_FOLDERS)}
    items.sort(key=lambda item: ranks.get(_folder(item), len(ranks)))


def _folder(item):
    return item.path.relative_to(TESTS).parts[0] if TESTS in item.path.parents else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    global _running
    _running = item


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests spend much of their time waiting for servers."""
    return min((os.cpu_count() or 1) + 1, 6)
