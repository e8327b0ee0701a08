"""The time of matches, which goes on evenly when the system's clock is stepped."""

import os
import time

_ANCHOR_VARIABLE = "KIFU_CLOCK_ANCHOR_NS"
# Both count the time for which the machine sleeps: the first on Linux, the second on macOS.
_ELAPSED = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_ANCHOR_NS = int(
    os.environ.get(_ANCHOR_VARIABLE) or time.time_ns() - time.clock_gettime_ns(_ELAPSED)
)


def steady_ms() -> int:
    """The system's clock when this process started, plus the time that has elapsed since."""
    return (_ANCHOR_NS + time.clock_gettime_ns(_ELAPSED)) // 1_000_000


def steady_clock_environment() -> dict[str, str]:
    """Gives a child process the same `steady_ms`, even if it is started after a step."""
    return {_ANCHOR_VARIABLE: str(_ANCHOR_NS)}
