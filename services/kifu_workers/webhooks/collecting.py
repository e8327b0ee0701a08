"""Turns one game's entries into deliveries, which commit together with the cursor.

Entries are read from the log before the webhooks are read from the accounts. So a webhook that
this misses was registered after those entries were appended.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

import structlog
from google.protobuf.message import DecodeError
from sqlalchemy import Connection

from kifu._accounts import cursors, deliveries, webhooks
from kifu._domain.notices import notices_of
from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry
from kifu._sql import Database
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.notices_pb2 import Notice
from kifu_workers.roster import Roster

PAUSE_SECONDS = 0.05

_PAGE = 500
# An entry is dated before it is appended, and by another machine's clock.
_DOUBT_MS = 120_000

log = structlog.get_logger()


class Collector:
    def __init__(
        self, roster: Roster, entries: EventStore, accounts: Database, on_news: Callable[[], None]
    ) -> None:
        self._game = roster.game
        self._progress = roster.progress
        self._log = entries
        self._accounts = accounts
        self._on_news = on_news
        self._seen: int | None = None
        # None while there is no webhook.
        self._cursor: int | None = None

    async def collect(self) -> None:
        position = self._progress.position
        if position == self._seen or not self._progress.reachable:
            return
        if self._cursor is None:
            self._cursor = await self._accounts.write(partial(self._skip_unless_wanted, position))
        while self._cursor is not None and self._cursor != position:
            if batch := await self._log.read(self._game, self._cursor, _PAGE):
                end = batch[-1].position
            elif (end := await self._log.last_position(self._game)) > self._cursor:
                return
            elif end == self._cursor:
                break
            # With no batch, the accounts are ahead of a log that was restored, and so go back.
            self._cursor = await self._accounts.write(
                partial(self._store, self._cursor, batch, end)
            )
            self._on_news()
            position = max(position, end)
        self._seen = position
        if self._cursor is None:
            await asyncio.sleep(webhooks.SKIP_SECONDS - PAUSE_SECONDS)

    def _skip_unless_wanted(self, position: int, connection: Connection) -> int | None:
        cursor = cursors.lock(connection, self._game)
        if webhooks.listed(connection):
            return cursor
        cursors.move(connection, self._game, position)
        return None

    def _store(
        self, after: int, batch: Sequence[LogEntry], end: int, connection: Connection
    ) -> int | None:
        if (cursor := cursors.lock(connection, self._game)) != after:
            return cursor
        cursors.move(connection, self._game, end)
        if not (receivers := webhooks.listed(connection, lock=True)):
            return None
        notices = [notice for stored in batch for notice in _notices(stored)]
        for webhook in receivers:
            since = (webhook.created_ms - _DOUBT_MS) // 1000
            wanted = [
                n for n in notices if n.type in webhook.types and n.timestamp.seconds >= since
            ]
            deliveries.enqueue(connection, webhook.webhook_id, wanted)
        return end


def _notices(stored: LogEntry) -> list[Notice]:
    try:
        encoded = StoredEntry.FromString(stored.data).body
        return notices_of(EntryBody.FromString(encoded), encoded)
    except (DecodeError, Refusal):
        log.error("entry_unreadable", match_id=stored.match_id)
        return []
