"""Prometheus metrics for what happens on every move.

The library's own take a lock and several calls for each count. These are plain numbers, which only
the event loop's thread may change, and which are turned into samples when they are scraped.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import REGISTRY
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, float("inf"))


class Counts(Collector):
    """A counter with two labels: `counts.of[first][second] += 1`."""

    def __init__(self, name: str, meaning: str, labels: tuple[str, str]) -> None:
        self._name, self._meaning, self._labels = name, meaning, labels
        self.of: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        REGISTRY.register(self)

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily(self._name, self._meaning, labels=self._labels)
        for first, counts in self.of.items():
            for second, count in counts.items():
                family.add_metric([first, second], count)
        yield family


class Timings:
    __slots__ = ("counts", "total")

    def __init__(self) -> None:
        self.counts = [0] * len(_BUCKETS)
        self.total = 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(_BUCKETS, seconds)] += 1
        self.total += seconds


class Latencies(Collector):
    """A histogram with one label: `latencies.of[label].observe(seconds)`."""

    def __init__(self, name: str, meaning: str, label: str) -> None:
        self._name, self._meaning, self._label = name, meaning, label
        self.of: dict[str, Timings] = defaultdict(Timings)
        REGISTRY.register(self)

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._meaning, labels=[self._label])
        bounds = [floatToGoString(bound) for bound in _BUCKETS]  # type: ignore[no-untyped-call]
        for label, timings in self.of.items():
            buckets = list(zip(bounds, accumulate(timings.counts), strict=True))
            family.add_metric([label], buckets, timings.total)
        yield family
