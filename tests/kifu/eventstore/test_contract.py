"""What the log promises, on both back ends, with and without an archive."""

import asyncio

import pytest

from kifu._errors import Refusal
from kifu._eventstore import Conflict, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.contract import PAGE_BYTES
from tests.support.archives import Tiers, sweep
from tests.support.log_entries import GAME, append_all, match, read_all

A, B = match(1), match(2)


@pytest.fixture(params=["alone", "with an archive"])
async def connect_log(request, connect_log, tmp_path):
    """With an archive, all that may be trimmed is trimmed before a read, or during it."""

    def sweeping_first(read):
        async def run(*arguments):
            if not turns.locked():
                async with turns:
                    await sweep(archivers)
            return await read(*arguments)

        return run

    async def connect(**options):
        log = await tiers.open(**options)
        log.load, log.read = sweeping_first(log.load), sweeping_first(log.read)
        return log

    if request.param == "alone":
        yield connect_log
        return
    async with Tiers(connect_log, tmp_path) as tiers:
        archivers, turns = await tiers.archivers_store(), asyncio.Lock()
        yield connect


@pytest.fixture
async def log(log):
    await log.prepare(GAME)
    return log


async def test_positions_count_from_one_within_each_game(log):
    await log.prepare("other_game")
    assert await log.append(A, b"a1", 0) == 1
    assert await log.append(B, b"b1", 0) == 2
    assert await log.append(match(1, "other_game"), b"c1", 0) == 1
    assert await log.append(A, b"a2", 1) == 3
    assert await log.read(Partition(GAME), 0, 10) == [(A, 1, b"a1"), (B, 2, b"b1"), (A, 3, b"a2")]
    assert await log.last_position(Partition(GAME)) == 3
    assert await log.last_position(Partition("other_game")) == 1
    assert await log.games() == sorted([GAME, "other_game"])


async def test_load_gives_one_match_past_a_position(log):
    await log.append(A, b"a1", 0)
    await log.append(B, b"b1", 0)
    await log.append(A, b"a2", 1)
    assert await log.load(A) == [LogEntry(A, 1, b"a1"), LogEntry(A, 3, b"a2")]
    assert await log.load(A, 1) == await log.load(A, 2) == [LogEntry(A, 3, b"a2")]
    assert await log.load(A, 3) == await log.load(A, 99) == await log.load(match(3)) == []


async def test_an_append_must_name_the_last_entry_of_its_match(log):
    await append_all(log, A, [b"a1", b"a2"])
    await log.append(B, b"b1", 0)
    for match_id, after in [(A, 0), (A, 1), (A, 3), (A, 99), (match(3), 1), (match(3), 3)]:
        with pytest.raises(Conflict):
            await log.append(match_id, b"refused", after)
    assert await log.append(A, b"a3", 2) == 4


async def test_an_append_without_a_real_position_is_never_sent(log):
    for after in ["", None, -1, True, 1.0, "0", 2**64]:
        with pytest.raises(ValueError, match="not a position"):
            await log.append(A, b"a1", after)
    assert await log.last_position(Partition(GAME)) == 0


async def test_only_ids_become_subjects_and_tables(log):
    await log.append(A, b"a1", 0)
    for match_id in [f"{GAME}-*", f"{GAME}->", A + "\n", A.upper(), f"*-{'0' * 32}", ""]:
        for call in (log.load(match_id), log.append(match_id, b"x", 0)):
            with pytest.raises(Refusal, match="no such match"):
                await call
    for game in ["*", "a.b", "a b", "x;--", ""]:
        for call in (
            log.prepare(game),
            log.read(Partition(game), 0, 1),
            log.last_position(Partition(game)),
        ):
            with pytest.raises(Refusal, match="no such game"):
                await call


async def test_a_game_that_was_never_prepared_has_no_entries(log):
    assert await log.read(Partition("unknown"), 0, 10) == []
    assert await log.load(match(1, "unknown")) == []
    assert await log.last_position(Partition("unknown")) == 0
    assert await log.games() == [GAME]


async def test_a_game_that_was_never_prepared_takes_no_entries(connect_log):
    async with await connect_log(seconds=0.2) as log:
        with pytest.raises(StoreUnavailable):
            await log.append(A, b"a1", 0)


async def test_bytes_come_back_unchanged(log):
    samples = [b"", b"\r\n", b"NATS/1.0 404\r\n\r\n", bytes(range(256)), b"\xff" * 512 * 1024]
    await append_all(log, A, samples)
    assert [entry.data for entry in await log.load(A)] == samples
    assert [entry.data for entry in await read_all(log)] == samples


async def test_reads_are_paged_by_count(log):
    await append_all(log, A, [b"x"] * 5)
    for after, limit, positions in [(0, 2, [1, 2]), (2, 1, [3]), (3, 9, [4, 5]), (5, 9, [])]:
        assert [
            entry.position for entry in await log.read(Partition(GAME), after, limit)
        ] == positions
    assert await log.read(Partition(GAME), 0, 0) == await log.read(Partition(GAME), 99, 9) == []


async def test_reads_are_paged_by_size_but_a_load_is_whole(log):
    large = [bytes([n]) * (PAGE_BYTES // 8) for n in range(10)]
    await append_all(log, A, large)
    assert 0 < len(await log.read(Partition(GAME), 0, 100)) <= 8
    assert [entry.data for entry in await read_all(log)] == large
    assert [entry.data for entry in await log.load(A)] == large


async def test_one_of_many_racing_writers_wins_each_turn(log, connect_log):
    async with await connect_log() as rival:
        after, winners = 0, []
        for turn in range(10):
            tries = [(w, f"{turn}/{n}".encode()) for n, w in enumerate([log, rival] * 4)]
            outcomes = await asyncio.gather(
                *(writer.append(A, data, after) for writer, data in tries), return_exceptions=True
            )
            (won,) = [n for n, outcome in enumerate(outcomes) if not isinstance(outcome, Conflict)]
            after = outcomes[won]
            winners.append(LogEntry(A, after, tries[won][1]))
        assert await log.load(A) == await rival.load(A) == winners


async def test_many_matches_at_once_leave_no_gap(log):
    written = await asyncio.gather(*(append_all(log, match(n), [b"1", b"2"]) for n in range(250)))
    assert await asyncio.gather(*(log.load(match(n)) for n in range(250))) == written
    everything = sorted((entry for entries in written for entry in entries), key=lambda e: e[1])
    assert [entry.position for entry in everything] == list(range(1, 501))
    assert await read_all(log) == everything


async def test_a_cancelled_append_harms_no_other(log):
    first, second = (asyncio.create_task(log.append(m, b"x", 0)) for m in (A, B))
    await asyncio.sleep(0)
    first.cancel()
    position = await second
    assert await log.load(B) == [LogEntry(B, position, b"x")]


async def test_closing_finishes_appends_and_keeps_them(log, connect_log):
    appending = asyncio.create_task(log.append(A, b"a1", 0))
    await asyncio.sleep(0)
    await log.close()
    assert await appending == 1
    for call in (log.append(A, b"a2", 1), log.load(A), log.read(Partition(GAME), 0, 1)):
        with pytest.raises(StoreUnavailable):
            await call
    async with await connect_log() as reopened:
        await reopened.prepare(GAME)
        assert await reopened.load(A) == [LogEntry(A, 1, b"a1")]


async def test_restored_entries_keep_their_positions_and_play_goes_on(log):
    entries = [LogEntry(A if n % 50 else B, n, b"%d" % n) for n in range(1, 1101)]
    await log.restore(Partition(GAME), entries[:300])
    await log.restore(Partition(GAME), [])
    await log.restore(Partition(GAME), entries[300:])
    assert await read_all(log) == entries
    assert await log.load(A) == [entry for entry in entries if entry.match_id == A]
    assert await log.append(A, b"next", 1099) == 1101


async def test_restore_refuses_entries_that_would_land_elsewhere(log):
    await log.append(A, b"a1", 0)
    for position in (1, 3):
        with pytest.raises(Conflict):
            await log.restore(Partition(GAME), [LogEntry(B, position, b"b")])
    with pytest.raises(ValueError, match="does not follow on"):
        await log.restore(Partition(GAME), [LogEntry(B, 2, b"b"), LogEntry(B, 4, b"b")])
    with pytest.raises(ValueError, match="is not a match of"):
        await log.restore(Partition(GAME), [LogEntry(match(1, "other"), 2, b"b")])
    assert await log.last_position(Partition(GAME)) == 1
