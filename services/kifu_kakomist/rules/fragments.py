"""Pieces of a `View`, encoded once and kept in the state.

Encoded messages merge when they are joined, and parsing is far cheaper than building messages in
Python. So a view of a full board costs little more than one of an empty table.
"""

from functools import lru_cache

from kifu_kakomist.rules.grid import Direction
from kifu_kakomist.v1 import kakomist_pb2 as pb


def placed_fragment(tile: str, x: int, y: int, direction: Direction) -> bytes:
    view = pb.View()
    view.placed.add(tile=tile, x=x, y=y, direction=direction)
    return view.SerializeToString()


def enclosure_fragment(owner: int, rows: list[tuple[int, int, int]]) -> bytes:
    cells = [_cell(x, y) for first, y, length in rows for x in range(first, first + length)]
    view = pb.View()
    view.enclosures.add(owner=owner).MergeFromString(b"".join(cells))
    return view.SerializeToString()


@lru_cache(maxsize=4096)
def _cell(x: int, y: int) -> bytes:
    return pb.Enclosure(cells=[pb.Cell(x=x, y=y)]).SerializeToString()
