"""A match with its game: the summary, the rules, and the game's own state."""

from functools import lru_cache
from types import TracebackType
from typing import Any, Self

from google.protobuf.message import Message

from kifu._domain.entry import BrokenHistory, UnknownVersion
from kifu._domain.summary import Summary, Terms
from kifu.rules import Game, Rules
from kifu.v1.entry_pb2 import EntryBody


class RulesFailed(Exception):
    """A game's code raised, or gave something unusable. `__cause__` is the error."""


class ResignedSeatToAct(ValueError):
    def __init__(self, seat: int) -> None:
        super().__init__(f"seat {seat} is to act, but has resigned")
        self.seat = seat


class _GameCode:
    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, Exception) and not isinstance(error, RulesFailed):
            raise RulesFailed(repr(error)) from error


GAME_CODE = _GameCode()
"""Put `with GAME_CODE:` around a call to a game's code and the use of its result, and nothing else.

That is how a game's faults are told apart from ours.
"""


class MatchState(Summary, kw_only=True):
    game: Game
    rules: Rules[Any, Any, Any]
    options: Message
    state: Any = None
    """The game's own, from the start on."""

    @classmethod
    def before(cls, game: Game, first: EntryBody) -> Self:
        """What a match's first entry is folded into."""
        header = first.header
        if header.game != game.id:
            raise BrokenHistory(1, f"it does not open a match of {game.id}")
        if (rules := game.rules_of(header.rules_version)) is None:
            raise UnknownVersion(f"version {header.rules_version} of {game.id} is not installed")
        options = _shared_options(game, header.options)
        return cls(Terms.of(first), game=game, rules=rules, options=options)

    def set_initial_state(self) -> None:
        with GAME_CODE:
            self.state = self.rules.initial(self.options, len(self.seats))

    def view(self, seat: int | None) -> Message:
        """What a seat sees of the game, once it has started. None is a spectator."""
        with GAME_CODE:
            view: Message = self.rules.view(self.state, seat)
        return view


@lru_cache(maxsize=64)
def _shared_options(game: Game, encoded: bytes) -> Message:
    """Most matches have the same options, and those can be large."""
    return game.options.FromString(encoded)
