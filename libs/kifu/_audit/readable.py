"""Holds what a record says in words against what its bytes hold."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message import DecodeError, Message

from kifu._audit.chain import Chain
from kifu._audit.files import RecordFile, Unreadable
from kifu._audit.record import record_heading, recorded_entry, schema_of
from kifu._domain.entry import BrokenHistory
from kifu._json import to_dict
from kifu._schema import LearntSchema
from kifu.rules import Game
from kifu.v1.entry_pb2 import MatchEnded
from kifu.v1.game_pb2 import GameSchema

_FROM_LAST_ENTRY = ("seats", "outcome", "seed", "publicKey", "signature")
_LARGEST_SCHEMA = 4 * 1024 * 1024
_LONGEST_QUOTE = 80


class LaterSchema(Exception):
    """The record names a field that the installed game does not have."""


def check_readable(record: RecordFile, chain: Chain, game: Game | None, most_bytes: int) -> None:
    """Raises `BrokenHistory` at the first version whose readable part is not true to its bytes.

    `game` is given if it has the match's rules. Its own names for fields then bind, since the
    record's schema is not signed.
    """
    if not chain.bodies:
        return
    schema, widest = _learn(record.schema.SerializeToString())
    foreign = game is None or schema_of(game) != record.schema
    if foreign and widest * max(map(len, record.bodies)) > most_bytes:
        raise Unreadable("its schema would make one entry larger than a record may be")

    said = {name: value for name, value in record.fields.items() if name != "entries"}
    whole = record_heading(chain.bodies[0], chain.ending or MatchEnded(), record.schema)
    whole.public_key, whole.signature = record.public_key.hex(), record.signature.hex()
    whole.schema.CopyFrom(record.schema)
    held = _shown(whole, schema, 1, whole.record_format)
    del held["entries"]
    said_last, held_last = (
        {name: fields.pop(name) for name in _FROM_LAST_ENTRY if name in fields}
        for fields in (said, held)
    )
    _need_same(said, held, 1, "the record's ")
    later = None
    for decoded, entry in zip(chain.entries, record.fields["entries"], strict=False):
        body = decoded.body
        recorded = recorded_entry(decoded, record.schema)
        shown = _shown(recorded, schema, body.version, whole.record_format)
        _need_same(entry, shown, body.version, "its readable ")
        if game and foreign:
            for place, words, kind, data in _payloads(game, body, entry, said):
                if not _means(words, kind, data, ignore_unknown=False):
                    if not _means(words, kind, data, ignore_unknown=True):
                        why = f"the record's schema misnames the fields of its {place}"
                        raise BrokenHistory(body.version, why)
                    later = LaterSchema(f"it names fields that the installed {game.id} lacks")
    if chain.ending and len(chain.bodies) == len(record.bodies):
        _need_same(said_last, held_last, len(chain.bodies), "the record's ")
    if later:
        raise later


@lru_cache(maxsize=16)
def _learn(encoded: bytes) -> tuple[LearntSchema, int]:
    """The schema, and the most fields that any of its messages has."""
    if len(encoded) > _LARGEST_SCHEMA:
        raise Unreadable(f"its schema is over {_LARGEST_SCHEMA:,} bytes")
    described = GameSchema.FromString(encoded)
    try:
        schema = LearntSchema(described)
    except Exception:
        raise Unreadable("its schema is damaged") from None
    files = FileDescriptorSet.FromString(described.files).file
    messages = [message for file in files for message in file.message_type]
    for message in messages:
        messages.extend(message.nested_type)
    return schema, max(len(message.field) for message in messages)


def _shown(
    message: Message, schema: LearntSchema, version: int, record_format: int
) -> dict[str, Any]:
    try:
        return to_dict(message, schema, record_format)
    except Exception:
        raise BrokenHistory(version, "its bytes don't fit the record's schema") from None


def _payloads(
    game: Game, body: Any, entry: dict[str, Any], said: dict[str, Any]
) -> Iterator[tuple[str, Any, type[Message], bytes]]:
    if body.version == 1:
        yield "options", said["options"], game.options, body.header.options
    if body.command.HasField("move"):
        yield "move", entry["move"], game.move, body.command.move
    for number, (event, words) in enumerate(zip(body.events, entry["events"], strict=True), 1):
        if not event.HasField("lifecycle"):
            yield f"event {number}", words, game.event, event.game


def _means(words: Any, kind: type[Message], data: bytes, *, ignore_unknown: bool) -> bool:
    try:
        meant = json_format.ParseDict(words, kind(), ignore_unknown_fields=ignore_unknown)
        return meant == kind.FromString(data)
    except (json_format.ParseError, DecodeError, TypeError, ValueError):
        return False


def _need_same(said: Any, held: Any, version: int, whose: str) -> None:
    # Not `==`, which takes true for 1.
    if json.dumps(said, sort_keys=True) == json.dumps(held, sort_keys=True):
        return
    for place, ours, theirs in _differences(said, held, ""):
        why = f"{whose}{_short(place.lstrip('.'))} is {ours}, but the stored bytes give {theirs}"
        raise BrokenHistory(version, why)


def _differences(said: Any, held: Any, place: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(said, dict) and isinstance(held, dict):
        for name in held | said:
            yield from _differences(said.get(name, ...), held.get(name, ...), f"{place}.{name}")
    elif isinstance(said, list) and isinstance(held, list):
        for index in range(min(len(said), len(held)) + 1):
            ours, theirs = (items[index] if index < len(items) else ... for items in (said, held))
            yield from _differences(ours, theirs, f"{place}[{index}]")
    elif place == ".time" and _same_moment(said, held):
        return
    elif said != held or isinstance(said, bool) != isinstance(held, bool):
        yield place, _quote(said), _quote(held)


def _same_moment(said: Any, held: str) -> bool:
    """Some tools that re-indent JSON also write its times in another zone."""
    try:
        return datetime.fromisoformat(said) == datetime.fromisoformat(held)
    except (TypeError, ValueError):
        return False


def _quote(value: Any) -> str:
    return "none" if value is ... else _short(json.dumps(value, ensure_ascii=False))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
