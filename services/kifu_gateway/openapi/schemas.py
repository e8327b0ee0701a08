"""JSON Schemas for messages, as `kifu._json` reads and writes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field

from kifu._json import ANY
from kifu._schema import LearntSchema
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu_gateway.openapi.comments import comment_on

Schema = dict[str, Any]

_OURS = "kifu.v1"
_SCALARS: dict[int, Schema] = {
    Field.CPPTYPE_BOOL: {"type": "boolean"},
    Field.CPPTYPE_STRING: {"type": "string"},
    Field.CPPTYPE_INT32: {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1},
    Field.CPPTYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    Field.CPPTYPE_INT64: {"type": "string", "format": "int64", "pattern": "^-?[0-9]+$"},
    Field.CPPTYPE_UINT64: {"type": "string", "format": "uint64", "pattern": "^[0-9]+$"},
    Field.CPPTYPE_FLOAT: {"type": "number"},
    Field.CPPTYPE_DOUBLE: {"type": "number"},
}
# Which of a game's four messages an Any holds, by the name of its field.
_HELD = {
    "options": "options",
    "move": "move",
    "legal_moves": "move",
    "events": "event",
    "view": "view",
}


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def described(schema: Schema, description: str) -> Schema:
    return schema | {"description": description} if description else schema


class Schemas:
    """Collects, in `named`, every message and enum that is referred to.

    A message that callers send is closed, since an unknown field is refused. Any other is open,
    since answers may grow, and requires the fields that are always written.
    """

    def __init__(self, games: Mapping[str, LearntSchema], sent: Iterable[Any]) -> None:
        self.named: dict[str, Schema] = {}
        self._games = games
        self._game_of = {schema.pool: game for game, schema in games.items()}
        self._sent: set[Any] = set()
        of_games = [kind.DESCRIPTOR for s in games.values() for kind in (s.options, s.move)]
        for message in (*sent, *of_games):
            self._mark_sent(message)

    def _mark_sent(self, message: Any) -> None:
        if message and message not in self._sent:
            self._sent.add(message)
            for field in message.fields:
                self._mark_sent(field.message_type)

    def message(self, message: Any) -> Schema:
        if message.full_name == "google.protobuf.Timestamp":
            return {"type": "string", "format": "date-time"}
        if message.file.package == "google.protobuf":
            return {"description": f"A {message.full_name}, in protobuf's JSON mapping."}
        if (name := self._name(message)) not in self.named:
            self.named[name] = {}  # A message may hold itself.
            self.named[name] = self.object(message, message.fields)
        return reference(name)

    def object(self, message: Any, fields: Iterable[Any]) -> Schema:
        fields = list(fields)
        schema: Schema = {
            "type": "object",
            "properties": {field.json_name: self.field(field) for field in fields},
        }
        if message in self._sent:
            schema["additionalProperties"] = False
        elif always := [field.json_name for field in fields if not field.has_presence]:
            schema["required"] = always
        notes = [comment_on(message.full_name)]
        for choice in message.oneofs:
            if len(choice.fields) > 1:
                names = ", ".join(field.json_name for field in choice.fields)
                notes.append(f"It has at most one of: {names}.")
                if len(choice.fields) == len(fields):
                    schema["maxProperties"] = 1
        return described(schema, " ".join(notes).strip())

    def field(self, field: Any) -> Schema:
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = self._value(field.message_type.fields_by_name["value"])
            schema = {"type": "object", "additionalProperties": value}
        elif field.is_repeated:
            schema = {"type": "array", "items": self._value(field)}
        else:
            schema = dict(self._value(field))
        return described(schema, comment_on(field.full_name))

    def _value(self, field: Any) -> Schema:
        if field.message_type:
            if field.message_type.full_name == ANY and field.file.package == _OURS:
                return self._of_any_game(_HELD[field.name])
            return self.message(field.message_type)
        if field.enum_type:
            return self._enum(field.enum_type)
        if field.type == Field.TYPE_BYTES:
            return {"type": "string", "contentEncoding": "base64"}
        return _SCALARS[field.cpp_type]

    def _enum(self, enum: Any) -> Schema:
        names = [value.name for value in enum.values]
        meanings = {name: comment_on(f"{enum.full_name}.{name}") for name in names}
        notes = [comment_on(enum.full_name), *(f"{k}: {v}" for k, v in meanings.items() if v)]
        schema = described({"type": "string", "enum": names}, " ".join(notes).strip())
        self.named[self._name(enum)] = schema
        return reference(self._name(enum))

    def _of_any_game(self, kind: str) -> Schema:
        if (name := f"AnyGame{kind.title()}") not in self.named:
            held = [getattr(schema, kind).DESCRIPTOR for schema in self._games.values()]
            held += [LifecycleEvent.DESCRIPTOR] if kind == "event" else []
            schema: Schema = {"type": "object"}
            if self._games:
                schema["anyOf"] = [self.message(message) for message in held]
            self.named[name] = described(schema, f"The {kind} of the match's own game.")
        return reference(name)

    def _name(self, kind: Any) -> str:
        """Games have pools of their own and may share names, so theirs begin with the game's id."""
        game = self._game_of.get(kind.file.pool)
        home = self._games[game].move.DESCRIPTOR.file.package if game else _OURS
        name: str = kind.full_name.removeprefix(f"{home}.")
        return f"{game}.{name}" if game else name
