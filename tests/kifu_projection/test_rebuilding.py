import asyncio
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from sqlalchemy import func, select, text

from kifu._errors import SetupError
from kifu._eventstore import Partition, reading
from kifu._eventstore.follow import PositionMissing
from kifu.v1.projection_service_pb2 import MatchQuery
from kifu.v1.requests_pb2 import GetGameStatisticsRequest
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection import generations, tables
from kifu_projection.generations import begin_building, promote
from kifu_projection.rebuilding import rebuild
from tests.kifu_projection.scenes import (
    assert_equal_to_a_fresh_fold,
    caught_up,
    decided,
    listed,
    put,
)


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(reading, "BATCH", 16)
    monkeypatch.setattr(reading, "_DOUBT_SECONDS", 0)
    monkeypatch.setattr(generations, "_SWEPT_AT_ONCE", 25)


def rated(numbers):
    return [decided(n, n % 3, 3 + n % 2, rated=True) for n in numbers]


def generations_with_rows(connection):
    everywhere = (tables.generations, *tables.READ_MODELS)
    return {n for table in everywhere for n in connection.scalars(select(table.c.generation))}


async def test_a_rebuild_mends_the_rows_and_touches_no_other_table(
    database_url, database, project, queries, file_log
):
    await project(*rated(range(12)), decided(0, 1, 2, KAKOMIST))
    before = await listed(queries)
    first_page = await queries.list_matches(MatchQuery(request={"page_size": 5}))
    with database.transaction(writes=True) as connection:
        connection.execute(text("CREATE TABLE account_players AS SELECT 'kept' AS name"))
        connection.execute(text("UPDATE projection_matches SET summary = substr(summary, 2)"))
    rebuilt = await rebuild(database_url, file_log)
    assert [(each.game, each.entries) for each in rebuilt] == [("bossa", 48), ("kakomist", 4)]
    assert await listed(queries) == before
    assert await listed(queries, page_token=first_page.next_page_token) == before[5:]
    assert len(await database.read(generations_with_rows)) == 4, "a log and a ledger for each game"
    assert (
        await database.read(lambda c: c.scalar(text("SELECT name FROM account_players"))) == "kept"
    )


async def test_a_rebuild_needs_no_tables_to_begin_with(database_url, file_log):
    await put(file_log, *rated(range(3)))
    await rebuild(database_url, file_log)
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_lists_stay_whole_while_matches_are_played_through_rebuilds(
    database_url, database, project, queries, file_log, start_projection
):
    await project(*rated(range(40)))
    await start_projection(database_url, file_log)
    rebuilding, reads = True, 0

    async def play():
        for number in range(40, 400):
            if rebuilding:
                await put(file_log, *rated([number]))
                await asyncio.sleep(0.02)

    async def read():
        nonlocal reads
        known, ended = {}, 0
        while rebuilding:
            now = {match.match_id: match for match in await listed(queries)}
            assert len(now) >= 40
            assert all(now[match_id].version >= had.version for match_id, had in known.items())
            assert all(len(match.seats) == 2 for match in now.values())
            totals = await queries.get_game_statistics(GetGameStatisticsRequest(game="bossa"))
            assert totals.ended >= max(40, ended)
            known, ended, reads = now, totals.ended, reads + 1

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(play())
        tasks.create_task(read())
        for _ in range(2):
            await rebuild(database_url, file_log)
        rebuilding = False
    assert reads
    await put(file_log, *rated([400]))
    await caught_up(database, file_log)
    await assert_equal_to_a_fresh_fold(database_url, file_log)
    assert len(await database.read(generations_with_rows)) == 2, "of the log and of the ledger"


async def test_a_generation_that_trails_the_live_one_is_not_swapped_in(database, project, queries):
    await project(*rated([0]))
    empty = await database.write(partial(begin_building, partition=Partition("bossa")))
    assert (
        await database.write(lambda c: promote(c, Partition("bossa"), empty, may_go_back=False))
        == 4
    )
    assert len(await listed(queries)) == 1


async def test_an_interrupted_rebuild_changes_nothing_and_the_next_clears_up(
    database, url, project, queries, file_log
):
    def interrupt(game, position, end):
        raise InterruptedError

    await project(*rated(range(12)))
    before = await listed(queries)
    with pytest.raises(InterruptedError):
        await rebuild(url, file_log, interrupt)
    assert await listed(queries) == before
    await rebuild(url, file_log)
    assert (
        await database.read(lambda c: c.scalar(select(func.count(tables.matches.c.number)))) == 12
    )


async def test_of_two_rebuilds_the_later_one_wins(database_url, database, project, file_log):
    def another_begins(game, position, end):
        with database.transaction(writes=True) as connection:
            begin_building(connection, Partition(game))

    await project(*rated(range(12)))
    with pytest.raises(SetupError, match="taken over"):
        await rebuild(database_url, file_log, another_begins)
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_a_gap_in_the_log_is_named_and_the_old_rows_stay(url, project, queries, file_log):
    await project(*rated(range(3)))
    with closing(sqlite3.connect(file_log.path)) as raw, raw:
        raw.execute("DELETE FROM game_bossa WHERE position = 7")
    with pytest.raises(PositionMissing, match="lacks position 7"):
        await rebuild(url, file_log)
    assert len(await listed(queries)) == 3


async def test_a_corrupt_page_is_named_with_the_way_out(url, database, project, file_log, tmp_path):
    await project(*rated(range(3)))
    root = text("SELECT rootpage FROM sqlite_master WHERE name = 'projection_matches'")
    page = await database.read(lambda connection: connection.scalar(root))
    database.engine.dispose()
    with (tmp_path / "projection.db").open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    with pytest.raises(SetupError, match=r"malformed.*delete its file"):
        await rebuild(url, file_log)
