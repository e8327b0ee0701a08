import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from kifu._eventstore import Partition
from kifu._eventstore.follow import LogRewound, PositionMissing, Progress, follow
from kifu._eventstore.sqlite import SqliteEventStore
from tests.support.log_entries import GAME, append_all, match, until
from tests.support.nats import LocalNats

A = match(1)


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(statement)


@pytest.fixture
async def three_entries(tmp_path):
    async with SqliteEventStore(tmp_path / "log.db") as log:
        await log.prepare(GAME)
        await append_all(log, A, [b"a1", b"a2", b"a3"])
        yield log


async def test_every_position_comes_once_in_order_while_matches_are_played(log):
    async def play():
        await log.prepare(GAME)
        return await asyncio.gather(*(append_all(log, match(n), [b"x"] * 10) for n in range(10)))

    playing = asyncio.create_task(play())
    followed = []
    async for batch in follow(log, Partition(GAME), 0, limit=30):
        assert 1 <= len(batch) <= 30
        if len(followed := followed + batch) >= 100:
            break
    written = [entry for entries in await playing for entry in entries]
    assert followed == sorted(written, key=lambda entry: entry.position)


async def test_a_follower_resumes_past_a_position_and_knows_how_far_behind_it_is(log):
    await log.prepare(GAME)
    entries = await append_all(log, A, [b"x"] * 5)
    progress = Progress()
    assert not progress.reachable
    batches = follow(log, Partition(GAME), 2, limit=2, progress=progress)
    assert await anext(batches) == entries[2:4]
    assert (progress.position, progress.behind) == (4, 1)
    assert await anext(batches) == entries[4:]
    assert progress.behind == 0


async def test_a_gap_is_never_stepped_over(three_entries):
    tamper(three_entries.path, f"DELETE FROM game_{GAME} WHERE position = 2")
    batches = follow(three_entries, Partition(GAME), 0, doubt_seconds=0.1)
    assert await anext(batches) == [(A, 1, b"a1")]
    with pytest.raises(PositionMissing, match="lacks position 2"):
        await anext(batches)


async def test_a_checkpoint_past_the_end_is_refused(log):
    await log.prepare(GAME)
    await log.append(A, b"a1", 0)
    with pytest.raises(LogRewound, match="ends at position 1, but has been read up to 5"):
        await anext(follow(log, Partition(GAME), 5, doubt_seconds=0.1))


async def test_an_entry_that_changes_under_a_follower_is_noticed(three_entries):
    batches = follow(three_entries, Partition(GAME), 0, doubt_seconds=0.1)
    await anext(batches)
    tamper(three_entries.path, f"UPDATE game_{GAME} SET data = x'00' WHERE position = 3")
    with pytest.raises(LogRewound, match="has changed at position 3"):
        await anext(batches)


async def test_an_older_copy_of_the_store_is_noticed_even_once_it_has_grown(tmp_path):
    with LocalNats(tmp_path) as nats:
        async with await nats.open_event_store() as log:
            await log.prepare(GAME)
            await log.append(A, b"a1", 0)
            shutil.copytree(nats.store, tmp_path / "older")
            await log.append(A, b"a2", 1)
            batches = follow(log, Partition(GAME), 0, doubt_seconds=0.1)
            assert len(await anext(batches)) == 2
            nats.kill()
            nats.store = tmp_path / "older"
            nats.start()
            await append_all(log, A, [b"other 2", b"other 3"], after=1)
            with pytest.raises(LogRewound, match="has changed at position 2"):
                await anext(batches)


async def test_an_outage_shows_in_the_progress_and_is_waited_out(tmp_path):
    with LocalNats(tmp_path) as nats:
        async with (
            await nats.open_event_store() as log,
            await nats.open_event_store(seconds=0.5) as reader,
        ):
            await log.prepare(GAME)
            progress = Progress()
            following = asyncio.ensure_future(
                anext(follow(reader, Partition(GAME), 0, progress=progress))
            )
            await until(lambda: progress.reachable)
            nats.kill()
            await until(lambda: not progress.reachable)
            await asyncio.to_thread(nats.start)
            await log.append(A, b"a1", 0)
            assert await following == [(A, 1, b"a1")]
            assert progress.position == 1
