from contextlib import ExitStack

import pytest

from kifu._games import load_game
from tests.kifu_workers.dice import declare
from tests.kifu_workers.site import Site
from tests.support.plugins import ROOT, finding

PAUSES = [
    "kifu_workers.webhooks.collecting._SKIP_SECONDS",
    "kifu._accounts.heartbeats._LONGEST_PAUSE_SECONDS",
]


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """Installs the game `dice`, and gives the folder in which its bots leave notes."""
    folder = declare(tmp_path / "games")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", finding(folder, ROOT)["PYTHONPATH"])
    monkeypatch.setenv("BOT_NOTES", str(folder))
    yield folder
    load_game.cache_clear()


@pytest.fixture
def open_site(tmp_path, notes, monkeypatch):
    """Takes settings. No workers run until the test starts them, with short pauses."""
    for pause in PAUSES:
        monkeypatch.setattr(pause, 0.05)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Site(tmp_path / "data", **settings))


@pytest.fixture
def open_site_on_each(database_url, open_site):
    """With the accounts in each kind of database."""
    return lambda **settings: open_site(accounts_db=database_url, **settings)
