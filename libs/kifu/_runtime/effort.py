"""What a request costs in CPU time, and long work done aside from the loop that serves moves."""

import asyncio
import sys
import types
from collections.abc import Awaitable, Callable, Generator, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from time import monotonic, thread_time
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

from kifu._runtime.fair_queue import FairQueue
from kifu._runtime.shielding import shielded

T = TypeVar("T")

# Two, so that one caller's longest job keeps nobody waiting. More would only crowd the loop.
_THREADS = 2
# After each system call, the loop waits this long for the interpreter's lock if a thread is busy.
# Python's usual 5 ms would make a move take 100.
_SWITCH_SECONDS = 0.0001
# Moves are slower while a thread is busy. So between two requests, a payer rests for this many
# times what their last job took, and most moves meet no job of theirs.
_REST_FACTOR, _LONGEST_REST_SECONDS = 3, 2
_KEPT_SECONDS = 300
_MOST_PAYERS = 10_000


class Bill:
    """The CPU time that one request has taken. `payer` stands for its caller."""

    __slots__ = ("payer", "seconds")

    def __init__(self, payer: int) -> None:
        self.payer = payer
        self.seconds = 0.0

    def add(self, seconds: float) -> None:
        self.seconds += seconds


_BILL: ContextVar[Bill | None] = ContextVar("bill", default=None)
current_bill = _BILL.get


@types.coroutine
def metered(bill: Bill, work: Awaitable[T]) -> Generator[Any, Any, T]:
    """Awaits `work`, and bills the time that it runs, though not the time that it waits."""
    steps = work.__await__()
    resume: Callable[[Any], Any] = steps.send
    given: Any = None
    while True:
        token, began = _BILL.set(bill), thread_time()
        try:
            awaited = resume(given)
        except StopIteration as done:
            result: T = done.value
            return result
        finally:
            given = None
            bill.add(thread_time() - began)
            _BILL.reset(token)
        try:
            resume, given = steps.send, (yield awaited)
        except BaseException as error:
            resume, given = steps.throw, error


async def in_thread(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """Runs `work` in one of the threads, and adds its time to the current bill."""
    loop, bill = asyncio.get_running_loop(), current_bill()
    if bill is None:
        return await loop.run_in_executor(threads, work)

    def timed() -> T:
        began = thread_time()
        try:
            return work()
        finally:
            loop.call_soon_threadsafe(bill.add, thread_time() - began)

    return await loop.run_in_executor(threads, timed)


class _Lane:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="aside")
        self._queue = FairQueue(_THREADS, most_for_one=1)
        self._payers = FairQueue(_MOST_PAYERS, most_for_one=1)
        self._rests: TTLCache[int, tuple[Bill, float]] = TTLCache(
            _MOST_PAYERS, _LONGEST_REST_SECONDS
        )
        """For each payer, the request of their last job, and when another's may begin."""
        self._jobs: set[asyncio.Task[Any]] = set()
        self._usual_switch = sys.getswitchinterval()

    def start(self, work: Callable[[], T]) -> asyncio.Task[T]:
        """A thread can't be stopped, so a job keeps its place even if its caller leaves."""
        if not self._jobs:
            self._usual_switch = sys.getswitchinterval()
            sys.setswitchinterval(_SWITCH_SECONDS)
        self._jobs.add(job := asyncio.create_task(self._run(work)))
        job.add_done_callback(self._done)
        return job

    async def _run(self, work: Callable[[], T]) -> T:
        if (bill := current_bill()) is None:
            async with self._queue.turn(None):
                return await in_thread(self._threads, work)
        async with self._payers.turn(bill.payer):
            last, rested_at = self._rests.get(bill.payer, (bill, 0))
            if last is not bill:
                await asyncio.sleep(rested_at - monotonic())
            async with self._queue.turn(bill.payer):
                began = monotonic()
                try:
                    return await in_thread(self._threads, work)
                finally:
                    rest = min(_REST_FACTOR * (monotonic() - began), _LONGEST_REST_SECONDS)
                    self._rests[bill.payer] = bill, monotonic() + rest

    def _done(self, job: asyncio.Task[Any]) -> None:
        self._jobs.discard(job)
        if not self._jobs:
            sys.setswitchinterval(self._usual_switch)


_LANE = _Lane()


async def aside(work: Callable[[], T]) -> T:
    """Does long work in a thread that gives way to the loop. Payers take turns, and are billed."""
    return await shielded(_LANE.start(work))


class Results(Generic[T]):
    """What was made aside, kept for a while. Callers who ask at once share one job."""

    def __init__(self, most_bytes: int, size_of: Callable[[T], int]) -> None:
        self._size_of = size_of
        self._made: TTLCache[Hashable, tuple[T, int]] = TTLCache(
            most_bytes, _KEPT_SECONDS, getsizeof=lambda kept: kept[1]
        )
        self._making: dict[Hashable, asyncio.Task[tuple[T, int]]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._making or key in self._made

    async def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """`key` must name all that `make` depends on. The result is shared: don't change it."""
        if kept := self._made.get(key):
            return kept[0]
        if (job := self._making.get(key)) is None:
            job = self._making[key] = _LANE.start(lambda: (made := make(), self._size_of(made)))
            job.add_done_callback(lambda _: self._keep(key))
        return (await shielded(job))[0]

    def _keep(self, key: Hashable) -> None:
        job = self._making.pop(key)
        if not job.cancelled() and not job.exception():
            made, size = job.result()
            # A key and its bookkeeping take room too.
            if (size := size + 512) <= self._made.maxsize:
                self._made[key] = made, size
