"""The archive under the event store, on both back ends."""

import asyncio
import shutil
from functools import cache
from itertools import count

import pytest

from kifu._errors import SetupError
from kifu._eventstore import ArchiveUnavailable, Conflict, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.archive.errors import SegmentLost
from kifu._eventstore.follow import Progress, follow
from kifu._eventstore.nats_link import Denied, TryAgain
from kifu._keyring import ARCHIVER, NATS_READER, NATS_WRITER, SEQUENCER
from kifu._time import now_ms
from kifu_bossa import GAME
from tests.support.archives import Tiers, everything, flip_a_bit, sweep
from tests.support.histories import History, store
from tests.support.log_entries import match, until

BOSSA = Partition("bossa")
LONG_AGO = 1_600_000_000_000


def running(number, time_ms=LONG_AGO):
    return History(GAME, number, time_ms=time_ms).fill().play(2)


@cache
def ended(number, time_ms=LONG_AGO):
    """It has six entries."""
    return running(number, time_ms).resign(0)


async def datas(log, history, after=0):
    return [entry.data for entry in await log.load(history.match_id, after)]


async def all_datas(log):
    return [entry.data for entry in (await everything(log))[BOSSA]]


@pytest.fixture
async def tiers(connect_log, tmp_path):
    async with Tiers(connect_log, tmp_path) as tiers:
        yield tiers


@pytest.fixture
async def log(tiers):
    return await tiers.open()


@pytest.fixture
async def archivers(tiers):
    return await tiers.archivers_store()


@pytest.fixture
async def trimmed(log, archivers):
    """Matches 1 and 2 are each in a segment, and the hot store has only the last entry of 3."""
    for number in (1, 2, 3):
        await store(log, ended(number))
        await sweep(archivers)
    assert await log.hot.read(BOSSA, 0, 9) == [(ended(3).match_id, 18, ended(3).stored[-1])]
    return await everything(log)


async def test_every_entry_and_match_reads_the_same_from_either_tier(tiers):
    log, archivers = await tiers.open(partitions=3), await tiers.archivers_store()
    histories = [running(number) for number in range(9)]
    await store(log, *histories)
    await sweep(archivers)
    await store(log, *(history.resign(0) for history in histories))
    before = await everything(log)
    assert (await sweep(archivers))[0] == 9
    assert await sweep(archivers) == (0, 0)
    assert {len(entries) for entries in (await everything(log.hot)).values()} == {1}
    assert await everything(await tiers.open()) == before
    for history in histories:
        whole = await log.load(history.match_id)
        assert [entry.data for entry in whole] == history.stored
        for had, entry in enumerate(whole, 1):
            assert await log.load(history.match_id, entry.position) == whole[had:]


async def test_an_unfinished_match_keeps_its_last_entry_and_goes_on(log, archivers):
    waiting = running(0)
    await store(log, waiting)
    await store(log, ended(1))
    assert await sweep(archivers) == (11, 4)
    archiver = Archiver(archivers, 0)
    assert (await archiver.trim(await archiver.open_epoch(), BOSSA)).held_by == waiting.match_id
    assert await datas(log, waiting) == waiting.stored
    await store(log, waiting.resign(0))
    assert await sweep(archivers) == (1, 7)
    assert await datas(log, waiting) == waiting.stored


async def test_nothing_younger_than_the_age_is_trimmed_though_it_is_archived(log, archivers):
    await store(log, ended(1))
    await store(log, ended(2, now_ms() - 60_000))
    assert await sweep(archivers, 10**9) == (12, 0)
    assert await sweep(archivers, 3600) == (0, 6)


async def test_a_trimmed_match_is_not_created_again_nor_added_to(log, trimmed):
    for after in (0, 6):
        with pytest.raises(Conflict):
            await log.append(ended(1).match_id, b"again", after)
    assert await log.load(match(7, "bossa")) == []
    assert await log.append(match(7, "bossa"), b"new", 0) == 19


async def test_a_create_that_lands_after_its_match_was_trimmed_is_ignored(log, archivers, trimmed):
    history = ended(1)
    position = await log.hot.append(history.match_id, history.stored[0], 0)
    late, first = LogEntry(history.match_id, position, history.stored[0]), trimmed[BOSSA][0]
    assert await log.second_starts([first, late]) == [late]
    assert await datas(log, history) == history.stored
    await store(log, ended(4))
    assert await sweep(archivers) == (7, 7), "it holds nothing back"
    assert await datas(log, history) == history.stored


async def test_a_create_that_was_held_up_is_told_that_it_lost(tiers, log, archivers, monkeypatch):
    slow, history = await tiers.open(), ended(1)
    await log.prepare("bossa")
    append = slow.hot.append

    async def held_up(*arguments, **more):
        await store(log, history)
        await store(log, ended(2))
        await sweep(archivers)
        await asyncio.sleep(0.25)
        return await append(*arguments, **more)

    monkeypatch.setattr(slow.hot, "append", held_up)
    with pytest.raises(Conflict):
        await slow.append(history.match_id, history.stored[0], 0)


async def test_a_lost_catalogue_is_made_again_before_absent_is_believed(tiers, trimmed, tmp_path):
    def newcomer(numbers=count()):  # noqa: B008
        return tiers.open(catalogue=f"sqlite:///{tmp_path}/{next(numbers)}.db")

    assert await datas(await newcomer(), ended(2)) == ended(2).stored
    assert await everything(await newcomer()) == trimmed
    with pytest.raises(Conflict):
        await (await newcomer()).append(ended(2).match_id, b"again", 0)
    tiers.segments()[1].unlink()
    log = await newcomer()
    for call in (log.load(ended(2).match_id), log.append(ended(2).match_id, b"again", 0)):
        with pytest.raises(SegmentLost, match=r"bossa/000000000007\.segment is missing"):
            await call


@pytest.mark.parametrize("how", ["missing", "damaged"])
async def test_a_lost_segment_is_named_and_all_else_goes_on(tiers, log, trimmed, how):
    path = tiers.segments()[1]
    whole = path.read_bytes()
    path.unlink() if how == "missing" else flip_a_bit(path, -9)
    log = await tiers.open()
    for call in (log.load(ended(2).match_id), log.read(BOSSA, 8, 1)):
        with pytest.raises(SegmentLost, match=f"{path.relative_to(tiers.folder)} is {how}"):
            await call
    assert await datas(log, ended(1)) == ended(1).stored
    await store(log, running(9))
    path.write_bytes(whole)
    assert await datas(log, ended(2)) == ended(2).stored


async def test_nothing_is_trimmed_on_the_word_of_a_segment_that_was_lost(tiers, log, archivers):
    await store(log, ended(1), ended(2))
    await sweep(archivers, trim=False)
    (path,) = tiers.segments()
    whole = path.read_bytes()
    flip_a_bit(path, -9)
    with pytest.raises(SegmentLost, match="is damaged"):
        await sweep(archivers)
    assert (await log.hot.edge(BOSSA)).trimmed == 0
    path.unlink()
    assert await sweep(archivers) == (0, 11)
    assert path.read_bytes() == whole


async def test_an_archive_that_is_not_mounted_is_not_begun_anew(tiers, log, archivers, trimmed):
    shutil.rmtree(tiers.folder)
    await store(log, ended(4))
    with pytest.raises(ArchiveUnavailable, match="not mounted"):
        await sweep(archivers)
    assert not tiers.folder.exists()


async def test_an_archive_that_is_not_mounted_has_lost_no_segment(tiers, trimmed):
    tiers.folder.rename(tiers.folder.with_name("away"))
    log = await tiers.open()
    for call in (log.load(ended(2).match_id), log.read(BOSSA, 8, 1)):
        with pytest.raises(ArchiveUnavailable, match=r"out of reach.* not mounted") as caught:
            await call
        assert not isinstance(caught.value, SegmentLost)


async def test_an_archive_that_goes_in_mid_round_is_not_written_to_or_trusted(
    tiers, log, archivers
):
    await store(log, ended(1))
    await sweep(archivers, trim=False)
    await store(log, ended(2))
    archiver = Archiver(archivers, 0)
    epoch = await archiver.open_epoch()
    tiers.folder.rename(away := tiers.folder.with_name("away"))
    for call in (anext(archiver.archive(epoch, BOSSA)), archiver.trim(epoch, BOSSA)):
        with pytest.raises(ArchiveUnavailable, match="not mounted"):
            await call
    assert not tiers.folder.exists()
    # As if the segment had been on its way just then, and had landed under the mount point.
    shutil.copytree(away, tiers.folder, ignore=shutil.ignore_patterns("epoch.json"))
    with pytest.raises(ArchiveUnavailable, match="not mounted"):
        await archiver.trim(epoch, BOSSA)
    assert (await log.hot.edge(BOSSA)).trimmed == 0


async def test_a_follower_waits_for_the_archive_only_while_it_trails_the_trim(tiers, trimmed):
    tiers.folder.rename(away := tiers.folder.with_name("away"))
    log, progress = await tiers.open(), Progress()
    old, new = follow(log, BOSSA, 0, progress=progress), follow(log, BOSSA, 17)
    waiting = asyncio.ensure_future(anext(old))
    assert await anext(new) == trimmed[BOSSA][-1:]
    await until(lambda: progress.reachable)
    assert not waiting.done()
    away.rename(tiers.folder)
    seen = await waiting
    while len(seen) < 18:
        seen += await anext(old)
    assert seen == trimmed[BOSSA]
    await old.aclose()
    await new.aclose()


async def test_a_process_with_no_archive_refuses_what_was_trimmed(tiers, trimmed):
    log, match_id = await tiers.open(archive=False), ended(1).match_id
    for call in (log.load(match_id), log.append(match_id, b"", 0), log.read(BOSSA, 0, 1)):
        with pytest.raises(ArchiveUnavailable, match="KIFU_ARCHIVE_URL is not set"):
            await call
    with pytest.raises(SetupError, match="Set KIFU_ARCHIVE_URL"):
        Archiver(log, 0)


async def test_a_crash_before_or_after_any_step_loses_nothing(tiers, log, monkeypatch):
    class Crash(Exception):
        pass

    def crashing(step):
        async def run(*arguments):
            if next(steps) == crash_at:
                raise Crash
            result = await step(*arguments)
            if next(steps) == crash_at:
                raise Crash
            return result

        return run

    archivers = await tiers.archivers_store()
    archive = archivers.archive
    for owner, name in [(archive.objects, "put_if_absent"), (archive.catalogue, "add")]:
        monkeypatch.setattr(owner, name, crashing(getattr(owner, name)))
    monkeypatch.setattr(archivers.hot, "trim", crashing(archivers.hot.trim))
    histories = []
    for crash_at in count():
        steps = count()
        histories.append(ended(crash_at))
        await store(log, histories[-1])
        try:
            await sweep(archivers)
            break
        except Crash:
            assert [await datas(log, one) for one in histories] == [h.stored for h in histories]
    assert crash_at >= 6
    assert await all_datas(log) == [data for history in histories for data in history.stored]
    assert len((await everything(log.hot))[BOSSA]) == 1


async def test_archivers_that_race_each_other_and_play_leave_one_archive(tiers, log, monkeypatch):
    monkeypatch.setattr("kifu._eventstore.archive.archiver.SEGMENT_ENTRIES", 5)
    histories = [ended(number) for number in range(8)]
    await log.prepare("bossa")

    async def play():
        for history in histories:
            await store(log, history)
            assert await datas(log, history) == history.stored

    async def keep_sweeping(archivers):
        archived = 0
        while not playing.done():
            archived += (await sweep(archivers))[0]
            await asyncio.sleep(0.001)
        return archived + (await sweep(archivers))[0]

    rivals = [await tiers.archivers_store() for _ in range(3)]
    playing = asyncio.create_task(play())
    assert sum(await asyncio.gather(*map(keep_sweeping, rivals))) == 48
    await playing
    assert await all_datas(log) == [data for history in histories for data in history.stored]


async def test_a_copy_of_the_log_that_went_another_way_is_never_trimmed(tiers, log, archivers):
    await store(log, ended(1))
    archiver = Archiver(archivers, 0)
    epoch = await archiver.open_epoch()
    others = [LogEntry(ended(2).match_id, n, data) for n, data in enumerate(ended(2).stored, 1)]
    await archivers.archive.write(epoch, BOSSA, others)
    with pytest.raises(SegmentLost, match="has other entries than the log"):
        await sweep(archivers)
    assert (await archiver.trim(epoch, BOSSA)).entries == 0


class TestOnJetStream:
    @pytest.fixture
    def connect_log(self, nats_server):
        return nats_server.open_event_store

    async def test_only_the_archiver_may_purge_and_never_a_ledger(self, tiers, log):
        await store(log, ended(1))
        for user in (NATS_WRITER, NATS_READER, SEQUENCER):
            with pytest.raises(Denied):
                await (await tiers.open(user=user)).hot.trim(BOSSA, 2)
        await (await tiers.open(user=SEQUENCER)).ledgers.prepare("bossa")
        archivers = await tiers.open(user=ARCHIVER)
        with pytest.raises(StoreUnavailable, match="not permitted"):
            await archivers.ledgers.trim(BOSSA, 1)
        with pytest.raises(Denied):
            await archivers.append(ended(2).match_id, b"", 0)

    async def test_a_released_stream_is_archived_but_not_trimmed(self, nats_server, log, archivers):
        released = {"name": "kifu_bossa", "subjects": ["kifu.bossa.*"], "discard": "new"}
        released |= {"deny_delete": True, "deny_purge": True, "allow_direct": True}
        await nats_server.ask("$JS.API.STREAM.CREATE.kifu_bossa", released)
        await store(log, ended(1), ended(2))
        assert await sweep(archivers) == (12, 0)

    async def test_the_catalogue_is_asked_again_before_a_create_is_sent_again(
        self, tiers, log, archivers, monkeypatch
    ):
        slow, history = await tiers.open(), ended(1)
        await log.prepare("bossa")
        send = slow.hot._link.send

        async def lose_the_first(subject, *more):
            if subject.startswith("kifu.") and not await log.last_position(BOSSA):
                await store(log, history)
                await store(log, ended(2))
                await sweep(archivers)
                raise TryAgain("No answer.")
            return await send(subject, *more)

        monkeypatch.setattr(slow.hot._link, "send", lose_the_first)
        with pytest.raises(Conflict):
            await slow.append(history.match_id, history.stored[0], 0)
        assert await log.last_position(BOSSA) == 12

    async def test_a_move_and_a_look_for_news_ask_no_more_than_without_an_archive(
        self, log, trimmed, monkeypatch
    ):
        await store(log, waiting := running(9))
        asked, send = [], log.hot._link.send

        async def counting(subject, *more):
            asked.append(subject)
            return await send(subject, *more)

        monkeypatch.setattr(log.hot._link, "send", counting)
        monkeypatch.setattr(log, "archive", None)
        assert await log.append(waiting.match_id, b"move", 23) == 24
        assert await log.load(waiting.match_id, 24) == []
        assert len(asked) == 2
