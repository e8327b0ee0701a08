"""A link over one long-lived gRPC stream, which carries whatever is waiting as a batch."""

import asyncio
import time
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

import grpc
import structlog
from grpc_health.v1 import health_pb2, health_pb2_grpc

from kifu._errors import unavailable
from kifu._links.link import Link, LinkLost
from kifu._runtime.effort import Bill, current_bill
from kifu._runtime.outbox import Outbox
from kifu._runtime.retry import pause_before
from kifu._runtime.rpc import bearer, internal_channel
from kifu._runtime.tasks import Tasks
from kifu._wire import Fields
from kifu.v1.game_service_pb2 import (
    Answer,
    Call,
    ChannelRequest,
    ChannelResponse,
    DescribeRequest,
    DescribeResponse,
    Nudge,
)
from kifu.v1.game_service_pb2_grpc import GameServiceStub
from kifu.v1.live_pb2 import Unwatch

_UNARY_SECONDS = 5
# A service reports each change of its health. This finds one that is too stuck to do so.
_CHECK_SECONDS, _LONE_CHECK_SECONDS = 10, 60
# A service answers within the event store's deadline, so this much longer means that it is stuck.
_GRACE_SECONDS = 5
_SLOW_SECONDS = 2
_REQUEST = Fields(ChannelRequest)

log = structlog.get_logger()


class RemoteLink(Link):
    def __init__(
        self,
        address: str,
        name: str,
        *,
        lone: bool,
        credential: str,
        tls_ca: Path | None,
        max_pending_calls: int,
        log_seconds: float,
    ) -> None:
        super().__init__(address)
        self._channel = internal_channel(address, name, tls_ca, lone=lone)
        self._stub: Any = GameServiceStub(self._channel)
        # Unlike the stub's method, this sends bytes as they are, so a call is encoded only once.
        self._open_stream: Any = self._channel.stream_stream(
            "/kifu.v1.GameService/Channel", response_deserializer=ChannelResponse.FromString
        )
        self._health: Any = health_pb2_grpc.HealthStub(self._channel)
        self._metadata = bearer(credential)
        self._most_pending = max_pending_calls
        self._patience = log_seconds + _GRACE_SECONDS
        self._serving = False
        self._check_seconds = _LONE_CHECK_SECONDS if lone else _CHECK_SECONDS
        self._checked_at = 0.0
        self._last_id = 0
        self._pending: dict[int, tuple[asyncio.Future[Answer], float, Bill | None]] = {}
        self._unsent = Outbox()
        self._tasks = Tasks()
        self._tasks.spawn(self._keep_open())
        self._tasks.every(1, self._expire)
        self._tasks.every(1, self._check_health_if_due)

    def send(self, call: Call) -> Awaitable[Answer]:
        if not self.up:
            raise LinkLost
        if max(len(self._pending), len(self._unsent)) >= self._most_pending:
            raise unavailable("The game's service is overloaded.", "overloaded")
        call.id = self._last_id = self._last_id % 0xFFFFFFFF + 1
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._pending[self._last_id] = answer, time.monotonic(), (bill := current_bill())
        if bill:
            call.payer = bill.payer
        self._unsent.put(_REQUEST.calls(call.SerializeToString()))
        return answer

    def unwatch(self, match_id: str) -> None:
        if self.up:
            call = Call(match_id=match_id, unfollow=Unwatch())
            self._unsent.put(_REQUEST.calls(call.SerializeToString()))

    def nudge(self, nudge: Nudge) -> None:
        if self.up and len(self._unsent) < self._most_pending:
            self._unsent.put(_REQUEST.nudges(nudge.SerializeToString()))

    async def describe(self) -> DescribeResponse:
        try:
            described: DescribeResponse = await self._stub.Describe(
                DescribeRequest(), metadata=self._metadata, timeout=_UNARY_SECONDS
            )
        except grpc.aio.AioRpcError:
            raise LinkLost from None
        return described

    def unready(self) -> str:
        return "" if self.up and self._serving else "Its service is not ready."

    async def close(self) -> None:
        await self._tasks.stop()
        await self._channel.close()

    async def _keep_open(self) -> None:
        failures, told = 0, ""
        while True:
            stream = self._open_stream(metadata=self._metadata)
            cause = "it ended the channel"
            try:
                if (first := await stream.read()) is not grpc.aio.EOF:
                    self.partitions = first.partitions or 1
                    failures, told = 0, ""
                    await self._carry(stream)
            except grpc.aio.AioRpcError as error:
                cause = f"{error.code().name}: {error.details()}"
            finally:
                stream.cancel()
                self._went_down()
            failures += 1
            # A replica that is starting or stopping is normal for a moment.
            if failures >= 10 and cause != told:
                log.warning("replica_unreachable", address=self.address, cause=(told := cause))
            await asyncio.sleep(pause_before(failures, longest=0.3))

    async def _carry(self, stream: Any) -> None:
        await self._check_health()
        writing = asyncio.create_task(self._write(stream))
        watching = asyncio.create_task(self._watch_health())
        self.up = True
        self.on_change()
        try:
            while (batch := await stream.read()) is not grpc.aio.EOF:
                for push in batch.pushes[:]:
                    self.on_push(push)
                for answer in batch.answers[:]:
                    if pending := self._pending.pop(answer.id, None):
                        waiter, _, bill = pending
                        if bill:
                            bill.add(answer.cpu_seconds)
                        if not waiter.done():
                            waiter.set_result(answer)
                for nudge in batch.nudges:
                    self.on_nudge(nudge)
        finally:
            writing.cancel()
            watching.cancel()

    async def _write(self, stream: Any) -> None:
        try:
            while True:
                await self._unsent.wait(self._pending)
                await stream.write(self._unsent.take())
        except (grpc.aio.AioRpcError, asyncio.InvalidStateError):
            return  # The reader meets the same failure, and reports it.

    def _went_down(self) -> None:
        was_up, self.up, self._unsent = self.up, False, Outbox()
        self.abandon_calls()
        if was_up:
            self.on_change()

    def abandon_calls(self) -> None:
        pending, self._pending = self._pending, {}
        for answer, _, _ in pending.values():
            if not answer.done():
                answer.set_exception(LinkLost())

    def _expire(self) -> None:
        oldest = time.monotonic() - self._patience
        for call_id in [n for n, (_, sent, _) in self._pending.items() if sent < oldest]:
            answer, _, _ = self._pending.pop(call_id)
            if not answer.done():
                answer.set_exception(unavailable("The game's service did not answer in time."))

    async def _check_health_if_due(self) -> None:
        """It is due at once if an answer is slow to come, and then until the service is well."""
        now = time.monotonic()
        _, sent, _ = next(iter(self._pending.values()), (None, now, None))
        in_doubt = now - sent > _SLOW_SECONDS or not self._serving
        if self.up and (in_doubt or now - self._checked_at >= self._check_seconds):
            await self._check_health()

    async def _watch_health(self) -> None:
        reports = self._health.Watch(health_pb2.HealthCheckRequest())
        try:
            async for found in reports:
                self._serving = found.status == health_pb2.HealthCheckResponse.SERVING
        except grpc.aio.AioRpcError:
            self._serving = False
        finally:
            reports.cancel()

    async def _check_health(self) -> None:
        self._checked_at = time.monotonic()
        try:
            found = await self._health.Check(
                health_pb2.HealthCheckRequest(), timeout=_UNARY_SECONDS
            )
            self._serving = found.status == health_pb2.HealthCheckResponse.SERVING
        except grpc.aio.AioRpcError:
            self._serving = False
