"""What a game service counts."""

from prometheus_client import Counter, Gauge, Histogram

from kifu._runtime.metrics import LATENCY_BUCKETS

_ENTRIES = Counter("kifu_entries", "Entries appended.", ["game", "command"])
_REFUSALS = Counter("kifu_refusals", "Calls refused, by gRPC status.", ["game", "code"])
_APPEND = Histogram("kifu_append_seconds", "Time to disk.", ["game"], buckets=LATENCY_BUCKETS)
_CONFLICTS = Counter("kifu_conflicts", "Appends that another writer was ahead of.", ["game"])
_CACHE = Counter("kifu_cache_lookups", "Looks for a match in memory.", ["game", "result"])
_CACHED = Gauge("kifu_cached_matches", "Matches in memory.", ["game"])
_DAMAGED = Counter("kifu_damaged_matches", "Loads that set a match aside.", ["game"])
_RULES_FAILED = Counter("kifu_rules_failures", "Times that a game's code raised.", ["game"])
_LOG_UP = Gauge("kifu_log_up", "Whether the log answers and takes entries.", ["game"])


class GameMetrics:
    def __init__(self, game: str) -> None:
        self._game = game
        self._entries = {"move": _ENTRIES.labels(game, "move")}
        self.append_seconds = _APPEND.labels(game)
        self.conflicts = _CONFLICTS.labels(game)
        self.hits = _CACHE.labels(game, "hit")
        self.misses = _CACHE.labels(game, "miss")
        self.cached = _CACHED.labels(game)
        self.damaged = _DAMAGED.labels(game)
        self.rules_failed = _RULES_FAILED.labels(game)
        self.log_up = _LOG_UP.labels(game)

    def appended(self, command: str) -> None:
        if (counter := self._entries.get(command)) is None:
            counter = self._entries[command] = _ENTRIES.labels(self._game, command)
        counter.inc()

    def refused(self, code: str) -> None:
        _REFUSALS.labels(self._game, code).inc()
