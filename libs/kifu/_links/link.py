"""The way to one replica of a game's service."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from kifu.v1.game_service_pb2 import Answer, Call, DescribeResponse, Nudge, Push


class LinkLost(Exception):
    """The replica went away. A command may or may not have landed, and is safe to send again."""


class Link(ABC):
    def __init__(self, address: str) -> None:
        self.address = address
        self.up = False
        self.partitions = 1
        """How many its game's log has. It is known once the link is up."""
        self.on_push: Callable[[Push], None] = lambda _: None
        self.on_nudge: Callable[[Nudge], None] = lambda _: None
        self.on_change: Callable[[], None] = lambda: None
        """Called when `up` has changed. A link that goes down forgets what it was asked to push."""

    @abstractmethod
    def send(self, call: Call) -> Awaitable[Answer]: ...

    @abstractmethod
    def unwatch(self, match_id: str) -> None: ...

    @abstractmethod
    def nudge(self, nudge: Nudge) -> None: ...

    def abandon_calls(self) -> None:
        """Fail the calls in flight with `LinkLost`, if they can be."""
        return

    @abstractmethod
    async def describe(self) -> DescribeResponse: ...

    @abstractmethod
    def unready(self) -> str: ...

    @abstractmethod
    async def close(self) -> None: ...
