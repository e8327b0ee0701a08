"""Requests from JSON, a query or protobuf bytes. An unknown field is refused in each."""

from collections.abc import Iterable
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message

from kifu import _json
from kifu._errors import malformed
from kifu._schema import LearntSchema
from kifu._wire import has_unknown_fields
from kifu.v1.live_pb2 import LiveRequest
from kifu.v1.requests_pb2 import CreateMatchRequest, MakeMoveRequest
from kifu.v1.standings_pb2 import ListRatingChangesRequest
from kifu_gateway.catalogue import Catalogue

M = TypeVar("M", bound=Message)

# The requests that hold one of a game's own messages, and the field that does.
_PAYLOADS: dict[type[Message], str] = {CreateMatchRequest: "options", MakeMoveRequest: "move"}
_LIVE_PAYLOADS: dict[str, type[Message]] = {"create": CreateMatchRequest, "move": MakeMoveRequest}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def from_bytes(data: bytes, kind: type[M]) -> M:
    try:
        message = kind.FromString(data)
    except DecodeError:
        raise malformed(f"These bytes are not a {kind.DESCRIPTOR.full_name}.") from None
    if has_unknown_fields(message, data):
        raise malformed(f"This has a field that {kind.DESCRIPTOR.full_name} does not.")
    return message


def from_fields(fields: object, kind: type[M], games: Catalogue, **path: str) -> M:
    """`path` has the fields that the route's path gave."""
    name = _PAYLOADS.get(kind)
    payload = fields.pop(name, None) if name and isinstance(fields, dict) else None
    request = _json.from_dict(fields, kind)
    add_path(request, path)
    if name and payload is not None and (schema := schema_for(request, games)):
        inner = _json.from_dict(payload, getattr(schema, name), name)
        packed = getattr(request, name)
        packed.SetInParent()
        packed.value = inner.SerializeToString(deterministic=True)
    return request


def add_path(request: Any, path: dict[str, str]) -> None:
    for name, text in path.items():
        value: str | int = text.encode(errors="replace").decode()
        if isinstance(getattr(request, name), int):
            if not (text.isascii() and text.isdecimal() and len(text) <= 10 and int(text) < 2**32):
                raise malformed(f"The {name} must be a whole number.")
            value = int(text)
        if getattr(request, name) not in (value, "", 0):
            raise malformed(f"The request names another {name} than its path does.")
        setattr(request, name, value)


def query_fields(query: Iterable[tuple[str, str]], kind: type[Message]) -> dict[str, Any]:
    """A parameter that is left empty counts as absent. A list has commas, or is given again."""
    descriptor: Any = kind.DESCRIPTOR
    fields: dict[str, Any] = {}
    for key, text in query:
        field = descriptor.fields_by_camelcase_name.get(key) or descriptor.fields_by_name.get(key)
        if field and field.is_repeated:
            fields.setdefault(key, []).extend(text.replace(",", " ").split())
            continue
        if key in fields:
            raise malformed(f"The query has {key[:64]!r} twice.")
        if field and field.type == FieldDescriptor.TYPE_BOOL and text:
            fields[key] = _BOOLEANS.get(text.lower(), text)
        elif text or not field:
            fields[key] = text
    return fields


def live_request(fields: dict[str, Any], games: Catalogue) -> LiveRequest:
    inner = {key: fields.pop(key) for key in _LIVE_PAYLOADS if fields.get(key) is not None}
    request = _json.from_dict(fields, LiveRequest)
    for key, value in inner.items():
        if request.WhichOneof("kind"):
            raise malformed("A frame holds one request.")
        getattr(request, key).CopyFrom(from_fields(value, _LIVE_PAYLOADS[key], games))
    return request


def schema_for(request: Message, games: Catalogue) -> LearntSchema | None:
    """That of the game whose messages the request and its answer may hold."""
    if isinstance(request, CreateMatchRequest):
        return games.named(request.game).schema
    if isinstance(request, ListRatingChangesRequest):
        return None  # Its match is only a filter, and may be left out.
    match_id: str | None = getattr(request, "match_id", None)
    return None if match_id is None else games.of_match(match_id).schema
