"""What a game service counts."""

from functools import cache, partial

from prometheus_client import Counter, Gauge, Histogram

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15)

_ENTRIES = Counter("kifu_entries", "Entries appended.", ["game", "command"])
_REFUSALS = Counter("kifu_refusals", "Calls refused, by gRPC status.", ["game", "code"])
_CACHE = Counter("kifu_cache_lookups", "Looks for a match in memory.", ["game", "result"])
_APPEND = Histogram("kifu_append_seconds", "Time to disk.", ["game"], buckets=_BUCKETS)
_CONFLICTS = Counter("kifu_conflicts", "Appends that another writer was ahead of.", ["game"])
_CACHED = Gauge("kifu_cached_matches", "Matches in memory.", ["game"])
_DAMAGED = Counter("kifu_damaged_matches", "Loads that set a match aside.", ["game"])
_RULES_FAILED = Counter("kifu_rules_failures", "Times that a game's code raised.", ["game"])
_PARTITIONS = Gauge("kifu_partitions", "The partitions of the game's log.", ["game"])
_LOG_UP = Gauge("kifu_log_up", "Whether the log answers and takes entries.", ["game"])


class GameMetrics:
    def __init__(self, game: str) -> None:
        self.entries = cache(partial(_ENTRIES.labels, game))
        self.refusals = partial(_REFUSALS.labels, game)
        self.hits, self.misses = _CACHE.labels(game, "hit"), _CACHE.labels(game, "miss")
        self.append_seconds = _APPEND.labels(game)
        self.conflicts = _CONFLICTS.labels(game)
        self.cached = _CACHED.labels(game)
        self.damaged = _DAMAGED.labels(game)
        self.rules_failed = _RULES_FAILED.labels(game)
        self.partitions = _PARTITIONS.labels(game)
        self.log_up = _LOG_UP.labels(game)
        # A rate needs a series that was there, at 0, before its first count.
        self.entries("move")
