"""Writes protobuf fields one by one, for the few messages that every move makes.

Encoded fields make a message when they are joined. So what never changes is encoded once, and
what is already encoded is nested without being parsed. Tests compare this with the library.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message

_NUMBER, _DELIMITED = 0, 2
_MOST_KEPT = 4096


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


class _Tagged(dict[int, bytes]):
    """A field's tag followed by a number, which is its value or its length."""

    def __init__(self, field_number: int, wire_type: int) -> None:
        self._tag = _varint(field_number << 3 | wire_type)

    def __missing__(self, number: int) -> bytes:
        encoded = self._tag + _varint(number)
        if number < _MOST_KEPT:
            self[number] = encoded
        return encoded


def field_writer(field: Any) -> Callable[[Any], bytes]:
    """An integer, enum or bool takes a number from 0 up. Any other field takes its bytes.

    Those of a string are its UTF-8, those of a message its encoding, and those of a list of
    numbers below 128 are `bytes(numbers)`. A repeated string or message is written item by item.
    """
    sized = (field.TYPE_STRING, field.TYPE_BYTES, field.TYPE_MESSAGE)
    if field.type not in sized and not field.is_repeated:
        return _Tagged(field.number, _NUMBER).__getitem__
    heads = _Tagged(field.number, _DELIMITED)
    return lambda data: heads[len(data)] + data


class Heads(dict[int, bytes]):
    """By the length of some bytes, all that `wrap` puts before them.

    `heads[len(data)] + data` is `wrap(data)` without a call, for the many items of a list.
    """

    def __init__(self, wrap: Callable[[bytes], bytes]) -> None:
        self._wrap = wrap

    def __missing__(self, length: int) -> bytes:
        wrapped = self._wrap(bytes(length))
        head = wrapped[: len(wrapped) - length]
        if length < _MOST_KEPT:
            self[length] = head
        return head


class Fields:
    """A message's fields by name, each as its `field_writer`.

    >>> from kifu.v1.match_pb2 import Receipt
    >>> RECEIPT = Fields(Receipt)
    >>> Receipt.FromString(RECEIPT.version(7) + RECEIPT.hash(b"ab")).version
    7
    """

    def __init__(self, kind: type[Message]) -> None:
        for field in kind.DESCRIPTOR.fields:
            setattr(self, field.name, field_writer(field))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[[int | bytes], bytes]: ...


def has_unknown_fields(parsed: Message, encoded: bytes) -> bool:
    """At any depth. They are dropped from `parsed`."""
    parsed.DiscardUnknownFields()
    known = parsed.SerializeToString()
    # Another encoder may also have spelt the same fields otherwise.
    return known != encoded and len(known) != parsed.FromString(encoded).ByteSize()
