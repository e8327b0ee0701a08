"""Gives the game's messages in a notice their types, which only the game's service knows."""

from google.protobuf.any_pb2 import Any
from google.protobuf.message import DecodeError, Message

from kifu._schema import LearntSchema, url_of
from kifu._wire import has_unknown_fields
from kifu.v1.match_pb2 import Entry


def name_game_messages(entry: Entry, schema: LearntSchema | None) -> None:
    """Sets each missing type URL. A message that can't be read, for lack of a schema too, goes."""
    if entry.HasField("move") and not (schema and _name(entry.move, schema.move)):
        entry.ClearField("move")
    for index, event in reversed(list(enumerate(entry.events))):
        if not event.type_url and not (schema and _name(event, schema.event)):
            del entry.events[index]


def _name(packed: Any, kind: type[Message]) -> bool:
    try:
        kind.FromString(packed.value)
    except DecodeError:
        return False
    packed.type_url = url_of(kind)
    return True


def knows_all_of(schema: LearntSchema, entry: Entry) -> bool:
    """Whether a schema has every field in an entry. One from before an upgrade may not."""
    held = [(schema.event, event.value) for event in entry.events if not event.type_url]
    held.append((schema.move, entry.move.value))
    try:
        return not any(has_unknown_fields(kind.FromString(data), data) for kind, data in held)
    except DecodeError:
        return False
