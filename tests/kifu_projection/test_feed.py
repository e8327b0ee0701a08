import pytest

from kifu._domain.notices import notices_of
from kifu._errors import Refusal
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._paging import write_token
from kifu.v1.requests_pb2 import ReadFeedRequest
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection.feed import read_feed
from tests.kifu_projection.scenes import decided, put
from tests.support.histories import START_MS, History, played


async def drain(log, cursor="", size=100):
    notices = []
    while (page := await read_feed(log, cursor, size)).notices:
        assert len(page.notices) <= max(size, 2)
        notices += page.notices
        cursor = page.cursor
    return notices, page.cursor


def told(history):
    return [n for each in history.decisions for n in notices_of(each.entry)]


async def test_every_notice_comes_once_and_in_order_at_any_page_size(log):
    histories = [*(played(BOSSA, n) for n in range(5)), History(KAKOMIST).fill().play(4)]
    await put(log, *histories)
    for size in (1, 9, 500):
        notices, _ = await drain(log, size=size)
        assert len(notices) == sum(len(told(history)) for history in histories)
        for history in histories:
            assert [n for n in notices if n.data.match_id == history.match_id] == told(history)


async def test_a_cursor_goes_on_with_later_entries_and_new_games(log):
    _, cursor = await drain(log)
    await put(log, first := History(BOSSA).fill())
    notices, cursor = await drain(log, cursor)
    assert notices == told(first)
    assert await drain(log, cursor) == ([], cursor)
    await put(log, first.resign(0), later := decided(0, 1, 2, KAKOMIST, time_ms=START_MS + 9000))
    assert (await drain(log, cursor))[0] == [told(first)[-1], *told(later)]


async def test_games_are_merged_by_time_past_entries_that_tell_nothing(file_log):
    await put(file_log, *(History(BOSSA, n) for n in range(1, 120)))
    early, late = decided(0, 1, 2), decided(0, 1, 2, KAKOMIST, time_ms=START_MS + 60_000)
    await put(file_log, early, late)
    assert (await read_feed(file_log, "", 10)).notices == [*told(early), *told(late)]


async def test_a_bad_entry_does_not_block_the_feed(file_log):
    bad, good = History(BOSSA, 0), decided(1, 1, 2)
    bad.stored.append(b"\xff")
    await put(file_log, bad, good)
    assert (await drain(file_log))[0] == told(good)


@pytest.mark.parametrize("others", [0, 2])
async def test_a_cursor_from_another_history_is_refused(log, tmp_path, others):
    async with SqliteEventStore(tmp_path / "lost.db") as lost:
        await put(lost, decided(0, 1, 2))
        _, cursor = await drain(lost)
    await put(log, *(decided(1 + n, 1, 2) for n in range(others)))
    with pytest.raises(Refusal) as refused:
        await read_feed(log, cursor, 10)
    assert (refused.value.http_status, refused.value.reason) == (409, "history_diverged")


@pytest.mark.parametrize(
    "cursor",
    ["?", write_token("feed", "*", 1, ""), write_token("feed", "bossa", 0, ""), write_token("x")],
)
async def test_a_made_up_cursor_is_refused(file_log, cursor):
    with pytest.raises(Refusal) as refused:
        await read_feed(file_log, cursor, 10)
    assert refused.value.reason == "bad_page_token"


async def test_a_log_that_is_down_is_a_503(queries, file_log):
    await file_log.close()
    with pytest.raises(Refusal) as refused:
        await queries.read_feed(ReadFeedRequest(page_size=10))
    assert refused.value.http_status == 503
