"""The one retry policy: pauses that double, with jitter, up to a ceiling."""

import asyncio
import random
import time
from collections.abc import AsyncIterator


def pause_before(attempt: int, first: float = 0.05, longest: float = 1.0) -> float:
    """Seconds to wait after `attempt` failures in a row, counted from 1."""
    return float(min(longest, first * 2 ** min(attempt - 1, 32)) * random.uniform(0.7, 1.0))


async def attempts(
    seconds: float = float("inf"), first: float = 0.05, longest: float = 1.0
) -> AsyncIterator[int]:
    """Counts from 0, pausing between rounds, and stops once `seconds` have passed."""
    deadline = time.monotonic() + seconds
    attempt = 0
    while True:
        yield attempt
        attempt += 1
        if (left := deadline - time.monotonic()) <= 0:
            return
        await asyncio.sleep(min(left, pause_before(attempt, first, longest)))
