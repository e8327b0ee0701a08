"""Checks on what callers send, the same on every transport."""

import re

from google.protobuf import any_pb2
from google.protobuf.message import Message

from kifu._errors import malformed, too_large
from kifu._names import visible_or_empty

_LONGEST_ID = 256
# Controls, line breaks, and the marks that turn the direction of the text around them.
_NOT_IN_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0-\ufdef]")


def name(text: str, max_characters: int) -> str:
    """A person's name, trimmed. One that shows nothing comes back empty."""
    if len(text := text.strip()) > max_characters:
        raise too_large(f"A name has at most {max_characters} characters.")
    if _NOT_IN_A_LINE.search(text):
        raise malformed("A name is one line, with no control characters.")
    return visible_or_empty(text)


def fitted_name(text: str, max_characters: int) -> str:
    """For a name from the host's sign-in, which its bearer has no way to correct."""
    line = _NOT_IN_A_LINE.sub(" ", text.encode(errors="replace").decode())
    return visible_or_empty(line.strip()[:max_characters].strip())


def host_id(text: str, field: str, *, required: bool = True) -> str:
    """An external id or a reference."""
    if len(text) > _LONGEST_ID:
        raise too_large(f"The {field} has at most {_LONGEST_ID} characters.")
    if "\x00" in text:
        raise malformed(f"The {field} may not contain a NUL character.")
    if required and not text:
        raise malformed(f"Give the {field}.")
    return text


def entropy(text: str) -> bytes:
    if len(text) > _LONGEST_ID:
        raise too_large(f"Entropy has at most {_LONGEST_ID} characters.")
    return text.encode()


def page_size(asked: int, max_rows: int, default: int = 50) -> int:
    if asked > max_rows:
        raise too_large(f"A page has at most {max_rows} rows. Ask for fewer.")
    return asked or min(default, max_rows)


def payload(packed: any_pb2.Any, kind: type[Message]) -> bytes:
    """A move's or options' bytes. The type URL may be left out."""
    url, wanted = packed.type_url, kind.DESCRIPTOR.full_name
    if url and url.rpartition("/")[2] != wanted:
        raise malformed(f"This must be a {wanted}.")
    return packed.value
