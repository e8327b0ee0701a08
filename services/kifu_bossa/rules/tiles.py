"""Tiles, groups of them, and the set that a match is played with."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from kifu.rules import BadOptions
from kifu_bossa.v1 import bossa_pb2 as pb

Tile: TypeAlias = int
"""Its dots as two digits: 23 has two white dots and three black."""

Tiles: TypeAlias = tuple[Tile, ...]
Line: TypeAlias = pb.Line.ValueType

LINES = (pb.LINE_WHITE, pb.LINE_BLACK)
MOST_DOTS = 9
FEWEST_TILES, MOST_TILES = 10, 60

NO_TILE: Tile = 0
"""What a message with impossible dots stands for. No hand ever holds it."""

MESSAGES = tuple(pb.Tile(white=tile // 10, black=tile % 10) for tile in range(100))
"""The message of each tile, by tile."""

STANDARD_SET: Tiles = tuple(tile for tile in range(100) if 1 <= tile // 10 + tile % 10 <= 6)


def tile_of(message: pb.Tile) -> Tile:
    white, black = message.white, message.black
    return white * 10 + black if 0 <= white <= MOST_DOTS and 0 <= black <= MOST_DOTS else NO_TILE


def tiles_of(messages: Sequence[pb.Tile]) -> Tiles:
    return tuple(map(tile_of, messages[:]))


def messages_of(tiles: Iterable[Tile]) -> list[pb.Tile]:
    return [MESSAGES[tile] for tile in tiles]


def dots(tile: Tile, line: Line) -> int:
    return tile // 10 if line == pb.LINE_WHITE else tile % 10


_DOTS = {line: [dots(tile, line) for tile in range(100)] for line in LINES}


def without(tiles: Tiles, gone: Iterable[Tile]) -> Tiles:
    """Takes out one copy for each mention. Raises `ValueError` if there are too few."""
    left = list(tiles)
    for tile in gone:
        left.remove(tile)
    return tuple(left)


def groups(hand: Tiles, line: Line, value: int, size: int) -> list[Tiles]:
    """Each different group of `size` tiles from a hand that has this value on this line."""
    dots_of = _DOTS[line].__getitem__
    showing = sorted(filter(dots_of, hand))
    sums = map(sum, combinations(map(dots_of, showing), size))
    candidates = zip(combinations(showing, size), sums, strict=True)
    return list({group: None for group, total in candidates if total == value})


_STANDARD_OPTIONS = pb.Options(tiles=messages_of(STANDARD_SET))


def tile_set(options: pb.Options) -> Tiles:
    if not options.tiles or options == _STANDARD_OPTIONS:
        return STANDARD_SET
    return tiles_of(options.tiles)


def checked_options(options: pb.Options) -> pb.Options:
    if not options.tiles:
        return pb.Options.FromString(_STANDARD_OPTIONS.SerializeToString())
    if not FEWEST_TILES <= len(options.tiles) <= MOST_TILES:
        raise BadOptions(
            f"tiles: a set has {FEWEST_TILES} to {MOST_TILES} tiles, not {len(options.tiles)}"
        )
    for index, tile in enumerate(options.tiles):
        if tile_of(tile) == NO_TILE:
            raise BadOptions(
                f"tiles[{index}] has {tile.white} white and {tile.black} black dots: a tile has"
                f" 0 to {MOST_DOTS} of each colour, and at least one dot"
            )
    return options
