"""The sizes and times that every transport holds its callers to."""

from typing import NamedTuple


class Bounds(NamedTuple):
    """Each is the setting of the same name."""

    max_body_bytes: int
    max_depth: int
    max_backlog_bytes: int
    max_connections: int
    silence_seconds: float
    keep_alive_seconds: float
