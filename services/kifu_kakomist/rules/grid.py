"""Sets of squares as the bits of one integer, so that a shift moves a whole set at once."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from kifu_kakomist.v1 import kakomist_pb2 as pb

Squares: TypeAlias = int
Direction: TypeAlias = pb.Direction.ValueType

EAST, SOUTH = DIRECTIONS = (pb.DIRECTION_EAST, pb.DIRECTION_SOUTH)

_MORE_ROWS = 8
_MORE_COLUMNS = 32  # Whole bytes, as is every width, so that rows can be sliced.
_NONZERO_TO_ONE = bytes(map(bool, range(256)))
_BITS_OF_BYTE = tuple(tuple(bit for bit in range(8) if byte >> bit & 1) for byte in range(256))


class Grid(NamedTuple):
    """The part of the endless table that has bits: row after row, with no end to the south.

    It keeps a margin of one square more than a tile's length around everything laid. So a tile
    that touches another is wholly on the grid, and no wall wraps from one row into the next.
    """

    left: int = -32
    top: int = -16
    width: int = 64

    def find(self, x: int, y: int) -> int | None:
        """The bit of a square, if it has one. It may be huge: shift only to the right by it."""
        left, top, width = self
        return (y - top) * width + x - left if left <= x < left + width and y >= top else None

    def bit(self, x: int, y: int) -> int:
        """The bit of a square that is known to be on the grid."""
        return (y - self.top) * self.width + x - self.left

    def square(self, bit: int) -> tuple[int, int]:
        row, column = divmod(bit, self.width)
        return self.left + column, self.top + row

    def has(self, squares: Squares, x: int, y: int) -> bool:
        bit = self.find(x, y)
        return bit is not None and bool(squares >> bit & 1)

    def rows(self, squares: Squares) -> Iterator[tuple[int, int, int]]:
        """Each unbroken run to the east as (x, y, length), in order of (y, x)."""
        edges = bits(squares ^ squares << 1)
        for start, end in zip(edges, edges, strict=True):
            yield *self.square(start), end - start

    def with_room(self, x: int, y: int, length: int) -> "Grid":
        """This grid, or a larger one if a tile that starts at (x, y) would be in the margin."""
        left, top, width = self
        if y - length <= top:
            return Grid(left, top - _MORE_ROWS, width).with_room(x, y, length)
        if x - length <= left:
            return Grid(left - _MORE_COLUMNS, top, width + _MORE_COLUMNS).with_room(x, y, length)
        if x + 2 * length >= left + width:
            return Grid(left, top, width + _MORE_COLUMNS).with_room(x, y, length)
        return self

    def carried(self, squares: Squares, old: "Grid") -> Squares:
        """The squares of a smaller grid, on this one."""
        if self.width != old.width:
            data, size = squares.to_bytes(squares.bit_length() // 8 + 1, "little"), old.width // 8
            padding = bytes((self.width - old.width) // 8)
            rows = (data[start : start + size] for start in range(0, len(data), size))
            squares = int.from_bytes(padding.join(rows), "little")
        return squares << self.bit(old.left, old.top)


def bits(squares: Squares) -> Iterator[int]:
    """The bits of a set, from the lowest, which is in order of (y, x).

    It reads the set's bytes once. Taking bits off the integer would copy all of it for each.
    """
    data = squares.to_bytes((squares.bit_length() + 7) // 8, "little")
    find = data.translate(_NONZERO_TO_ONE).find
    index = find(1)
    while index >= 0:
        for bit in _BITS_OF_BYTE[data[index]]:
            yield 8 * index + bit
        index = find(1, index + 1)


class Shape(NamedTuple):
    """A tile's surroundings on a grid of some width, worked out once."""

    step: int
    """From one of its squares to the next."""
    body: Squares
    """Its squares, from its first as bit 0. Other sets start `lead` bits before that one."""
    lead: int
    cross: Squares
    """The four neighbours of its first square."""
    bars: tuple[Squares, Squares]
    """Where it keeps other tiles from starting, to the east and to the south."""
    ring: tuple[tuple[int, int, int], ...]
    """Each square along its edges, in order, with the square before that and the corner between.

    These are offsets from its first square. Where there is no corner, the square before repeats.
    """


@lru_cache(maxsize=256)
def shape_of(width: int, length: int, direction: Direction) -> Shape:
    step, across = (1, width) if direction == EAST else (width, 1)
    body = [square * step for square in range(length)]
    lead = length * width

    def squares(offsets: list[int]) -> Squares:
        return sum(1 << lead + offset for offset in set(offsets))

    def barred(other_step: int) -> Squares:
        overlapping = [square - back * other_step for square in body for back in range(length)]
        return squares(overlapping + ([-across, across] if other_step == step else []))

    sides = [
        *(square - across for square in body),
        length * step,
        *(square + across for square in reversed(body)),
        -step,
    ]
    corners = {
        0: -step - across,
        length: length * step - across,
        length + 1: length * step + across,
        2 * length + 1: -step + across,
    }
    return Shape(
        step=step,
        body=squares(body) >> lead,
        lead=lead,
        cross=squares([-width, -1, 1, width]),
        bars=(barred(1), barred(width)),
        ring=tuple(
            (side, sides[n - 1], corners.get(n, sides[n - 1])) for n, side in enumerate(sides)
        ),
    )
