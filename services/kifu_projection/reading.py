"""Entries as the projection reads them: with no rules, and with no trust in their bytes."""

import hashlib
from collections.abc import AsyncIterator

from google.protobuf.message import DecodeError

from kifu._eventstore import EventStore, LogEntry
from kifu._eventstore.follow import LogRewound, PositionMissing
from kifu._runtime.retry import attempts
from kifu._time import END_OF_9999_MS
from kifu.v1.entry_pb2 import EntryBody, StoredEntry

BATCH = 5000
# For a moment, a replica that trails looks like a log that has lost its end.
_DOUBT_SECONDS = 5


class BadEntry(Exception):
    """Says what is wrong with an entry."""


Decoded = tuple[EntryBody, bytes] | BadEntry
"""An entry's body and that body's bytes, or why it has none."""


def decode(stored: LogEntry) -> Decoded:
    """Times are checked too: one that JSON can't carry would spoil a whole page of a list."""
    try:
        encoded = StoredEntry.FromString(stored.data).body
        body = EntryBody.FromString(encoded)
    except DecodeError:
        return BadEntry("its bytes are not an entry")
    if body.match_id != stored.match_id:
        return BadEntry("the entry belongs to another match")
    if not 0 <= body.time_ms <= END_OF_9999_MS:
        return BadEntry("its time is not between 1970 and 9999")
    for turn in body.turns:
        if not 0 <= turn.deadline_ms <= END_OF_9999_MS:
            return BadEntry("a deadline is not between 1970 and 9999")
    return body, encoded


def fingerprint(stored: LogEntry) -> str:
    """Kept beside a position, it shows whether the log still has the same entry there."""
    return hashlib.sha256(stored.data).hexdigest()[:16]


def _rewound(game: str, how: str) -> LogRewound:
    return LogRewound(
        f"The log of {game} {how}. Was an older copy restored? Then run `kifu rebuild`."
    )


async def check_still_holds(log: EventStore, game: str, position: int, had: str) -> None:
    """Raise a `HistoryLost` unless the log has the entry with that fingerprint at that position."""
    if not position:
        return
    async for (found,) in stretch(log, game, position - 1, position):
        if fingerprint(found) != had:
            raise _rewound(game, f"has another entry at position {position} than was read there")


async def stretch(
    log: EventStore, game: str, after: int, until: int
) -> AsyncIterator[list[LogEntry]]:
    """Every entry past one position and up to another, in batches, or a `HistoryLost`."""
    while after < until:
        async for _ in attempts(_DOUBT_SECONDS):
            batch = await log.read(game, after, min(BATCH, until - after))
            if batch and batch[-1].position == after + len(batch):
                break
        else:
            if (end := await log.last_position(game)) < until:
                raise _rewound(game, f"ends at position {end}, but has been read up to {until}")
            gap = next(
                (n for n, entry in enumerate(batch, after + 1) if entry.position != n), after + 1
            )
            raise PositionMissing(
                f"The log of {game} lacks position {gap}, and has later ones."
                " Restore it from a backup."
            )
        after += len(batch)
        yield batch
