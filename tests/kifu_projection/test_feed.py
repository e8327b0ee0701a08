import hashlib

import pytest

from kifu._domain.notice_types import ALL_TYPES
from kifu._domain.notices import notices_of
from kifu._errors import Refusal
from kifu._eventstore import Partition
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._notices.reading import NoticeReader
from kifu._paging import write_token
from kifu.v1.requests_pb2 import ReadFeedRequest
from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection import feed
from tests.kifu_projection.scenes import decided, put
from tests.support.histories import START_MS, History, played, player


def read_feed(log, cursor, size, **asked):
    return feed.read_feed(NoticeReader(log), ReadFeedRequest(cursor=cursor, **asked), size)


async def drain(log, cursor="", size=100, **asked):
    notices = []
    while (page := await read_feed(log, cursor, size, **asked)).notices:
        assert len(page.notices) <= max(size, 3 if asked else 2)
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
    [
        "?",
        write_token("feed", "*", 1, ""),
        write_token("feed", "bossa", 0, ""),
        write_token("x"),
        write_token("feed", "bossa", -1, "0" * 16),
        write_token("feed", "bossa", 2**50, "0" * 16),
        "bossa.AAAA",
        "bossa." + "A" * 12 * 34,
    ],
)
async def test_a_made_up_cursor_is_refused(file_log, cursor):
    with pytest.raises(Refusal) as refused:
        await read_feed(file_log, cursor, 10)
    assert refused.value.reason == "bad_page_token"


async def test_a_cursor_is_written_as_the_first_release_wrote_it_unless_it_has_a_ledgers_place(log):
    await put(log, decided(0, 1, 2))
    (last,) = await log.read(Partition("bossa"), 3, 1)
    released = write_token("feed", "bossa", 4, hashlib.sha256(last.data).hexdigest()[:16])
    assert (await drain(log))[1] == released
    assert (await read_feed(log, "", 10, **{"from": "now"})).cursor == released


async def test_a_cursor_of_a_log_with_other_partitions_says_so(file_log):
    with pytest.raises(Refusal, match="from 2 to 1 partitions"):
        await read_feed(file_log, "bossa." + "A" * 36, 10)


async def test_filters_keep_the_order_and_leave_other_games_where_they_were(log):
    first, other = decided(0, 1, 2), decided(0, 1, 2, KAKOMIST)
    await put(log, first, other)
    for size in (1, 100):
        notices, cursor = await drain(log, size=size, game="bossa", types=ALL_TYPES)
        assert [(n.data.version, n.type) for n in notices] == [
            *[(1, "match.created"), (1, "entry.appended"), (2, "entry.appended")],
            *[(3, "entry.appended"), (3, "match.started"), (3, "turn.began")],
            *[(4, "entry.appended"), (4, "match.ended")],
        ]
    assert (await drain(log, cursor))[0] == told(other)


async def test_privacy_is_found_for_a_match_that_began_before_the_cursor_or_else_assumed(log):
    public, private, damaged = (History(BOSSA, n, private=n == 1) for n in range(3))
    damaged.stored[0] = b"\xff"
    await put(log, public, private, damaged)
    _, cursor = await drain(log)
    await put(log, *(one.fill(player(0), player(1)) for one in (public, private, damaged)))
    notices, _ = await drain(log, cursor, types=["entry.appended"])
    assert {(n.data.match_id, n.data.private) for n in notices} == {
        (public.match_id, False),
        (private.match_id, True),
        (damaged.match_id, True),
    }


async def test_a_page_is_bounded_in_bytes(file_log, monkeypatch):
    monkeypatch.setattr(feed, "_PAGE_BYTES", 2000)
    await put(file_log, history := played(BOSSA, 0))
    page = await read_feed(file_log, "", 500, types=["entry.appended"])
    assert 0 < sum(notice.ByteSize() for notice in page.notices) <= 2000
    notices, _ = await drain(file_log, size=500, types=["entry.appended"])
    assert [n.data.version for n in notices] == list(range(1, len(history.stored) + 1))


async def test_a_log_that_is_down_is_a_503(queries, file_log):
    await file_log.close()
    with pytest.raises(Refusal) as refused:
        await queries.read_feed(ReadFeedRequest(page_size=10))
    assert refused.value.http_status == 503
