"""Says in one sentence why `json_format` refused some JSON. Its own words are about its code."""

import json
from collections.abc import Iterator
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

REFUSED = (json_format.ParseError, TypeError, ValueError, OverflowError, SystemError)
"""What `json_format` raises for JSON that does not fit."""

_LONGEST_NAME = 64
_SCALARS = {
    FieldDescriptor.CPPTYPE_INT32: f"a whole number from {-(2**31)} to {2**31 - 1}",
    FieldDescriptor.CPPTYPE_UINT32: f"a whole number from 0 to {2**32 - 1}",
    FieldDescriptor.CPPTYPE_INT64: f"a whole number from {-(2**63)} to {2**63 - 1}",
    FieldDescriptor.CPPTYPE_UINT64: f"a whole number from 0 to {2**64 - 1}",
    FieldDescriptor.CPPTYPE_FLOAT: "a number",
    FieldDescriptor.CPPTYPE_DOUBLE: "a number",
    FieldDescriptor.CPPTYPE_BOOL: "true or false",
    FieldDescriptor.CPPTYPE_STRING: "text",
}
_WELL_KNOWN = {
    "google.protobuf.Timestamp": "a time such as 2030-01-31T12:00:00Z",
    "google.protobuf.Duration": "a duration such as 1.5s",
}


def first_mistake(fields: object, descriptor: Any, place: str) -> str:
    """`place` is where `fields` stood in the request, or empty if they are all of it."""
    unexplained = f"{place or 'The request'} does not fit {descriptor.full_name}."
    return next(_in_message(fields, descriptor, place), unexplained)


def _in_message(fields: object, descriptor: Any, place: str) -> Iterator[str]:
    if not isinstance(fields, dict):
        yield f"{place or 'The request'} must be an object."
        return
    known = {name: field for field in descriptor.fields for name in (field.name, field.json_name)}
    chosen: dict[str, str] = {}
    for key, value in fields.items():
        if (field := known.get(key)) is None:
            yield f"There is no field named {_quoted(key)}{place and f' in {place}'}."
        elif value is not None:
            here = f"{place}.{key}" if place else key
            oneof = field.containing_oneof
            if oneof and (rival := chosen.setdefault(oneof.name, here)) != here:
                yield f"Give only one of {rival} and {here}."
            yield from _in_field(value, field, here)


def _in_field(value: object, field: Any, place: str) -> Iterator[str]:
    if field.message_type and field.message_type.GetOptions().map_entry:
        if not _fits(value, field):
            keys, values = map(_wanted, field.message_type.fields)
            yield f"{place} must be an object in which each key is {keys} and each value {values}."
    elif not field.is_repeated:
        yield from _in_value(value, field, place)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _in_value(item, field, f"{place}[{index}]")
    else:
        yield f"{place} must be a list."


def _in_value(value: object, field: Any, place: str) -> Iterator[str]:
    if field.message_type and not field.message_type.full_name.startswith("google.protobuf."):
        yield from _in_message(value, field.message_type, place)
    elif not _fits([value] if field.is_repeated else value, field):
        yield f"{place} must be {_wanted(field)}."


def _fits(value: object, field: Any) -> bool:
    try:
        json_format.ParseDict({field.json_name: value}, GetMessageClass(field.containing_type)())
    except REFUSED:
        return False
    return True


def _wanted(field: Any) -> str:
    if field.message_type:
        name = field.message_type.full_name
        return _WELL_KNOWN.get(name, f"a {name}")
    if field.enum_type:
        names = [one.name for one in field.enum_type.values]
        return f"one of {', '.join(name for name in names if not name.endswith('_UNSPECIFIED'))}"
    if field.type == FieldDescriptor.TYPE_BYTES:
        return "text in base64"
    return _SCALARS[field.cpp_type]


def _quoted(key: object) -> str:
    name = str(key).encode(errors="replace").decode()
    shown = name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"
    return json.dumps(shown, ensure_ascii=False)
