"""Reads the moves and options that callers send, which are bytes until a game's schema is known."""

from google.protobuf.message import DecodeError, Message

from kifu._errors import malformed, too_large
from kifu._wire import has_unknown_fields


def parse_payload(kind: type[Message], encoded: bytes, what: str, most_characters: int) -> Message:
    try:
        message = kind.FromString(encoded)
    except DecodeError:
        raise malformed(f"The {what} is not a {kind.DESCRIPTOR.full_name}.") from None
    if has_unknown_fields(message, encoded):
        raise malformed(f"The {what} has a field that {kind.DESCRIPTOR.full_name} does not.")
    if len(encoded) > most_characters and _longest_text(message) > most_characters:
        raise too_large(f"The {what} has a text of over {most_characters} characters. Shorten it.")
    return message


def _longest_text(value: object) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, Message):
        inner = [item for _, item in value.ListFields()]
    elif hasattr(value, "items"):
        inner = [item for pair in value.items() for item in pair]
    elif hasattr(value, "extend"):
        inner = list(value)  # type: ignore[call-overload]
    else:
        return 0
    return max(map(_longest_text, inner), default=0)
