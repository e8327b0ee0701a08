"""Pieces of a `View` and of moves, each encoded once.

Encoded messages merge when they are joined, and parsing is far cheaper than building messages in
Python. So a view of a full board costs little more than one of an empty table.
"""

from functools import lru_cache

from kifu_kakomist.rules.grid import Direction, Grid, Squares, bits
from kifu_kakomist.v1 import kakomist_pb2 as pb

_LONGEST_SQUARE = pb.Place(x=-(2**31), y=-(2**31)).ByteSize()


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


def encoded_places(grid: Grid, tile: str, direction: Direction, starts: Squares) -> list[bytes]:
    """A `Move` for each start."""
    (heads, tail), squares = _around_square(tile, direction), _squares(grid)
    return [heads[len(one)] + one + tail for one in map(squares.__getitem__, bits(starts))]


class _EncodedSquares(dict[int, bytes]):
    """By a square's bit, a `Place` that has only its x and y."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def __missing__(self, bit: int) -> bytes:
        x, y = self._grid.square(bit)
        encoded = self[bit] = pb.Place(x=x, y=y).SerializeToString()
        return encoded


_squares = lru_cache(maxsize=32)(_EncodedSquares)


@lru_cache(maxsize=1024)
def _around_square(tile: str, direction: Direction) -> tuple[list[bytes], bytes]:
    """What a `Move` has before its square, by the square's length in bytes, and what after it."""
    tail = pb.Place(direction=direction).SerializeToString()
    tag, size, *rest = pb.Move(place=pb.Place(tile=tile)).SerializeToString()
    sizes = range(size + len(tail), size + len(tail) + _LONGEST_SQUARE + 1)
    return [bytes([tag, whole, *rest]) for whole in sizes], tail
