"""Lets work go on when whoever waits for it is cancelled."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def shielded(work: Awaitable[T]) -> T:
    """As `asyncio.shield`, which from Python 3.14 on logs a failure whose caller has left."""
    running = asyncio.ensure_future(work)
    running.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([running])
    return running.result()
