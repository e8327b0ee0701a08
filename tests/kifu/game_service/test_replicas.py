"""Several game services on one log, called directly so that each call's replica can be chosen."""

import asyncio

import pytest

from kifu._errors import SetupError
from kifu._game_service.service import GameService
from kifu._games import load_game
from kifu._keyring import KeyFile, KeyRing
from kifu._runtime.settings import Settings
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Call, Caller, Submit
from kifu.v1.live_pb2 import Watch
from kifu.v1.requests_pb2 import GetMatchRequest, ListEntriesRequest
from tests.support.histories import RING, History, player, store
from tests.support.log_entries import until

BOSSA = load_game("bossa")


@pytest.fixture
async def replica(log, tmp_path):
    started = []

    async def start(ring=RING, **settings):
        ring.save(path := tmp_path / f"keys-{len(started)}.json")
        started.append(GameService(BOSSA, log, KeyFile(path, "bossa"), Settings(**settings)))
        await started[-1].start()
        return started[-1]

    yield start
    for service in started:
        await service.stop()


@pytest.fixture
async def history(log):
    history = History(BOSSA).fill()
    await store(log, history)
    return history


def call(history, seat=None, **kind):
    caller = None if seat is None else Caller(role=player(seat).role, id=player(seat).id)
    return Call(match_id=history.match_id, caller=caller, **kind)


def move(history, command_id, choice=0, **more):
    seat = history.match.turns[0].seat
    command = Command(move=BOSSA.moves.encode(history.legal_moves(seat)[choice]))
    return call(history, seat, submit=Submit(command_id=command_id, command=command, **more))


def look(history, **request):
    return call(history, get_match=GetMatchRequest(**request))


async def test_of_two_moves_for_one_turn_through_two_replicas_one_is_accepted(
    replica, history, log
):
    services = [await replica(), await replica()]
    for service in services:
        await service.answer(look(history))
    calls = [move(history, f"m{n}", n, expected_version=3) for n in (0, 1)]
    answers = await asyncio.gather(*(s.answer(c) for s, c in zip(services, calls, strict=True)))
    assert sorted(answer.error.reason for answer in answers) == ["", "stale_version"]
    assert len(await log.load(history.match_id)) == 4


async def test_a_repeat_gets_the_first_answer_from_any_replica_at_once(replica, history, log):
    services = [await replica(), await replica()]
    answers = await asyncio.gather(*(s.answer(move(history, "m")) for s in services * 3))
    assert answers[0].moved.version == 4
    assert all(answer == answers[0] for answer in answers)
    assert (await services[1].answer(move(history, "m", 1))).error.reason == "command_id_reused"
    assert len(await log.load(history.match_id)) == 4


async def test_a_create_that_loses_to_its_own_retry_shows_the_stored_commitment(replica, history):
    loser, created = await replica(), history.decisions[0]
    create = Submit(command_id="c1", command=created.entry.body.command)
    answers = [await loser.answer(one) for one in (call(history, 0, submit=create), look(history))]
    assert [answer.match.commitment for answer in answers] == [
        created.match.terms.commitment.hex()
    ] * 2


async def test_a_replica_that_is_behind_neither_refuses_nor_reads_from_memory(
    replica, history, log
):
    service = await replica()
    await service.answer(look(history))
    await store(log, history.play(1))
    assert (await service.answer(look(history))).match.version == 4
    await store(log, history.play(1))
    assert (await service.answer(move(history, "m"))).moved.version == 6


async def test_a_caller_who_knows_a_later_version_waits_for_it(replica, history, log):
    service = await replica()
    waiting = asyncio.ensure_future(service.answer(look(history, min_version=4)))
    await asyncio.sleep(0)
    await store(log, history.play(1))
    assert (await waiting).match.version == 4


async def test_a_history_that_the_log_does_not_have_is_a_clear_error(replica, history):
    service = await replica()
    past_the_end, other = ListEntriesRequest(after=9), ListEntriesRequest(after=2, hash="ab" * 32)
    calls = [call(history, list_entries=past_the_end), call(history, list_entries=other)]
    calls += [look(history, min_version=9), call(history, follow=Watch(after=9))]
    for answer in await asyncio.gather(*(service.answer(one, print) for one in calls)):
        assert (answer.error.code, answer.error.reason) == ("ABORTED", "history_diverged")


@pytest.mark.parametrize("cache", [{}, {"cache_bytes": 1}, {"cache_matches": 1}])
async def test_a_follower_is_pushed_what_another_replica_appends(replica, history, log, cache):
    service, pushes = await replica(**cache), asyncio.Queue()
    await service.answer(call(history, follow=Watch(after=3)), pushes.put_nowait)
    await store(log, history.play())
    versions = [(await pushes.get()).version for _ in history.stored[3:]]
    assert versions == list(range(4, len(history.stored) + 1))


async def test_play_goes_on_with_no_cache_at_all(replica, history):
    service = await replica(cache_bytes=1)
    first = await service.answer(move(history, "m"))
    assert first.moved.version == 4
    assert await service.answer(move(history, "m")) == first


@pytest.mark.parametrize("damage", [lambda data: b"\xff" + data, lambda data: data[:-1] + b"?"])
async def test_a_damaged_entry_sets_that_one_match_aside(replica, history, log, damage):
    broken = History(BOSSA, 1).fill()
    broken.stored[1] = damage(broken.stored[1])
    await store(log, broken)
    service = await replica()
    for one in (look(broken), move(broken, "m")):
        assert (await service.answer(one)).error.reason == "match_damaged"
    assert len(await log.load(broken.match_id)) == 3
    assert (await service.answer(move(history, "m"))).moved.version == 4


async def test_another_key_ring_is_refused_at_start_up(replica, history):
    with pytest.raises(SetupError, match="is not the one that the log of bossa was written with"):
        await replica(KeyRing.new())


@pytest.mark.parametrize("match_id", ["bossa-*", "bossa->", "kakomist-" + "0" * 32, ""])
async def test_only_a_well_formed_id_of_its_own_game_reaches_the_log(replica, history, match_id):
    answer = await (await replica()).answer(Call(match_id=match_id, get_match={}))
    assert answer.error.reason == "no_such_match"


async def test_calls_past_the_limit_are_refused_at_once_and_service_recovers(replica, history):
    service = await replica(max_pending_calls=2)
    answers = await asyncio.gather(*(service.answer(move(history, "m")) for _ in range(5)))
    assert [answer.error.reason for answer in answers] == ["", "", *["overloaded"] * 3]
    assert (await service.answer(look(history))).match.version == 4


async def test_a_replica_follows_only_partitions_in_use_and_misses_nothing_on_its_return(
    connect_log, tmp_path, monkeypatch
):
    monkeypatch.setattr("kifu._game_service.tail._UNUSED_SECONDS", 0.2)
    RING.save(keys := tmp_path / "keys.json")
    async with await connect_log(partitions=8) as log:
        await store(log, history := History(BOSSA).fill())
        one, other = (GameService(BOSSA, log, KeyFile(keys, "bossa"), Settings()) for _ in "ab")

        def followed():
            return [place.partition for place in one._tail._places if place.bell]

        try:
            await asyncio.gather(one.start(), other.start())
            assert followed() == []
            await one.answer(look(history))
            await until(lambda: not followed())
            assert (await other.answer(move(history, "m"))).moved.version == 4
            pushes = []
            answer = await one.answer(call(history, follow=Watch(after=3)), pushes.append)
            assert answer.backlog.version == 4
            await asyncio.sleep(0.4)
            assert followed() == [await log.partition_of(history.match_id)]
            resign = Submit(command_id="r", command=Command(resign={}))
            await other.answer(call(history, 0, submit=resign))
            await until(lambda: [push.version for push in pushes] == [5])
        finally:
            await asyncio.gather(one.stop(), other.stop())
