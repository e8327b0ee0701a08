"""What a game service counts."""

from prometheus_client import Counter, Gauge

from kifu._runtime.metrics import Counts, Latencies

_ENTRIES = Counts("kifu_entries", "Entries appended.", ("game", "command"))
_REFUSALS = Counts("kifu_refusals", "Calls refused, by gRPC status.", ("game", "code"))
_CACHE = Counts("kifu_cache_lookups", "Looks for a match in memory.", ("game", "result"))
_APPEND = Latencies("kifu_append_seconds", "Time to disk.", "game")
_CONFLICTS = Counter("kifu_conflicts", "Appends that another writer was ahead of.", ["game"])
_CACHED = Gauge("kifu_cached_matches", "Matches in memory.", ["game"])
_DAMAGED = Counter("kifu_damaged_matches", "Loads that set a match aside.", ["game"])
_RULES_FAILED = Counter("kifu_rules_failures", "Times that a game's code raised.", ["game"])
_LOG_UP = Gauge("kifu_log_up", "Whether the log answers and takes entries.", ["game"])


class GameMetrics:
    def __init__(self, game: str) -> None:
        self.entries = _ENTRIES.of[game]
        self.refusals = _REFUSALS.of[game]
        self.lookups = _CACHE.of[game]
        self.append_seconds = _APPEND.of[game]
        self.conflicts = _CONFLICTS.labels(game)
        self.cached = _CACHED.labels(game)
        self.damaged = _DAMAGED.labels(game)
        self.rules_failed = _RULES_FAILED.labels(game)
        self.log_up = _LOG_UP.labels(game)
        # A rate needs a series that was there, at 0, before its first count.
        self.entries["move"] += 0
        self.lookups["hit"] += 0
        self.lookups["miss"] += 0
