"""A link to a game's service in the same process."""

from collections.abc import Awaitable

from kifu._game_service.service import GameService
from kifu._links.link import Link
from kifu.v1.game_service_pb2 import Answer, Call, DescribeResponse, Nudge, Push


class LocalLink(Link):
    def __init__(self, service: GameService) -> None:
        super().__init__("local")
        self.up = True
        self.partitions = len(service.partitions) or 1
        self._service = service
        service.nudged.add(self._nudged)

    def send(self, call: Call) -> Awaitable[Answer]:
        return self._service.answer(call, self._push)

    def _push(self, push: Push) -> None:
        self.on_push(push)

    def nudge(self, nudge: Nudge) -> None:
        self._service.relay(nudge)

    def _nudged(self, nudge: Nudge) -> None:
        self.on_nudge(nudge)

    def unwatch(self, match_id: str) -> None:
        self._service.watchers.remove(match_id, self._push)

    async def describe(self) -> DescribeResponse:
        return self._service.describe()

    def unready(self) -> str:
        return self._service.unready()

    async def close(self) -> None:
        self._service.watchers.remove_everywhere(self._push)
        self._service.nudged.discard(self._nudged)
