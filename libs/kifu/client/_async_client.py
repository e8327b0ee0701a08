"""The async client: who it is signed in as, and its groups of calls put together."""

from typing import Self

from kifu.client._gateways import checked_token
from kifu.client._hosting import Hosting
from kifu.client._joining import Joining
from kifu.client._ledgers import Ledgers
from kifu.v1 import requests_pb2 as pb
from kifu.v1.standings_pb2 import PlayerStatistics


class AsyncClient(Joining, Hosting, Ledgers):
    """One caller's way to a Kifu deployment. Any number of tasks on one event loop may share it."""

    @property
    def token(self) -> str:
        return self._gateways.token

    async def sign_in(self, token: str) -> None:
        """Use another token from now on, such as a fresh one. Watches go on under it."""
        self._gateways.token = checked_token(token)
        self._live.sign_in_again()

    async def sign_in_as_guest(self, name: str) -> pb.Session:
        """Become a new guest. Keep the session's token: a guest has no other way back in."""
        session = await self._call(pb.CreatePlayerRequest(name=name), pb.Session)
        await self.sign_in(session.token)
        return session

    async def get_player(self, player_id: str = "me") -> pb.Player:
        return await self._call(pb.GetPlayerRequest(player_id=player_id), pb.Player)

    async def rename_player(self, name: str) -> pb.Player:
        """Change a guest's own name."""
        return await self._call(pb.RenamePlayerRequest(player_id="me", name=name), pb.Player)

    async def get_player_statistics(self, player_id: str = "me") -> PlayerStatistics:
        request = pb.GetPlayerStatisticsRequest(player_id=player_id)
        return await self._call(request, PlayerStatistics)

    async def delete_player(self, player_id: str, *, forfeit: bool = False) -> None:
        """Erase a person: the name goes, and their tokens are void.

        With `forfeit` they lose their running matches, which otherwise go on.
        """
        await self._call(pb.DeletePlayerRequest(player_id=player_id, forfeit=forfeit), pb.Done)

    async def close(self) -> None:
        await self._live.close()
        await self._gateways.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
