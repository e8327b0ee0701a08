"""The kinds of question that the terminal's dialogs are made of."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from google.protobuf.message import Message

from kifu.rules import Dialog
from kifu_household._presenter.wording import Wording

T = TypeVar("T")

Entry: TypeAlias = tuple[str, Callable[[], Message | None]]
"""A line of a menu, and the questions behind it. None from those goes back to the menu."""


class Questions:
    def __init__(self, w: Wording, dialog: Dialog) -> None:
        self.w = w
        self.tell = dialog.tell
        self.number = dialog.number
        self._dialog = dialog

    def one_of(self, question: str, items: Sequence[T], label: Callable[[T], str]) -> T:
        if len(items) == 1:
            return items[0]
        return items[self._dialog.choose(question, [label(item) for item in items])]

    def one_or_back(self, question: str, items: Sequence[T], label: Callable[[T], str]) -> T | None:
        index = self._dialog.choose(question, [*map(label, items), self.w.say("Back", "戻る")])
        return items[index] if index < len(items) else None

    def menu(self, question: str, entries: Sequence[Entry]) -> Message:
        while True:
            _, follow = entries[self._dialog.choose(question, [line for line, _ in entries])]
            if (move := follow()) is not None:
                return move

    def agrees(self, question: str) -> bool:
        return (
            self._dialog.choose(question, [self.w.say("No", "いいえ"), self.w.say("Yes", "はい")])
            == 1
        )

    def text(self, question: str, most: int) -> str:
        while True:
            # A terminal in another encoding leaves surrogates, which no message can hold.
            answer = self._dialog.text(question).encode(errors="replace").decode().strip()
            if len(answer) <= most:
                return answer
            self.tell(
                self.w.say(
                    f"That has {len(answer):,} characters. Keep it to {most:,}.",
                    f"{len(answer):,}文字あります。{most:,}文字以内にしてください。",
                )
            )
