"""What waits to be sent on a channel between services, as the encoded fields of its next batch."""

import asyncio
from collections.abc import Sized

# A message costs gRPC as much as a whole move. With this many calls in hand, a call waits behind
# others anyway, so more are gathered first.
_BUSY_CALLS, _GATHER_SECONDS = 16, 0.004
# A batch of this many has shared that cost enough, and waits no longer.
_ENOUGH = 8


class Outbox:
    def __init__(self) -> None:
        self._fields: list[bytes] = []
        self._waiting = asyncio.Event()

    def __len__(self) -> int:
        return len(self._fields)

    def put(self, field: bytes) -> None:
        if not self._fields:
            self._waiting.set()
        self._fields.append(field)

    async def wait(self, calls_in_hand: Sized) -> None:
        """Until there is a batch to take."""
        await self._waiting.wait()
        if len(calls_in_hand) >= _BUSY_CALLS and len(self._fields) < _ENOUGH:
            await asyncio.sleep(_GATHER_SECONDS)

    def take(self) -> bytes:
        fields, self._fields = self._fields, []
        self._waiting.clear()
        return b"".join(fields)
