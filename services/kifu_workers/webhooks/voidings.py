"""Turns the voidings in one game's ledger into deliveries, which commit with their own cursor."""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from kifu._accounts import cursors, deliveries, webhooks
from kifu._domain.notice_types import MATCH_VOIDED
from kifu._eventstore import Partition
from kifu._eventstore.bell import Bell
from kifu._notices.reading import NoticeReader
from kifu._sql import Database
from kifu.v1.notices_pb2 import Notice
from kifu_workers.chores import repeat

_PAUSE_SECONDS = 0.5
_PAGE = 500
# For a lost ring. Voidings are seldom, and none is urgent.
_POLL_SECONDS = 15
# While no webhook wants voidings, the cursor is moved to the ledger's end no more often than this.
_SKIP_SECONDS = 60


class VoidingCollector:
    def __init__(
        self, game: str, reader: NoticeReader, accounts: Database, on_news: Callable[[], None]
    ) -> None:
        self._ledger = Partition(game)
        self._source = f"{game}/ledger"
        self._reader = reader
        self._accounts = accounts
        self._on_news = on_news
        self._seen = 0
        self._skipped_at = time.monotonic()

    async def run(self) -> None:
        async with self._reader.store.ledgers.bell(self._ledger) as bell:
            await repeat(_PAUSE_SECONDS, partial(self._look_and_wait, bell))

    async def _look_and_wait(self, bell: Bell) -> None:
        bell.heard, bell.missed = 0, False
        if (end := await self._reader.store.ledgers.last_position(self._ledger)) != self._seen:
            await self._collect(end)
        if end == self._seen:
            await bell.wait(end, _POLL_SECONDS)

    async def _collect(self, end: int) -> None:
        """The ledger's end is read before the webhooks are, so one that this misses is later."""
        wanted, after = await self._accounts.read(self._look)
        if after > end or (not wanted and time.monotonic() - self._skipped_at > _SKIP_SECONDS):
            # Accounts that are ahead of a restored ledger go back.
            await self._queue(after, end, [])
            self._skipped_at = time.monotonic()
        while wanted and after < end:
            reached, notices = await self._next_voidings(after)
            if reached == after or await self._queue(after, reached, notices) != reached:
                return
            self._on_news()
            after = reached
        self._seen = end

    def _look(self, connection: Connection) -> tuple[bool, int]:
        wanted = MATCH_VOIDED in webhooks.types_wanted(
            webhooks.listed(connection), self._ledger.game
        )
        return wanted, cursors.read(connection, self._source)

    async def _next_voidings(self, after: int) -> tuple[int, list[Notice]]:
        """Stops before a voiding whose match's ending has not been queued yet."""
        notices = []
        for stored in await self._reader.store.ledgers.read(self._ledger, after, _PAGE):
            if voiding := await self._reader.of_batch(stored):
                queued = partial(cursors.read, source=str(voiding.partition))
                if voiding.log_position > await self._accounts.read(queued):
                    break
                notices.append(voiding.notice)
            after = stored.position
        return after, notices

    async def _queue(self, after: int, end: int, notices: list[Notice]) -> int:
        return await self._accounts.write(
            partial(deliveries.collect, source=self._source, after=after, end=end, notices=notices)
        )
