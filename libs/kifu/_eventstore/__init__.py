"""The event store, on SQLite or JetStream."""

from kifu._eventstore.contract import Conflict, EventStore, LogEntry, StoreUnavailable
from kifu._partitions import Partition

__all__ = ["Conflict", "EventStore", "LogEntry", "Partition", "StoreUnavailable"]
