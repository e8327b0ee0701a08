"""Household for Kifu. `GAME` and the messages in `kifu_household.v1` are public; no more is."""

from kifu.rules import Game, Level
from kifu_household import _bots, _texts
from kifu_household._files import starter_pack
from kifu_household._presenter import HouseholdPresenter
from kifu_household.rules.household import MOST_CHARACTERS, FirstHouseholdRules, HouseholdRules
from kifu_household.rules.refusals import REASONS
from kifu_household.v1.events_pb2 import Event
from kifu_household.v1.moves_pb2 import Move
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.view_pb2 import View

__all__ = ["GAME"]

_STARTER = starter_pack()

GAME = Game(
    id="household",
    title=_texts.TITLE,
    min_seats=1,
    max_seats=MOST_CHARACTERS + 1,
    options=Options,
    move=Move,
    event=Event,
    view=View,
    rules=[FirstHouseholdRules(_STARTER), HouseholdRules(_STARTER)],
    summary=_texts.SUMMARY,
    how_to_play=_texts.HOW_TO_PLAY,
    credit=_texts.CREDIT,
    reasons=REASONS,
    presenter=HouseholdPresenter(),
    bots={Level.CASUAL: _bots.casual, Level.STRONG: _bots.strong},
    assets="kifu_household",
)
