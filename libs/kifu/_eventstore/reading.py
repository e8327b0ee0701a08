"""Reads stretches of a game's log, and notices if it has lost or changed what was read before."""

import hashlib
from collections.abc import AsyncIterator

from kifu._eventstore.contract import EventStore, LogEntry
from kifu._eventstore.follow import LogRewound, PositionMissing
from kifu._runtime.retry import attempts

BATCH = 5000
# For a moment, a replica that trails looks like a log that has lost its end.
_DOUBT_SECONDS = 5


def fingerprint(stored: LogEntry) -> str:
    """Kept beside a position, it shows whether the log still has the same entry there."""
    return hashlib.sha256(stored.data).hexdigest()[:16]


def _rewound(store: EventStore, game: str, how: str) -> LogRewound:
    return LogRewound(
        f"The {store.noun} of {game} {how}. Was an older copy restored? Then run `kifu rebuild`."
    )


async def check_still_holds(store: EventStore, game: str, position: int, had: str) -> None:
    """Raise a `HistoryLost` unless the log has the entry with that fingerprint at that position."""
    if not position:
        return
    async for (found,) in stretch(store, game, position - 1, position):
        if fingerprint(found) != had:
            how = f"has another entry at position {position} than was read there"
            raise _rewound(store, game, how)


async def stretch(
    store: EventStore, game: str, after: int, until: int
) -> AsyncIterator[list[LogEntry]]:
    """Every entry past one position and up to another, in batches, or a `HistoryLost`."""
    while after < until:
        async for _ in attempts(_DOUBT_SECONDS):
            batch = await store.read(game, after, min(BATCH, until - after))
            if batch and batch[-1].position == after + len(batch):
                break
        else:
            if (end := await store.last_position(game)) < until:
                how = f"ends at position {end}, but has been read up to {until}"
                raise _rewound(store, game, how)
            gap = next(
                (n for n, entry in enumerate(batch, after + 1) if entry.position != n), after + 1
            )
            raise PositionMissing(
                f"The {store.noun} of {game} lacks position {gap}, and has later ones."
                " Restore it from a backup."
            )
        after += len(batch)
        yield batch
