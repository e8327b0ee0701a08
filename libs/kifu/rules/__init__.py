"""What a game is made of: pure rules, injected chance, and one declaration that names them."""

from kifu.rules._bots import Bot, Level, Turn, random_bot
from kifu.rules._chance import Chance, SeededChance
from kifu.rules._game import Game, Text
from kifu.rules._oneof import OneOf
from kifu.rules._outcome import Outcome, OutcomeKind
from kifu.rules._presenter import Dialog, Presenter, Scene
from kifu.rules._rules import EVERYONE, Audience, BadOptions, Events, IllegalMove, Rules, fold

__all__ = [
    "EVERYONE",
    "Audience",
    "BadOptions",
    "Bot",
    "Chance",
    "Dialog",
    "Events",
    "Game",
    "IllegalMove",
    "Level",
    "OneOf",
    "Outcome",
    "OutcomeKind",
    "Presenter",
    "Rules",
    "Scene",
    "SeededChance",
    "Text",
    "Turn",
    "fold",
    "random_bot",
]
