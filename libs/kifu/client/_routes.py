"""A request message as an HTTP request, by the route that gateway.proto gives its method."""

from string import Formatter
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from google.protobuf import json_format
from google.protobuf.message import Message

from kifu.client._errors import no_such
from kifu.v1 import gateway_pb2, route_pb2


class HttpRequest(NamedTuple):
    verb: str
    target: str
    body: bytes | None


def _routes() -> dict[Any, tuple[str, str]]:
    routes = {}
    for method in gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"].methods:
        route = method.GetOptions().Extensions[route_pb2.route]
        if verb := route.WhichOneof("pattern"):
            routes[method.input_type] = verb.upper(), getattr(route, verb)
    return routes


ROUTES = _routes()


def http_request(request: Message) -> HttpRequest:
    verb, pattern = ROUTES[request.DESCRIPTOR]
    in_path = {name: str(getattr(request, name)) for name in _names_in(pattern)}
    for name, value in in_path.items():
        if not value.strip("."):  # It would name another route.
            raise no_such(name.removesuffix("_id"))
    path = pattern.format_map({name: quote(value, safe="") for name, value in in_path.items()})
    if verb == "POST":
        return HttpRequest(verb, path, request.SerializeToString())
    fields = json_format.MessageToDict(request, preserving_proto_field_name=True)
    query = urlencode(
        {
            name: ",".join(value) if isinstance(value, list) else value
            for name, value in fields.items()
            if name not in in_path
        }
    )
    return HttpRequest(verb, f"{path}?{query}" if query else path, None)


def _names_in(pattern: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(pattern) if name]
