"""Turns the voidings in one game's ledger into deliveries, which commit with their own cursor."""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from kifu._accounts import cursors, deliveries, webhooks
from kifu._domain.notice_types import MATCH_VOIDED
from kifu._eventstore import Partition
from kifu._notices.reading import NoticeReader
from kifu._sql import Database
from kifu.v1.notices_pb2 import Notice

PAUSE_SECONDS = 0.5

_PAGE = 500
# While no webhook wants voidings, the cursor is moved to the ledger's end no more often than this.
_SKIP_SECONDS = 60


class VoidingCollector:
    def __init__(
        self, game: str, reader: NoticeReader, accounts: Database, on_news: Callable[[], None]
    ) -> None:
        self._game = game
        self._source = f"{game}/ledger"
        self._reader = reader
        self._accounts = accounts
        self._on_news = on_news
        self._seen = 0
        self._skipped_at = time.monotonic()

    async def collect(self) -> None:
        """The ledger's end is read before the webhooks are, so one that this misses is later."""
        if (
            end := await self._reader.store.ledgers.last_position(Partition(self._game))
        ) == self._seen:
            return
        wanted, after, log_position = await self._accounts.read(self._look)
        if after > end or (not wanted and time.monotonic() - self._skipped_at > _SKIP_SECONDS):
            # Accounts that are ahead of a restored ledger go back.
            await self._queue(after, end, [])
            self._skipped_at = time.monotonic()
        while wanted and after < end:
            reached, notices = await self._next_voidings(after, log_position)
            if reached == after or await self._queue(after, reached, notices) != reached:
                return
            self._on_news()
            after = reached
        self._seen = end

    def _look(self, connection: Connection) -> tuple[bool, int, int]:
        wanted = MATCH_VOIDED in webhooks.types_wanted(webhooks.listed(connection), self._game)
        return wanted, cursors.read(connection, self._source), cursors.read(connection, self._game)

    async def _next_voidings(self, after: int, log_position: int) -> tuple[int, list[Notice]]:
        """Stops before a voiding whose match's ending has not been queued yet."""
        notices = []
        for stored in await self._reader.store.ledgers.read(Partition(self._game), after, _PAGE):
            if voiding := await self._reader.of_batch(stored):
                if voiding.log_position > log_position:
                    break
                notices.append(voiding.notice)
            after = stored.position
        return after, notices

    async def _queue(self, after: int, end: int, notices: list[Notice]) -> int:
        return await self._accounts.write(
            partial(deliveries.collect, source=self._source, after=after, end=end, notices=notices)
        )
