import random
from functools import partial

import pytest
from sqlalchemy import event

from kifu._domain.entry import turns_of
from kifu._eventstore import Partition
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_PLAYING
from kifu_bossa import GAME as BOSSA
from kifu_projection import match_store, projector
from kifu_projection.generations import Overtaken, ensure_live, live_checkpoints
from kifu_projection.projector import Projector
from tests.kifu_projection.scenes import assert_equal_to_a_fresh_fold, decided, listed, put
from tests.support.histories import HOST, History, played


def changed(change):
    def damage(data):
        body = EntryBody.FromString(StoredEntry.FromString(data).body)
        change(body)
        return StoredEntry(body=body.SerializeToString()).SerializeToString()

    return damage


def with_events(*lifecycle):
    return changed(lambda body: [body.events.add(lifecycle=each) for each in lifecycle])


DAMAGE = {
    "its bytes are not an entry": lambda data: data[:-3],
    "is version 9": changed(lambda body: setattr(body, "version", 9)),
    "does not follow on": changed(lambda body: setattr(body, "previous_hash", bytes(32))),
    "another match": changed(lambda body: setattr(body, "match_id", "bossa-" + "0" * 32)),
    "its time": changed(lambda body: setattr(body, "time_ms", 2**62)),
    "a deadline": changed(lambda body: setattr(turns_of(body)[0], "deadline_ms", -1)),
    "names seat 7": with_events({"seat_resigned": {"seat": 0}}, {"seat_resigned": {"seat": 7}}),
    "no known kind": with_events({"match_ended": {}}),
    "sets out seats": with_events({"match_created": {"seats": [{}]}}),
}


@pytest.mark.parametrize("why", DAMAGE)
async def test_a_bad_entry_stops_its_own_match_and_no_other(project, queries, why):
    bad, good = History(BOSSA, 0).fill().play(3).resign(0), played(BOSSA, 1)
    bad.stored[4] = DAMAGE[why](bad.stored[4])
    (fault,) = await project(bad, good, batch=3)
    assert (fault.match_id, fault.position) == (bad.match_id, 9)
    assert fault.why.startswith("version 5: ")
    assert why in fault.why
    found = {match.match_id: match for match in await listed(queries)}
    stopped = found[bad.match_id]
    assert (stopped.version, stopped.status) == (4, STATUS_PLAYING)
    assert not any(seat.resigned for seat in stopped.seats)
    assert found[good.match_id].status == STATUS_ENDED
    assert not (await queries.list_unfinished(ListUnfinishedRequest(game="bossa"))).matches


async def test_a_match_stays_aside_after_a_restart(database_url, project, queries, file_log):
    history = History(BOSSA).fill()
    sound = history.stored[:]
    history.stored = [*sound[:2], b"\xff"]
    assert len(await project(history)) == 1
    history.stored.append(sound[2])
    assert await project(history) == []
    assert [match.version for match in await listed(queries)] == [2]
    await assert_equal_to_a_fresh_fold(database_url, file_log)


@pytest.mark.parametrize(
    ("why", "damage"),
    [
        ("does not create", changed(lambda body: body.ClearField("header"))),
        ("does not create", changed(lambda body: body.ClearField("events"))),
        ("later Kifu", changed(lambda body: setattr(body.header, "lifecycle_version", 9))),
    ],
)
async def test_a_match_whose_first_entry_is_bad_is_not_listed(project, queries, why, damage):
    history = History(BOSSA).fill()
    history.stored[0] = damage(history.stored[0])
    (fault,) = await project(history, batch=1)
    assert why in fault.why
    assert await listed(queries, HOST) == []


async def test_a_match_that_is_stored_twice_counts_once(project, url, file_log):
    history = decided(0, 1, 2, rated=True)
    await project(history)
    history.stored *= 2
    (fault,) = await project(history)
    # A second entry 1 alone is passed over, since a late create can leave one.
    assert fault.why == "version 5: the entry in its place is version 2"
    await assert_equal_to_a_fresh_fold(url, file_log)


async def test_no_damage_to_bytes_stops_the_fold(database_url, project, queries, file_log):
    pick = random.Random(1)
    histories = [decided(n, n % 3, 3 + n % 2, rated=True, move_seconds=9) for n in range(300)]
    for history in histories:
        at = pick.randrange(4)
        data = bytearray(history.stored[at])
        data[pick.randrange(len(data))] = pick.choice([0, 255, pick.randrange(256)])
        history.stored[at] = bytes(data)
    assert len(await project(*histories, batch=100)) > 200
    assert len(await listed(queries, HOST)) > 200
    await assert_equal_to_a_fresh_fold(database_url, file_log)


@pytest.mark.parametrize("batch", [1, 7])
async def test_neither_batches_nor_the_cache_change_the_rows(
    project, url, file_log, monkeypatch, batch
):
    monkeypatch.setattr(projector, "_MOST_CACHED", 2)
    whole = [played(BOSSA, n, rated=True) for n in range(4)]
    await project(*whole, History(BOSSA, 8).fill().play(2), History(BOSSA, 9), batch=batch)
    await assert_equal_to_a_fresh_fold(url, file_log)


async def start_of(database, log, *histories):
    await put(log, *histories)
    return await database.write(partial(ensure_live, partition=Partition("bossa"))), await log.read(
        Partition("bossa"), 0, 999
    )


async def test_a_second_copy_with_the_same_batch_writes_nothing(database_url, database, file_log):
    start, batch = await start_of(database, file_log, decided(0, 1, 2, rated=True))
    await Projector(database, start).apply(batch)
    with pytest.raises(Overtaken):
        await Projector(database, start).apply(batch)
    await assert_equal_to_a_fresh_fold(database_url, file_log)


async def test_the_checkpoint_does_not_move_without_its_rows(
    database_url, database, file_log, queries, monkeypatch
):
    start, batch = await start_of(database, file_log, decided(0, 1, 2, rated=True))
    monkeypatch.setattr(match_store, "save_listings", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await Projector(database, start).apply(batch)
    assert await database.read(live_checkpoints) == {Partition("bossa"): start}
    assert await listed(queries) == []


async def test_a_batch_of_moves_in_known_matches_is_two_statements(database, file_log):
    start, entries = await start_of(
        database, file_log, *(History(BOSSA, n).fill().play(3) for n in range(8))
    )
    folding, statements = Projector(database, start), []
    await folding.apply(entries[:24])
    event.listen(database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    await folding.apply(entries[24:])
    assert [statement.split()[0] for statement in statements] == ["BEGIN", "UPDATE", "INSERT"]
