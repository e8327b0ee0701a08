import asyncio

import pytest

from kifu._runtime.fair_queue import FairQueue


async def served(queue, *wishes):
    """The order in which these owners, each with a due time, get a place."""
    order = []

    async def wait(owner, due):
        async with queue.turn(owner, due):
            order.append(f"{owner}{due}")
            await asyncio.sleep(0)

    await asyncio.gather(*(wait(*wish) for wish in wishes))
    return order


async def test_owners_take_turns_and_each_ones_most_urgent_goes_first():
    hog = [("a", due) for due in (9, 8, 7, 6)]
    order = await served(FairQueue(1), *hog, ("b", 5), ("c", 4), ("b", 3))
    assert order == ["a9", "b3", "c4", "a6", "b5", "a7", "a8"]


async def test_one_owner_leaves_places_for_the_others():
    queue = FairQueue(3, most_for_one=1)
    async with queue.turn("a"), queue.turn("b"):
        with pytest.raises(TimeoutError):
            async with queue.turn("a", patience=0.01):
                pytest.fail("it had a second place")
        assert await served(queue, ("c", 1)) == ["c1"]


async def test_a_waiter_that_gives_up_loses_no_place_whenever_it_does():
    queue = FairQueue(1)
    for steps in range(6):
        waiters = [asyncio.create_task(served(queue, ("a", n), ("b", n))) for n in range(3)]
        for _ in range(steps):
            await asyncio.sleep(0)
        waiters[1].cancel()
        await asyncio.wait(waiters)
        assert await served(queue, ("a", 1), ("a", 2)) == ["a1", "a2"]
    assert (queue._free, queue._held, queue._waiting) == (1, {}, {})
