"""The log while NATS is killed, frozen, or loses its leader."""

import asyncio
import contextlib
import itertools
import ssl

import pytest

from kifu._eventstore import Conflict, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.follow import follow
from kifu._keyring import NATS_READER
from tests.support.certificates import make_certificates
from tests.support.log_entries import GAME, append_all, match, read_all, until
from tests.support.nats import LocalNats, NatsCluster

A = match(1)


@pytest.fixture
def nats(tmp_path):
    with LocalNats(tmp_path) as server:
        yield server


async def test_appends_and_followers_carry_on_after_a_restart(nats):
    async with (
        await nats.open_event_store() as log,
        await nats.open_event_store(NATS_READER) as reader,
    ):
        await log.prepare(GAME)
        before = await append_all(log, A, [b"a1", b"a2"])
        batches = follow(reader, Partition(GAME), 0)
        assert await anext(batches) == before
        nats.kill()
        appending = asyncio.create_task(log.append(A, b"a3", 2))
        following = asyncio.ensure_future(anext(batches))
        await asyncio.to_thread(nats.start)
        assert await appending == 3
        assert await following == [(A, 3, b"a3")]
        assert await log.load(A) == [*before, (A, 3, b"a3")]


async def test_an_outage_is_never_taken_for_an_empty_log(nats):
    async with await nats.open_event_store() as patient:
        await patient.prepare(GAME)
    async with await nats.open_event_store(seconds=0.2) as log:
        nats.kill()
        calls = [log.append(A, b"a1", 0), log.load(A), log.read(Partition(GAME), 0, 1), log.games()]
        outcomes = await asyncio.gather(
            *calls, log.last_position(Partition(GAME)), return_exceptions=True
        )
    assert [type(outcome) for outcome in outcomes] == [StoreUnavailable] * 5


async def test_a_flood_of_appends_waits_its_turn_outside_the_server(nats):
    async with await nats.open_event_store() as log:
        await log.prepare(GAME)
        nats.pause()
        flood = asyncio.gather(*(log.append(match(n), b"x", 0) for n in range(1000)))
        await until(lambda: log._link._asked)
        unanswered = len(log._link._asked)
        nats.resume()
        assert sorted(await flood) == list(range(1, 1001))
    assert unanswered == 256


async def test_an_append_that_is_sent_twice_lands_once_and_succeeds(nats):
    async with await nats.open_event_store() as log:
        await log.prepare(GAME)
        sent = log._link._client.stats
        before = sent["out_msgs"]
        nats.pause()
        appending = asyncio.create_task(log.append(A, b"a1", 0))
        await until(lambda: sent["out_msgs"] >= before + 2)
        nats.resume()
        assert await appending == 1
        assert await read_all(log) == [(A, 1, b"a1")]


async def test_a_tail_check_with_nothing_new_is_one_request(nats):
    async with await nats.open_event_store() as log:
        await log.prepare(GAME)
        await append_all(log, A, [b"x"] * 20)
        sent = log._link._client.stats
        for after, requests in [(20, 1), (0, 2)]:
            before = sent["out_msgs"]
            assert len(await log.load(A, after)) == 20 - after
            assert sent["out_msgs"] - before == requests


@pytest.mark.parametrize("lost", [slice(0, -1), slice(1, 2), slice(-2, -1)])
async def test_a_load_is_whole_when_a_replicas_answer_is_not(nats, monkeypatch, lost):
    async with await nats.open_event_store() as log:
        await log.prepare(GAME)
        entries = await append_all(log, A, [b"a1", b"", b"a3", b"a4"])
        ask = log._link.ask_for_parts

        async def ask_and_lose(*request):
            parts = await ask(*request)
            del parts[lost]
            return parts

        monkeypatch.setattr(log._link, "ask_for_parts", ask_and_lose)
        assert await log.load(A) == entries


async def test_a_restore_goes_on_after_a_restart(nats):
    entries = [LogEntry(match(n % 7), n, b"%d" % n) for n in range(1, 1001)]
    async with await nats.open_event_store() as log:
        await log.prepare(GAME)
        restoring = asyncio.create_task(log.restore(Partition(GAME), entries))
        while not await log.last_position(Partition(GAME)):
            pass
        nats.kill()
        await asyncio.to_thread(nats.start)
        await restoring
        assert await read_all(log) == entries


@pytest.mark.heavy
async def test_racing_writers_lose_nothing_when_the_leader_is_killed_or_frozen(tmp_path):
    # Side by side, since most of the time goes on waiting for elections.
    async with asyncio.TaskGroup() as clusters:
        for fault in ("kill", "pause"):
            clusters.create_task(race_through(fault, tmp_path / fault))


async def race_through(fault, folder):
    acknowledged, refused = [], set()
    stop = asyncio.Event()

    async def race(log, name, match_id):
        after = 0
        for attempt in itertools.count():
            data = f"{name} {match_id} {attempt} after {after}".encode()
            try:
                after = await log.append(match_id, data, after)
                acknowledged.append(LogEntry(match_id, after, data))
            except Conflict:
                refused.add(data)
                for entry in await log.load(match_id, after):
                    after = entry.position
            if stop.is_set():
                return
            await asyncio.sleep(0.005)

    async def progress():
        goal = len(acknowledged) + 100
        await until(lambda: len(acknowledged) >= goal or any(racer.done() for racer in racers))

    with NatsCluster(folder) as cluster:
        async with await cluster.open_event_store() as one, await cluster.open_event_store() as two:
            await asyncio.gather(one.prepare(GAME), two.prepare(GAME))
            racers = [
                asyncio.create_task(race(log, name, match(n)))
                for name, log in [("one", one), ("two", two)]
                for n in range(4)
            ]
            await progress()
            leader = await cluster.leader(GAME)
            getattr(leader, fault)()
            await progress()
            await asyncio.to_thread(leader.start if fault == "kill" else leader.resume)
            await progress()
            stop.set()
            await asyncio.gather(*racers)

            acknowledged.sort(key=lambda entry: entry.position)
            followed = []
            async with contextlib.aclosing(follow(two, Partition(GAME), 0)) as batches:
                while len(followed) < len(acknowledged):
                    followed += await anext(batches)
            assert followed == acknowledged
            assert await one.last_position(Partition(GAME)) == len(acknowledged)
            assert refused
            for n in range(4):
                history = await one.load(match(n))
                assert history == [entry for entry in acknowledged if entry.match_id == match(n)]
                conditions = [int(entry.data.split()[-1]) for entry in history]
                assert conditions == [0, *(entry.position for entry in history[:-1])]


@pytest.mark.heavy
async def test_a_cluster_takes_a_restore_over_tls(tmp_path):
    files = make_certificates(tmp_path)
    entries = [LogEntry(match(n % 7), n, b"%d" % n) for n in range(1, 301)]
    with NatsCluster(tmp_path, **files._asdict()) as cluster:
        trust = ssl.create_default_context(cafile=files.tls_ca)
        async with await cluster.open_event_store(tls=trust) as log:
            await log.prepare(GAME)
            await log.restore(Partition(GAME), entries)
            assert await log.load(match(1)) == entries[::7]
            assert await log.games() == [GAME]
            assert (
                await log.read(Partition("unknown"), 0, 1)
                == await log.load(match(1, "unknown"))
                == []
            )


@pytest.mark.heavy
async def test_a_replaced_leader_that_answers_first_cannot_deny_a_match(tmp_path, monkeypatch):
    denials = [
        b'{"error": {"code": 404, "err_code": 10037, "description": "no message found"}}'
    ] * 2
    with NatsCluster(tmp_path) as cluster:
        async with await cluster.open_event_store() as log:
            await log.prepare(GAME)
            stored, ask = await append_all(log, A, [b"a1"]), log._link.ask

            async def overtaken(subject, *more):
                return (
                    denials.pop() if denials and "MSG.GET" in subject else await ask(subject, *more)
                )

            monkeypatch.setattr(log._link, "ask", overtaken)
            assert await log.load(A) == stored
            assert not denials
            assert await log.load(match(2)) == []
