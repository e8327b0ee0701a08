"""Messages written out for a failure's report."""

from collections.abc import Iterator

from google.protobuf import json_format, text_format
from google.protobuf.message import Message


def spelled(message: object) -> str:
    """A message on one line, such as `TileDrawn(seat: 1 tile: "w3")`."""
    if not isinstance(message, Message):
        return repr(message)
    fields = text_format.MessageToString(
        message, as_utf8=True, as_one_line=True, use_short_repeated_primitives=True
    )
    return f"{message.DESCRIPTOR.name}({fields})"


def field_values(message: Message) -> dict[str, str]:
    """Each value that is set, by its path, such as `hands[1].count`."""
    return dict(_leaves(json_format.MessageToDict(message, preserving_proto_field_name=True), ""))


def _leaves(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from _leaves(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from _leaves(item, f"{path}[{place}]")
    elif path:
        yield path, repr(value)
