"""Turns one partition's entries into deliveries, which commit together with the cursor.

Entries are read from the log before the webhooks are read from the accounts. So a webhook that
this misses was registered after those entries were appended.
"""

import asyncio
from collections.abc import Callable
from functools import partial

from kifu._accounts import deliveries, webhooks
from kifu._notices.reading import NoticeReader
from kifu._sql import Database
from kifu_workers.chores import repeat
from kifu_workers.partition_roster import PartitionRoster

_PAUSE_SECONDS = 0.05
_PAGE = 500
# While there is no webhook, a game's cursors are moved to the ends this far apart, on average.
_SKIP_SECONDS = 0.25


class Collector:
    def __init__(
        self,
        roster: PartitionRoster,
        reader: NoticeReader,
        accounts: Database,
        on_news: Callable[[], None],
    ) -> None:
        self._roster = roster
        self._partition = roster.partition
        self._reader = reader
        self._accounts = accounts
        self._on_news = on_news
        self._seen: int | None = None
        # None while there is no webhook.
        self._cursor: int | None = None

    async def run(self) -> None:
        await repeat(_PAUSE_SECONDS, self._collect)

    async def _collect(self) -> None:
        position = seen = await self._roster.other_than(self._seen)
        if not self._roster.progress.reachable:
            return
        if self._cursor is None:
            skip = partial(deliveries.skip_unless_wanted, partition=self._partition, to=position)
            self._cursor = await self._accounts.write(skip)
            if self._cursor is None:
                await asyncio.sleep(_SKIP_SECONDS * self._partition.of)
        store = self._reader.store
        while (after := self._cursor) is not None and after != position:
            if batch := await store.read(self._partition, after, _PAGE):
                end = batch[-1].position
            elif (end := await store.last_position(self._partition)) > after:
                return
            elif end == after:
                break
            # With no batch, the accounts are ahead of a log that was restored, and so go back.
            types = webhooks.types_wanted(
                await self._accounts.read(webhooks.listed), self._partition.game
            )
            told = await self._reader.of_entries(batch, types) if types else []
            notices = [notice for one in told for notice in one.notices]
            cursor = await self._accounts.write(
                partial(
                    deliveries.collect,
                    source=str(self._partition),
                    after=after,
                    end=end,
                    notices=notices,
                )
            )
            if not types:
                self._cursor = None
                return
            self._cursor = cursor
            self._on_news()
            position = max(position, end)
        self._seen = seen
