"""How a game shows itself in words and in a terminal. Every hook has a plain default."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol

from google.protobuf.message import Message

from kifu.rules._picking import pick_move
from kifu.rules._plain import as_line, as_sentence, as_table, title
from kifu.rules._rules import OptionsT, ViewT

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(frozen=True, slots=True)
class Scene(Generic[OptionsT, ViewT]):
    """What an onlooker knows. `language` is `en` or `ja`; `names` has one name for each seat."""

    options: OptionsT
    view: ViewT
    seat: int | None
    language: str
    names: Sequence[str]


class Dialog(Protocol):
    """Questions put to a person at a terminal. Each asks again until it has a valid answer."""

    def choose(self, question: str, labels: Sequence[str]) -> int:
        """The index of the label chosen."""

    def number(self, question: str, low: int, high: int, default: int) -> int: ...

    def text(self, question: str, default: str = "") -> str: ...

    def tell(self, message: str) -> None: ...


class Presenter(Generic[OptionsT, ViewT]):
    """Strings given back are shown as plain text, never as markup."""

    def sentence(self, event: Message, scene: Scene[OptionsT, ViewT]) -> str:
        """An event in words, or "" for one not worth telling.

        The scene's view may be from any time after the event: use it only for names that last.
        """
        return as_sentence(event, scene.names)

    def label(self, move: Message, scene: Scene[OptionsT, ViewT]) -> str:
        """A move as a line in a menu."""
        return as_line(move, scene.names)

    def board(self, scene: Scene[OptionsT, ViewT]) -> "RenderableType":
        """The table, as a string or anything that `rich` prints."""
        return as_table(scene.view, scene.names)

    def ask(
        self, scene: Scene[OptionsT, ViewT], legal_moves: Sequence[Message], dialog: Dialog
    ) -> Message:
        """Ask a person for a move. The default asks for its kind, and then field by field."""
        kinds: dict[str, list[Message]] = {}
        for move in legal_moves:
            kinds.setdefault(title(move), []).append(move)
        moves = legal_moves
        if len(kinds) > 1:
            moves = list(kinds.values())[dialog.choose("What will you do?", list(kinds))]
        return pick_move(moves, scene.names, lambda move: self.label(move, scene), dialog.choose)
