"""Carries word of new entries over NATS, from whoever appended them to whoever follows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nats.aio.msg import Msg

from kifu._eventstore.bell import Bell
from kifu._eventstore.nats_link import NatsLink
from kifu._runtime.tasks import Tasks

BELL_SUBJECTS = "kifu-bell.*"
# A stream's bell is rung at once, and then no more often than this.
_QUIET_SECONDS = 0.04
_POLL_SECONDS = 2
_STRETCH_WHEN_QUIET = 16


class NatsBells:
    """A subscription to the stream's own subjects would wake a follower before the entry is
    stored, and bring it every entry twice.
    """

    def __init__(self, link: NatsLink) -> None:
        self._link = link
        self._ends: dict[str, int] = {}
        self._tasks = Tasks()

    def ring(self, stream: str, position: int) -> None:
        if (end := self._ends.get(stream)) is None:
            self._tasks.spawn(self._keep_ringing(stream))
        self._ends[stream] = max(end or 0, position)

    async def _keep_ringing(self, stream: str) -> None:
        told = 0
        while told != (told := self._ends[stream]):
            await self._link.tell(_subject(stream), b"%d" % told)
            await asyncio.sleep(_QUIET_SECONDS)
        del self._ends[stream]

    @asynccontextmanager
    async def hang(self, stream: str) -> AsyncIterator[Bell]:
        bell = Bell(_POLL_SECONDS, _STRETCH_WHEN_QUIET * _POLL_SECONDS)

        async def hear(message: Msg) -> None:
            if message.data.isdigit():
                bell.ring(int(message.data))

        async with self._link.listening(_subject(stream), hear, bell.warn):
            yield bell

    async def close(self) -> None:
        await self._tasks.stop()
        for stream, end in self._ends.items():
            await self._link.tell(_subject(stream), b"%d" % end)


def _subject(stream: str) -> str:
    return BELL_SUBJECTS.replace("*", stream)
