"""The questions that a game's presenter puts, and the commands that may be typed in answer."""

import re
import shutil
import sys
import unicodedata
from collections.abc import Callable, Sequence

from rich.cells import cell_len

from kifu._errors import SetupError
from kifu_cli.auditing.output import printable, say
from kifu_cli.terminal import wording
from kifu_cli.terminal.keyboard import Keyboard

TICK_SECONDS = 0.1

_COMMANDS = (
    *("help", "board", "back", "rules", "move", "json", "resign", "quit"),
    *("draw", "pause", "resume", "standin", "return"),
)
_SHORT = {"?": "help", "h": "help", "q": "quit", "exit": "quit"}
_NUMBER = re.compile(r"[+-]?[0-9]{1,12}")
_LONGEST_SINGLE_COLUMN = 12
# `yes | kifu play` must come to an end.
_MOST_PIPED_ANSWERS = 200


class NothingToChoose(Exception):
    pass


def parse_command(line: str, *, bare: bool) -> tuple[str, str] | None:
    """A command and what follows it. Where no free text is expected, the slash may be left out."""
    first, _, rest = line.strip().partition(" ")
    word = unicodedata.normalize("NFKC", first).lower()
    name = word.removeprefix("/")
    name = _SHORT.get(name, name)
    return (name, rest) if name in _COMMANDS and (bare or word.startswith("/")) else None


class TerminalDialog:
    """`tick` is called while it waits, and `obey` for a command. Either may raise to break off."""

    def __init__(
        self,
        keyboard: Keyboard,
        language: str,
        tick: Callable[[], None],
        obey: Callable[[str, str], None],
    ) -> None:
        self._keyboard = keyboard
        self._language = language
        self._tick = tick
        self._obey = obey

    def choose(self, question: str, labels: Sequence[str]) -> int:
        if not labels:
            raise NothingToChoose

        def menu() -> None:
            self.tell(question)
            for row in _in_columns(labels):
                say(row)

        menu()
        return self._number("", 1, len(labels), 1 if len(labels) == 1 else None, menu) - 1

    def number(self, question: str, low: int, high: int, default: int) -> int:
        return self._number(f"{question} ({low}…{high}) ", low, high, default, lambda: None)

    def text(self, question: str, default: str = "") -> str:
        while True:
            answer = self._answer(f"{question} [{default}] " if default else f"{question} ", False)
            if answer is not None:
                return answer or default

    def tell(self, message: str) -> None:
        for line in message.split("\n"):
            say(line)

    def _number(
        self, prompt: str, low: int, high: int, default: int | None, repeat: Callable[[], None]
    ) -> int:
        while True:
            answer = self._answer(prompt if default is None else f"{prompt}[{default}] ", True)
            if answer is None:
                repeat()
                continue
            if not answer and default is not None:
                return default
            # A Japanese keyboard gives full-width digits, and other dashes for a minus.
            answer = re.sub("[−ー]", "-", unicodedata.normalize("NFKC", answer))
            if _NUMBER.fullmatch(answer) and low <= int(answer) <= high:
                return int(answer)
            say(wording.NUMBER_WANTED.into(self._language).format(low, high))

    def _answer(self, prompt: str, bare_commands: bool) -> str | None:
        """None if a command was typed instead."""
        piped = not self._keyboard.is_terminal
        self._keyboard.answers_since_a_move += 1
        if piped and self._keyboard.answers_since_a_move > _MOST_PIPED_ANSWERS:
            raise SetupError(f"{_MOST_PIPED_ANSWERS} lines of input in a row made no move.")
        sys.stdout.write(f"{printable(prompt)}> ")
        sys.stdout.flush()
        try:
            while (line := self._keyboard.line(TICK_SECONDS)) is None:
                self._tick()
        except BaseException:
            say()
            raise
        if piped:
            say(line)
        if command := parse_command(line, bare=bare_commands):
            self._obey(*command)
            return None
        return line.strip()


def _in_columns(labels: Sequence[str]) -> list[str]:
    """A long menu stands in columns, so that the board stays on the screen."""
    digits = len(str(len(labels)))
    cells = [f"  {n:>{digits}}. {printable(label)}" for n, label in enumerate(labels, 1)]
    width = max(map(cell_len, cells)) + 1
    columns = max(1, shutil.get_terminal_size().columns // width)
    rows = max(-(-len(cells) // columns), min(len(cells), _LONGEST_SINGLE_COLUMN // 2))
    if len(cells) <= _LONGEST_SINGLE_COLUMN:
        return cells
    return [
        "".join(cell + " " * (width - cell_len(cell)) for cell in cells[row::rows]).rstrip()
        for row in range(rows)
    ]
