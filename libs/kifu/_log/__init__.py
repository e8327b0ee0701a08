"""The log, on SQLite or JetStream."""

from kifu._log.contract import Conflict, Log, LogUnavailable, Stored

__all__ = ["Conflict", "Log", "LogUnavailable", "Stored"]
