"""All the replicas of one game's service, each with its share of the partitions."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence

from kifu._errors import Refusal, unavailable
from kifu._links.link import Link, LinkLost
from kifu._partitions import partition_of, partitions_of, share_out, weight
from kifu._runtime.discovery import LOOKUP_SECONDS, Discovery
from kifu._runtime.retry import pause_before
from kifu._runtime.tasks import Tasks
from kifu.v1.game_service_pb2 import Answer, Call, DescribeResponse, Nudge, Push

# How long after losing its last replica a game's calls wait for one, before they are refused.
_FAILOVER_SECONDS = 3.0
# How long a replica may be unready beside one that is ready, before it is passed over. When the
# log itself is away they all fail within this of each other, and no match changes its replica.
_AILING_SECONDS = 2.0
_REVIEW_SECONDS = 1


def servers(game: str, count: int, addresses: Collection[str]) -> list[list[str]]:
    """The replicas that serve each partition: one, or several if there are more than partitions."""
    names = [str(partition) for partition in partitions_of(game, count)]
    if len(addresses) <= count:
        shares = share_out(names, addresses)
        return [[shares[name]] if shares else [] for name in names]
    shares = share_out(addresses, names)
    return [[address for address in addresses if shares[address] == name] for name in names]


class Replicas:
    def __init__(self, game: str) -> None:
        self.game = game
        self.on_push: Callable[[Link, Push], None] = lambda *_: None
        self.on_change: Callable[[Link], None] = lambda _: None
        """Called with each link that comes up or goes down, or that gains or loses its matches."""
        self.nudged: list[Callable[[Nudge], None]] = []
        self._links: dict[str, Link] = {}
        self.up: list[Link] = []
        self._routes: list[Link] = []
        self._servers: list[list[Link]] = [[]]
        """By partition."""
        self._ailing_since: dict[Link, float] = {}
        self._changed_at = time.monotonic()
        self._tasks = Tasks()

    @classmethod
    def of(cls, game: str, link: Link) -> "Replicas":
        replicas = cls(game)
        replicas._add(link)
        return replicas

    @classmethod
    def found_at(
        cls, game: str, sources: Sequence[str], connect: Callable[[str, str], Link]
    ) -> "Replicas":
        """`connect` takes a replica's address, and the host name that it was found by."""
        replicas, discovery = cls(game), Discovery(sources)

        async def look() -> None:
            found = await discovery.look()
            for address in found.keys() - replicas._links.keys():
                replicas._add(connect(address, found[address]))
            for address in replicas._links.keys() - found.keys():
                await replicas._links.pop(address).close()

        replicas._tasks.spawn(look())
        replicas._tasks.every(LOOKUP_SECONDS, look)
        replicas._tasks.every(_REVIEW_SECONDS, replicas._review)
        return replicas

    def _add(self, link: Link) -> None:
        def changed() -> None:
            self.up = [known for known in self._links.values() if known.up]
            self._set_routes(self._choose_routes())
            self._changed_at = time.monotonic()
            self.on_change(link)

        self._links[link.address] = link
        link.on_push = lambda push: self.on_push(link, push)
        link.on_nudge = self._nudged
        link.on_change = changed
        if link.up:
            changed()

    def _nudged(self, nudge: Nudge) -> None:
        for listener in self.nudged:
            listener(nudge)

    def _choose_routes(self) -> list[Link]:
        """Those that are up, less any that has lost the log while another has not."""
        now, ailing = time.monotonic(), [link for link in self.up if link.unready()]
        if len(ailing) == len(self.up):
            ailing = []
        since = self._ailing_since = {link: self._ailing_since.get(link, now) for link in ailing}
        return [link for link in self.up if now - since.get(link, now) < _AILING_SECONDS]

    def _set_routes(self, routes: list[Link]) -> None:
        links = {link.address: link for link in routes}
        count = max((link.partitions for link in routes), default=1)
        self._routes = routes
        self._servers = [[links[one] for one in some] for some in servers(self.game, count, links)]

    def _review(self) -> None:
        if (routes := self._choose_routes()) == (before := self._routes):
            return
        self._set_routes(routes)
        for link in set(before) ^ set(self._routes):
            self._changed_at = time.monotonic()
            if link in before:
                link.abandon_calls()
            self.on_change(link)

    @property
    def down_seconds(self) -> float:
        """How long no replica has been up."""
        return 0 if self.up else time.monotonic() - self._changed_at

    def route(self, match_id: str) -> Link | None:
        if len(self._routes) == 1:
            return self._routes[0]
        links = self._servers[partition_of(match_id, len(self._servers)).number]
        if len(links) == 1:
            return links[0]
        return max(links, key=lambda link: weight(link.address, match_id), default=None)

    async def ask(self, call: Call) -> Answer:
        """Raises `Refusal`. A call whose replica is lost goes to another: a repeat acts once."""
        attempt = 0
        while True:
            if link := self.route(call.match_id):
                try:
                    answer = await link.send(call)
                except LinkLost:
                    pass
                else:
                    if answer.HasField("error"):
                        raise Refusal.from_error(answer.error)
                    return answer
            attempt += 1
            if attempt > 20 or time.monotonic() - self._changed_at > _FAILOVER_SECONDS:
                raise self.down()
            await asyncio.sleep(pause_before(attempt, 0.01, 0.3))

    async def describe(self) -> DescribeResponse:
        for link in self.up:
            try:
                return await link.describe()
            except LinkLost:
                continue
        raise self.down()

    def down(self) -> Refusal:
        return unavailable(f"The {self.game} service can't be reached.")

    def unready(self) -> str:
        causes = [link.unready() for link in self.up] or ["Its service can't be reached."]
        return f"{self.game}: {causes[0]}" if all(causes) else ""

    async def close(self) -> None:
        await self._tasks.stop()
        for link in self._links.values():
            await link.close()
