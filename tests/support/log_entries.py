"""Plain bytes in a log, for tests that don't care what an entry says."""

import asyncio

from kifu._eventstore import LogEntry, Partition

GAME = "sample"


def match(number, game=GAME):
    return f"{game}-{number:032x}"


async def append_all(log, match_id, datas, after=0):
    entries = []
    for data in datas:
        after = await log.append(match_id, data, after)
        entries.append(LogEntry(match_id, after, data))
    return entries


async def read_all(log, game=GAME):
    entries = []
    while page := await log.read(Partition(game), entries[-1].position if entries else 0, 400):
        entries += page
    return entries


async def until(condition, seconds=90):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.01)
