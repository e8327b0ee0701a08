"""Callers' JSON as messages. What is unclear, unknown or too deep is refused."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from kifu._errors import malformed, too_large
from kifu._json.mistakes import REFUSED, first_mistake

M = TypeVar("M", bound=Message)
_Set = Callable[[Any, Any], None]

_CONTAINERS = (dict, list)
_LONGEST_CAUSE = 300
_PLAIN_TYPES: dict[int, type] = {
    FieldDescriptor.CPPTYPE_INT32: int,
    FieldDescriptor.CPPTYPE_UINT32: int,
    FieldDescriptor.CPPTYPE_BOOL: bool,
    FieldDescriptor.CPPTYPE_STRING: str,
}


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


def from_dict(fields: object, kind: type[M], place: str = "") -> M:
    """An unknown field is refused. Any Any in `kind` must have been taken out. Raises `Refusal`.

    `place` is where `fields` stood in the request, for the refusal to name.
    """
    try:
        _fill(message := kind(), fields)
    except (LookupError, TypeError, ValueError):
        return _by_library(fields, kind, place)
    return message


def _by_library(fields: object, kind: type[M], place: str) -> M:
    try:
        _need_objects(fields, kind.DESCRIPTOR)
        return json_format.ParseDict(fields, kind())  # type: ignore[arg-type]
    except REFUSED:
        raise malformed(first_mistake(fields, kind.DESCRIPTOR, place)) from None


def _fill(message: Any, fields: object) -> None:
    """Reads JSON as we write it. Raises for anything else, which `json_format` then judges."""
    if type(fields) is not dict:
        raise TypeError
    setters = _setters(message.DESCRIPTOR)
    for key, value in fields.items():
        setters[key](message, value)


@lru_cache(maxsize=1024)
def _setters(descriptor: Any) -> dict[str, _Set]:
    if descriptor.full_name.startswith("google.protobuf."):
        raise TypeError
    return {field.json_name: _setter(field) for field in descriptor.fields}


def _setter(field: Any) -> _Set:
    name, plain = field.name, _PLAIN_TYPES.get(field.cpp_type)
    rivals = field.containing_oneof and field.containing_oneof.name
    numbers = (
        {value.name: value.number for value in field.enum_type.values} if field.enum_type else {}
    )
    if field.type == FieldDescriptor.TYPE_BYTES:
        plain = None

    def scalar(value: Any) -> Any:
        return value if type(value) is plain else numbers[value]

    def set_all(message: Any, values: Any) -> None:
        if type(values) is not list or is_map:
            raise TypeError
        items = getattr(message, name)
        for value in values:
            if is_message:
                _fill(items.add(), value)
            else:
                items.append(scalar(value))

    def set_one(message: Any, value: Any) -> None:
        if rivals and message.WhichOneof(rivals):
            raise ValueError
        if is_message:
            (inner := getattr(message, name)).SetInParent()
            _fill(inner, value)
        else:
            setattr(message, name, scalar(value))

    is_message = field.message_type is not None
    is_map = is_message and field.message_type.GetOptions().map_entry
    return set_all if field.is_repeated else set_one


def _need_objects(value: object, descriptor: Any) -> None:
    """`json_format` takes an empty list or string for an empty message."""
    if descriptor.full_name.startswith("google.protobuf.") or descriptor.GetOptions().map_entry:
        return
    if not isinstance(value, dict):
        raise TypeError
    for key, inner in value.items():
        field = descriptor.fields_by_camelcase_name.get(key) or descriptor.fields_by_name.get(key)
        if field and field.message_type and inner is not None:
            for item in inner if field.is_repeated and isinstance(inner, list) else [inner]:
                _need_objects(item, field.message_type)


def _short(error: Exception) -> str:
    text = " ".join(str(error).split()).rstrip(".").encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_CAUSE else text[:_LONGEST_CAUSE] + "…"
