"""KAKOMIST's moves and positions in short: `RBYW 2 -1 S` runs south from (2, -1)."""

from kifu.testing import given
from kifu_kakomist import GAME
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist import reference

DIRECTIONS = {"E": pb.DIRECTION_EAST, "S": pb.DIRECTION_SOUTH}


def fields(text):
    tile, x, y, way = text.split()
    return {"tile": tile, "x": int(x), "y": int(y), "direction": DIRECTIONS[way]}


def place(text, leave=None):
    return pb.Place(**fields(text), leave=leave and pb.Cell(x=leave[0], y=leave[1]))


def placement(message):
    return message.tile, message.x, message.y, message.direction


def rooms(*posts):
    """Red rails along y = 0 and y = 5, from x = 0 to 19, joined by a red post at each x given."""
    rails = [f"RRRR {x} {y} E" for y in (0, 5) for x in range(0, 20, 4)]
    return [*rails, *(f"RRRR {x} 1 S" for x in posts)]


def room(owner, west, east):
    """The patch between two of the `rooms`' posts."""
    rows = [pb.Row(x=west + 1, y=y, length=east - west - 1) for y in range(1, 5)]
    return pb.Patch(owner=owner, size=4 * (east - west - 1), rows=rows)


SLOT = [f"RRRR {x} {y} E" for x, y in [(-2, 0), (2, 0), (-4, 1), (4, 1), (-2, 2), (2, 2)]]
"""Encloses the four squares from (0, 1) to the east, with no tile flush against them."""


def position(laid, mine="RRRR", theirs="RWWW", *, owners=(), pile=""):
    """Seat 0 is to move, and has drawn. `owners` are those of the enclosures, by (y, x)."""
    placed = [pb.PlacedTile(**fields(text)) for text in laid]
    patches = reference.Board([placement(tile) for tile in placed]).patches()
    view = pb.View(
        placed=placed,
        hands=[pb.Hand(tiles=mine.split()), pb.Hand(tiles=theirs.split())],
        enclosures=[
            pb.Enclosure(owner=owner, cells=[pb.Cell(x=x, y=y) for x, y in sorted(patch)])
            for owner, patch in zip(owners, patches, strict=True)
        ],
        discards=["WWWW"] * 8,  # So that the set is never too small.
    )
    options = pb.Options(tiles=[*in_sight(view), *pile.split()])
    return given(GAME, options=options, state=state_of(options, view))


def in_sight(view):
    held = [tile for hand in view.hands for tile in hand.tiles]
    return [*held, *view.discards, *(placed.tile for placed in view.placed)]


def owners_in(view):
    owners = {frozenset((c.x, c.y) for c in shown.cells): shown.owner for shown in view.enclosures}
    assert len(owners) == len(view.enclosures)
    return owners
