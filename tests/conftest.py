"""Real servers for tests. Their modules are imported on use, so that other tests start quickly."""

import os
import signal
import sys

import pytest

pytest_plugins = ["tests.support.suites"]


def pytest_configure():
    """Prepares what the processes that tests start will inherit."""
    # A background job ignores SIGINT and SIGQUIT, and one under nohup ignores SIGHUP. A child
    # inherits that, but not a handler, so it gets the default back.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    # Webhooks and key sets are fetched through this machine's proxy, if it has one.
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    os.environ["no_proxy"] = f"{unproxied},127.0.0.1,localhost"
    # Without cached bytecode, each takes three times as long to be ready.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


@pytest.fixture
def nats_server(tmp_path_factory):
    """An empty NATS for this test alone, with `url`, `urls`, `ring` and `open_event_store()`."""
    from tests.support.nats import running_nats

    with running_nats(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.postgres import running_postgres

    with running_postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database for this test alone."""
    from tests.support.postgres import fresh_database
    from tests.support.suites import heavy_only

    heavy_only("PostgreSQL")
    with fresh_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.heavy)])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture(params=["sqlite", "jetstream"])
def connect_log(request, tmp_path):
    """Opens one more connection to this test's log, on each back end. The caller closes it."""
    if request.param == "jetstream":
        return request.getfixturevalue("nats_server").open_event_store

    from kifu._eventstore.sqlite import SqliteEventStore

    async def connect(**options):
        return SqliteEventStore(tmp_path / "log.db", **options)

    return connect


@pytest.fixture
async def log(connect_log):
    """An empty log on each back end, with no game prepared."""
    opened = await connect_log()
    yield opened
    await opened.close()
