"""Real servers for tests. Their modules are imported on use, so that other tests start quickly."""

import pytest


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

    with fresh_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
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
