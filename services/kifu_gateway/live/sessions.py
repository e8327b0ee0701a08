"""All of a gateway's live connections."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Gauge

from kifu._runtime.tasks import Tasks
from kifu_gateway.live.session import Session

_CHECKS_AT_ONCE = 100
_PAUSE_SECONDS = 0.005

_SOCKETS = Gauge("kifu_sockets", "Live sockets and streams on this gateway.")


class Sessions:
    def __init__(self) -> None:
        self.requests = Tasks()
        self._open: OrderedDict[Session, None] = OrderedDict()
        self._stopping = False
        _SOCKETS.set_function(self._open.__len__)

    @contextmanager
    def holding(self, session: Session) -> Iterator[None]:
        self._open[session] = None
        if self._stopping:
            session.hang_up(None)
        try:
            yield
        finally:
            del self._open[session]
            session.release()

    async def check(self) -> None:
        """A few at a time, so that many thousands hold up no move.

        They go round in place: the garbage collector would walk through a copy of them all.
        """
        for count in range(1, len(self._open) + 1):
            if (session := next(iter(self._open), None)) is None:
                return
            self._open.move_to_end(session)
            session.check()
            if count % _CHECKS_AT_ONCE == 0:
                await asyncio.sleep(_PAUSE_SECONDS)

    async def stop(self) -> None:
        """Answer the requests in hand, then send every client to another gateway."""
        self._stopping = True
        await self.requests.finish(3)
        for session in list(self._open):
            session.hang_up(None)
        await self.requests.stop()
