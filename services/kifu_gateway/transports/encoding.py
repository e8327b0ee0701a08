"""Answers as JSON: at once if they are short, or else aside, and once for all who get the same."""

import hashlib
from collections.abc import Callable

from kifu._runtime.effort import Results
from kifu._units import KIB, MIB

LONG_BYTES = 16 * KIB
"""More than this takes milliseconds to turn into JSON, or to read from it."""

_JSON: Results[bytes] = Results(64 * MIB, len)


async def json_of(encoded: bytes, form: object, write: Callable[[], bytes]) -> bytes:
    """`write` gives the JSON of `encoded`, and depends on nothing but that and `form`."""
    if len(encoded) <= LONG_BYTES:
        return write()
    return await _JSON.get((hashlib.sha256(encoded).digest(), form), write)
