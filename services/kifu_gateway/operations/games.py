"""The games, and the keys that sign their records."""

import asyncio

from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_pb2 import Game
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity


class GameOperations:
    def __init__(self, games: Catalogue) -> None:
        self._games = games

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
        await asyncio.gather(*(game.refresh_keys() for game in games))
        return pb.ListKeysResponse(
            keys=[key for game in games if game.description for key in game.description.keys]
        )
