"""KAKOMIST's geometry, square by square as the rule sheet says it, sharing no code with the rules.

A placement is (tile, x, y, direction), and a patch is a frozenset of (x, y).
"""

from kifu_kakomist.v1.kakomist_pb2 import DIRECTION_EAST, DIRECTION_SOUTH

STEPS = {DIRECTION_EAST: (1, 0), DIRECTION_SOUTH: (0, 1)}


def squares(tile, x, y, direction):
    dx, dy = STEPS[direction]
    return [(x + dx * n, y + dy * n) for n in range(len(tile))]


def neighbours(x, y):
    return (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)


def first_square(patch):
    return min((y, x) for x, y in patch)


class Board:
    def __init__(self, placements):
        self.starts = {(x, y, direction) for _, x, y, direction in placements}
        self.colours = {
            square: colour
            for placement in placements
            for square, colour in zip(squares(*placement), placement[0], strict=True)
        }

    def broken_rule(self, tile, x, y, direction):
        if not self.colours:
            return None if (x, y) == (0, 0) else "first_tile_off_origin"
        body = squares(tile, x, y, direction)
        if any(square in self.colours for square in body):
            return "overlap"
        dy, dx = STEPS[direction]
        if {(x - dx, y - dy, direction), (x + dx, y + dy, direction)} & self.starts:
            return "flush"
        for square, colour in zip(body, tile, strict=True):
            if colour != "W" and colour in map(self.colours.get, neighbours(*square)):
                return None
        return "no_colour_match"

    def legal(self, hand):
        spellings = {*hand, *(tile[::-1] for tile in hand)}
        if not self.colours:
            return {(tile, 0, 0, direction) for tile in spellings for direction in STEPS}
        empty_beside = {
            (beside, colour)
            for square, colour in self.colours.items()
            for beside in neighbours(*square)
            if beside not in self.colours
        }
        touching = {
            (tile, x - dx * n, y - dy * n, direction)
            for (x, y), colour in empty_beside
            for tile in spellings
            for n in range(len(tile))
            if tile[n] == colour
            for direction, (dx, dy) in STEPS.items()
        }
        return {placement for placement in touching if not self.broken_rule(*placement)}

    def patches(self):
        """The enclosed ones, in order of their first squares."""
        if not self.colours:
            return []
        xs, ys = (range(min(axis) - 1, max(axis) + 2) for axis in zip(*self.colours, strict=True))
        empty = {(x, y) for x in xs for y in ys} - self.colours.keys()
        found = []
        while empty:
            patch = [empty.pop()]
            for square in patch:
                for beside in neighbours(*square):
                    if beside in empty:
                        empty.remove(beside)
                        patch.append(beside)
            if (xs[0], ys[0]) not in patch:
                found.append(frozenset(patch))
        return sorted(found, key=first_square)


def owners_after(owners, patches, mover, leave=None):
    """Who owns each of the patches after a placement, given who owned each before it."""
    after = {patch: owners.get(patch, mover) for patch in patches}
    for whole, owner in owners.items():
        parts = [patch for patch in patches if patch < whole]
        if parts and owner != mover:
            chosen = [part for part in parts if leave in part] if leave else parts
            after[min(chosen, key=lambda part: (len(part), first_square(part)))] = owner
    return after
