"""Every creation and ending gets one leaf, whatever copies, crashes and damage do."""

import asyncio
import itertools
import sqlite3
from contextlib import AsyncExitStack, closing
from dataclasses import replace

import pytest

from kifu._eventstore import LogEntry, Partition, StoreUnavailable, reading
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._keyring import SEQUENCER, KeyFile
from kifu._ledger.batches import extend, latest_batch, leaves_in, read_batches
from kifu._ledger.checkpoints import verify
from kifu._ledger.leaves import CREATED, ENDED
from kifu._ledger.tree import Frontier
from kifu_bossa import GAME as BOSSA
from kifu_sequencer import Sequencer, writer
from tests.kifu_projection.scenes import decided, eventually, put
from tests.kifu_workers.site import metric
from tests.support import histories
from tests.support.histories import RING, History
from tests.support.ledgers import leaves_of, running_sequencer, sequence


async def head_of(store):
    """Once each batch is seen to give its signed checkpoint."""
    tree = Frontier()
    async for batch in read_batches(store, "bossa"):
        extend(tree, batch)
        head = verify(batch.body.note, batch.body.keys)
    return head


async def has_size(store, size):
    return (head := await latest_batch(store, "bossa")) and head.body.size >= size


async def test_stored_matches_get_their_leaves_in_order_and_a_restart_adds_none(store):
    slow, old, waiting = History(BOSSA, 0).fill(), decided(1, 1, 2, rated=True), History(BOSSA, 2)
    for history in (slow, old, waiting):
        await put(store, history)
    await sequence(store)
    await put(store, slow.play(2).resign(0))
    await sequence(store)
    before = await store.ledgers.last_position(Partition("bossa"))
    await sequence(store)

    assert await store.ledgers.last_position(Partition("bossa")) == before
    wanted = [(CREATED, slow), (CREATED, old), (ENDED, old), (CREATED, waiting), (ENDED, slow)]
    assert await leaves_of(store) == [(kind, history.match_id) for kind, history in wanted]
    leaves = [leaf async for batch in read_batches(store, "bossa") for _, leaf in leaves_in(batch)]
    for leaf, (kind, history) in zip(leaves, wanted, strict=True):
        entry = history.decisions[0 if kind == CREATED else -1].entry
        assert (leaf.version, leaf.hash) == (entry.body.version, entry.hash)
    assert (await head_of(store))[:2] == (f"kifu/{RING.id}/bossa", 5)
    assert metric("kifu_ledger_size", game="bossa") == 5
    assert metric("kifu_ledger_lag_entries", game="bossa", partition="0") == 0


async def test_a_match_of_lifecycle_1_that_ends_after_a_restart_still_counts(store):
    history = History(BOSSA, rated=True, lifecycle_version=1).fill()
    await put(store, history)
    await sequence(store)
    await put(store, history.resign(0))
    await sequence(store)
    ((_, leaf),) = leaves_in(await latest_batch(store, "bossa"))
    assert (leaf.ended.counts, [one.place for one in leaf.ended.placings]) == (True, [2, 1])


async def test_three_copies_act_once(log, connect_log, monkeypatch):
    monkeypatch.setattr(writer, "_STAND_BACK_SECONDS", 0.01)
    monkeypatch.setattr(writer, "_BATCH_BYTES", 300)
    login = {} if isinstance(log, SqliteEventStore) else {"user": SEQUENCER}
    matches = [decided(n, 1, 2) for n in range(20)]
    await histories.store(log, *matches[:8])
    async with AsyncExitStack() as stack:
        stores = [await stack.enter_async_context(await connect_log(**login)) for _ in range(3)]
        await asyncio.gather(*(stack.enter_async_context(running_sequencer(s)) for s in stores))
        for match in matches[8:]:
            await histories.store(log, match)
        await eventually(lambda: has_size(log, 40), "the leaves")
    wanted = [(kind, match.match_id) for match in matches for kind in (CREATED, ENDED)]
    assert sorted(await leaves_of(log)) == sorted(wanted)
    assert (await head_of(log)).size == 40


def interrupt(monkeypatch, store, step, landed, fault):
    """Has `fault` strike at one of the sequencer's writes, before it or after it."""
    steps = itertools.count()

    def guarded(write):
        async def write_or_fail(*arguments, **more):
            struck = next(steps) == step
            result = await write(*arguments, **more) if landed or not struck else None
            return await fault() if struck else result

        return write_or_fail

    for part, name in itertools.product((store.ledgers, store.registers), ("prepare", "append")):
        monkeypatch.setattr(part, name, guarded(getattr(part, name)))


@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("crash", [False, True])
async def test_a_crash_or_a_lost_answer_at_any_write_gives_the_same_ledger(
    tmp_path, monkeypatch, crash, landed
):
    monkeypatch.setattr(writer, "_BATCH_BYTES", 400)
    monkeypatch.setattr(writer, "pause_before", lambda _: 0)
    matches, heads = [decided(n, 1, 2, rated=n % 2 == 0) for n in range(4)], set()
    RING.save(keys := tmp_path / "keys.json")
    for step in itertools.count():
        struck = []

        async def fault(struck=struck):
            struck.append(True)
            if crash:
                await asyncio.Future()
            raise StoreUnavailable

        async with SqliteEventStore(tmp_path / f"{step}.db") as store:

            async def stuck_or_done(store=store, struck=struck):
                return (crash and struck) or await has_size(store, 8)

            await put(store, *matches)
            with monkeypatch.context() as patch:
                interrupt(patch, store, step, landed, fault)
                await (first := Sequencer(store, KeyFile(keys, SEQUENCER))).start()
                await eventually(stuck_or_done, "the sequencer")
                await first.stop()
            await sequence(store)
            heads.add(await head_of(store))
        if not struck:
            break
    assert step > 5
    assert [head.size for head in heads] == [8]


async def test_a_damaged_entry_holds_up_no_other_match(store):
    damaged, sound = decided(0, 1, 2), decided(1, 1, 2)
    damaged.stored[-1] = b"\xff" * 9
    await put(store, damaged, sound)
    await sequence(store)
    assert [match_id for kind, match_id in await leaves_of(store) if kind == ENDED] == [
        sound.match_id
    ]


async def test_the_place_is_saved_after_many_entries_with_no_leaf(store, monkeypatch):
    monkeypatch.setattr(writer, "_MOST_UNSAVED", 5)
    await put(store, history := History(BOSSA).fill())
    await sequence(store)
    batches = []
    for _ in range(2):
        await put(store, history.play(3))
        await sequence(store)
        batches.append(await store.ledgers.last_position(Partition("bossa")))
    assert (batches, len(await leaves_of(store))) == ([2, 3], 1)


async def test_the_first_key_goes_on_signing_after_a_rotation(store):
    await put(store, decided(0, 1, 2))
    await sequence(store)
    first = (await latest_batch(store, "bossa")).body.keys[:]
    await put(store, decided(1, 1, 2))
    await sequence(store, RING.rotated(0))
    head = (await latest_batch(store, "bossa")).body
    assert head.keys[:1] == first
    assert [verify(head.note, [key]).size for key in head.keys] == [4, 4]


async def assert_stalls(store, words, ring=RING):
    before = await leaves_of(store)
    async with running_sequencer(store, ring) as sequencer:
        assert words in sequencer.unready()
        assert metric("kifu_ledger_stalled", game="bossa") == 1
    assert await leaves_of(store) == before


async def test_another_deployments_keys_sign_nothing(store):
    await put(store, decided(0, 1, 2))
    await sequence(store)
    await put(store, decided(1, 1, 2))
    await assert_stalls(store, "key file is this deployment's", replace(RING, id="00000002"))


async def test_a_ledger_that_was_deleted_is_not_made_again(store, tmp_path):
    await put(store, decided(0, 1, 2))
    await sequence(store)
    with closing(sqlite3.connect(tmp_path / "log.db")) as db, db:
        named = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'ledger%'"
        for (table,) in db.execute(named).fetchall():
            db.execute(f'DELETE FROM "{table}"')
    await assert_stalls(store, "is gone, and is never made again")


@pytest.mark.parametrize("others", [0, 2])
async def test_a_log_that_has_lost_what_the_ledger_names_is_not_sequenced(
    store, tmp_path, monkeypatch, others
):
    monkeypatch.setattr(reading, "_DOUBT_SECONDS", 0)
    await put(store, decided(0, 1, 2))
    await sequence(store)
    async with SqliteEventStore(tmp_path / "other.db") as other:
        await other.prepare("bossa")
        await put(other, *(decided(1 + n, 2, 1) for n in range(others)))
        await other.ledgers.prepare("bossa")
        await other.ledgers.restore(
            Partition("bossa"), await store.ledgers.read(Partition("bossa"), 0, 9)
        )
        await assert_stalls(other, "which its ledger has reached")


async def test_a_damaged_head_is_named_and_not_built_on(store):
    await put(store, decided(0, 1, 2))
    await sequence(store)
    (last,) = await store.ledgers.read(Partition("bossa"), 1, 1)
    await store.ledgers.restore(Partition("bossa"), [LogEntry(last.match_id, 3, last.data[:-60])])
    await put(store, decided(1, 1, 2))
    async with running_sequencer(store) as sequencer:
        assert "damaged at batch 3" in sequencer.unready()
    assert await store.ledgers.last_position(Partition("bossa")) == 3


async def test_rival_copies_give_each_match_of_every_partition_its_two_leaves(tmp_path):
    matches = [decided(n, 1, 2) for n in range(40)]
    async with SqliteEventStore(tmp_path / "parts.db", partitions=4) as log:
        await put(log, *matches[:10])
        await sequence(log)
        async with running_sequencer(log), running_sequencer(log):
            for match in matches[10:]:
                await put(log, match)
                await asyncio.sleep(0.01)
            await eventually(lambda: has_size(log, 80), "every leaf")
        await sequence(log)
        leaves = await leaves_of(log)
        for match in matches:
            assert [kind for kind, one in leaves if one == match.match_id] == [CREATED, ENDED]
        reached = (await latest_batch(log, "bossa")).reached
        ends = [await log.last_position(one) for one in await log.partitions()]
        assert [(one.partition, one.position) for one in reached] == list(enumerate(ends))
