"""Calls a service whose replicas are all alike, and whose methods may be repeated."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import ServiceDescriptor

from kifu._errors import Code, unavailable
from kifu._runtime.discovery import LOOKUP_SECONDS, Discovery, lone_and_local
from kifu._runtime.effort import current_bill
from kifu._runtime.retry import attempts
from kifu._runtime.rpc import CPU_SECONDS, bearer, internal_channel, refusal_of, snake_case
from kifu._runtime.tasks import Tasks

_SECONDS = 10
_CONNECT_SECONDS = 1


class RemoteService:
    """Has a service's methods in snake_case. Each is put to one replica after another."""

    def __init__(
        self,
        service: ServiceDescriptor,
        sources: Sequence[str],
        credential: str,
        tls_ca: Path | None,
    ) -> None:
        self._name = service.name.removesuffix("Service").lower()
        self._methods = {snake_case(method.name): method for method in service.methods}
        self._discovery = Discovery(sources)
        self._lone = lone_and_local(sources)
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
            channel = internal_channel(address, found[address], self._tls_ca, lone=self._lone)
            self._replicas[address] = channel, self._calls_on(channel)
        for address in self._replicas.keys() - found.keys():
            await self._replicas.pop(address)[0].close(_SECONDS)
        for channel, _ in self._replicas.values():
            channel.get_state(try_to_connect=True)

    def _calls_on(self, channel: grpc.aio.Channel) -> dict[str, Any]:
        return {
            name: channel.unary_unary(
                f"/{method.containing_service.full_name}/{method.name}",
                message_factory.GetMessageClass(method.input_type).SerializeToString,
                message_factory.GetMessageClass(method.output_type).FromString,
            )
            for name, method in self._methods.items()
        }

    def __getattr__(self, name: str) -> Any:
        if name not in self._methods:
            raise AttributeError(name)
        return lambda request: self._ask(name, request)

    async def _ask(self, method: str, request: object) -> Any:
        stubs = await self._connected()
        self._turn = (self._turn + 1) % (len(stubs) or 1)
        refusal = unavailable(f"The {self._name} service can't be reached.")
        for stub in stubs[self._turn :] + stubs[: self._turn]:
            try:
                answer = await (
                    call := stub[method](request, metadata=self._metadata, timeout=_SECONDS)
                )
                if bill := current_bill():
                    bill.add(float((await call.trailing_metadata()).get(CPU_SECONDS) or 0))
                return answer
            except grpc.aio.AioRpcError as failure:
                if (refusal := refusal_of(failure, self._name)).code is not Code.UNAVAILABLE:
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
