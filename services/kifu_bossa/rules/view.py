"""The table as a `View`, and the position that a `View` shows.

Encoded messages merge when they are joined, which is far cheaper than building messages in
Python. So a view is joined from pieces that were encoded once.
"""

from functools import cache, lru_cache

from kifu_bossa.rules.state import Actions, Spot, State, ends_after, first_ends
from kifu_bossa.rules.tiles import MESSAGES, Tiles, messages_of, tile_set, tiles_of, without
from kifu_bossa.v1 import bossa_pb2 as pb

_HELD = [pb.Hand(tiles=[tile]).SerializeToString() for tile in MESSAGES]
_DISCARDED = [pb.View(discards=[tile]).SerializeToString() for tile in MESSAGES]
_COVERED = [pb.View(covered=[tile]).SerializeToString() for tile in MESSAGES]
_HAND_HEADS: dict[int, bytes] = {}
"""By the length of an encoded hand, what comes before it in a view."""


def encoded_view(state: State) -> bytes:
    turn = state.turn if state.outcome is None else None
    return b"".join(
        [
            _heading(state.dice, state.pile_count, turn),
            *map(_spot, state.spots),
            *map(_hand, state.hands, state.actions),
            *map(_DISCARDED.__getitem__, state.discards),
            *map(_COVERED.__getitem__, state.covered),
        ]
    )


def state_of(options: pb.Options, view: pb.View) -> State:
    """A running game, from its view. Nothing is hidden but the luck still to come."""
    dice = (view.dice.white, view.dice.black)
    spots = tuple(Spot(s.line, s.number, tiles_of(s.tiles), s.height) for s in view.spots)
    ends = first_ends(dice)
    for spot in spots:
        ends = ends_after(ends, spot.line, spot.number, len(spot.tiles))
    first, second = view.hands
    hands = (tiles_of(first.tiles), tiles_of(second.tiles))
    discards, covered = tiles_of(view.discards), tiles_of(view.covered)
    laid = [tile for spot in spots for tile in spot.tiles]
    return State(
        unseen=without(tile_set(options), [*hands[0], *hands[1], *discards, *covered, *laid]),
        dice=dice,
        spots=spots,
        ends=ends,
        hands=hands,
        actions=(tuple(first.actions_left), tuple(second.actions_left)),
        discards=discards,
        covered=covered,
        turn=view.turn,
    )


@cache
def _heading(dice: tuple[int, int], pile_count: int, turn: int | None) -> bytes:
    rolled = pb.Dice(white=dice[0], black=dice[1])
    return pb.View(dice=rolled, pile_count=pile_count, turn=turn).SerializeToString()


@lru_cache(maxsize=8192)
def _spot(spot: Spot) -> bytes:
    line, number, tiles, height = spot
    message = pb.Spot(line=line, number=number, tiles=messages_of(tiles), height=height)
    return pb.View(spots=[message]).SerializeToString()


def _hand(tiles: Tiles, actions: Actions) -> bytes:
    hand = b"".join(map(_HELD.__getitem__, tiles)) + _actions(actions)
    if (head := _HAND_HEADS.get(len(hand))) is None:
        view = pb.View(hands=[pb.Hand.FromString(hand)]).SerializeToString()
        head = _HAND_HEADS[len(hand)] = view.removesuffix(hand)
    return head + hand


@cache
def _actions(actions: Actions) -> bytes:
    return pb.Hand(actions_left=actions).SerializeToString()
