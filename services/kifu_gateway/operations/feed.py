"""The feed, less what a key may not hear, and with what only the gateway knows."""

import asyncio
from contextlib import suppress

from kifu._accounts import references
from kifu._domain.notice_types import MATCH_ENDED, MATCH_VOIDED, chosen_types
from kifu._errors import Refusal
from kifu._links.projection import Queries
from kifu._notices.naming import name_game_messages
from kifu._runtime.tasks import Tasks
from kifu._sql import Database
from kifu.v1.notices_pb2 import Feed
from kifu.v1.requests_pb2 import ReadFeedRequest
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.waiting import Waiting

# Entries that tell the caller nothing are passed over no more often than this.
_PAUSE_SECONDS = 0.2
_FOR_AUDITORS = (MATCH_ENDED, MATCH_VOIDED)


class FeedOperations:
    def __init__(
        self,
        queries: Queries,
        games: Catalogue,
        accounts: Database,
        waiting: Waiting,
        max_page_rows: int,
    ) -> None:
        self._queries = queries
        self._games = games
        self._accounts = accounts
        self._waiting = waiting
        self._max_page_rows = max_page_rows

    async def read_feed(self, who: Identity, request: ReadFeedRequest) -> Feed:
        request.page_size = checks.page_size(request.page_size, self._max_page_rows, default=100)
        if request.game:
            self._games.named(request.game)
        types = chosen_types(request.types)
        if "feed" not in who.scopes:
            types = [kind for kind in types if kind in _FOR_AUDITORS]
        request.types[:] = types
        seconds, request.wait, news = request.wait, 0, asyncio.Event()
        listening = Tasks()
        try:
            with self._waiting.rounds(who, seconds, news) as rounds:
                async for _ in rounds:
                    feed = await self._next_notices(who, request)
                    if feed.notices or not seconds:
                        break
                    listening.spawn(self._listen(request, seconds, news))
        finally:
            await listening.stop()
        for data in (notice.data for notice in feed.notices if notice.data.HasField("entry")):
            name_game_messages(data.entry, self._games.schema_of(data.game))
        if feed.notices and who.knows_host_ids:
            await self._accounts.read(lambda db: references.complete_notices(db, feed.notices))
        return feed

    async def _listen(self, request: ReadFeedRequest, seconds: int, news: asyncio.Event) -> None:
        """The projection answers once there is anything past the cursor, or after a while."""
        await asyncio.sleep(_PAUSE_SECONDS)
        asked = ReadFeedRequest(cursor=request.cursor, game=request.game, types=request.types)
        asked.page_size, asked.wait = 1, seconds
        with suppress(Refusal):
            await self._queries.read_feed(asked)
        news.set()

    async def _next_notices(self, who: Identity, request: ReadFeedRequest) -> Feed:
        """The next page with a notice for this caller, if any. Advances the request's cursor."""
        while True:
            feed = await self._queries.read_feed(request)
            moved, request.cursor = feed.cursor != request.cursor, feed.cursor
            heard = [
                notice
                for notice in feed.notices
                if notice.type in request.types and (who.is_host or not notice.data.private)
            ]
            if heard or not moved:
                return Feed(notices=heard, cursor=feed.cursor)
