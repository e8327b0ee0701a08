"""gRPC servers and channels with our options, and refusals as gRPC statuses."""

import hmac
import re
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn, cast

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import ServiceDescriptor
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from kifu._errors import Code, Refusal, SetupError, unavailable
from kifu._runtime.effort import Bill, metered
from kifu._runtime.listening import LOOPBACK, Endpoint, check_port, host_and_port, read_pem
from kifu._runtime.tls import Certificate
from kifu.v1.table_pb2 import Error

Context = grpc.aio.ServicerContext[Any, Any]

CPU_SECONDS = "kifu-cpu-seconds"
"""The trailing metadata in which an internal service says what a call cost."""

# A frozen or cut-off service is noticed within five seconds. A lost caller is less urgent.
_CALLER_PINGS = ("grpc.keepalive_time_ms", 2000)
_SERVER_PINGS = ("grpc.keepalive_time_ms", 10_000)
_RARE_PINGS = ("grpc.keepalive_time_ms", 120_000)
_KEEPALIVE = [
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
]
_ANY_SIZE = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
_SERVER = [
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.http2.max_ping_strikes", 0),
]
_CHANNEL = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.min_reconnect_backoff_ms", 2000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
]


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


class RpcServer:
    """One service on one port, with health and reflection."""

    def __init__(
        self,
        endpoint: Endpoint,
        service: ServiceDescriptor,
        handlers: Mapping[str, "grpc.RpcMethodHandler[Any, Any]"],
        options: list[tuple[str, Any]],
        pool: Any = None,
    ) -> None:
        """`pool` is where reflection looks, by default among the generated messages."""
        self._name = service.full_name
        self._serving: bool | None = None
        self._server = grpc.aio.server(options=[*_SERVER, *options])
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(self._name, dict(handlers))]
        )
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [self._name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server, pool)
        self.port = self._bind(*endpoint)

    def _bind(self, host: str, port: int, cert: Path | None, key: Path | None) -> int:
        check_port(host, port, "--grpc-port")
        address = host_and_port(host, port)
        try:
            if cert is None:
                return self._server.add_insecure_port(address)
            return self._server.add_secure_port(address, _renewing(Certificate(cert, key)))
        except RuntimeError:
            raise SetupError(f"gRPC can't listen on {address}: the port is in use.") from None

    async def start(self) -> None:
        await self.set_serving(False)
        await self._server.start()

    async def set_serving(self, serving: bool) -> None:
        if serving is self._serving:
            return
        self._serving, statuses = serving, health_pb2.HealthCheckResponse
        for name in ("", self._name):
            await self._health.set(name, statuses.SERVING if serving else statuses.NOT_SERVING)

    async def stop(self) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace=2)


def _renewing(certificate: Certificate) -> grpc.ServerCredentials:
    served = certificate.pems()

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        """gRPC calls this before each handshake."""
        nonlocal served
        if (pems := certificate.pems()) == served:
            return None
        served = pems
        return grpc.ssl_server_certificate_configuration([pems])

    first = grpc.ssl_server_certificate_configuration([served])
    return grpc.dynamic_ssl_server_credentials(first, cast(Any, renewed))


def internal_server(
    endpoint: Endpoint, service: ServiceDescriptor, servicer: object, credential: str
) -> RpcServer:
    """Serves the servicer's snake_case methods, to callers with the deployment's credential.

    A streaming method encodes what it writes.
    """
    expected = f"Bearer {credential}".encode()

    async def admit(context: Context) -> None:
        if not hmac.compare_digest(metadata_of(context, "authorization").encode(), expected):
            message = "This service takes only the deployment's credential. Call the gateway."
            await abort(context, Refusal(Code.UNAUTHENTICATED, "bad_credential", message))

    def unary(method: Callable[[Any], Any]) -> Any:
        async def handle(request: Any, context: Context) -> Any:
            await admit(context)
            try:
                answer = await metered(bill := Bill(0), method(request))
            except Refusal as refusal:
                await abort(context, refusal)
            context.set_trailing_metadata([(CPU_SECONDS, f"{bill.seconds:.6f}")])
            return answer

        return handle

    def streaming(method: Callable[[Context], Any]) -> Any:
        async def handle(_: AsyncIterator[Any], context: Context) -> None:
            await admit(context)
            await method(context)

        return handle

    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in service.methods:
        behaviour = getattr(servicer, snake_case(method.name))
        read = message_factory.GetMessageClass(method.input_type).FromString
        write = message_factory.GetMessageClass(method.output_type).SerializeToString
        handlers[method.name] = (
            grpc.stream_stream_rpc_method_handler(streaming(behaviour), read)
            if method.client_streaming
            else grpc.unary_unary_rpc_method_handler(unary(behaviour), read, write)
        )
    pings = _RARE_PINGS if endpoint.host == LOOPBACK else _SERVER_PINGS
    return RpcServer(endpoint, service, handlers, [pings, *_KEEPALIVE, *_ANY_SIZE])


def internal_channel(
    address: str, name: str, tls_ca: Path | None, *, lone: bool
) -> grpc.aio.Channel:
    """`name` is the host name that `address` was found by, which a certificate must have.

    For `lone`, see `lone_and_local`.
    """
    pings = _RARE_PINGS if lone else _CALLER_PINGS
    options: list[tuple[str, Any]] = [pings, *_KEEPALIVE, *_ANY_SIZE, *_CHANNEL]
    if tls_ca is None:
        return grpc.aio.insecure_channel(address, options)
    trust = grpc.ssl_channel_credentials(read_pem(tls_ca))
    options.append(("grpc.ssl_target_name_override", name))
    return grpc.aio.secure_channel(address, trust, options)


def bearer(credential: str) -> tuple[tuple[str, str]]:
    return (("authorization", f"Bearer {credential}"),)


def metadata_of(context: Context, name: str) -> str:
    pairs: Any = context.invocation_metadata() or ()
    return ",".join(value for key, value in pairs if key == name)


async def abort(context: Context, refusal: Refusal) -> NoReturn:
    """Ends a call. The status details have a standard ErrorInfo, and the Error of the HTTP API."""
    code = grpc.StatusCode[refusal.code.name]
    status = status_pb2.Status(code=code.value[0], message=refusal.message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=refusal.reason, domain="kifu"))
    status.details.add().Pack(refusal.as_error())
    rich = rpc_status.to_status(status)
    await context.abort(rich.code, rich.details, rich.trailing_metadata)


def refusal_of(failure: grpc.aio.AioRpcError, service: str) -> Refusal:
    """What another service refused with. Its own failures are, to our caller, an outage."""
    status = rpc_status.from_call(cast(grpc.Call, failure))
    details = status.details if status else ()
    error = Error()
    if any(detail.Unpack(error) for detail in details) and error.reason != "bad_credential":
        return Refusal.from_error(error)
    return unavailable(f"The {service} service can't be reached.")
