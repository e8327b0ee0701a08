"""Collects a server's cyclic garbage in short pauses.

Python starts a collection when live objects have grown by some number. Under steady play they
hardly grow but are all replaced, so its collections are rare, and each pauses every match for long.
"""

import asyncio
import gc
import sys
import time

from kifu._runtime.tasks import Tasks

# A process that has used this much CPU since its last collection is busy, and has them oftener.
_BUSY_CPU_SECONDS = 0.02
_BUSY_SECONDS, _IDLE_SECONDS = 0.25, 1
_LOOK_SECONDS = 5
# Moves make almost no cycles, so everything is gone through only after this much growth.
_GROWTH = 1.5


def collect_garbage(tasks: Tasks) -> None:
    """Call once the server has started. What is alive then is never looked at again."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 100)
    least, used = sys.getallocatedblocks(), time.process_time()

    async def collect_young() -> None:
        nonlocal used
        gc.collect(1)
        while used + _BUSY_CPU_SECONDS < (used := time.process_time()):
            await asyncio.sleep(_BUSY_SECONDS)
            gc.collect(1)

    def collect_all_if_grown() -> None:
        nonlocal least
        least = min(least, blocks := sys.getallocatedblocks())
        if blocks > _GROWTH * least:
            gc.collect()
            least = sys.getallocatedblocks()

    tasks.every(_IDLE_SECONDS, collect_young)
    tasks.every(_LOOK_SECONDS, collect_all_if_grown)
