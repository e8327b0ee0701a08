"""The queries on the read models, as their callers see them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import grpc

from kifu._errors import Code, unavailable
from kifu._runtime.discovery import LOOKUP_SECONDS, Discovery
from kifu._runtime.retry import attempts
from kifu._runtime.rpc import bearer, internal_channel, refusal_of, snake_case
from kifu._runtime.tasks import Tasks
from kifu.v1 import projection_service_pb2 as pb
from kifu.v1 import requests_pb2 as requests
from kifu.v1.notices_pb2 import Feed
from kifu.v1.projection_service_pb2_grpc import ProjectionServiceStub
from kifu.v1.standings_pb2 import GameStatistics, Leaderboard, PlayerStatistics

PROJECTION_SERVICE = pb.DESCRIPTOR.services_by_name["ProjectionService"]

_METHODS = {snake_case(method.name): method.name for method in PROJECTION_SERVICE.methods}
_SECONDS = 10
_CONNECT_SECONDS = 1


class Queries(Protocol):
    """The methods of kifu.v1.ProjectionService. Each raises `Refusal`."""

    async def list_matches(self, request: pb.MatchQuery, /) -> requests.ListMatchesResponse: ...

    async def get_leaderboard(self, request: requests.GetLeaderboardRequest, /) -> Leaderboard: ...

    async def get_player_statistics(
        self, request: requests.GetPlayerStatisticsRequest, /
    ) -> PlayerStatistics: ...

    async def get_game_statistics(
        self, request: requests.GetGameStatisticsRequest, /
    ) -> GameStatistics: ...

    async def read_feed(self, request: requests.ReadFeedRequest, /) -> Feed: ...

    async def list_unfinished(
        self, request: pb.ListUnfinishedRequest, /
    ) -> pb.ListUnfinishedResponse: ...


class RemoteQueries:
    """`Queries` over gRPC, put to each replica in turn until one answers."""

    def __init__(self, sources: Sequence[str], credential: str, tls_ca: Path | None) -> None:
        self._discovery = Discovery(sources)
        self._tls_ca = tls_ca
        self._metadata = bearer(credential)
        self._replicas: dict[str, tuple[grpc.aio.Channel, Any]] = {}
        self._turn = 0
        self._tasks = Tasks()

    async def start(self) -> None:
        await self._look()
        self._tasks.every(LOOKUP_SECONDS, self._look)

    async def _look(self) -> None:
        found = await self._discovery.look()
        for address in found.keys() - self._replicas.keys():
            channel = internal_channel(address, found[address], self._tls_ca)
            self._replicas[address] = channel, ProjectionServiceStub(channel)
        for address in self._replicas.keys() - found.keys():
            await self._replicas.pop(address)[0].close(_SECONDS)
        for channel, _ in self._replicas.values():
            channel.get_state(try_to_connect=True)

    def __getattr__(self, name: str) -> Any:
        if name not in _METHODS:
            raise AttributeError(name)
        return lambda request: self._ask(_METHODS[name], request)

    async def _ask(self, method: str, request: object) -> Any:
        stubs = await self._connected()
        self._turn = (self._turn + 1) % (len(stubs) or 1)
        refusal = unavailable("The projection service can't be reached.")
        for stub in stubs[self._turn :] + stubs[: self._turn]:
            try:
                call = getattr(stub, method)
                return await call(request, metadata=self._metadata, timeout=_SECONDS)
            except grpc.aio.AioRpcError as failure:
                if (refusal := refusal_of(failure, "projection")).code is not Code.UNAVAILABLE:
                    break
        raise refusal

    async def _connected(self) -> list[Any]:
        """Waits out a pause between attempts to connect, so that a replica that is up is found."""
        async for _ in attempts(_CONNECT_SECONDS, first=0.01, longest=0.1):
            if stubs := [
                stub
                for channel, stub in self._replicas.values()
                if channel.get_state(try_to_connect=True) == grpc.ChannelConnectivity.READY
            ]:
                return stubs
        return []

    async def close(self) -> None:
        await self._tasks.stop()
        for channel, _ in self._replicas.values():
            await channel.close()
