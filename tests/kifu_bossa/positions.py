"""Bossa's tiles, moves and positions in short: `w2b3` has two white dots and three black."""

import re

from kifu.testing import given
from kifu_bossa import GAME
from kifu_bossa.rules.tiles import tile_of
from kifu_bossa.rules.view import state_of
from kifu_bossa.v1 import bossa_pb2 as pb

WHITE, BLACK = pb.LINE_WHITE, pb.LINE_BLACK
REDRAW, EXCHANGE, STACK = ACTIONS = (pb.ACTION_REDRAW, pb.ACTION_EXCHANGE, pb.ACTION_STACK)


def tile(name):
    white, black = re.fullmatch(r"(?:w(-?\d+))?(?:b(-?\d+))?", name).groups("0")
    return pb.Tile(white=int(white), black=int(black))


def tiles(names):
    return [tile(name) for name in names.split()]


def dots(messages):
    return sorted((message.white, message.black) for message in messages)


def draws(names):
    """A chance script that draws these tiles."""
    return [tile_of(message) for message in tiles(names)]


def place(line, number, names):
    return pb.Place(line=line, number=number, tiles=tiles(names))


def stack(line, number, names):
    return pb.Stack(line=line, number=number, tiles=tiles(names))


def redraw(name):
    return pb.Redraw(tile=tile(name))


def exchange(give, take):
    return pb.Exchange(give=tile(give), take=tile(take))


def position(mine, theirs="b1 b2", *, dice=(3, 5), spots=(), unseen="w9 b9 w8", actions=None):
    """Seat 0 is to move, and has drawn. `unseen` is the pile and the tile that is never used."""
    view = pb.View(
        dice=pb.Dice(white=dice[0], black=dice[1]),
        spots=[pb.Spot(line=line, number=n, tiles=tiles(top), height=1) for line, n, top in spots],
        hands=[
            pb.Hand(tiles=tiles(hand), actions_left=left)
            for hand, left in zip((mine, theirs), actions or (ACTIONS, ACTIONS), strict=True)
        ],
        covered=tiles("w9b9 " * 10),  # So that the set is never too small.
    )
    options = pb.Options(tiles=[*on_the_table(view), *tiles(unseen)])
    return given(GAME, options=options, state=state_of(options, view))


def on_the_table(view):
    held = [message for holder in (*view.hands, *view.spots) for message in holder.tiles]
    return [*held, *view.discards, *view.covered]


def key(move):
    """A move, whatever the order of its tiles."""
    if isinstance(move, pb.Place | pb.Stack):
        return type(move).__name__, move.line, move.number, tuple(dots(move.tiles))
    named = [move.tile] if isinstance(move, pb.Redraw) else [move.give, move.take]
    return type(move).__name__, *((message.white, message.black) for message in named)
