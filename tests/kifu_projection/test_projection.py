import asyncio
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest
import structlog
from prometheus_client import REGISTRY
from sqlalchemy import text
from structlog.testing import LogCapture

from kifu._errors import Refusal, SetupError
from kifu._eventstore import Partition, reading
from kifu._eventstore.follow import follow
from kifu._runtime import tracing
from kifu.v1.table_pb2 import STATUS_ENDED
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection import follower, tables
from kifu_projection.generations import live_checkpoints
from kifu_projection.rebuilding import rebuild
from tests.kifu_projection.scenes import (
    assert_equal_to_a_fresh_fold,
    caught_up,
    decided,
    eventually,
    listed,
    put,
)
from tests.support.histories import History, store
from tests.support.nats import LocalNats
from tests.support.postgres import LocalPostgres


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    monkeypatch.setattr("kifu._leases._RENEW_SECONDS", 0.05)
    monkeypatch.setattr(reading, "_DOUBT_SECONDS", 0)
    monkeypatch.setattr(follower, "follow", partial(follow, doubt_seconds=0))


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"kifu_projection_{name}", {"game": "bossa", **labels}) or 0


async def ready(running):
    await eventually(lambda: not running.unready(), "the projection to be ready")


async def shows(running, count):
    async def there():
        return len(await listed(running.queries, status=STATUS_ENDED)) == count

    await eventually(there, f"{count} ended matches")


async def test_it_follows_every_game_and_those_that_come_later(log, url, start_projection):
    await store(log, decided(0, 1, 2), later := History(BOSSA, 1).fill())
    before = metric("entries_total")
    running = await start_projection(url, log)
    assert running.unready()
    await ready(running)
    assert len(await listed(running.queries)) == 2
    await store(log, later.play(), decided(0, 1, 2, KAKOMIST))
    await shows(running, 3)
    await eventually(lambda: metric("entries_total") - before == 4 + len(later.stored), "the count")
    await assert_equal_to_a_fresh_fold(url, log)
    await running.stop()
    assert running.unready()


async def test_each_entry_is_traced_and_a_bad_one_is_loud(
    file_log, url, start_projection, monkeypatch
):
    traced, before = [], metric("set_aside_total")
    monkeypatch.setattr(tracing, "enabled", lambda: True)
    monkeypatch.setattr(tracing, "trace", lambda *span: traced.append(span[:3]))
    bad = History(BOSSA).fill()
    bad.stored.append(b"\xff")
    await put(file_log, bad)
    logs = LogCapture()
    monkeypatch.setattr(follower, "logger", structlog.wrap_logger(None, processors=[logs]))
    await ready(await start_projection(url, file_log))
    assert traced == [("projection", bad.match_id, f"c{version}") for version in (1, 2, 3)]
    (line,) = [line for line in logs.entries if line["event"] == "match_set_aside"]
    assert (line["log_level"], line["match_id"], line["position"]) == ("error", bad.match_id, 4)
    assert metric("set_aside_total") == before + 1


async def test_several_copies_fold_each_entry_once(database_url, file_log, start_projection):
    before = metric("entries_total")
    await file_log.prepare("bossa")
    copies = await asyncio.gather(*(start_projection(database_url, file_log) for _ in range(3)))
    for number in range(30):
        await store(file_log, decided(number, number % 4, 4 + number % 3, rated=True))
        await asyncio.sleep(0.01)
    for copy in copies:
        await shows(copy, 30)
        await ready(copy)
    await eventually(lambda: metric("entries_total") - before == 120, "the count")
    await copies[0].stop()
    await copies[1].stop()
    await store(file_log, decided(30, 1, 2, rated=True))
    await shows(copies[2], 31)
    await assert_equal_to_a_fresh_fold(database_url, file_log)


# Small batches, so that a kill is likely to fall within a transaction and before the log's end.
PROCESS = """
import asyncio, pathlib, sys
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._runtime.settings import Settings
from kifu_projection import Projection, follower

async def main():
    follower._BATCH = 3
    log = SqliteEventStore(pathlib.Path(sys.argv[2]))
    await Projection(Settings(projection_db=sys.argv[1]), log).start()
    await asyncio.sleep(120)

asyncio.run(main())
"""


async def test_killed_again_and_again_under_load_its_tables_equal_a_rebuild(
    database_url, database, file_log, start_projection
):
    async def position():
        stored = await database.read(live_checkpoints)
        return stored[Partition("bossa")].position if stored else 0

    async def play():
        for first in range(0, 5000, 5):
            if await file_log.last_position(Partition("bossa")) < await position() + 300:
                await put(file_log, *(decided(first + n, n, 9, rated=True) for n in range(5)))
            await asyncio.sleep(0.01)

    pick, playing = random.Random(0), asyncio.create_task(play())
    command = [sys.executable, "-c", PROCESS, database_url, str(file_log.path)]
    try:
        for _ in range(3):
            target = await position() + pick.randrange(1, 60)

            async def reached(target=target):
                return await position() >= target

            process = subprocess.Popen(command)
            try:
                await eventually(reached, "the projection to get on")
            finally:
                process.kill()
                process.wait()
    finally:
        playing.cancel()
        await asyncio.gather(playing, return_exceptions=True)
    await put(file_log, decided(5000, 1, 2, rated=True))
    await start_projection(database_url, file_log)
    await caught_up(database, file_log)
    await assert_equal_to_a_fresh_fold(database_url, file_log)


@pytest.mark.parametrize("meanwhile", ["running", "stopped", "stopped, and the log grows again"])
async def test_a_rewound_log_is_reported_until_a_rebuild(
    url, file_log, start_projection, meanwhile
):
    await put(file_log, decided(0, 1, 2))
    await put(file_log, decided(1, 1, 2))
    running = await start_projection(url, file_log)
    await ready(running)
    if meanwhile != "running":
        await running.stop()
    with closing(sqlite3.connect(file_log.path)) as raw, raw:
        raw.execute("DELETE FROM game_bossa WHERE position > 4")
    others = [decided(n, 1, 2) for n in (2, 3)] if "grows" in meanwhile else []
    await put(file_log, *others)
    if meanwhile != "running":
        running = await start_projection(url, file_log)
    await eventually(lambda: "`kifu rebuild`" in running.unready(), "the rewind to be noticed")
    assert len(await listed(running.queries)) == 2
    await rebuild(url, file_log)
    await ready(running)
    await put(file_log, decided(4, 1, 2))
    await shows(running, 2 + len(others))
    await assert_equal_to_a_fresh_fold(url, file_log)


async def test_tables_that_are_dropped_under_an_idle_projection_come_back(
    database_url, database, file_log, start_projection
):
    await put(file_log, decided(0, 1, 2))
    running = await start_projection(database_url, file_log)
    await ready(running)
    with database.transaction(writes=True) as connection:
        tables.metadata.drop_all(connection)
        connection.execute(text("DROP TABLE projection_version"))

    async def back():
        try:
            return await listed(running.queries)
        except Refusal:
            return False

    await eventually(back, "the tables to be made again")
    await ready(running)


@pytest.mark.heavy
async def test_it_waits_out_a_database_that_is_down(file_log, start_projection):
    await put(file_log, decided(0, 1, 2))
    with LocalPostgres() as server:
        server.stop()
        running = await start_projection(server.url, file_log)
        assert "projection database" in running.unready()
        await asyncio.to_thread(server.start)
        await ready(running)

        server.stop()
        await put(file_log, decided(1, 1, 2))
        await eventually(
            lambda: running.unready() and metric("lag_entries", partition="0") == 4, "the outage"
        )
        with pytest.raises(Refusal) as refused:
            await listed(running.queries)
        assert refused.value.http_status == 503
        await asyncio.to_thread(server.start)
        await ready(running)
        await shows(running, 2)
        await eventually(lambda: metric("lag_entries", partition="0") == 0, "the lag to go")
        await running.stop()


async def test_lists_catch_up_unaided_after_nats_restarts(url, tmp_path, start_projection):
    with LocalNats(tmp_path / "nats") as server:
        async with await server.open_event_store() as writer:
            await put(writer, decided(0, 1, 2))
        async with await server.open_event_store(seconds=0.5) as log:
            running = await start_projection(url, log)
            await ready(running)
            server.kill()
            await eventually(running.unready, "the outage")
            assert len(await listed(running.queries)) == 1
            await asyncio.to_thread(server.start)
            async with await server.open_event_store() as writer:
                await store(writer, decided(1, 1, 2))
            await shows(running, 2)
            await ready(running)
            await running.stop()


async def test_tables_of_a_later_kifu_are_refused_at_the_start(
    url, database, file_log, start_projection
):
    with database.transaction(writes=True) as connection:
        connection.execute(text("UPDATE projection_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="later Kifu"):
        await start_projection(url, file_log)
