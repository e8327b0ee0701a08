"""Time is milliseconds since 1970 inside, and a Timestamp in the public API."""

import time

from google.protobuf.timestamp_pb2 import Timestamp

END_OF_9999_MS = 253_402_300_799_999
"""The last time that JSON can carry."""


def now_ms() -> int:
    """The system's clock. Whatever is compared with an entry's time uses `steady_ms` instead."""
    return time.time_ns() // 1_000_000


def timestamp(ms: int) -> Timestamp:
    set_time(made := Timestamp(), ms)
    return made


def set_time(field: Timestamp, ms: int) -> None:
    field.seconds, field.nanos = ms // 1000, ms % 1000 * 1_000_000
