"""Reads stretches of a partition, and notices if it has lost or changed what was read before."""

import hashlib
from collections.abc import AsyncIterator

from kifu._eventstore.contract import EventStore, LogEntry
from kifu._eventstore.follow import LogRewound, PositionMissing
from kifu._partitions import Partition
from kifu._runtime.retry import attempts

BATCH = 5000
# For a moment, a replica that trails looks like a log that has lost its end.
_DOUBT_SECONDS = 5


def fingerprint(stored: LogEntry) -> str:
    """Kept beside a position, it shows whether the log still has the same entry there."""
    return hashlib.sha256(stored.data).hexdigest()[:16]


def _rewound(store: EventStore, partition: Partition, how: str) -> LogRewound:
    return LogRewound(
        f"The {store.noun} of {partition} {how}."
        " Was an older copy restored? Then run `kifu rebuild`."
    )


async def check_still_holds(
    store: EventStore, partition: Partition, position: int, had: str
) -> None:
    """Raise a `HistoryLost` unless the log has the entry with that fingerprint at that position."""
    if not position:
        return
    async for (found,) in stretch(store, partition, position - 1, position):
        if fingerprint(found) != had:
            how = f"has another entry at position {position} than was read there"
            raise _rewound(store, partition, how)


async def stretch(
    store: EventStore, partition: Partition, after: int, until: int
) -> AsyncIterator[list[LogEntry]]:
    """Every entry past one position and up to another, in batches, or a `HistoryLost`."""
    while after < until:
        async for _ in attempts(_DOUBT_SECONDS):
            batch = await store.read(partition, after, min(BATCH, until - after))
            if batch and batch[-1].position == after + len(batch):
                break
        else:
            if (end := await store.last_position(partition)) < until:
                how = f"ends at position {end}, but has been read up to {until}"
                raise _rewound(store, partition, how)
            gap = next(
                (n for n, entry in enumerate(batch, after + 1) if entry.position != n), after + 1
            )
            raise PositionMissing(
                f"The {store.noun} of {partition} lacks position {gap}, and has later ones."
                " Restore it from a backup."
            )
        after += len(batch)
        yield batch
