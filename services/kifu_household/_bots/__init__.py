"""Bots that play by rules of thumb, in a character's seat or the master's."""

from google.protobuf.message import Message

from kifu.rules import Turn
from kifu_household._bots import mastering, playing
from kifu_household._bots.outlook import CASUAL, STRONG, Outlook, Temper
from kifu_household.rules.state import MASTER
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.view_pb2 import View


def casual(turn: Turn[Options, View]) -> Message:
    return _choose(turn, CASUAL)


def strong(turn: Turn[Options, View]) -> Message:
    return _choose(turn, STRONG)


def _choose(turn: Turn[Options, View], temper: Temper) -> Message:
    outlook = Outlook(turn, temper)
    if turn.seat == MASTER and turn.view.master_seated:
        return mastering.choose(outlook)
    return playing.choose(outlook)
