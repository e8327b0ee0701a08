"""The tiles on the table: where another fits, and what it would cut off."""

from collections.abc import Iterable
from typing import NamedTuple

from kifu_kakomist.rules.grid import DIRECTIONS, EAST, Direction, Grid, Shape, Squares, shape_of
from kifu_kakomist.rules.tiles import COLOURS, WHITE

_NUMBERS = {colour: number for number, colour in enumerate(COLOURS)}


class Board(NamedTuple):
    length: int
    """Of every tile."""
    grid: Grid = Grid()
    walls: Squares = 0
    """The squares that tiles cover."""
    beside: tuple[Squares, ...] = (0, 0, 0, 0)
    """The squares that share an edge with red, with blue, with yellow and with green."""
    barred: tuple[Squares, Squares] = (0, 0)
    """Where a tile to the east, and one to the south, would overlap another or lie flush."""

    def shape(self, direction: Direction) -> Shape:
        return shape_of(self.grid.width, self.length, direction)

    def overlaps(self, start: int, direction: Direction) -> bool:
        return bool(self.walls >> start & self.shape(direction).body)

    def is_barred(self, start: int, direction: Direction) -> bool:
        return bool(self.barred[direction - EAST] >> start & 1)

    def matching(self, tile: str, direction: Direction) -> Squares:
        """Every start from which a tile would meet its own colour somewhere, white apart."""
        beside, step = self.beside, 1 if direction == EAST else self.grid.width
        starts = 0
        for square, colour in enumerate(tile):
            if colour != WHITE:
                starts |= beside[_NUMBERS[colour]] >> square * step
        return starts

    def starts(self, tile: str, direction: Direction) -> Squares:
        """Every start from which a tile, spelled just so, may be laid."""
        if not self.walls:
            return 1 << self.grid.bit(0, 0)
        matching = self.matching(tile, direction)
        return matching ^ matching & self.barred[direction - EAST]

    def takes_any(self, hand: Iterable[str]) -> bool:
        """Whether a tile of the hand fits somewhere. Stops at the first way that one does."""
        for tile in hand:
            for direction in DIRECTIONS:
                if self.starts(tile, direction) or self.starts(tile[::-1], direction):
                    return True
        return False

    def with_tile(self, tile: str, x: int, y: int, direction: Direction) -> "Board":
        length, old, walls, beside, (east, south) = self
        grid = old.with_room(x, y, length)
        if grid is not old:
            walls, east, south = (grid.carried(squares, old) for squares in (walls, east, south))
            beside = tuple(grid.carried(squares, old) for squares in beside)
        step, body, lead, cross, bars, _ = shape_of(grid.width, length, direction)
        start = grid.bit(x, y)
        origin = start - lead
        touched = list(beside)
        for square, colour in enumerate(tile):
            if colour != WHITE:
                touched[_NUMBERS[colour]] |= cross << origin + square * step
        barred = (east | bars[0] << origin, south | bars[1] << origin)
        return Board(length, grid, walls | body << start, tuple(touched), barred)

    def gaps(self, start: int, direction: Direction) -> list[int]:
        """One square of each patch of empty table that would border a tile laid here.

        All tiles hang together, so no path joins two of the gaps between the walls around a new
        one. Its neighbours alone therefore tell how many patches there are.
        """
        reach = self.grid.width + 1
        near = self.walls >> start - reach & (1 << (self.length + 2) * reach) - 1
        return [
            start + side
            for side, before, corner in self.shape(direction).ring
            if (near >> reach + before | near >> reach + corner) & 1
            and not near >> reach + side & 1
        ]

    def cut_off(self, start: int, direction: Direction) -> list[Squares]:
        """The patches that would border a tile laid here, but for the one that reaches furthest.

        On open table that one is the endless outside. The patches grow in step, so the work
        depends on what is cut off, and not on the size of the board.
        """
        gaps = self.gaps(start, direction)
        if len(gaps) < 2:
            return []
        width, walls = self.grid.width, self.walls | self.shape(direction).body << start
        growing, closed = [1 << gap for gap in gaps], []
        while len(growing) > 1:
            patch = growing.pop(0)
            grown = patch | patch << 1 | patch >> 1 | patch << width | patch >> width
            grown ^= grown & walls
            if grown == patch:
                closed.append(patch)
            else:
                growing.append(grown)
        return closed
