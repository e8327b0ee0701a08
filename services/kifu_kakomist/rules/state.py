"""The position, and what each event does to it."""

from typing import NamedTuple

from google.protobuf.message import Message

from kifu.rules import Outcome
from kifu_kakomist.rules.board import Board
from kifu_kakomist.rules.fragments import enclosure_fragment, placed_fragment
from kifu_kakomist.rules.grid import Grid, Squares
from kifu_kakomist.rules.tiles import Tiles, without
from kifu_kakomist.v1 import kakomist_pb2 as pb


class Enclosure(NamedTuple):
    owner: int
    squares: Squares
    fragment: bytes


class State(NamedTuple):
    board: Board
    pile: Tiles
    """The tiles not yet seen. A draw picks from them when it happens."""
    hands: tuple[Tiles, Tiles] = ((), ())
    placed: bytes = b""
    """The fragments of the tiles on the board, joined."""
    enclosures: tuple[Enclosure, ...] = ()
    discards: Tiles = ()
    turn: int = 0
    outcome: Outcome | None = None

    def enclosure_at(self, bit: int) -> Enclosure | None:
        square = 1 << bit
        for enclosure in self.enclosures:
            if enclosure.squares & square:
                return enclosure
        return None

    def sizes(self, seat: int) -> list[int]:
        """The size of each enclosure that a seat holds."""
        return [squares.bit_count() for owner, squares, _ in self.enclosures if owner == seat]


def evolve(state: State, event: Message) -> State:
    match event:
        case pb.TurnBegan():
            return state._replace(turn=event.seat)
        case pb.TileDrawn():
            return _drawn(state, event.seat, event.tile)
        case pb.TilePlaced():
            return _placed(state, event)
        case pb.EnclosureMade():
            return _enclosed(state, None, event.enclosure)
        case pb.EnclosureSplit():
            return _enclosed(state, event.at, *event.parts)
        case pb.EnclosureShrunk():
            return _enclosed(state, event.at, event.rest)
        case pb.EnclosureFilled():
            return _enclosed(state, event.at)
        case pb.HandDealt():
            for tile in event.tiles:
                state = _drawn(state, event.seat, tile)
        case pb.TileDiscarded():
            return state._replace(
                hands=_hands(state, event.seat, without(state.hands[event.seat], event.tile)),
                discards=(*state.discards, event.tile),
            )
        case pb.SevenEnclosed():
            scores = [sum(one.owner == seat for one in state.enclosures) for seat in (0, 1)]
            return state._replace(
                outcome=Outcome.win("seven_enclosures", event.seat, scores=scores)
            )
        case pb.TilesRanOut():
            return state._replace(outcome=_counted(event))
    return state


def enclosure_of(grid: Grid, owner: int, rows: list[tuple[int, int, int]]) -> Enclosure:
    squares = 0
    for x, y, length in rows:
        squares |= (1 << length) - 1 << grid.bit(x, y)
    return Enclosure(owner, squares, enclosure_fragment(owner, rows))


def _drawn(state: State, seat: int, tile: str) -> State:
    return state._replace(
        pile=without(state.pile, tile), hands=_hands(state, seat, (*state.hands[seat], tile))
    )


def _placed(state: State, event: pb.TilePlaced) -> State:
    seat, tile, x, y, direction = event.seat, event.tile, event.x, event.y, event.direction
    board, enclosures = state.board.with_tile(tile, x, y, direction), state.enclosures
    if board.grid is not state.board.grid:
        enclosures = tuple(
            Enclosure(owner, board.grid.carried(squares, state.board.grid), fragment)
            for owner, squares, fragment in enclosures
        )
    return state._replace(
        board=board,
        hands=_hands(state, seat, without(state.hands[seat], tile)),
        placed=state.placed + placed_fragment(tile, x, y, direction),
        enclosures=enclosures,
    )


def _enclosed(state: State, at: pb.Cell | None, *patches: pb.Patch) -> State:
    """The patches take the place of the enclosure that has the square `at`, if one is named."""
    grid, enclosures = state.board.grid, list(state.enclosures)
    if at is not None and (gone := state.enclosure_at(grid.bit(at.x, at.y))):
        enclosures.remove(gone)
    for patch in patches:
        rows = [(row.x, row.y, row.length) for row in patch.rows]
        enclosures.append(enclosure_of(grid, patch.owner, rows))
    return state._replace(enclosures=tuple(enclosures))


def _counted(event: pb.TilesRanOut) -> Outcome:
    if not event.HasField("winner"):
        return Outcome.draw("draw", scores=event.enclosures)
    first, second = event.enclosures
    reason = "largest_enclosure" if first == second else "most_enclosures"
    return Outcome.win(reason, event.winner, scores=event.enclosures)


def _hands(state: State, seat: int, hand: Tiles) -> tuple[Tiles, Tiles]:
    return (state.hands[0], hand) if seat else (hand, state.hands[1])
