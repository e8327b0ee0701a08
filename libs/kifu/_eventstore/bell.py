"""Wakes those who follow a partition. A ring can be lost or wrong, so a slow poll backs it."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_FILE_POLL_SECONDS, _FILE_QUIET_POLL_SECONDS = 0.5, 1


class Bell:
    """One listener's."""

    def __init__(self, poll_seconds: float, quiet_poll_seconds: float) -> None:
        self.heard = 0
        """Where the partition is said to end. The listener may correct it."""
        self.missed = False
        """Set when rings may have been lost, until the listener clears it."""
        self._poll_seconds = poll_seconds
        self._quiet_poll_seconds = quiet_poll_seconds
        self._rung = asyncio.Event()

    def poll_seconds(self, *, quiet: bool) -> float:
        """How soon to look though nothing rang, which is `quiet` if the last look found nothing.

        The ring that is most likely to be lost is the last of a burst, so the first pause is short.
        """
        return (self._quiet_poll_seconds if quiet else self._poll_seconds) * random.uniform(0.8, 1)

    def ring(self, position: int) -> None:
        self.heard = max(self.heard, position)
        self._rung.set()

    def warn(self) -> None:
        self.missed = True
        self._rung.set()

    async def wait(self, past: int, seconds: float | None = None) -> None:
        """Until it has heard of a later position, or may have missed one."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.heard <= past and not self.missed:
                    self._rung.clear()
                    await self._rung.wait()


class Bells:
    """Those of one store in a file, by the name of a table."""

    def __init__(self) -> None:
        self._hung: defaultdict[str, set[Bell]] = defaultdict(set)

    @contextmanager
    def hang(self, name: str) -> Iterator[Bell]:
        self._hung[name].add(bell := Bell(_FILE_POLL_SECONDS, _FILE_QUIET_POLL_SECONDS))
        try:
            yield bell
        finally:
            self._hung[name].remove(bell)

    def ring(self, name: str, position: int) -> None:
        for bell in self._hung.get(name, ()):
            bell.ring(position)
