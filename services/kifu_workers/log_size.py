"""How large the event store is, and how large it can grow before moves are refused."""

import math
import shutil
from pathlib import Path

import structlog
from prometheus_client import Gauge

from kifu._eventstore import EventStore

PAUSE_SECONDS = 30

# As in the alert KifuLogFilling.
_NEARLY_FULL = 0.8

_BYTES = Gauge("kifu_log_bytes", "The event store's size.")
_MAX_BYTES = Gauge("kifu_log_max_bytes", "The size at which it takes no more. +Inf if not known.")

log = structlog.get_logger()


class LogSize:
    def __init__(self, store: EventStore, max_bytes: int | None, folder: Path | None) -> None:
        """`folder` is on the store's disk, if that is this machine's."""
        self._store = store
        self._max_bytes = max_bytes or math.inf
        self._folder = folder
        self._warned = False
        _MAX_BYTES.set(self._max_bytes)

    async def measure(self) -> None:
        size = await self._store.stored_bytes()
        free = shutil.disk_usage(self._folder).free if self._folder else math.inf
        most = min(self._max_bytes, size + free)
        _BYTES.set(size)
        _MAX_BYTES.set(most)
        if (nearly_full := size > _NEARLY_FULL * most) and not self._warned:
            log.warning("log_nearly_full", bytes=size, max_bytes=most)
        self._warned = nearly_full
