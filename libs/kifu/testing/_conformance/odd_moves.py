"""Moves that a careless client might send."""

from copy import deepcopy
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from kifu.rules import Chance, Game
from kifu.testing._conformance.steps import Step

_ODD_VALUES: dict[int, tuple[object, ...]] = {
    FieldDescriptor.CPPTYPE_INT32: (-1, 0, 1000),
    FieldDescriptor.CPPTYPE_INT64: (-1, 0, 1000),
    FieldDescriptor.CPPTYPE_UINT32: (0, 1000),
    FieldDescriptor.CPPTYPE_UINT64: (0, 1000),
    FieldDescriptor.CPPTYPE_DOUBLE: (-1.0, 1000.0),
    FieldDescriptor.CPPTYPE_FLOAT: (-1.0, 1000.0),
    FieldDescriptor.CPPTYPE_BOOL: (False, True),
    FieldDescriptor.CPPTYPE_ENUM: (0, 1000),
    FieldDescriptor.CPPTYPE_STRING: ("", "?"),
}


def odd_moves(step: Step, listed: list[Message], luck: Chance) -> list[Message]:
    """An empty move, two from earlier in the game, and two listed ones with a field spoilt."""
    earlier = [move for past in step.line()[-200:] if (move := past.command.move) is not None]
    moves = [_empty(step.setup.game, luck), *(luck.pick(earlier) for _ in earlier[:2])]
    for _ in range(2):
        moves.append(deepcopy(luck.pick(listed)))
        _spoil(moves[-1], luck)
    return moves


def _empty(game: Game, luck: Chance) -> Message:
    names = [field.name for field in game.move.DESCRIPTOR.fields]
    move: Message = getattr(game.move(), luck.pick(names))
    return type(move)()


def _spoil(message: Message, luck: Chance) -> None:
    if not message.DESCRIPTOR.fields:
        return
    field: Any = luck.pick(message.DESCRIPTOR.fields)
    value = getattr(message, field.name)
    is_map = field.message_type is not None and field.message_type.GetOptions().map_entry
    closed = field.enum_type is not None and field.enum_type.is_closed
    if is_map or closed or field.type == FieldDescriptor.TYPE_BYTES or not luck.below(4):
        message.ClearField(field.name)
    elif not field.is_repeated and field.message_type:
        _spoil(value, luck)
    elif not field.is_repeated:
        setattr(message, field.name, luck.pick(_ODD_VALUES[field.cpp_type]))
    elif value and luck.below(2):
        value.append(value[0])
    elif field.message_type:
        _spoil(luck.pick(value) if value else value.add(), luck)
    else:
        value.append(luck.pick(_ODD_VALUES[field.cpp_type]))
