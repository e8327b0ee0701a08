from contextlib import closing
from functools import partial

import pytest

from kifu._eventstore.reading import stretch
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._runtime.settings import Settings
from kifu_projection import Projection
from kifu_projection.generations import ensure_live
from kifu_projection.queries import Queries
from kifu_projection.sources import projector_for, sources_of
from kifu_projection.storage import migrate, open_database
from tests.kifu_projection.scenes import put
from tests.support.ledgers import sequence


@pytest.fixture
async def file_log(tmp_path):
    """For what does not depend on the log's back end."""
    async with SqliteEventStore(tmp_path / "log.db") as log:
        yield log


@pytest.fixture
def file_url(tmp_path):
    """For what does not depend on the kind of database."""
    return f"sqlite:///{tmp_path / 'projection.db'}"


@pytest.fixture
def url(request):
    """Of each kind for a test that names `database_url`, and otherwise a SQLite file."""
    name = "database_url" if "database_url" in request.fixturenames else "file_url"
    return request.getfixturevalue(name)


@pytest.fixture
def database(url):
    with closing(open_database(url)) as opened:
        migrate(opened)
        yield opened


@pytest.fixture
def queries(database, file_log):
    return Queries(database, file_log, 500)


@pytest.fixture
def project(database, file_log):
    """Stores histories and folds whatever is new, with a cold cache. Gives what was set aside."""

    async def project(*histories, batch=5000):
        await put(file_log, *histories)
        await sequence(file_log)
        faults = []
        for source in sources_of(file_log):
            for partition in await source.partitions():
                start = await database.write(
                    partial(ensure_live, partition=partition, source=source.noun)
                )
                projector = projector_for(source, database, start)
                end = await source.last_position(partition)
                async for entries in stretch(source, partition, start.position, end):
                    for first in range(0, len(entries), batch):
                        faults += await projector.apply(entries[first : first + batch])
        return faults

    return project


@pytest.fixture
async def start_projection():
    started = []

    async def start(url, log):
        started.append(projection := Projection(Settings(projection_db=url), log))
        await projection.start()
        return projection

    yield start
    for projection in started:
        await projection.stop()
