"""The position, and what each event does to it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from google.protobuf.message import Message
from msgspec import Struct
from msgspec.structs import replace

from kifu.rules import Outcome
from kifu_bossa.rules.tiles import LINES, Line, Tiles, tile_of, tiles_of, without
from kifu_bossa.v1 import bossa_pb2 as pb

T = TypeVar("T")
Action: TypeAlias = pb.Action.ValueType
Actions: TypeAlias = tuple[Action, ...]

ACTIONS: Actions = (pb.ACTION_REDRAW, pb.ACTION_EXCHANGE, pb.ACTION_STACK)


class Spot(NamedTuple):
    line: Line
    number: int
    tiles: Tiles
    """The top layer."""
    height: int


class End(NamedTuple):
    """The next empty spot on one side of a die."""

    line: Line
    number: int
    step: int
    """1 above the die and -1 below it."""
    inner_size: int
    """The size of its inner neighbour."""


class State(Struct, frozen=True, gc=False):
    unseen: Tiles
    """The pile and the tile that is never used. Only the last draw settles which one that is."""
    dice: tuple[int, int] = (0, 0)
    spots: tuple[Spot, ...] = ()
    ends: tuple[End, ...] = ()
    hands: tuple[Tiles, Tiles] = ((), ())
    actions: tuple[Actions, Actions] = (ACTIONS, ACTIONS)
    discards: Tiles = ()
    covered: Tiles = ()
    turn: int = 0
    outcome: Outcome | None = None

    @property
    def pile_count(self) -> int:
        return len(self.unseen) - 1

    def spot(self, line: Line, number: int) -> Spot | None:
        for spot in self.spots:
            if spot.number == number and spot.line == line:
                return spot
        return None


def first_ends(dice: tuple[int, int]) -> tuple[End, ...]:
    """A die counts as one tile, and spots stop at 1."""
    return tuple(
        End(line, die + step, step, 1)
        for line, die in zip(LINES, dice, strict=True)
        for step in (-1, 1)
        if die + step >= 1
    )


def ends_after(ends: tuple[End, ...], line: Line, number: int, size: int) -> tuple[End, ...]:
    """The ends once a group of `size` tiles has filled one of them."""
    after = []
    for end in ends:
        if end.number != number or end.line != line:
            after.append(end)
        elif number + end.step >= 1:
            after.append(End(line, number + end.step, end.step, size))
    return tuple(after)


def evolve(state: State, event: Message) -> State:
    effect = _EFFECTS.get(type(event))
    return effect(state, event) if effect else state


def _rolled(state: State, event: pb.DiceRolled) -> State:
    dice = (event.white, event.black)
    return replace(state, dice=dice, ends=first_ends(dice))


def _exhausted(state: State, event: pb.PileExhausted) -> State:
    if event.HasField("winner"):
        return _won(state, "pile_exhausted", event.winner)
    return replace(state, outcome=Outcome.draw("pile_exhausted"))


def _won(state: State, reason: str, seat: int) -> State:
    return replace(state, outcome=Outcome.win(reason, seat))


def _drawn(state: State, seat: int, tiles: Tiles) -> State:
    return replace(
        state,
        unseen=without(state.unseen, tiles),
        hands=_for_seat(state.hands, seat, state.hands[seat] + tiles),
    )


def _placed(state: State, event: pb.GroupPlaced) -> State:
    line, number, group = event.line, event.number, tiles_of(event.tiles)
    return replace(
        state,
        spots=(*state.spots, Spot(line, number, group, 1)),
        ends=ends_after(state.ends, line, number, len(group)),
        hands=_hands_without(state, event.seat, group),
    )


def _stacked(state: State, event: pb.GroupStacked) -> State:
    group, under = tiles_of(event.tiles), state.spot(event.line, event.number)
    assert under is not None
    top = Spot(under.line, under.number, group, under.height + 1)
    return replace(
        state,
        spots=tuple(top if spot is under else spot for spot in state.spots),
        covered=state.covered + under.tiles,
        hands=_hands_without(state, event.seat, group),
        actions=_spent(state, event.seat, pb.ACTION_STACK),
    )


def _discarded(state: State, event: pb.TileDiscarded) -> State:
    gone = (tile_of(event.tile),)
    return replace(
        state,
        discards=state.discards + gone,
        hands=_hands_without(state, event.seat, gone),
        actions=_spent(state, event.seat, pb.ACTION_REDRAW),
    )


def _exchanged(state: State, event: pb.TilesExchanged) -> State:
    seat, given, taken = event.seat, (tile_of(event.given),), (tile_of(event.taken),)
    mine = without(state.hands[seat], given) + taken
    theirs = without(state.hands[1 - seat], taken) + given
    return replace(
        state,
        hands=(theirs, mine) if seat else (mine, theirs),
        actions=_spent(state, seat, pb.ACTION_EXCHANGE),
    )


def _hands_without(state: State, seat: int, tiles: Tiles) -> tuple[Tiles, Tiles]:
    return _for_seat(state.hands, seat, without(state.hands[seat], tiles))


def _spent(state: State, seat: int, action: Action) -> tuple[Actions, Actions]:
    left = tuple(other for other in state.actions[seat] if other != action)
    return _for_seat(state.actions, seat, left)


def _for_seat(pair: tuple[T, T], seat: int, value: T) -> tuple[T, T]:
    return (pair[0], value) if seat else (value, pair[1])


_EFFECTS: dict[type[Message], Callable[[State, Any], State]] = {
    pb.DiceRolled: _rolled,
    pb.HandDealt: lambda state, event: _drawn(state, event.seat, tiles_of(event.tiles)),
    pb.TurnBegan: lambda state, event: replace(state, turn=event.seat),
    pb.TileDrawn: lambda state, event: _drawn(state, event.seat, (tile_of(event.tile),)),
    pb.GroupPlaced: _placed,
    pb.GroupStacked: _stacked,
    pb.TileDiscarded: _discarded,
    pb.TilesExchanged: _exchanged,
    pb.HandEmptied: lambda state, event: _won(state, "hand_emptied", event.seat),
    pb.PlayerStuck: lambda state, event: _won(state, "stuck", 1 - event.seat),
    pb.PileExhausted: _exhausted,
}
