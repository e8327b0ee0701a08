"""The event store, on SQLite or JetStream."""

from kifu._eventstore.contract import Conflict, EventStore, LogEntry, StoreUnavailable

__all__ = ["Conflict", "EventStore", "LogEntry", "StoreUnavailable"]
