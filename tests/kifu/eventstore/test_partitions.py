"""A log in several partitions, on both back ends."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import aclosing, closing

import pytest

from kifu._errors import SetupError
from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.follow import Progress, follow
from kifu._eventstore.opening import open_event_store
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._ids import make_match_id
from kifu._keyring import KeyRing
from kifu._partitions import partition_of, share_out
from kifu._runtime.settings import Settings
from tests.support.log_entries import GAME, append_all, match, until
from tests.support.nats import LocalNats


def test_a_match_has_its_partition_for_good_and_ids_spread_evenly():
    known = "bossa-0123456789abcdef0123456789abcdef"
    assert [partition_of(known, count).number for count in (1, 7, 8, 32)] == [0, 4, 7, 15]
    ids = (make_match_id(b"key", GAME, "caller", str(n)) for n in range(4000))
    sizes = Counter(partition_of(one, 8) for one in ids).values()
    assert len(sizes) == 8
    assert min(sizes) > 430


def test_shares_are_even_and_the_same_for_all_who_ask():
    for keys, copies in [(8, 4), (8, 3), (8, 5), (32, 7), (1, 3), (3, 1)]:
        keys, copies = [f"k{n}" for n in range(keys)], [f"c{n}" for n in range(copies)]
        shares = share_out(keys, copies)
        loads = [[*shares.values()].count(copy) for copy in copies]
        assert sorted(shares) == sorted(keys)
        assert max(loads) - min(loads) <= 1
        assert share_out(keys[::-1], copies[::-1]) == shares


async def test_each_partition_counts_its_own_positions_and_others_take_the_number(connect_log):
    async with await connect_log(partitions=4) as log, await connect_log() as other:
        assert (await other.partition_count(), await other.partitions(GAME)) == (0, [])
        await log.prepare(GAME)
        await other.prepare("second")
        written = [await append_all(other, match(n), [b"1", b"2"]) for n in range(6)]
        partitions = await other.partitions(GAME)
        assert partitions == [Partition(GAME, n, 4) for n in range(4)]
        assert await log.partitions() == partitions + await log.partitions("second")
        assert [await log.last_position(one) for one in partitions] == [4, 4, 2, 2]
        assert await log.read(partitions[1], 0, 9) == written[1] + written[5]
        assert [await log.load(match(n)) for n in range(6)] == written
        await log.restore(partitions[2], [LogEntry(match(6), 3, b"x")])
        with pytest.raises(ValueError, match="is not a match of sample/2"):
            await log.restore(partitions[2], [LogEntry(match(7), 4, b"x")])
        with pytest.raises(ValueError, match="not one of 4 partitions"):
            await log.read(Partition(GAME), 0, 1)


async def test_of_two_first_starts_that_disagree_one_is_refused(connect_log):
    async with await connect_log(partitions=2) as two, await connect_log(partitions=3) as three:
        outcomes = await asyncio.gather(
            two.prepare("a"), three.prepare("b"), return_exceptions=True
        )
        (refusal,) = filter(None, outcomes)
        assert "KIFU_PARTITIONS is" in str(refusal)
        assert len(await two.games()) == 1


async def test_released_data_has_one_partition_and_another_number_is_refused(tmp_path):
    async with SqliteEventStore(tmp_path / "log.db") as log:
        await log.prepare(GAME)
    with closing(sqlite3.connect(tmp_path / "log.db")) as file, file:
        file.execute("DROP TABLE register_partitions")
    with pytest.raises(SetupError, match=r"made with 1\..*kifu restore --partitions 8"):
        await open_event_store(Settings(data=tmp_path, partitions=8), KeyRing.new())
    async with await open_event_store(Settings(data=tmp_path), KeyRing.new()) as log:
        await log.prepare("second")
        assert await log.partitions() == [Partition(GAME), Partition("second")]


@pytest.mark.parametrize(("count", "name", "lost"), [(1, GAME, GAME), (2, "*1of2", f"{GAME}/1")])
async def test_a_lost_stream_is_never_made_again(tmp_path, count, name, lost):
    with LocalNats(tmp_path) as nats:
        async with await nats.open_event_store(partitions=count) as log:
            await log.prepare(GAME)
        nats.kill()
        (folder,) = nats.store.rglob(f"kifu_{name}")
        folder.rename(tmp_path / "lost")
        nats.start()
        async with await nats.open_event_store() as log:
            with pytest.raises(SetupError, match=f"log of {lost} is gone"):
                await log.prepare(GAME)


async def test_a_follower_is_woken_and_does_not_poll_even_after_a_reconnection(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("kifu._eventstore.nats_bells._POLL_SECONDS", 3600)
    with LocalNats(tmp_path) as nats:
        async with (
            await nats.open_event_store(partitions=2) as log,
            await nats.open_event_store("reader") as reader,
        ):
            await log.prepare(GAME)
            progress = Progress()
            async with aclosing(
                follow(reader, Partition(GAME, 1, 2), 0, progress=progress)
            ) as news:
                coming = asyncio.ensure_future(anext(news))
                await until(lambda: progress.reachable)
                nats.kill()
                await asyncio.to_thread(nats.start)
                await reader.games()
                await log.append(match(2), b"elsewhere", 0)
                await log.append(match(1), b"news", 0)
                assert await coming == [(match(1), 1, b"news")]


async def test_a_follower_finds_what_nobody_rang_for(tmp_path):
    async with SqliteEventStore(tmp_path / "db") as log, SqliteEventStore(tmp_path / "db") as other:
        await log.prepare(GAME)
        progress = Progress()
        coming = asyncio.ensure_future(anext(follow(log, Partition(GAME), 0, progress=progress)))
        await until(lambda: progress.reachable)
        await other.append(match(1), b"news", 0)
        assert await coming == [(match(1), 1, b"news")]
