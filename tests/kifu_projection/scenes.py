"""Logs to project, and ways to wait for the projection and to look at it."""

import asyncio
import time
from collections import defaultdict

from kifu._eventstore import LogEntry
from kifu.v1.projection_service_pb2 import MatchQuery
from kifu_bossa import GAME as BOSSA
from kifu_projection.comparison import compare
from kifu_projection.generations import live_checkpoints
from tests.support.histories import History, player


async def eventually(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        await asyncio.sleep(0.02)


async def put(log, *histories):
    """Like `store`, in one write for each partition."""
    entries = defaultdict(list)
    for history in histories:
        await log.prepare(history.game.id)
        had = len(await log.load(history.match_id))
        entries[await log.partition_of(history.match_id)] += [
            (turn, history.match_id, data) for turn, data in enumerate(history.stored[had:])
        ]
    for partition, waiting in entries.items():
        waiting.sort(key=lambda entry: entry[0])
        first = await log.last_position(partition) + 1
        await log.restore(
            partition, [LogEntry(e[1], n, e[2]) for n, e in enumerate(waiting, first)]
        )


def decided(number, winner, loser, game=BOSSA, **terms):
    """A short match between two players, by their numbers. The winner has seat 0.

    Nobody moves, so a rated one is of lifecycle 1, in which such a match still counts.
    """
    terms.setdefault("lifecycle_version", 1 if terms.get("rated") else None)
    return History(game, number, **terms).fill(player(winner), player(loser)).resign(1)


async def caught_up(database, log):
    ends = {one: await log.last_position(one) for one in await log.partitions()}

    async def there():
        stored = await database.read(live_checkpoints)
        return all(one in stored and stored[one].position == ends[one] for one in ends)

    await eventually(there, "the read models to catch up")


async def assert_equal_to_a_fresh_fold(url, log):
    comparisons = await compare(url, log)
    assert [c.differences for c in comparisons] == [[] for _ in await log.games()]
    assert all(c.rows and c.position == c.end for c in comparisons)


async def listed(queries, caller=None, match_ids=(), **filters):
    """Every page of a list."""
    query = MatchQuery(request=filters, caller=caller and caller._asdict(), match_ids=match_ids)
    found = []
    while True:
        page = await queries.list_matches(query)
        found += page.matches
        if not page.next_page_token:
            return found
        assert len(page.matches) == (query.request.page_size or 500)
        query.request.page_token = page.next_page_token
