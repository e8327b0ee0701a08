"""Bossa for Kifu. `GAME` and the messages in `kifu_bossa.v1` are public; the rest is private."""

from kifu.rules import Game, Level
from kifu_bossa import _bots, _texts
from kifu_bossa._presenter import BossaPresenter
from kifu_bossa.rules import Bossa
from kifu_bossa.v1 import bossa_pb2 as pb

__all__ = ["GAME"]

GAME = Game(
    id="bossa",
    title=_texts.TITLE,
    min_seats=2,
    max_seats=2,
    options=pb.Options,
    move=pb.Move,
    event=pb.Event,
    view=pb.View,
    rules=[Bossa()],
    summary=_texts.SUMMARY,
    how_to_play=_texts.HOW_TO_PLAY,
    credit=_texts.CREDIT,
    reasons=_texts.REASONS,
    presenter=BossaPresenter(),
    bots={Level.CASUAL: _bots.casual, Level.STRONG: _bots.strong},
    assets="kifu_bossa",
)
