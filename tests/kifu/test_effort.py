import asyncio
import gc
import sys
import threading
import time

import pytest

from kifu._runtime.effort import Bill, Results, aside, current_bill, metered


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


async def test_a_bill_has_the_time_spent_running_here_and_aside_and_not_that_of_others():
    async def work():
        burn(0.01)
        await asyncio.create_task(elsewhere())
        await aside(lambda: burn(0.02))
        raise KeyError

    async def elsewhere():
        burn(0.2)

    with pytest.raises(KeyError):
        await metered(bill := Bill(1), work())
    assert 0.03 <= bill.seconds < 0.2
    assert current_bill() is None


async def test_a_payer_who_leaves_still_pays_and_holds_up_only_themselves():
    usual, began, go, order = sys.getswitchinterval(), threading.Event(), threading.Event(), []

    async def ask(bill, work):
        await metered(bill, aside(work))

    hog = Bill(1)
    first = asyncio.create_task(ask(hog, lambda: (began.set(), go.wait(60), burn(0.02))))
    await asyncio.to_thread(began.wait)
    first.cancel()
    second = asyncio.create_task(ask(Bill(1), lambda: order.append("hog")))
    await ask(Bill(2), lambda: order.append("other"))
    assert sys.getswitchinterval() < usual
    go.set()
    await second
    assert order == ["other", "hog"]
    assert hog.seconds >= 0.02
    assert sys.getswitchinterval() == pytest.approx(usual)


async def test_a_result_is_made_once_while_there_is_room_and_a_failure_is_not_kept():
    results, made = Results(3000, len), []

    def get(key, size=1000):
        return results.get(key, lambda: made.append(key) or bytes(size))

    assert await asyncio.gather(get("a"), get("a"), get("a")) == [bytes(1000)] * 3
    for key, size in [("a", 1000), ("huge", 9000), ("huge", 9000), ("b", 1000), ("a", 1000)]:
        await get(key, size)
    assert made == ["a", "huge", "huge", "b", "a"]
    with pytest.raises(ValueError, match="negative"):
        await get("c", -1)
    assert await get("c", 1) == bytes(1)


async def test_a_payer_rests_between_requests_while_others_go_on(monkeypatch):
    monkeypatch.setattr("kifu._runtime.effort._REST_FACTOR", 1000)
    order, first = [], Bill(11)

    def ask(bill, name):
        return metered(bill, aside(lambda: (burn(0.001), order.append(name))))

    await ask(first, "first request")
    await ask(first, "its second job")
    second = asyncio.ensure_future(ask(Bill(11), "second request"))
    for _ in range(3):
        await ask(other := Bill(12 + len(order)), "other")
    await second
    assert other.seconds >= 0.001
    assert order == ["first request", "its second job", *["other"] * 3, "second request"]


async def test_work_that_fails_after_its_caller_has_left_is_no_error_of_the_loop():
    errors, go = [], threading.Event()
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
    leaving = asyncio.create_task(aside(lambda: go.wait(60) / 0))
    await asyncio.sleep(0)
    leaving.cancel()
    await asyncio.wait([leaving])
    go.set()
    await aside(lambda: burn(0.01))
    del leaving
    gc.collect()
    assert errors == []
