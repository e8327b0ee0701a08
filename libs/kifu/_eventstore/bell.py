"""Wakes those who follow a partition. A ring can be lost or wrong, so a slow poll backs it."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kifu._partitions import Partition

_SLOWEST_POLL_SECONDS = 5


def poll_seconds(partition: Partition) -> float:
    """How often to look though nothing rang. A game's partitions share one look a second."""
    return min(partition.of, _SLOWEST_POLL_SECONDS) * random.uniform(0.8, 1)


class Bell:
    """One listener's."""

    def __init__(self) -> None:
        self.heard = 0
        """Where the partition is said to end. The listener may correct it."""
        self._rung = asyncio.Event()

    def ring(self, position: int) -> None:
        self.heard = max(self.heard, position)
        self._rung.set()

    async def wait(self, past: int, seconds: float) -> None:
        """Until it has heard of a later position, but no longer than this."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.heard <= past:
                    self._rung.clear()
                    await self._rung.wait()


class Bells:
    """Those of one process, by the name of a table or a stream."""

    def __init__(self) -> None:
        self._hung: defaultdict[str, set[Bell]] = defaultdict(set)

    @contextmanager
    def hang(self, name: str) -> Iterator[Bell]:
        self._hung[name].add(bell := Bell())
        try:
            yield bell
        finally:
            self._hung[name].remove(bell)

    def ring(self, name: str, position: int) -> None:
        for bell in self._hung.get(name, ()):
            bell.ring(position)
