"""Background tasks that are kept alive, reported if they fail, and stopped together."""

import asyncio
import random
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import structlog

T = TypeVar("T")

# So that a machine's processes don't all wake at once.
_PHASE = random.uniform(0, 60)

log = structlog.get_logger()


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        return self._keep(asyncio.get_running_loop().create_task(work))

    def begin(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """As `spawn`, but the work may run at once, up to its first wait. That costs less."""
        if sys.version_info >= (3, 12):
            return self._keep(asyncio.Task(work, loop=asyncio.get_running_loop(), eager_start=True))
        return self.spawn(work)

    def _keep(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        self._running.add(task)
        task.add_done_callback(self._done)
        return task

    def every(self, seconds: float, work: Callable[[], Awaitable[object] | None]) -> None:
        """Pause, work, and so on for ever. A round that fails is logged, and ends nothing.

        Rounds fall on multiples of `seconds`, so that one waking of the process serves many chores.
        """

        async def repeat() -> None:
            while True:
                await asyncio.sleep(
                    1.5 * seconds - (time.monotonic() + _PHASE + seconds / 2) % seconds
                )
                try:
                    if (pending := work()) is not None:
                        await pending
                except Exception:
                    log.exception("task_failed")

        self.spawn(repeat())

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("task_failed", exc_info=error)

    async def finish(self, seconds: float) -> None:
        """Wait for those that are running now, but no longer than this."""
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)

    async def stop(self) -> None:
        while running := [task for task in self._running if not task.done()]:
            for task in running:
                task.cancel()
            await asyncio.wait(running, timeout=1)
