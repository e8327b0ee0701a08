"""The table as a `View`, and the position that a `View` shows."""

from kifu_kakomist.rules.board import Board
from kifu_kakomist.rules.state import State, enclosure_of
from kifu_kakomist.rules.tiles import tile_set, without
from kifu_kakomist.v1 import kakomist_pb2 as pb


def view_of(state: State) -> pb.View:
    fragments = [enclosure.fragment for enclosure in state.enclosures]
    view = pb.View.FromString(state.placed + b"".join(fragments))
    add_hand = view.hands.add
    for hand in state.hands:
        add_hand(tiles=hand)
    view.pile_count = len(state.pile)
    if state.discards:
        view.discards.extend(state.discards)
    if state.outcome is None:
        view.turn = state.turn
    return view


def state_of(options: pb.Options, view: pb.View) -> State:
    """A running game, from its view. Nothing is hidden but the luck still to come."""
    pile = tile_set(options)
    board = Board(len(pile[0]))
    for placed in view.placed:
        board = board.with_tile(placed.tile, placed.x, placed.y, placed.direction)
    first, second = (tuple(hand.tiles) for hand in view.hands)
    for tile in (*first, *second, *view.discards, *(placed.tile for placed in view.placed)):
        pile = without(pile, tile)
    return State(
        board=board,
        pile=pile,
        hands=(first, second),
        placed=pb.View(placed=view.placed).SerializeToString(),
        enclosures=tuple(
            enclosure_of(board.grid, shown.owner, [(cell.x, cell.y, 1) for cell in shown.cells])
            for shown in view.enclosures
        ),
        discards=tuple(view.discards),
        turn=view.turn,
    )
