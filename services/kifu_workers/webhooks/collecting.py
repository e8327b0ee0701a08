"""Turns one game's entries into deliveries, which commit together with the cursor.

Entries are read from the log before the webhooks are read from the accounts. So a webhook that
this misses was registered after those entries were appended.
"""

import time
from collections.abc import Callable
from functools import partial

from kifu._accounts import deliveries, webhooks
from kifu._eventstore import Partition
from kifu._notices.reading import NoticeReader
from kifu._sql import Database
from kifu_workers.roster import Roster

PAUSE_SECONDS = 0.05

_PAGE = 500
# While there is no webhook, the cursor is moved to the log's end no more often than this.
_SKIP_SECONDS = 0.25


class Collector:
    def __init__(
        self, roster: Roster, reader: NoticeReader, accounts: Database, on_news: Callable[[], None]
    ) -> None:
        self._game = roster.game
        self._progress = roster.progress
        self._reader = reader
        self._accounts = accounts
        self._on_news = on_news
        self._next_skip_at = 0.0
        self._seen: int | None = None
        # None while there is no webhook.
        self._cursor: int | None = None

    async def collect(self) -> None:
        position = self._progress.position
        if position == self._seen or not self._progress.reachable:
            return
        if self._cursor is None:
            if time.monotonic() < self._next_skip_at:
                return
            skip = partial(deliveries.skip_unless_wanted, game=self._game, position=position)
            self._cursor = await self._accounts.write(skip)
            self._next_skip_at = time.monotonic() + _SKIP_SECONDS
        store = self._reader.store
        while (after := self._cursor) is not None and after != position:
            if batch := await store.read(Partition(self._game), after, _PAGE):
                end = batch[-1].position
            elif (end := await store.last_position(Partition(self._game))) > after:
                return
            elif end == after:
                break
            # With no batch, the accounts are ahead of a log that was restored, and so go back.
            types = webhooks.types_wanted(await self._accounts.read(webhooks.listed), self._game)
            told = await self._reader.of_entries(batch, types) if types else []
            notices = [notice for one in told for notice in one.notices]
            cursor = await self._accounts.write(
                partial(
                    deliveries.collect, source=self._game, after=after, end=end, notices=notices
                )
            )
            if not types:
                self._cursor = None
                return
            self._cursor = cursor
            self._on_news()
            position = max(position, end)
        self._seen = position
