"""Lists, the feed, copies and rebuilds over a log in several partitions."""

import asyncio

import pytest

from kifu._domain.notice_types import MATCH_ENDED, MATCH_VOIDED
from kifu._errors import Refusal
from kifu._eventstore import Partition
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._partitions import partitions_of
from kifu._runtime.settings import Settings
from kifu.v1.requests_pb2 import GetGameStatisticsRequest
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection import Projection
from kifu_projection.comparison import compare
from kifu_projection.feed_cursor import Cursor, Place, read_cursor, write_cursor
from kifu_projection.rebuilding import rebuild
from tests.kifu_projection.scenes import (
    assert_equal_to_a_fresh_fold,
    caught_up,
    decided,
    eventually,
    listed,
    put,
)
from tests.kifu_projection.test_feed import drain, read_feed, told
from tests.support.histories import START_MS, History
from tests.support.ledgers import sequence, void


@pytest.fixture
async def file_log(tmp_path):
    async with SqliteEventStore(tmp_path / "log.db", partitions=8) as log:
        yield log


def matches(numbers):
    """Two begin in each millisecond, so that lists have ties to break."""
    games = (BOSSA, BOSSA, KAKOMIST)
    return [decided(n, 1, 2, games[n % 3], time_ms=START_MS + n // 2) for n in numbers]


async def test_lists_and_statistics_cover_every_partition_before_and_after_a_rebuild(
    database_url, project, queries, file_log
):
    await project(*(histories := matches(range(40))))
    whole = await listed(queries)
    assert sorted(one.match_id for one in whole) == sorted(one.match_id for one in histories)
    times = [one.created_at.ToMilliseconds() for one in whole]
    assert times == sorted(times, reverse=True)
    assert await listed(queries, page_size=3) == whole
    assert (await queries.get_game_statistics(GetGameStatisticsRequest(game="bossa"))).ended == 27

    rebuilt = await rebuild(database_url, file_log)
    assert [(one.entries, one.leaves) for one in rebuilt] == [(27 * 4, 54), (13 * 4, 26)]
    assert await listed(queries) == whole
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_read_models_of_another_number_of_partitions_ask_for_a_rebuild(
    project, url, start_projection, tmp_path
):
    await project(*(histories := matches(range(4))))
    async with SqliteEventStore(tmp_path / "moved.db", partitions=2) as moved:
        await put(moved, *histories)
        await sequence(moved)
        running = await start_projection(url, moved)
        await eventually(lambda: "with 8 partitions" in running.unready(), "the advice")
        assert not any(one.equal for one in await compare(url, moved))
        await rebuild(url, moved)
        await eventually(lambda: not running.unready(), "it to resume")
        assert len(await listed(running.queries)) == 4
        await running.stop()


async def test_copies_fold_only_their_own_and_take_over_from_one_that_dies(
    database_url, database, file_log, monkeypatch
):
    monkeypatch.setattr("kifu._leases._RENEW_SECONDS", 0.1)
    await put(file_log, *matches(range(10)))
    copies = [Projection(Settings(projection_db=database_url, port=n), file_log) for n in (1, 2)]

    def held(copy):
        return {one for source, one in copy._followers if source is file_log}

    def shared():
        return all(len(held(copy)) == 8 for copy in copies) and not held(dying) & held(heir)

    try:
        dying, heir = copies
        for copy in copies:
            await copy.start()
        await eventually(shared, "even shares")
        await put(file_log, *matches(range(10, 30)))
        await caught_up(database, file_log)
        dying._leases.give_up = lambda: asyncio.sleep(0)
        await dying.stop()
        await put(file_log, *matches(range(30, 50)))
        await caught_up(database, file_log)
        assert len(await listed(heir.queries)) == 50
    finally:
        for copy in copies:
            await copy.stop()
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_the_feed_tells_each_match_in_order_once_and_goes_on(connect_log):
    async with await connect_log(partitions=8) as log:
        await put(log, *(histories := [*matches(range(60)), History(BOSSA, 99).fill().play(5)]))
        for size in (2, 40, 500):
            notices, cursor = await drain(log, size=size)
            assert len(notices) == sum(len(told(history)) for history in histories)
            for history in histories:
                assert [n for n in notices if n.data.match_id == history.match_id] == told(history)
        assert (await read_feed(log, "", 10, **{"from": "now"})).cursor == cursor

        waiting = asyncio.ensure_future(read_feed(log, cursor, 10, wait=5))
        await asyncio.sleep(0.1)
        assert not waiting.done()
        await put(log, late := decided(100, 1, 2))
        assert (await waiting).notices == told(late)


async def test_a_voiding_follows_its_ending_in_any_partition(file_log):
    await put(file_log, *(histories := [decided(n, 1, 2) for n in range(12)]))
    await void(file_log, *(history.match_id for history in histories))
    notices, _ = await drain(file_log, size=2, types=[MATCH_ENDED, MATCH_VOIDED])
    for history in histories:
        own = [notice.type for notice in notices if notice.data.match_id == history.match_id]
        assert own == [MATCH_ENDED, MATCH_VOIDED]


async def test_a_cursor_from_before_a_move_to_other_partitions_says_so(file_log, tmp_path):
    async with SqliteEventStore(tmp_path / "before.db") as before:
        await put(before, history := decided(0, 1, 2))
        _, cursor = await drain(before)
    await put(file_log, history)
    with pytest.raises(Refusal, match="moved from 1 to 8 partitions") as refused:
        await read_feed(file_log, cursor, 10)
    assert refused.value.reason == "history_diverged"


def test_a_cursor_of_ten_games_in_32_partitions_fits_in_an_address():
    games, place = [f"game_{n}" for n in range(10)], Place(2**47, "abcdef")
    logs = {one: place for game in games for one in partitions_of(game, 32)}
    cursor = Cursor(logs, {Partition(game): place for game in games})
    text = write_cursor(cursor, 32)
    assert len(text) < 4096
    assert read_cursor(text, 32) == cursor
