"""Lets whoever looks for new games sleep until one is prepared."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from kifu._eventstore.contract import EventStore
from kifu._eventstore.layout import REGISTER
from kifu._partitions import Partition


@asynccontextmanager
async def pauses(store: EventStore) -> AsyncIterator[Callable[[float], Awaitable[bool]]]:
    """Gives a pause of so many seconds, which a new game or a change of connection cuts short.

    The pause tells whether it was.
    """
    async with store.registers.bell(Partition(REGISTER)) as bell:

        async def pause(seconds: float) -> bool:
            await bell.wait(0, seconds)
            news = bool(bell.heard or bell.missed)
            bell.heard, bell.missed = 0, False
            return news

        yield pause
