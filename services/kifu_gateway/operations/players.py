"""Guests, the host's users, and erasure."""

import asyncio
from contextlib import suppress

from sqlalchemy import Connection

from kifu._accounts import admin_log, departures, players, suspensions
from kifu._errors import Code, Refusal, malformed, no_such, not_allowed
from kifu._ids import PLAYER_ID, bot_player_id
from kifu._links.nudges import Nudges
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import timestamp
from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_service_pb2 import Nudge
from kifu.v1.table_pb2 import LEVEL_CASUAL, LEVEL_RANDOM, LEVEL_STRONG
from kifu_gateway import checks
from kifu_gateway.authentication.authenticator import Authenticator
from kifu_gateway.identity import Identity, unauthenticated
from kifu_gateway.limits import Rate
from kifu_gateway.waiting import Subjects

_RELEASE_SECONDS = 3

BOT_NAMES = {
    bot_player_id(LEVEL_RANDOM): "Random bot",
    bot_player_id(LEVEL_CASUAL): "Casual bot",
    bot_player_id(LEVEL_STRONG): "Strong bot",
}


def player_named(who: Identity, player_id: str) -> str:
    """The id itself, or the caller's for `me`."""
    if player_id == "me":
        if not who.player_id:
            raise unauthenticated("no_token", "`me` needs a player's token.")
        return who.player_id
    if not PLAYER_ID.fullmatch(player_id) and player_id not in BOT_NAMES:
        raise no_such("player")
    return player_id


class PlayerOperations:
    def __init__(
        self,
        accounts: Database,
        authenticator: Authenticator,
        guest_rate: Rate,
        nudges: Nudges,
        *,
        guests_allowed: bool,
        max_name_characters: int,
    ) -> None:
        self._accounts = accounts
        self._nudges = nudges
        self._leaving = Subjects()
        nudges.listen(Nudge.TOPIC_RELEASED, self._leaving.tell)
        self._authenticator = authenticator
        self._guest_rate = guest_rate
        self._guests_allowed = guests_allowed
        self._max_name_characters = max_name_characters

    async def create_player(self, who: Identity, request: pb.CreatePlayerRequest) -> pb.Session:
        if not self._guests_allowed:
            message = "Guests are turned off here. Sign in through the host platform."
            raise Refusal(Code.PERMISSION_DENIED, "guests_off", message)
        if not (name := checks.name(request.name, self._max_name_characters)):
            raise malformed("Give a name.")
        self._guest_rate.spend(who.address)
        guest = await self._accounts.write(lambda db: players.add_guest(db, name))
        return self._session(guest)

    async def create_token(self, who: Identity, request: pb.CreateTokenRequest) -> pb.Session:
        external_id = checks.host_id(request.external_id, "externalId")
        name = checks.name(request.name, self._max_name_characters)

        def find(db: Connection) -> players.Player:
            player = players.of_host(db, external_id, name)
            admin_log.note(db, who.id, "token_minted", player.player_id)
            return player

        player = await self._accounts.write(find)
        return self._session(player)

    def _session(self, player: players.Player) -> pb.Session:
        token, expires_ms = self._authenticator.issue(player)
        return pb.Session(
            player_id=player.player_id,
            token=token,
            name=player.name,
            expires_at=timestamp(expires_ms),
        )

    async def get_player(self, who: Identity, request: pb.GetPlayerRequest) -> pb.Player:
        player_id = player_named(who, request.player_id)
        if player_id in BOT_NAMES:
            return pb.Player(player_id=player_id, name=BOT_NAMES[player_id])
        found = await self._accounts.read(lambda db: players.find(db, [player_id]))
        if (player := found.get(player_id)) is None:
            raise no_such("player")
        suspended: set[str] = set()
        if who.knows_host_ids:
            suspended = await self._accounts.read(lambda db: suspensions.among(db, [player_id]))
        return pb.Player(
            player_id=player_id,
            name=player.name,
            suspended=bool(suspended),
            created_at=timestamp(player.created_ms),
            external_id=(who.knows_host_ids and player.external_id) or "",
        )

    async def find_player(self, who: Identity, request: pb.FindPlayerRequest) -> pb.Player:
        external_id = checks.host_id(request.external_id, "externalId")
        if not (player_id := await self._accounts.read(lambda db: players.id_of(db, external_id))):
            raise no_such("player")
        return await self.get_player(who, pb.GetPlayerRequest(player_id=player_id))

    async def rename_player(self, who: Identity, request: pb.RenamePlayerRequest) -> pb.Player:
        if player_named(who, request.player_id) != who.player_id:
            raise not_allowed("You may rename only yourself.")
        if not (name := checks.name(request.name, self._max_name_characters)):
            raise malformed("Give a name.")
        if not await self._accounts.write(lambda db: players.rename_guest(db, who.id, name)):
            raise not_allowed("Your name comes from the host platform. Change it there.")
        return await self.get_player(who, pb.GetPlayerRequest(player_id=who.id))

    async def delete_player(self, who: Identity, request: pb.DeletePlayerRequest) -> pb.Done:
        player_id = player_named(who, request.player_id)
        if who.player_id not in ("", player_id):
            raise not_allowed("You may erase only yourself.")
        if not await self._authenticator.erase(player_id, who.id, forfeit=request.forfeit):
            raise no_such("player")
        await self._released(player_id)
        return pb.Done()

    async def suspend_player(self, who: Identity, request: pb.SuspendPlayerRequest) -> pb.Player:
        player = await self._person(who, request.player_id)
        await self._authenticator.suspend(player.player_id, who.id, forfeit=request.forfeit)
        await self._released(player.player_id)
        player.suspended = True
        return player

    async def reinstate_player(
        self, who: Identity, request: pb.ReinstatePlayerRequest
    ) -> pb.Player:
        player = await self._person(who, request.player_id)
        await self._authenticator.reinstate(player.player_id, who.id)
        player.suspended = False
        return player

    async def _person(self, who: Identity, player_id: str) -> pb.Player:
        if player_id in BOT_NAMES:
            raise no_such("player")
        return await self.get_player(who, pb.GetPlayerRequest(player_id=player_id))

    async def _released(self, player_id: str) -> None:
        """Wait for the workers to take a player out of matches. Away, they do so later."""
        with self._leaving.news_of(player_id) as news, suppress(TimeoutError, DatabaseUnavailable):
            self._nudges.send(Nudge.TOPIC_DEPARTED)
            async with asyncio.timeout(_RELEASE_SECONDS):
                while await self._accounts.read(lambda db: departures.is_pending(db, player_id)):
                    await news.wait()
                    news.clear()
