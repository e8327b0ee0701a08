"""What a bot is handed, which is only what its seat may know."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, TypeAlias

from google.protobuf.message import Message

from kifu.rules._chance import Chance
from kifu.rules._rules import OptionsT, ViewT


class Level(IntEnum):
    """The numbers are those of `kifu.v1.Level`."""

    RANDOM = 1
    CASUAL = 2
    STRONG = 3


@dataclass(frozen=True, slots=True)
class Turn(Generic[OptionsT, ViewT]):
    """A bot's turn. `chance` is the bot's own, and has nothing to do with the match's seed."""

    seat: int
    options: OptionsT
    view: ViewT
    legal_moves: Sequence[Message]
    chance: Chance


Bot: TypeAlias = Callable[[Turn[Any, Any]], Message]
"""Chooses a move. It has no clock, so it bounds its search by a count of steps."""


def random_bot(turn: Turn[Any, Any]) -> Message:
    return turn.chance.pick(turn.legal_moves)
