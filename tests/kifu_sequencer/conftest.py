import pytest

from kifu._eventstore.sqlite import SqliteEventStore


@pytest.fixture
async def store(tmp_path):
    async with SqliteEventStore(tmp_path / "log.db") as opened:
        yield opened
