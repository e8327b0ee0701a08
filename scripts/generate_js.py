"""Writes the JavaScript SDK's types, routes and descriptors, from those of proto/kifu/v1.

The types are of the messages' JSON shape, in which answers have their default values too.
"""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from kifu._schema import imports_first
from kifu.v1 import entry_pb2, gateway_pb2, live_pb2, match_pb2, route_pb2

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "libs" / "js" / "src" / "generated"
HEADER = "// Generated from proto/kifu/v1 by `make generate`. Do not edit.\n\n"

# Fields that hold a message, and which the server sets in every answer.
ALWAYS_SET = {
    "Entry.actor",
    "Entry.time",
    "Match.created_at",
    "Match.options",
    "MatchSummary.created_at",
    "Notice.data",
    "Notice.timestamp",
}
# Enum values that no answer has.
NEVER_SET = {"STATUS_UNSPECIFIED", "KIND_UNSPECIFIED", "STATE_UNSPECIFIED"}
_LONG_INTEGERS = (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64)


def main() -> None:
    service = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"]
    methods = [method for method in service.methods if not method.server_streaming]
    requests = {method.input_type for method in methods}
    answers = [method.output_type for method in methods]
    answers += [match_pb2.Update.DESCRIPTOR, entry_pb2.LifecycleEvent.DESCRIPTOR]
    types = sorted(_reachable([*requests, *answers]), key=_name)
    comments = _comments()
    messages = [
        "/** One of a game's own messages: a plain object, whose fields the game decides. */\n"
        "export type GameMessage = any;\n",
        *(_declaration(kind, kind in requests, comments) for kind in types),
    ]
    files = {live_pb2.DESCRIPTOR, *(kind.file for kind in types)}
    TARGET.mkdir(exist_ok=True)
    for name, text in {
        "messages": "\n".join(messages),
        "routes": _routes(methods),
        "descriptors": _descriptors(sorted(files, key=lambda file: file.name)),
    }.items():
        (TARGET / f"{name}.ts").write_text(HEADER + text, "utf-8", newline="\n")


def _reachable(roots: Iterable[Any]) -> set[Any]:
    """Kifu's messages and enums that the roots hold, at any depth."""
    found, waiting = set(), list(roots)
    while waiting:
        kind = waiting.pop()
        if kind and kind not in found and kind.full_name.startswith("kifu."):
            found.add(kind)
            for field in getattr(kind, "fields", ()):
                waiting.append(field.message_type or field.enum_type)
    return {kind for kind in found if not _is_map_entry(kind)}


def _is_map_entry(kind: Any) -> bool:
    return isinstance(kind, Descriptor) and bool(kind.GetOptions().map_entry)


def _short(kind: Any) -> str:
    return str(kind.full_name).removeprefix("kifu.v1.")


def _name(kind: Any) -> str:
    return _short(kind).replace(".", "")


def _declaration(kind: Any, is_request: bool, comments: dict[str, str]) -> str:
    comment = _doc(comments, kind, "")
    if isinstance(kind, EnumDescriptor):
        names = " | ".join(json.dumps(one.name) for one in kind.values if one.name not in NEVER_SET)
        return f"{comment}export type {_name(kind)} = {names};\n"
    lines = []
    for field in kind.fields:
        optional = is_request or (field.has_presence and _short(field) not in ALWAYS_SET)
        declared = f"{field.json_name}{'?' * optional}: {_field_type(field, is_request)}"
        lines.append(f"{_doc(comments, field, '  ')}  {declared};\n")
    return f"{comment}export interface {_name(kind)} {{\n{''.join(lines)}}}\n"


def _field_type(field: Any, in_request: bool) -> str:
    if _is_map_entry(field.message_type):
        value = _value_type(field.message_type.fields_by_name["value"], in_request)
        return f"{{ [key: string]: {value} }}"
    value = _value_type(field, in_request)
    if not field.is_repeated:
        return value
    return f"readonly ({value})[]" if in_request else f"{value}[]"


def _value_type(field: Any, in_request: bool) -> str:
    if message := field.message_type:
        if message.full_name == "google.protobuf.Any":
            return "GameMessage"
        if message.full_name == "google.protobuf.Timestamp":
            return "string | Date" if in_request else "string"
        return f"Partial<{_name(message)}>" if in_request else _name(message)
    if field.enum_type:
        return _name(field.enum_type)
    if field.type == FieldDescriptor.TYPE_BYTES and in_request:
        return "string | Uint8Array"
    if field.cpp_type in _LONG_INTEGERS:
        return "string | number | bigint" if in_request else "string"
    plain = {FieldDescriptor.CPPTYPE_STRING: "string", FieldDescriptor.CPPTYPE_BOOL: "boolean"}
    return plain.get(field.cpp_type, "number")


def _doc(comments: dict[str, str], kind: Any, indent: str) -> str:
    text = comments.get(kind.full_name, "").replace("*/", "* /")
    return f"{indent}/** {text} */\n" if text else ""


def _comments() -> dict[str, str]:
    """The comment above each message, enum and field, by its full name."""
    encoded = (ROOT / "libs" / "kifu" / "v1" / "schema.binpb").read_bytes()
    comments = {}
    for file in descriptor_pb2.FileDescriptorSet.FromString(encoded).file:
        texts = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        for name, path in _places(file, file.package, ()):
            comments[name] = " ".join(texts.get(path, "").split())
    return comments


def _places(parent: Any, name: str, path: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each declaration's full name, and the path by which its source is found."""
    for field, children in parent.ListFields():
        if field.name in ("message_type", "nested_type", "enum_type", "field"):
            for index, child in enumerate(children):
                place = f"{name}.{child.name}", (*path, field.number, index)
                yield place
                yield from _places(child, *place)


def _routes(methods: list[Any]) -> str:
    types, values = [], []
    for method in methods:
        route = method.GetOptions().Extensions[route_pb2.route]
        verb = route.WhichOneof("pattern")
        path = re.sub(r"_(\w)", lambda found: found[1].upper(), getattr(route, verb))
        request, answer = _name(method.input_type), _name(method.output_type)
        types.append(f"  {method.name}: {{ request: api.{request}; answer: api.{answer} }};\n")
        value = {"verb": verb.upper(), "path": path, "request": request, "answer": answer}
        values.append(f"  {method.name}: {json.dumps(value)},\n")
    return (
        'import type * as api from "./messages.js";\n\n'
        f"export interface Routes {{\n{''.join(types)}}}\n\n"
        f"export const ROUTES = {{\n{''.join(values)}}};\n"
    )


def _descriptors(roots: list[Any]) -> str:
    files = {file.name: file for root in roots for file in imports_first(root)}
    described = descriptor_pb2.FileDescriptorSet()
    for file in files.values():
        described.file.add().ParseFromString(file.serialized_pb)
        described.file[-1].ClearField("options")
    encoded = base64.b64encode(described.SerializeToString(deterministic=True)).decode()
    return (
        "/** A google.protobuf.FileDescriptorSet, in base64. */\n"
        f'export const DESCRIPTORS: string =\n  "{encoded}";\n'
    )


if __name__ == "__main__":
    main()
