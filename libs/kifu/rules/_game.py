"""The declaration that a `kifu.games` entry point names."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from google.protobuf.message import Message

from kifu.rules._bots import Bot, Level, random_bot
from kifu.rules._oneof import OneOf
from kifu.rules._presenter import Presenter
from kifu.rules._rules import Rules

GAME_ID = re.compile(r"[a-z][a-z0-9_]{0,31}")
MOST_SEATS = 32


@dataclass(frozen=True, slots=True)
class Text:
    """Words in English and, if there are any, in Japanese."""

    en: str
    ja: str = ""

    def into(self, language: str) -> str:
        return self.ja if language == "ja" and self.ja else self.en


@dataclass(frozen=True, kw_only=True, eq=False)
class Game:
    id: str
    """Lower-case letters, digits and underscores. It is part of every match id, for ever."""
    title: Text
    min_seats: int
    max_seats: int

    options: type[Message]
    move: type[Message]
    event: type[Message]
    view: type[Message]

    rules: Sequence[Rules[Any, Any, Any]]
    """Every version that a stored match may name. New matches get the highest."""

    summary: Text = field(default=Text(""))
    how_to_play: Text = field(default=Text(""))
    """Short rules for a lobby. A blank line parts paragraphs."""
    credit: Text = field(default=Text(""))
    reasons: Mapping[str, Text] = field(default_factory=dict)
    """Each refusal's `rule` and each outcome's `reason`, explained to a player."""
    presenter: Presenter[Any, Any] = field(default_factory=Presenter)
    bots: Mapping[Level, Bot] = field(default_factory=dict)
    assets: str | None = None
    """A package whose `web` folder has `board.js`, `board.css`, `cover.svg` or what they load."""
    open_secrets: Collection[str] = ()
    """Moves and events, such as `HandShown`, that are meant to tell a seat what its view hides."""

    def __post_init__(self) -> None:
        if not GAME_ID.fullmatch(self.id):
            raise ValueError(
                f"{self.id!r} is not a game id: use up to 32 lower-case letters, digits and"
                " underscores, starting with a letter"
            )
        if not 1 <= self.min_seats <= self.max_seats <= MOST_SEATS:
            raise ValueError(f"{self.id} must have 1 <= min_seats <= max_seats <= {MOST_SEATS}")
        self._check_types()
        if not self.rules or len({rules.version for rules in self.rules}) != len(self.rules):
            raise ValueError(f"{self.id} needs rules, each with a version of its own")
        _ = self.moves, self.events  # A badly shaped message is named now, not in mid-match.

    def _check_types(self) -> None:
        """Left until a service describes the game, these would keep the others from starting."""
        texts = self.title, self.summary, self.how_to_play, self.credit, *self.reasons.values()
        for text in texts:
            if not (isinstance(text, Text) and type(text.en) is type(text.ja) is str):
                raise TypeError(f"{self.id} needs a Text of strings in place of {text!r}")
        for kind in (self.options, self.move, self.event, self.view):
            if not (isinstance(kind, type) and issubclass(kind, Message)):
                raise TypeError(f"{self.id} needs a message's class in place of {kind!r}")
        for rules in self.rules:
            if not isinstance(rules, Rules):
                raise TypeError(f"{self.id} needs an instance of Rules in place of {rules!r}")
        if isinstance(self.open_secrets, str):
            raise TypeError(f"{self.id} needs a list of names in place of {self.open_secrets!r}")
        for level in self.bots:
            if not isinstance(level, Level):
                raise TypeError(f"{self.id} needs a Level in place of {level!r}")

    @cached_property
    def moves(self) -> OneOf:
        return OneOf(self.move)

    @cached_property
    def events(self) -> OneOf:
        return OneOf(self.event)

    @cached_property
    def latest_rules(self) -> Rules[Any, Any, Any]:
        return max(self.rules, key=lambda rules: rules.version)

    def rules_of(self, version: int) -> Rules[Any, Any, Any] | None:
        return next((rules for rules in self.rules if rules.version == version), None)

    def bot(self, level: Level) -> Bot:
        """The strongest bot that is no stronger than `level`. Every game has a random one."""
        levels = [known for known in self.bots if known <= level]
        return self.bots[max(levels)] if levels else random_bot
