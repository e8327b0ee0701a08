"""KAKOMIST for Kifu. `GAME` and `kifu_kakomist.v1` are public; the rest is private."""

from kifu.rules import Game, Level
from kifu_kakomist import _bots, _texts
from kifu_kakomist._presenter import KakomistPresenter
from kifu_kakomist.rules import Kakomist
from kifu_kakomist.v1 import kakomist_pb2 as pb

__all__ = ["GAME"]

GAME = Game(
    id="kakomist",
    title=_texts.TITLE,
    min_seats=2,
    max_seats=2,
    options=pb.Options,
    move=pb.Move,
    event=pb.Event,
    view=pb.View,
    rules=[Kakomist()],
    summary=_texts.SUMMARY,
    how_to_play=_texts.HOW_TO_PLAY,
    credit=_texts.CREDIT,
    reasons=_texts.REASONS,
    presenter=KakomistPresenter(),
    bots={Level.CASUAL: _bots.casual, Level.STRONG: _bots.strong},
    assets="kifu_kakomist",
)
