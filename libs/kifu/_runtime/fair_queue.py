"""A semaphore at which owners take turns, so that one with much work holds up nobody."""

import asyncio
import heapq
import math
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from itertools import count

_Waiter = tuple[float, int, asyncio.Future[None]]


class FairQueue:
    def __init__(self, places: int, most_for_one: int | None = None) -> None:
        self._free = places
        self._most_for_one = most_for_one or places
        self._held: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, list[_Waiter]] = {}
        """Each owner's heap. The owner who is next comes first."""
        self._arrivals = count()

    @asynccontextmanager
    async def turn(
        self, owner: Hashable, due: float = math.inf, patience: float | None = None
    ) -> AsyncIterator[None]:
        """Holds a place. An owner's own waiters go in the order of `due`.

        Raises `TimeoutError` if none is had within `patience` seconds.
        """
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting.setdefault(owner, []), (due, next(self._arrivals), granted))
        self._grant()
        try:
            async with asyncio.timeout(patience):
                await granted
            yield
        finally:
            if not granted.cancel() and not granted.cancelled():
                self._release(owner)

    def _release(self, owner: Hashable) -> None:
        self._free += 1
        self._held[owner] -= 1
        if not self._held[owner]:
            del self._held[owner]
        # Whoever came while this owner was being served is ahead of it.
        if owner in self._waiting:
            self._waiting[owner] = self._waiting.pop(owner)
        self._grant()

    def _grant(self) -> None:
        while self._free:
            for owner in self._waiting:
                if self._held[owner] < self._most_for_one:
                    break
            else:
                return
            waiters = self._waiting[owner]
            granted = heapq.heappop(waiters)[2]
            if not waiters or not granted.cancelled():
                del self._waiting[owner]
            if not granted.cancelled():
                if waiters:
                    self._waiting[owner] = waiters
                self._free -= 1
                self._held[owner] += 1
                granted.set_result(None)
