"""The methods of ProjectionService. Each answers from one snapshot, or raises `Refusal`."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection, exc

from kifu._errors import unavailable
from kifu._eventstore import EventStore, Partition, StoreUnavailable
from kifu._notices.reading import NoticeReader
from kifu._sql import Database, DatabaseUnavailable
from kifu.v1.notices_pb2 import Feed
from kifu.v1.projection_service_pb2 import (
    ListUnfinishedRequest,
    ListUnfinishedResponse,
    MatchQuery,
    RatingChangesQuery,
)
from kifu.v1.requests_pb2 import (
    GetGameStatisticsRequest,
    GetLeaderboardRequest,
    GetPlayerStatisticsRequest,
    ListMatchesResponse,
    ReadFeedRequest,
)
from kifu.v1.standings_pb2 import (
    GameStatistics,
    Leaderboard,
    ListRatingChangesResponse,
    PlayerStatistics,
)
from kifu_projection import feed, match_lists, standing_lists, tallies
from kifu_projection.generations import live_checkpoints
from kifu_projection.ledger_queries import LedgerQueries
from kifu_projection.storage import read_snapshot

T = TypeVar("T")


class Queries(LedgerQueries):
    """A game or a player that the read models don't know has an empty answer."""

    def __init__(self, database: Database, store: EventStore, most_rows: int) -> None:
        super().__init__(store, self._read, self._size)
        self._database = database
        self._notices = NoticeReader(store)
        self._most_rows = most_rows

    async def list_matches(self, request: MatchQuery) -> ListMatchesResponse:
        size = self._size(request.request.page_size)
        return await self._read(lambda sql: match_lists.list_matches(sql, request, size))

    async def list_unfinished(self, request: ListUnfinishedRequest) -> ListUnfinishedResponse:
        partition = Partition(request.game, request.partition, request.partitions or 1)
        token = request.page_token
        return await self._read(lambda sql: match_lists.list_unfinished(sql, partition, token))

    async def get_leaderboard(self, request: GetLeaderboardRequest) -> Leaderboard:
        size = self._size(request.page_size)
        return await self._read(lambda sql: standing_lists.leaderboard(sql, request, size))

    async def get_player_statistics(self, request: GetPlayerStatisticsRequest) -> PlayerStatistics:
        player_id = request.player_id
        return await self._read(lambda sql: standing_lists.player_statistics(sql, player_id))

    async def list_rating_changes(self, query: RatingChangesQuery) -> ListRatingChangesResponse:
        size = self._size(query.request.page_size)
        return await self._read(lambda sql: standing_lists.rating_history(sql, query, size))

    async def get_game_statistics(self, request: GetGameStatisticsRequest) -> GameStatistics:
        def read(connection: Connection) -> GameStatistics:
            live = live_checkpoints(connection).items()
            own = [at.generation for partition, at in live if partition.game == request.game]
            return tallies.game_statistics(connection, request.game, own)

        return await self._read(read)

    async def read_feed(self, request: ReadFeedRequest) -> Feed:
        try:
            return await feed.read_feed(self._notices, request, self._size(request.page_size))
        except StoreUnavailable as error:
            raise unavailable("The log can't be read just now.") from error

    def _size(self, asked: int) -> int:
        return min(asked or self._most_rows, self._most_rows)

    async def _read(self, work: Callable[[Connection], T]) -> T:
        try:
            return await read_snapshot(self._database, work)
        except (DatabaseUnavailable, exc.DatabaseError) as error:
            # The cause may name the database's address, so it is told by `unready` and not here.
            raise unavailable("Lists and ratings can't be read just now.") from error
