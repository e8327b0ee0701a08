"""A bot as master. It can't judge a deed's words, so it judges by how the evening is going."""

from typing import Final

from google.protobuf.message import Message

from kifu_household._bots.outlook import Outlook
from kifu_household.v1.moves_pb2 import Done, Judge, NoteFix, SetChoreModifier, TellEpisode
from kifu_household.v1.view_pb2 import STEP_EPISODES, STEP_RULING

_BEHIND: Final = 1.15
_AHEAD: Final = 0.45

# A match has no language of its own, so a reason comes in both.
_KIND: Final = "The table is behind. / 遅れているため。"
_STERN: Final = "The table is well ahead. / 余裕があるため。"
_PLAIN: Final = "An ordinary deed. / 普通の行動。"
_MEMORABLE: Final = "The die showed 1. / 出目が1だったため。"
_STANDING_IN: Final = "A bot is standing in. / ボットが代行しているため。"


def choose(outlook: Outlook) -> Message:
    view = outlook.view
    if view.step == STEP_EPISODES:
        return TellEpisode()
    # A person who left the seat gave these for reasons that a bot can't weigh.
    if any(character.chore_modifier for character in view.characters):
        return SetChoreModifier(modifier=0, reason=_STANDING_IN)
    if view.step != STEP_RULING:
        return NoteFix(reason=_MEMORABLE) if view.last_roll.dice[0] == 1 else Done()
    actor = outlook.character(view.order[0])
    asked = actor.check.asked_fix
    behind = outlook.strain > _BEHIND
    fix = asked if asked and (behind or view.fixes[asked - 1].seat == actor.seat) else 0
    if outlook.temper.plans and behind:
        return Judge(modifier=1, fix=fix, reason=_KIND)
    if outlook.temper.plans and 0 < outlook.strain < _AHEAD:
        return Judge(modifier=-1, fix=fix, reason=_STERN)
    return Judge(fix=fix, reason=_PLAIN)
