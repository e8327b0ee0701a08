"""The event store, on SQLite or JetStream."""

from kifu._eventstore.contract import (
    ArchiveUnavailable,
    Conflict,
    EventStore,
    LogEntry,
    StoreUnavailable,
)
from kifu._partitions import Partition

__all__ = [
    "ArchiveUnavailable",
    "Conflict",
    "EventStore",
    "LogEntry",
    "Partition",
    "StoreUnavailable",
]
