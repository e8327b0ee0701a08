import sqlite3
import stat
from contextlib import closing

import pytest

from kifu._errors import SetupError
from kifu._eventstore import StoreUnavailable
from kifu._eventstore.opening import open_event_store
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from tests.support.log_entries import GAME, match


async def test_the_default_log_is_a_private_file_in_the_data_folder(tmp_path):
    async with await open_event_store(Settings(data=tmp_path / "new"), KeyRing.new()) as log:
        await log.prepare(GAME)
        modes = {f.name: stat.S_IMODE(f.stat().st_mode) for f in (tmp_path / "new").iterdir()}
    assert modes == dict.fromkeys(["log.db", "log.db-wal", "log.db-shm"], 0o600)


async def test_a_file_that_is_not_this_log_is_refused_and_left_alone(tmp_path):
    (tmp_path / "text").write_text("Not a database, but long enough to be looked at. " * 9)
    await SqliteEventStore(tmp_path / "later").close()
    for name, statement in [("other", "CREATE TABLE t (x)"), ("later", "PRAGMA user_version=2")]:
        with closing(sqlite3.connect(tmp_path / name)) as file:
            file.execute(statement)
    for name, cause in [("text", "not a database"), ("other", "not a Kifu"), ("later", "Upgrade")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(SetupError, match=cause):
            SqliteEventStore(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


async def test_another_writers_lock_fails_appends_but_not_reads(tmp_path):
    async with SqliteEventStore(tmp_path / "log.db", seconds=0.05) as log:
        await log.prepare(GAME)
        with closing(sqlite3.connect(log.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreUnavailable, match="locked"):
                await log.append(match(1), b"a1", 0)
            assert await log.load(match(1)) == []
        assert await log.append(match(1), b"a1", 0) == 1
