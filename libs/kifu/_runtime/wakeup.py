"""Waiting for news, with a time limit in case the news is lost."""

import asyncio
from contextlib import suppress


class Wakeup:
    """For one waiter. A wake that comes while it is busy ends its next wait."""

    def __init__(self) -> None:
        self._news = asyncio.Event()

    def wake(self, *_: object) -> None:
        self._news.set()

    async def wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()
        self._news.clear()
