"""A voiding comes after its match's ending, and happens once."""

import asyncio

import pytest

from kifu._errors import Code, Refusal
from kifu._eventstore import StoreUnavailable
from kifu._ledger.leaves import CREATED, ENDED, VOIDED
from kifu_bossa import GAME as BOSSA
from kifu_sequencer import writer
from tests.kifu_projection.scenes import decided, put
from tests.support.histories import HOST, History
from tests.support.ledgers import leaves_of, running_sequencer, sequence, void, void_order


async def kinds(store):
    return [kind for kind, _ in await leaves_of(store)]


@pytest.mark.parametrize("lifecycle_version", [1, 2])
async def test_a_repeat_gets_the_same_answer_and_another_command_is_refused(
    store, lifecycle_version
):
    await put(store, match := decided(0, 1, 2, lifecycle_version=lifecycle_version))
    order = void_order(match.match_id, note="Collusion")
    async with running_sequencer(store) as sequencer:
        done = await sequencer.void_match(order)
    assert (done.index, done.actor.id, done.note) == (2, HOST.id, "Collusion")
    async with running_sequencer(store) as restarted:
        assert await restarted.void_match(order) == done
        with pytest.raises(Refusal, match="voided already"):
            await restarted.void_match(void_order(match.match_id, "another"))
    assert await kinds(store) == [CREATED, ENDED, VOIDED]
    assert [entry.data for entry in await store.load(match.match_id)] == match.stored


async def test_of_orders_that_race_through_two_copies_one_is_taken_and_sequencing_goes_on(store):
    await put(store, match := decided(0, 1, 2))
    async with running_sequencer(store) as one, running_sequencer(store) as other:
        asked = (
            copy.void_match(void_order(match.match_id, str(n)))
            for n, copy in enumerate([one, other] * 3)
        )
        answers = await asyncio.gather(*asked, return_exceptions=True)
        await put(store, later := decided(1, 1, 2))
        await one.void_match(void_order(later.match_id))
    assert [a.reason for a in answers if isinstance(a, Refusal)] == ["already_voided"] * 5
    assert await kinds(store) == [CREATED, ENDED, VOIDED] * 2


async def test_a_match_whose_ending_has_no_leaf_is_not_voided(store, monkeypatch):
    monkeypatch.setattr(writer, "_VOID_SECONDS", 0.05)
    await put(store, running := History(BOSSA).fill())
    with pytest.raises(Refusal) as refused:
        await void(store, running.match_id)
    assert (refused.value.code, await kinds(store)) == (Code.UNAVAILABLE, [CREATED])


async def test_a_voiding_whose_answer_was_lost_is_found_by_the_retry(store, monkeypatch):
    await put(store, match := decided(0, 1, 2))
    await sequence(store)
    append = store.ledgers.append

    async def unanswered(*arguments):
        await append(*arguments)
        raise StoreUnavailable

    async with running_sequencer(store) as sequencer:
        with monkeypatch.context() as patch, pytest.raises(Refusal, match="just now"):
            patch.setattr(store.ledgers, "append", unanswered)
            await sequencer.void_match(void_order(match.match_id))
        assert (await sequencer.void_match(void_order(match.match_id))).index == 2
    assert await kinds(store) == [CREATED, ENDED, VOIDED]
