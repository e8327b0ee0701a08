"""The watches on one match, and where their updates come from."""

from typing import Generic, TypeVar

from kifu._errors import Refusal, unavailable
from kifu._links.link import Link, LinkLost
from kifu._schema import LearntSchema
from kifu.v1.game_service_pb2 import Backlog, Call
from kifu_gateway.catalogue import KnownGame

W = TypeVar("W")


class Topic(Generic[W]):
    """One match's watchers on this gateway, and the replica that pushes to them."""

    __slots__ = ("calls_in_flight", "epoch", "game", "latest", "link", "match_id", "watchers")

    def __init__(self, game: KnownGame, match_id: str) -> None:
        self.game = game
        self.match_id = match_id
        self.watchers: dict[W, None] = {}
        self.link: Link | None = None
        self.latest = 0
        """The highest version that has been pushed."""
        self.calls_in_flight = 0
        self.epoch = 0
        """Rises whenever the replica may have forgotten what it was asked to push."""

    @property
    def schema(self) -> LearntSchema:
        return self.game.schema

    async def watch(self, call: Call) -> Backlog:
        """Asks the replica for pushes, and gives what was missed. Raises `Refusal`."""
        if self.link is None:
            self.link = self.game.replicas.route(self.match_id)
        if (link := self.link) is None:
            raise self.game.replicas.down()
        self.calls_in_flight += 1
        try:
            answer = await link.send(call)
        except LinkLost:
            raise unavailable("The game's service went away.") from None
        finally:
            self.calls_in_flight -= 1
        if answer.HasField("error"):
            raise Refusal.from_error(answer.error)
        return answer.backlog

    def forget_replica(self) -> None:
        self.epoch += 1
        self.link, self.latest = None, 0
