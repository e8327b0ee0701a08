"""Protobuf's JSON mapping, with a game's messages as plain objects where the API has an Any.

Reading is `json_format`'s. Writing is compiled for each message type, which is several times
faster than `json_format`, and is tested against it.
"""

import base64
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from kifu._errors import malformed, too_large
from kifu._schema import LearntSchema
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu.v1.record_pb2 import Record

M = TypeVar("M", bound=Message)
_Write = Callable[[Any, LearntSchema | None], Any]

ANY = "google.protobuf.Any"
_LONG_INTEGERS = (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64)
_FLOATS = (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE)
_CONTAINERS = (dict, list)
_LONGEST_CAUSE = 300


class _Field(NamedTuple):
    name: str
    json_name: str
    has_presence: bool
    write: _Write | None


# A record of format 1 has the fields that the first release wrote, and none that came later.
_LAST_FIELDS_OF_FORMAT_1 = {
    "kifu.v1.Record": 17,
    "kifu.v1.RecordedEntry": 14,
    "kifu.v1.Clock": 1,
    "kifu.v1.Limits": 6,
    "kifu.v1.Outcome": 3,
    "kifu.v1.Seat": 6,
    "kifu.v1.SeatTaken": 4,
    "kifu.v1.MatchEnded": 3,
}


def to_dict(
    message: Message, schema: LearntSchema | None = None, record_format: int = 0
) -> dict[str, Any]:
    """Fields at their default value are included. `schema` is that of the game in any Any.

    `record_format` is for a part of a record. A whole one says its own.
    """
    if isinstance(message, Record):
        record_format = message.record_format
    return (_FORMAT_1 if record_format == 1 else _WHOLE).write(message, schema)


def to_json(message: Message, schema: LearntSchema | None = None) -> bytes:
    return dumps(to_dict(message, schema))


def dumps(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()


class _Writer:
    def __init__(self, last_fields: Mapping[str, int]) -> None:
        """`last_fields` has the highest field number to write, for those messages that have one."""
        self._last_fields = last_fields
        self._plans: dict[Descriptor, list[_Field]] = {}

    def write(self, message: Message, schema: LearntSchema | None) -> dict[str, Any]:
        descriptor: Any = message.DESCRIPTOR
        plan = self._plans.get(descriptor)
        if plan is None:
            plan = self._plans[descriptor] = [
                _Field(field.name, field.json_name, field.has_presence, self._writer(field))
                for field in descriptor.fields
                if field.number <= self._last_fields.get(descriptor.full_name, field.number)
            ]
        result = {}
        for name, json_name, has_presence, write in plan:
            if not has_presence or message.HasField(name):
                value = getattr(message, name)
                result[json_name] = write(value, schema) if write else value
        return result

    def _writer(self, field: FieldDescriptor) -> _Write | None:
        if field.message_type and field.message_type.GetOptions().map_entry:
            value_of = self._one(field.message_type.fields_by_name["value"]) or (
                lambda value, _: value
            )
            return lambda items, schema: {
                key if isinstance(key, str) else json.dumps(key): value_of(items[key], schema)
                for key in sorted(items)
            }
        one = self._one(field)
        if not field.is_repeated:
            return one
        if one is None:
            return lambda items, _: list(items)
        return lambda items, schema: [one(item, schema) for item in items]

    def _one(self, field: FieldDescriptor) -> _Write | None:
        if field.message_type:
            name = field.message_type.full_name
            if name == ANY and field.full_name.startswith("kifu.v1."):
                return self._unpack
            if name == "google.protobuf.Timestamp":
                return lambda value, _: value.ToJsonString()
            return _by_library if name.startswith("google.protobuf.") else self.write
        if field.enum_type:
            names = {value.number: value.name for value in reversed(field.enum_type.values)}
            return lambda number, _: names.get(number, number)
        if field.type == FieldDescriptor.TYPE_BYTES:
            return lambda value, _: base64.b64encode(value).decode()
        if field.cpp_type in _LONG_INTEGERS:
            return lambda value, _: str(value)
        if field.cpp_type in _FLOATS:
            return lambda value, _: value if value - value == 0 else json.dumps(value)
        return None

    def _unpack(self, packed: Any, schema: LearntSchema | None) -> dict[str, Any]:
        if schema is None:
            if packed.Unpack(event := LifecycleEvent()):
                return self.write(event, None)
            raise ValueError(f"{packed.type_url} can't be written without its game's schema")
        return self.write(schema.by_url[packed.type_url].FromString(packed.value), schema)


_WHOLE, _FORMAT_1 = _Writer({}), _Writer(_LAST_FIELDS_OF_FORMAT_1)


def _by_library(value: Message, schema: LearntSchema | None) -> Any:
    pool = schema.pool if schema else None
    return json_format.MessageToDict(
        value, always_print_fields_with_no_presence=True, descriptor_pool=pool
    )


def loads(text: str | bytes, max_depth: int) -> dict[str, Any]:
    """A JSON object from a caller. Raises `Refusal`."""
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
        too_deep = _nests_deeper(value, max_depth)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise malformed(f"This is not JSON: {_short(error)}.") from None
    if too_deep:
        raise too_large(f"The JSON is nested more than {max_depth} deep.")
    if not isinstance(value, dict):
        raise malformed("The JSON must be an object.")
    return value


def _nests_deeper(value: Any, depth: int) -> bool:
    if type(value) not in _CONTAINERS:
        return False
    if depth == 0:
        return True
    for inner in value.values() if type(value) is dict else value:
        if type(inner) in _CONTAINERS and _nests_deeper(inner, depth - 1):
            return True
    return False


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("an object has the same key twice")
    return fields


def from_dict(fields: object, kind: type[M]) -> M:
    """An unknown field is refused. Any Any in `kind` must have been taken out. Raises `Refusal`."""
    try:
        _need_objects(fields, kind.DESCRIPTOR, kind.DESCRIPTOR.name)
        return json_format.ParseDict(fields, kind())  # type: ignore[arg-type]
    except (json_format.ParseError, TypeError, ValueError, OverflowError, SystemError) as error:
        raise malformed(f"{_short(error)}.") from None


def _need_objects(value: object, descriptor: Any, place: str) -> None:
    """`json_format` takes an empty list or string for an empty message."""
    if descriptor.full_name.startswith("google.protobuf.") or descriptor.GetOptions().map_entry:
        return
    if not isinstance(value, dict):
        raise ValueError(f"{place} must be an object")
    for key, inner in value.items():
        field = descriptor.fields_by_camelcase_name.get(key) or descriptor.fields_by_name.get(key)
        if field and field.message_type and inner is not None:
            for item in inner if field.is_repeated and isinstance(inner, list) else [inner]:
                _need_objects(item, field.message_type, f"{place}.{key}")


def _short(error: Exception) -> str:
    text = " ".join(str(error).split()).rstrip(".").encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_CAUSE else text[:_LONGEST_CAUSE] + "…"
