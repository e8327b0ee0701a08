"""A full disk refuses appends and damages nothing. A limit on a child's files stands in for it."""

import multiprocessing
import resource
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest

from kifu._eventstore.sqlite import SqliteEventStore
from tests.support.full_disk import fill, fill_sqlite
from tests.support.log_entries import GAME, match, read_all
from tests.support.nats import LocalNats

ROOM = 300_000


async def test_sqlite_refuses_when_full_and_carries_on_once_there_is_room(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        kept, read_while_full, next_one = child.submit(fill_sqlite, tmp_path, ROOM).result()
    assert kept
    assert read_while_full == kept
    async with SqliteEventStore(tmp_path / "log.db") as log:
        assert await read_all(log) == [*kept, next_one]
    with closing(sqlite3.connect(tmp_path / "log.db")) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("limit", ["store", "file size"])
async def test_jetstream_refuses_when_full_and_carries_on_once_there_is_room(tmp_path, limit):
    with LocalNats(tmp_path, max_store_bytes=ROOM if limit == "store" else None) as nats:
        async with await nats.open_event_store() as log:
            await log.prepare(GAME)
        if limit == "file size":
            nats.kill()
            nats.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, ROOM)))
        async with await nats.open_event_store(seconds=3) as log:
            kept = await fill(log)
        assert kept

        nats.kill()
        nats.options.clear()
        nats.start()
        async with await nats.open_event_store() as log:
            assert await read_all(log) == kept
            assert await log.append(match(1), b"next", len(kept)) == len(kept) + 1
