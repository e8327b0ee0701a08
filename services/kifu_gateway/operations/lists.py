"""The projection's answers, with the names and references that only the accounts have."""

from collections.abc import Collection
from functools import partial

from kifu._accounts import players, references
from kifu._errors import malformed, not_allowed, too_large
from kifu._ids import PLAYER_ID
from kifu._links.projection import Queries
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.projection_service_pb2 import MatchQuery
from kifu.v1.standings_pb2 import GameStatistics, Leaderboard, PlayerStatistics
from kifu.v1.table_pb2 import ROLE_HOST, Status
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.operations.players import BOT_NAMES, player_named

_MOST_WITH_ONE_REFERENCE = 10_000
_MOST_LEADERBOARD_READS = 50


class ListOperations:
    def __init__(
        self,
        queries: Queries,
        games: Catalogue,
        accounts: Database,
        max_page_rows: int,
    ) -> None:
        self._queries = queries
        self._games = games
        self._accounts = accounts
        self._max_page_rows = max_page_rows

    async def list_matches(
        self, who: Identity, request: pb.ListMatchesRequest
    ) -> pb.ListMatchesResponse:
        request.page_size = checks.page_size(request.page_size, self._max_page_rows)
        if request.game:
            self._games.named(request.game)
        if request.status not in Status.values():
            raise malformed("The status is STATUS_OPEN, STATUS_PLAYING or STATUS_ENDED.")
        if request.external_id:
            if not (player_id := await self._user_in(who, request)):
                return pb.ListMatchesResponse()
            request.player, request.external_id = player_id, ""
        if request.player == "me":
            request.player = player_named(who, "me")
        elif request.player not in ("", *BOT_NAMES) and not PLAYER_ID.fullmatch(request.player):
            return pb.ListMatchesResponse()
        query = MatchQuery(request=request)
        who.introduce(query.caller)
        if who.is_support:
            query.caller.role = ROLE_HOST
        if request.reference:
            query.match_ids.extend(await self._carrying(who, request.reference))
            if not query.match_ids:
                return pb.ListMatchesResponse()
        page = await self._queries.list_matches(query)
        seated = {seat.player_id for match in page.matches for seat in match.seats}
        page.names.update(await self._names(seated))
        if who.knows_host_ids:
            ids = [match.match_id for match in page.matches]
            attached = await self._accounts.read(lambda db: references.of_matches(db, ids))
            for match in page.matches:
                if found := attached.get(match.match_id):
                    match.reference = found.reference
        return page

    async def _user_in(self, who: Identity, request: pb.ListMatchesRequest) -> str | None:
        if not who.is_support:
            raise not_allowed("Listing by externalId needs a server key with the scope `support`.")
        if request.player:
            raise malformed("Give player or externalId, and not both.")
        external_id = checks.host_id(request.external_id, "externalId")
        return await self._accounts.read(lambda db: players.id_of(db, external_id))

    async def _carrying(self, who: Identity, reference: str) -> list[str]:
        if not who.knows_host_ids:
            raise not_allowed("Only the host's server keys may list by reference.")
        checks.host_id(reference, "reference")
        most = _MOST_WITH_ONE_REFERENCE
        ids = await self._accounts.read(lambda db: references.matches_with(db, reference, most + 1))
        if len(ids) > most:
            raise too_large(f"Over {most} matches have this reference. List by game or by time.")
        return ids

    async def _names(self, player_ids: Collection[str]) -> dict[str, str]:
        found = await self._accounts.read(lambda db: players.find(db, player_ids))
        return {player_id: player.name for player_id, player in found.items()}

    async def get_leaderboard(
        self, who: Identity, request: pb.GetLeaderboardRequest
    ) -> Leaderboard:
        self._games.named(request.game)
        request.page_size = checks.page_size(request.page_size, self._max_page_rows)
        board, size = Leaderboard(), request.page_size
        # Erased and suspended players are left out, and those after them fill the page.
        for _ in range(_MOST_LEADERBOARD_READS):
            page = await self._queries.get_leaderboard(request)
            ids = [standing.player_id for standing in page.standings]
            shown = await self._accounts.read(partial(players.active, player_ids=ids))
            for standing in page.standings:
                if player := shown.get(standing.player_id):
                    standing.name = player.name
                    board.standings.append(standing)
            board.next_page_token = request.page_token = page.next_page_token
            request.page_size = size - len(board.standings)
            if not (request.page_size and request.page_token):
                break
        return board

    async def get_player_statistics(
        self, who: Identity, request: pb.GetPlayerStatisticsRequest
    ) -> PlayerStatistics:
        request.player_id = player_named(who, request.player_id)
        statistics = await self._queries.get_player_statistics(request)
        name = (await self._names([request.player_id])).get(request.player_id, "")
        for game in statistics.games:
            if game.HasField("standing"):
                game.standing.name = name
        return statistics

    async def get_game_statistics(
        self, who: Identity, request: pb.GetGameStatisticsRequest
    ) -> GameStatistics:
        self._games.named(request.game)
        return await self._queries.get_game_statistics(request)
