"""The public methods, with the route and the permissions that gateway.proto gives each."""

from dataclasses import dataclass

from google.protobuf import message_factory
from google.protobuf.message import Message

from kifu._runtime.rpc import snake_case
from kifu.v1 import gateway_pb2, route_pb2

SERVICE = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"]


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    name: str
    operation: str
    verb: str
    path: str
    anyone: bool
    players: bool
    scopes: frozenset[str]
    is_command: bool
    """Whether it changes something, and so draws on the share for commands."""
    may_wait: bool
    request: type[Message]
    response: type[Message]


def _routes() -> dict[str, Route]:
    routes = {}
    for method in SERVICE.methods:
        option = method.GetOptions().Extensions[route_pb2.route]
        if verb := option.WhichOneof("pattern"):
            routes[method.name] = Route(
                method.name,
                snake_case(method.name),
                verb.upper(),
                getattr(option, verb),
                option.anyone,
                option.players,
                frozenset(option.scopes),
                verb != "get" and method.name != "ParseDocument",
                "wait" in method.input_type.fields_by_name,
                message_factory.GetMessageClass(method.input_type),
                message_factory.GetMessageClass(method.output_type),
            )
    return routes


ROUTES = _routes()
