"""Tiles, which are strings of colour letters, and the set that a match is played with."""

import sys
from collections.abc import Iterable
from itertools import permutations
from typing import TypeAlias

from kifu.rules import BadOptions
from kifu_kakomist.v1 import kakomist_pb2 as pb

Tiles: TypeAlias = tuple[str, ...]

COLOURS = "RBYGW"
WHITE = "W"
FEWEST_TILES, MOST_TILES = 8, 200
SHORTEST, LONGEST = 2, 6

STANDARD_SET: Tiles = tuple(
    tile for tile in map("".join, permutations(COLOURS, 4)) if tile < tile[::-1]
)

_STANDARD_OPTIONS = pb.Options(tiles=STANDARD_SET)


def spellings(hand: Iterable[str]) -> Iterable[str]:
    """Each different way to read a tile of the hand, from either end."""
    return {spelling: None for tile in hand for spelling in (tile, tile[::-1])}


def without(tiles: Tiles, tile: str) -> Tiles:
    """Takes out one copy of a tile, however it is spelled."""
    index = tiles.index(tile if tile in tiles else tile[::-1])
    return tiles[:index] + tiles[index + 1 :]


def tile_set(options: pb.Options) -> Tiles:
    if not options.tiles or options == _STANDARD_OPTIONS:
        return STANDARD_SET
    return tuple(map(sys.intern, options.tiles))


def checked_options(options: pb.Options) -> pb.Options:
    tiles = options.tiles
    if not tiles:
        return pb.Options(tiles=STANDARD_SET)
    if not FEWEST_TILES <= len(tiles) <= MOST_TILES:
        raise BadOptions(f"tiles: a set has {FEWEST_TILES} to {MOST_TILES} tiles, not {len(tiles)}")
    for index, tile in enumerate(tiles):
        if not SHORTEST <= len(tile) <= LONGEST:
            raise BadOptions(
                f"tiles[{index}] has length {len(tile)}: a bar has {SHORTEST} to {LONGEST} squares"
            )
        if not set(tile) <= set(COLOURS):
            raise BadOptions(
                f"tiles[{index}] is {tile!r}: spell a tile with the capitals R, B, Y, G and W"
            )
        if len(tile) != len(tiles[0]):
            raise BadOptions(
                f"tiles[{index}] has {len(tile)} squares and tiles[0] has {len(tiles[0])}: all"
                " bars must be of one length"
            )
    return options
