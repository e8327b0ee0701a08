"""A game's service over gRPC."""

import asyncio

import grpc

from kifu._game_service.service import GameService
from kifu._runtime.effort import Bill, metered
from kifu._runtime.outbox import Outbox
from kifu._runtime.rpc import Context
from kifu._runtime.tasks import Tasks
from kifu._wire import Fields
from kifu.v1.game_service_pb2 import (
    DESCRIPTOR,
    Answer,
    Call,
    ChannelResponse,
    DescribeRequest,
    DescribeResponse,
    Nudge,
    Push,
)

GAME_SERVICE = DESCRIPTOR.services_by_name["GameService"]

# A gateway that leaves this many unread is cut off, and its watchers resume.
_MOST_UNSENT = 50_000
_CALLS_AT_ONCE = 6
_DRAIN_SECONDS = 5
_RESPONSE = Fields(ChannelResponse)


async def _let_appends_leave() -> None:
    """So the event store syncs the first of a batch while the rest are still being decided."""
    await asyncio.sleep(0)  # A call that did not begin at once appends in this turn of the loop.
    await asyncio.sleep(0)  # nats-py writes in this one.


class GameServicer:
    """The methods of kifu.v1.GameService."""

    def __init__(self, service: GameService) -> None:
        self._service = service
        self._channels: set[_Channel] = set()
        self._calls = Tasks()
        self._draining = False

    async def describe(self, _: DescribeRequest) -> DescribeResponse:
        return self._service.describe()

    async def ask(self, call: Call) -> Answer:
        # A caller who hangs up must not cut an append short.
        return await asyncio.shield(self._calls.spawn(self._service.answer(call)))

    async def channel(self, context: Context) -> None:
        if self._draining:
            return
        channel = _Channel(self._service, context)
        self._channels.add(channel)
        reading = asyncio.create_task(self._read(channel, context))
        try:
            await channel.write_until_closed(self._calls)
        finally:
            reading.cancel()
            channel.close()
            self._channels.discard(channel)

    async def _read(self, channel: "_Channel", context: Context) -> None:
        try:
            while (batch := await context.read()) is not grpc.aio.EOF:
                for nudge in batch.nudges:
                    self._service.relay(nudge)
                for count, call in enumerate(batch.calls[:], 1):
                    if count % _CALLS_AT_ONCE == 0:
                        await _let_appends_leave()
                    if self._draining:
                        break  # The caller sends these to another replica once the channel ends.
                    if call.HasField("unfollow"):
                        self._service.watchers.remove(call.match_id, channel.push)
                    else:
                        self._calls.begin(channel.answer(call))
            await self._calls.finish(_DRAIN_SECONDS)
        finally:
            channel.close()

    async def drain(self) -> None:
        """Answer the calls in hand, and end every channel."""
        self._draining = True
        await self._calls.finish(_DRAIN_SECONDS)
        for channel in self._channels:
            channel.close()
        await self._calls.stop()


class _Channel:
    def __init__(self, service: GameService, context: Context) -> None:
        self._service = service
        self._context = context
        self._unsent = Outbox()
        self._closed = False
        service.nudged.add(self._nudge)

    async def answer(self, call: Call) -> None:
        answering = self._service.answer(call, self.push)
        if call.payer:
            answer = await metered(bill := Bill(call.payer), answering)
            answer.cpu_seconds = bill.seconds
        else:
            answer = await answering
        if self._closed:
            self._service.watchers.remove(call.match_id, self.push)
        else:
            self._queue(_RESPONSE.answers(answer.SerializeToString()))

    def push(self, push: Push) -> None:
        if not self._closed:
            self._queue(_RESPONSE.pushes(push.SerializeToString()))

    def _nudge(self, nudge: Nudge) -> None:
        self._queue(_RESPONSE.nudges(nudge.SerializeToString()))

    def _queue(self, field: bytes) -> None:
        self._unsent.put(field)
        if len(self._unsent) > _MOST_UNSENT:
            self._unsent.take()
            self.close()

    def close(self) -> None:
        self._closed = True
        self._unsent.put(b"")  # It wakes the writer.
        self._service.watchers.remove_everywhere(self.push)
        self._service.nudged.discard(self._nudge)

    async def write_until_closed(self, calls_in_hand: Tasks) -> None:
        """The first batch tells the caller that the channel is open, and how to route."""
        self._unsent.put(
            ChannelResponse(partitions=len(self._service.partitions)).SerializeToString()
        )
        while True:
            last = self._closed
            await self._context.write(self._unsent.take())
            if last:
                return
            await self._unsent.wait(calls_in_hand)
