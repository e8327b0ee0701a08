"""The methods of ProjectionService. Each answers from one snapshot, or raises `Refusal`."""

from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, exc, select, tuple_

from kifu._errors import unavailable
from kifu._eventstore import EventStore, StoreUnavailable
from kifu._notices.reading import NoticeReader
from kifu._paging import read_token, write_token
from kifu._sql import Database, DatabaseUnavailable
from kifu.v1.notices_pb2 import Feed
from kifu.v1.projection_service_pb2 import (
    ListUnfinishedRequest,
    ListUnfinishedResponse,
    MatchQuery,
)
from kifu.v1.requests_pb2 import (
    GetGameStatisticsRequest,
    GetLeaderboardRequest,
    GetPlayerStatisticsRequest,
    ListMatchesResponse,
    ReadFeedRequest,
)
from kifu.v1.standings_pb2 import GameStatistics, Leaderboard, PlayerStatistics, Standing
from kifu_projection import feed, match_lists, scores
from kifu_projection.generations import live_checkpoints
from kifu_projection.storage import read_snapshot
from kifu_projection.tables import results, standings, storable

T = TypeVar("T")


class Queries:
    """A game or a player that the read models don't know has an empty answer."""

    def __init__(self, database: Database, store: EventStore, most_rows: int) -> None:
        self._database = database
        self._store = store
        self._notices = NoticeReader(store)
        self._most_rows = most_rows

    async def list_matches(self, request: MatchQuery) -> ListMatchesResponse:
        size = self._size(request.request.page_size)
        return await self._read(lambda sql: match_lists.list_matches(sql, request, size))

    async def list_unfinished(self, request: ListUnfinishedRequest) -> ListUnfinishedResponse:
        game, token = request.game, request.page_token
        return await self._read(lambda sql: match_lists.list_unfinished(sql, game, token))

    async def get_leaderboard(self, request: GetLeaderboardRequest) -> Leaderboard:
        size = self._size(request.page_size)
        return await self._read(lambda sql: _leaderboard(sql, request, size))

    async def get_player_statistics(self, request: GetPlayerStatisticsRequest) -> PlayerStatistics:
        return await self._read(lambda sql: _player_statistics(sql, request.player_id))

    async def get_game_statistics(self, request: GetGameStatisticsRequest) -> GameStatistics:
        def read(connection: Connection) -> GameStatistics:
            if live := live_checkpoints(connection).get(request.game):
                return scores.game_statistics(connection, request.game, live.generation)
            return GameStatistics(game=request.game)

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


def _standing(row: Row[Any]) -> Standing:
    return Standing(
        **{name: value for name, value in row._asdict().items() if name != "generation"}
    )


def _leaderboard(connection: Connection, request: GetLeaderboardRequest, size: int) -> Leaderboard:
    rating, player_id = standings.c.rating, standings.c.player_id
    best = select(standings).order_by(rating.desc(), player_id.desc()).limit(size + 1)
    if request.page_token:
        top = read_token(request.page_token, "leaderboard", float, str)
        best = best.where(tuple_(rating, player_id) < tuple(top))
    if (live := live_checkpoints(connection).get(request.game)) is None:
        return Leaderboard()
    rows = connection.execute(best.where(standings.c.generation == live.generation)).all()
    board = Leaderboard(standings=map(_standing, rows[:size]))
    if rows[size:]:
        last = board.standings[-1]
        board.next_page_token = write_token("leaderboard", last.rating, last.player_id)
    return board


def _player_statistics(connection: Connection, player_id: str) -> PlayerStatistics:
    games = {live.generation: game for game, live in live_checkpoints(connection).items()}
    played, rated = (
        {
            row.generation: row
            for row in connection.execute(
                select(table).where(
                    table.c.generation.in_(games), table.c.player_id == storable(player_id)
                )
            )
        }
        for table in (results, standings)
    )
    statistics = PlayerStatistics(player_id=player_id)
    for generation, game in games.items():
        if row := played.get(generation):
            statistics.games.add(
                game=game,
                played=row.won + row.drawn + row.lost,
                won=row.won,
                drawn=row.drawn,
                lost=row.lost,
                standing=_standing(rated[generation]) if generation in rated else None,
            )
    return statistics
