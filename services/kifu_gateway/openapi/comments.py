"""The comments of our .proto files, which generated code drops."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet

_Path = tuple[int, ...]
_NAMED_PARTS = ("message_type", "enum_type", "service", "nested_type", "field", "value", "method")


def comment_on(full_name: str) -> str:
    """An enum's value is named `Enum.VALUE`."""
    return _comments().get(full_name, "")


@cache
def _comments() -> dict[str, str]:
    found = {}
    for file in FileDescriptorSet.FromString((files("kifu.v1") / "schema.binpb").read_bytes()).file:
        names = dict(_names(file, (), file.package))
        for place in file.source_code_info.location:
            if place.leading_comments and (name := names.get(tuple(place.path))):
                found[name] = " ".join(place.leading_comments.split())
    return found


def _names(part: Any, path: _Path, name: str) -> Iterator[tuple[_Path, str]]:
    """A comment's place is a path of field numbers and indexes, from the file down."""
    for field, children in part.ListFields():
        if field.name in _NAMED_PARTS:
            for index, child in enumerate(children):
                place = (*path, field.number, index), f"{name}.{child.name}"
                yield place
                yield from _names(child, *place)
