"""Work that is done over and over, whatever fails."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from kifu._eventstore import StoreUnavailable
from kifu._runtime.retry import pause_before
from kifu._sql import DatabaseUnavailable

log = structlog.get_logger()


async def repeat(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    """Outages are reported by `unready`, and not again by every chore that meets them."""
    failures = 0
    while True:
        try:
            await chore()
            failures = 0
        except (DatabaseUnavailable, StoreUnavailable):
            failures += 1
        except Exception:
            log.exception("task_failed")
            failures += 1
        await asyncio.sleep(max(seconds, pause_before(failures, 0.1, 2) if failures else 0))
