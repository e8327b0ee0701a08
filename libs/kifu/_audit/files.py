"""Reads the files that an auditor is handed. Nothing in them is trusted."""

import base64
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kifu import _json, _textfile
from kifu._audit.record import RECORD_FORMATS
from kifu._errors import Refusal
from kifu.v1.game_pb2 import GameSchema

STANDARD_INPUT = "-"

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_CHUNK = 1024 * 1024
# Protobuf nests 100 messages deep at most, and each may be in a list.
_DEEPEST = 210
# Each of these marks begins a key or a value, which takes a few bytes of a file and up to 150 of
# memory. Our games' records have one for every three bytes of the match, which may have 4 MiB.
_MARKS = ",:[{"
_UP_TO_A_MARK = r'(?:"(?:[^"\\]++|\\\x00*+.)*+"?|[^",:\[{]++)*+.'
_LEAST_MARKS_ALLOWED = 2**21
_BYTES_PER_MARK = 64
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*+")
_SPACE = re.compile(r"\s*")
_KINDS = {str: "a string", list: "a list", dict: "an object", int: "a whole number"}


class Unreadable(Exception):
    """A file that is not what it was given as. The message is the cause, as a clause."""


@dataclass(frozen=True)
class RecordFile:
    """The proof that a file holds, and in `fields` all that it says."""

    fields: dict[str, Any]
    bodies: list[bytes]
    signature: bytes
    public_key: bytes
    schema: GameSchema


def read_text(name: str, most_bytes: int) -> str:
    """A file's text, unpacked if it was gzipped, that is safe to parse as JSON."""
    try:
        piped = name == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if piped else Path(name).open("rb") as file:
            data = _at_most(file, most_bytes, "it is")
    except OSError as error:
        raise Unreadable(f"it can't be read: {error.strerror}") from None
    return text_of(data, most_bytes)


def text_of(data: bytes, most_bytes: int) -> str:
    try:
        if data.startswith(_GZIP):
            data = _at_most(gzip.GzipFile(fileobj=io.BytesIO(data)), most_bytes, "unpacked, it is")
        if data.startswith(_ZIP):
            raise Unreadable("it is a zip file; unpack it")
        # Text can take four times the room of its bytes, so those are looked at first. The text is
        # looked at too, since in UTF-16 a byte can pass for a quotation mark.
        _limit_values(data, most_bytes)
        text = _textfile.decode(data)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("it is a gzip file that is damaged or cut short") from None
    except _textfile.UnreadableText as error:
        raise Unreadable(error) from None
    if not text or text.isspace():
        raise Unreadable("it is empty")
    _limit_values(text, most_bytes)
    return text


def _limit_values(content: str | bytes, most_bytes: int) -> None:
    most = max(most_bytes // _BYTES_PER_MARK, _LEAST_MARKS_ALLOWED)
    spell: Any = str.encode if isinstance(content, bytes) else str
    # A plain count settles it for nearly every file, but includes what players wrote in strings.
    if sum(content.count(spell(mark)) for mark in _MARKS) < most:
        return
    if re.match(spell(f"(?:{_UP_TO_A_MARK}){{{most}}}+"), content, re.DOTALL):
        raise Unreadable(f"it has over {most:,} keys and values, the limit (KIFU_MAX_RECORD_BYTES)")


def _at_most(file: Any, most_bytes: int, subject: str) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(_CHUNK):
        if data.tell() + len(chunk) > most_bytes:
            raise Unreadable(
                f"{subject} over the limit of {most_bytes:,} bytes (KIFU_MAX_RECORD_BYTES)"
            )
        data.write(chunk)
    return data.getvalue()


def json_object(text: str) -> dict[str, Any]:
    try:
        return _json.loads(text, _DEEPEST)
    except Refusal as refusal:
        raise Unreadable(refusal.message[0].lower() + refusal.message[1:-1]) from None


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Objects that follow one another, bare or in lists, however they are indented."""
    decoder, place = json.JSONDecoder(), 0
    while (place := _SPACE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, place = decoder.raw_decode(text, place)
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None
        except ValueError as error:
            raise Unreadable(f"it is not JSON: {error}") from None
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise Unreadable("it holds something other than JSON objects")
            yield item


def parse_record(text: str) -> RecordFile:
    fields = json_object(text)
    if "recordFormat" not in fields:
        if fields.keys() >= {"code", "reason", "message"}:
            raise Unreadable(f"it is an error that a server sent: {str(fields['message'])[:200]}")
        raise Unreadable("it is JSON, but has no recordFormat")
    if (found := member(fields, "recordFormat", int)) not in RECORD_FORMATS:
        raise Unreadable(
            f"it has format {found}, and this Kifu reads formats 1 to {RECORD_FORMATS[-1]}"
        )
    entries = member(fields, "entries", list)
    bodies = [base64_member(entry, "body", f"entries[{n}].") for n, entry in enumerate(entries)]
    described = member(fields, "schema", dict)
    try:
        schema = GameSchema(
            files=base64_member(described, "files", "schema."),
            **{
                n: member(described, n, str, "schema.")
                for n in ("options", "move", "event", "view")
            },
        )
    except ValueError:
        raise Unreadable("its schema has a name that is not text") from None
    return RecordFile(
        fields, bodies, hex_member(fields, "signature"), hex_member(fields, "publicKey"), schema
    )


def member(fields: object, name: str, kind: type, within: str = "") -> Any:
    if not isinstance(fields, dict) or name not in fields:
        raise Unreadable(f"it has no {within}{name}")
    value = fields[name]
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is not kind:
        raise Unreadable(f"its {within}{name} is not {_KINDS[kind]}")
    return value


def hex_member(fields: object, name: str, within: str = "") -> bytes:
    if not _HEX.fullmatch(digits := member(fields, name, str, within)):
        raise Unreadable(f"its {within}{name} is not hex")
    return bytes.fromhex(digits)


def base64_member(fields: object, name: str, within: str = "") -> bytes:
    try:
        return base64.b64decode(member(fields, name, str, within), validate=True)
    except ValueError:
        raise Unreadable(f"its {within}{name} is not base64") from None
