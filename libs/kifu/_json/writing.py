"""Messages as JSON. Fields keep their order, and those at their default value are included."""

import base64
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import UNSET, Raw, defstruct
from msgspec.json import decode, encode

from kifu._schema import LearntSchema, url_of
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu.v1.record_pb2 import Record

_Write = Callable[[Any], Any]

ANY = "google.protobuf.Any"
_LONG_INTEGERS = (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64)
_FLOATS = (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE)
# Small messages, such as tiles, seats and events, come again and again, so their JSON is kept.
_SMALL_BYTES, _MOST_KEPT = 100, 1024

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


def to_json(message: Message, schema: LearntSchema | None = None, record_format: int = 0) -> bytes:
    """`schema` is that of the game in any Any.

    `record_format` is for a part of a record. A whole one says its own.
    """
    if isinstance(message, Record):
        record_format = message.record_format
    return encode(_writer(schema, record_format == 1).plan(message.DESCRIPTOR).write(message))


def to_dict(
    message: Message, schema: LearntSchema | None = None, record_format: int = 0
) -> dict[str, Any]:
    fields: dict[str, Any] = decode(to_json(message, schema, record_format))
    return fields


def dumps(fields: dict[str, Any]) -> bytes:
    return encode(fields)


class _Plan:
    """How one type of message is written."""

    def __init__(self, name: str, fields: Sequence[Any]) -> None:
        self.fields: dict[FieldDescriptor, tuple[str, _Write | None]] = {}
        """Each field's name in the shape, and how its value is written."""
        self._shape = defstruct(
            name,
            [(_slot(field), Any, _when_unset(field)) for field in fields],
            rename={_slot(field): field.json_name for field in fields},
            gc=False,
        )
        self._kept: dict[bytes, Raw] = {}

    def write(self, message: Any) -> Any:
        shaped, fields = self._shape(), self.fields
        for field, value in message.ListFields():
            if known := fields.get(field):
                name, write = known
                setattr(shaped, name, write(value) if write else value)
        return shaped

    def recall(self, message: Any) -> Any:
        """As `write`, but a small message is written only once."""
        encoded = message.SerializeToString()
        return self._kept.get(encoded) or self._keep(encoded, self.write(message))

    def recall_all(self, messages: Any) -> list[Any]:
        kept, keep, write = self._kept.get, self._keep, self.write
        return [
            kept(encoded := message.SerializeToString()) or keep(encoded, write(message))
            for message in messages[:]
        ]

    def recall_encoded(self, kind: type[Message], encoded: bytes) -> Any:
        return self._kept.get(encoded) or self._keep(encoded, self.write(kind.FromString(encoded)))

    def _keep(self, encoded: bytes, shaped: Any) -> Any:
        if len(encoded) > _SMALL_BYTES:
            return shaped
        if len(self._kept) >= _MOST_KEPT:
            self._kept.clear()
        kept = self._kept[encoded] = Raw(encode(shaped))
        return kept


class _Writer:
    def __init__(self, schema: LearntSchema | None, last_fields: Mapping[str, int]) -> None:
        """`last_fields` has the highest field number to write, for those messages that have one."""
        self._schema = schema
        self._last_fields = last_fields
        self._lock = Lock()
        self._plans: dict[Descriptor, _Plan] = {}
        kinds = schema.by_url if schema else {url_of(LifecycleEvent): LifecycleEvent}
        self._payloads = {
            url: partial(self.plan(kind.DESCRIPTOR).recall_encoded, kind)
            for url, kind in kinds.items()
        }

    def plan(self, descriptor: Any) -> _Plan:
        """Another thread never sees one that is half made."""
        with self._lock:
            return self._plan_of(descriptor)

    def _plan_of(self, descriptor: Any) -> _Plan:
        if (plan := self._plans.get(descriptor)) is None:
            last_field = self._last_fields.get(descriptor.full_name)
            fields = [one for one in descriptor.fields if one.number <= (last_field or one.number)]
            # It is known before its fields are, since a message may hold its own kind.
            plan = self._plans[descriptor] = _Plan(descriptor.name, fields)
            plan.fields = {field: (_slot(field), self._field(field)) for field in fields}
        return plan

    def _field(self, field: FieldDescriptor) -> _Write | None:
        """None if the value stands as it is."""
        if _is_map(field):
            assert field.message_type
            value_of = self._one(field.message_type.fields_by_name["value"]) or (lambda same: same)
            return lambda items: {
                key if isinstance(key, str) else json.dumps(key): value_of(items[key])
                for key in sorted(items)
            }
        one = self._one(field)
        if not field.is_repeated:
            return one
        if (inner := field.message_type) and one == self._plan_of(inner).recall:
            return self._plan_of(inner).recall_all
        return (lambda items: list(map(one, items[:]))) if one else (lambda items: items[:])

    def _one(self, field: FieldDescriptor) -> _Write | None:
        if inner := field.message_type:
            if inner.full_name == ANY and field.full_name.startswith("kifu.v1."):
                return self._unpack
            if inner.full_name == "google.protobuf.Timestamp":
                return _time
            if inner.full_name.startswith("google.protobuf."):
                return self._by_library
            plan = self._plan_of(inner)
            return plan.write if _holds_payload(inner) else plan.recall
        if field.enum_type:
            names = {value.number: value.name for value in reversed(field.enum_type.values)}
            return lambda number: names.get(number, number)
        if field.type == FieldDescriptor.TYPE_BYTES:
            return lambda value: base64.b64encode(value).decode()
        if field.cpp_type in _LONG_INTEGERS:
            return str
        if field.cpp_type in _FLOATS:
            return lambda value: value if value - value == 0 else json.dumps(value)
        return None

    def _unpack(self, packed: Any) -> Any:
        if (write := self._payloads.get(packed.type_url)) is None:
            raise ValueError(f"{packed.type_url} can't be written without its game's schema")
        return write(packed.value)

    def _by_library(self, value: Message) -> Any:
        pool = self._schema.pool if self._schema else None
        return json_format.MessageToDict(
            value, always_print_fields_with_no_presence=True, descriptor_pool=pool
        )


@lru_cache(maxsize=32)
def _writer(schema: LearntSchema | None, format_1: bool) -> _Writer:
    return _Writer(schema, _LAST_FIELDS_OF_FORMAT_1 if format_1 else {})


def _slot(field: FieldDescriptor) -> str:
    """Its own name may not be one that Python allows."""
    return sys.intern(f"f{field.number}")


def _is_map(field: FieldDescriptor) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _holds_payload(descriptor: Any) -> bool:
    """Whether it is one of Kifu's own large messages, which are never the same twice."""
    return descriptor.full_name.startswith("kifu.v1.") and any(
        inner.full_name == ANY or (inner is not descriptor and _holds_payload(inner))
        for field in descriptor.fields
        if (inner := field.message_type)
    )


def _when_unset(field: Any) -> Any:
    if field.has_presence:
        return UNSET
    if field.is_repeated:
        return Raw(b"{}") if _is_map(field) else ()
    if field.enum_type:
        return field.enum_type.values[0].name
    if field.cpp_type in _LONG_INTEGERS:
        return "0"
    return "" if field.type == FieldDescriptor.TYPE_BYTES else field.default_value


def _time(value: Any) -> str:
    if (nanos := value.nanos) % 1_000_000 or not 0 <= nanos < 1_000_000_000:
        return str(value.ToJsonString())
    return _second(value.seconds) + (f".{nanos // 1_000_000:03}Z" if nanos else "Z")


@lru_cache(maxsize=256)
def _second(seconds: int) -> str:
    return Timestamp(seconds=seconds).ToJsonString().removesuffix("Z")
