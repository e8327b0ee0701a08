"""One match as a terminal shows it: names, sentences and the board."""

import io
import shutil
import sys
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as Words

from kifu._errors import SetupError
from kifu._games import load_game
from kifu.client import Client, KifuError, Match, Update
from kifu.rules import Presenter, Scene, Text
from kifu.v1.entry_pb2 import SeatTaken
from kifu_cli.auditing.narration import say_board
from kifu_cli.auditing.output import printable, say
from kifu_cli.terminal import wording

RECENT_ENTRIES = 6

_NARROWEST = 20


def tolerate_any_encoding() -> None:
    """A board may have characters that the terminal's encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def say_wrapped(text: str) -> None:
    """One paragraph. Its later lines are indented, so that a player's words can't pose as ours."""
    width = max(_NARROWEST, shutil.get_terminal_size().columns)
    if not sys.stdout.isatty() or cell_len(text) <= width:
        say(text)
        return
    for number, line in enumerate(Words(printable(text)).wrap(Console(), width - 2)):
        say(("  " if number else "") + line.plain.rstrip())


class Screen:
    def __init__(self, client: Client, match: Match, player_id: str, language: str) -> None:
        self.match = match
        self.language = language
        self.game = client.get_game(match.game)
        self._client = client
        self._player_id = player_id
        self._seated = [seat.player_id for seat in match.seats]
        self._names = {bot: name.into(language) for bot, name in wording.BOTS.items()}
        self._own_presenter = _installed_presenter(match)
        self.presenter: Presenter[Any, Any] = self._own_presenter or Presenter()

    @property
    def seat(self) -> int | None:
        return self.match.seat_of(self._player_id)

    def say(self, text: Text, *details: object) -> None:
        say(text.into(self.language).format(*details))

    def in_language(self, text: Any) -> str:
        return Text(text.en, text.ja).into(self.language)

    def open(self) -> None:
        title = self.in_language(self.game.titles) or self.game.id
        say(f"{title}: {self.match.match_id}")
        if self._own_presenter is None:
            self.say(wording.NOT_INSTALLED, title)

    def tell(self, update: Update) -> None:
        """Take an update in, and say its sentences."""
        for event in update.entry.events if update.entry else ():
            if isinstance(event, SeatTaken):
                self._seated[event.seat] = event.player_id
        if update.match:
            self.match = update.match
            self._seated = [seat.player_id for seat in update.match.seats]
        for line in update.entry.lines(self.names()) if update.entry else ():
            say_wrapped(line)

    def names(self) -> list[str]:
        """Two who are called the same are told apart by their seats."""
        names = [self._name(seat, player_id) for seat, player_id in enumerate(self._seated)]
        return [f"{name} #{n}" if names.count(name) > 1 else name for n, name in enumerate(names)]

    def named(self, seats: Any) -> str:
        names = self.names()
        return Text(", ", "、").into(self.language).join(names[seat] for seat in seats)

    def scene(self) -> Scene[Any, Any]:
        return Scene(self.match.options, self.match.view, self.seat, self.language, self.names())

    def show_board(self) -> None:
        if self.match.view is not None:
            say()
            say_board(self.presenter.board(self.scene()))
            say()

    def _name(self, seat: int, player_id: str) -> str:
        if player_id and player_id not in self._names:
            try:
                self._names[player_id] = printable(self._client.get_player(player_id).name)
            except KifuError:
                self._names[player_id] = ""  # Erased, or the accounts are down: play goes on.
        return self._names.get(player_id) or wording.NAMELESS.into(self.language).format(seat)


def _installed_presenter(match: Match) -> Presenter[Any, Any] | None:
    try:
        game = load_game(match.game)
    except SetupError:
        return None
    fits = isinstance(match.options, game.options) and game.rules_of(match.rules_version)
    return game.presenter if fits else None
