"""Requests that wait for news: bounded in time and number, and cut short when the gateway stops."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterable, Iterator

from kifu._errors import too_large
from kifu_gateway.identity import Identity
from kifu_gateway.limits import Quota

_LONGEST_SECONDS = 60


class Subjects:
    """Who waits for news of what."""

    def __init__(self) -> None:
        self.awaited: dict[str, set[asyncio.Event]] = {}

    @contextlib.contextmanager
    def news_of(self, subject: str) -> Iterator[asyncio.Event]:
        self.awaited.setdefault(subject, set()).add(news := asyncio.Event())
        try:
            yield news
        finally:
            self.awaited[subject].remove(news)
            if not self.awaited[subject]:
                del self.awaited[subject]

    def tell(self, subjects: Iterable[str]) -> None:
        for subject in subjects:
            for news in self.awaited.get(subject, ()):
                news.set()


class Waiting:
    def __init__(self, quota: Quota) -> None:
        self._quota = quota
        self._alarms: set[asyncio.Event] = set()
        self._stopping = False

    @staticmethod
    def check(seconds: int) -> None:
        if seconds > _LONGEST_SECONDS:
            raise too_large(f"A request may wait {_LONGEST_SECONDS} seconds at most.")

    async def until(self, news: asyncio.Event, seconds: float) -> None:
        self._alarms.add(news)
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(0 if self._stopping else seconds):
                    await news.wait()
        finally:
            self._alarms.discard(news)

    @contextlib.contextmanager
    def rounds(
        self, who: Identity, seconds: int, news: asyncio.Event
    ) -> Iterator[AsyncIterator[None]]:
        """One at once, and then one at each piece of news, until the time is up."""

        async def rounds() -> AsyncIterator[None]:
            deadline = time.monotonic() + seconds
            yield
            while not self._stopping and (left := deadline - time.monotonic()) > 0:
                await self.until(news, left)
                news.clear()
                yield

        self.check(seconds)
        self._quota.take(who)
        try:
            yield rounds()
        finally:
            self._quota.give_back(who)

    def stop(self) -> None:
        self._stopping = True
        for alarm in self._alarms:
            alarm.set()
