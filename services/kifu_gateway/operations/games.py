"""The games, and the keys that sign their records and ledgers."""

import asyncio
from contextlib import suppress

from kifu._errors import Refusal
from kifu._links.projection import Queries
from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_pb2 import Game
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity

_LEDGER_KEYS_SECONDS = 1


class GameOperations:
    def __init__(self, games: Catalogue, queries: Queries) -> None:
        self._games = games
        self._queries = queries
        self._ledger_keys: list[str] = []

    async def list_games(self, who: Identity, _: pb.ListGamesRequest) -> pb.ListGamesResponse:
        known = [game.description.game for game in self._games if game.description]
        response = pb.ListGamesResponse(games=known)
        for game in response.games:
            game.ClearField("schema")
        return response

    async def get_game(self, who: Identity, request: pb.GetGameRequest) -> Game:
        game = self._games.named(request.game)
        if game.description is None:
            raise game.replicas.down()
        return game.description.game

    async def list_keys(self, who: Identity, _: pb.ListKeysRequest) -> pb.ListKeysResponse:
        games = self._games
        await asyncio.gather(self._refresh_ledger_keys(), *(game.refresh_keys() for game in games))
        return pb.ListKeysResponse(
            keys=[key for game in games if game.description for key in game.description.keys],
            ledger_keys=self._ledger_keys,
        )

    async def _refresh_ledger_keys(self) -> None:
        """The other keys must be given while the projection is down, so the last known will do."""
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_LEDGER_KEYS_SECONDS):
                found = await self._queries.list_ledger_keys(pb.ListKeysRequest())
            self._ledger_keys = list(found.ledger_keys)
