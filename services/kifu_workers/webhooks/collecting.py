"""Turns one game's entries into deliveries, which commit together with the cursor.

Entries are read from the log before the webhooks are read from the accounts. So a webhook that
this misses was registered after those entries were appended.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import structlog

from kifu._accounts import deliveries
from kifu._domain.entry import BrokenHistory, decode
from kifu._domain.notices import notices_of
from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry
from kifu._sql import Database
from kifu.v1.notices_pb2 import Notice
from kifu_workers.roster import Roster

PAUSE_SECONDS = 0.05

_PAGE = 500
# While there is no webhook, the cursor is moved to the log's end no more often than this.
_SKIP_SECONDS = 0.25

log = structlog.get_logger()


class Collector:
    def __init__(
        self, roster: Roster, store: EventStore, accounts: Database, on_news: Callable[[], None]
    ) -> None:
        self._game = roster.game
        self._progress = roster.progress
        self._store = store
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
        while self._cursor is not None and self._cursor != position:
            if batch := await self._store.read(self._game, self._cursor, _PAGE):
                end = batch[-1].position
            elif (end := await self._store.last_position(self._game)) > self._cursor:
                return
            elif end == self._cursor:
                break
            # With no batch, the accounts are ahead of a log that was restored, and so go back.
            self._cursor = await self._accounts.write(
                partial(
                    deliveries.collect,
                    game=self._game,
                    after=self._cursor,
                    end=end,
                    notices=partial(_notices_in, batch),
                )
            )
            self._on_news()
            position = max(position, end)
        self._seen = position


def _notices_in(batch: Sequence[LogEntry]) -> list[Notice]:
    return [notice for stored in batch for notice in _notices(stored)]


def _notices(stored: LogEntry) -> list[Notice]:
    try:
        return notices_of(decode(stored.data, stored.match_id))
    except (BrokenHistory, Refusal):
        log.error("entry_unreadable", match_id=stored.match_id)
        return []
