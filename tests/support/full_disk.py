"""Fills a log until it refuses."""

import asyncio
import resource

from kifu._eventstore import LogEntry, StoreUnavailable
from kifu._eventstore.sqlite import SqliteEventStore
from tests.support.log_entries import GAME, match, read_all


async def fill(log):
    """Gives the entries that were acknowledged."""
    kept = []
    for n in range(200):
        data = bytes([n]) * 10_000
        try:
            kept.append(LogEntry(match(1), await log.append(match(1), data, len(kept)), data))
        except StoreUnavailable:
            return kept
    raise AssertionError("the log never refused")


def fill_sqlite(folder, room):
    """For a child process, since the limit holds for all of its files."""

    async def run():
        async with SqliteEventStore(folder / "log.db") as log:
            await log.prepare(GAME)
            usual = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
            kept = await fill(log)
            read_while_full = await read_all(log)
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
            position = await log.append(match(1), b"next", len(kept))
            return kept, read_while_full, LogEntry(match(1), position, b"next")

    return asyncio.run(run())
