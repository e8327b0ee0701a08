"""The moves that are open to a player."""

from collections.abc import Iterator

from google.protobuf.message import Message

from kifu_bossa.rules.state import State
from kifu_bossa.rules.tiles import MESSAGES, Line, Tiles, groups, messages_of
from kifu_bossa.v1 import bossa_pb2 as pb


def legal_moves(state: State, seat: int) -> Iterator[Message]:
    for line, number, group in _placements(state, seat):
        yield pb.Place(line=line, number=number, tiles=messages_of(group))
    for line, number, group in _stackings(state, seat):
        yield pb.Stack(line=line, number=number, tiles=messages_of(group))
    mine = messages_of(dict.fromkeys(state.hands[seat]))
    if _may_redraw(state, seat):
        for tile in mine:
            yield pb.Redraw(tile=tile)
    if pb.ACTION_EXCHANGE in state.actions[seat]:
        for give in mine:
            for take in dict.fromkeys(state.hands[1 - seat]):
                yield pb.Exchange(give=give, take=MESSAGES[take])


def can_move(state: State, seat: int) -> bool:
    """Stops at the first move that it finds."""
    return (
        pb.ACTION_EXCHANGE in state.actions[seat]
        or _may_redraw(state, seat)
        or any(_placements(state, seat))
        or any(_stackings(state, seat))
    )


def _may_redraw(state: State, seat: int) -> bool:
    return pb.ACTION_REDRAW in state.actions[seat] and state.pile_count > 0


def _placements(state: State, seat: int) -> Iterator[tuple[Line, int, Tiles]]:
    for line, number, _, inner_size in state.ends:
        for size in (inner_size, inner_size + 1):
            for group in groups(state.hands[seat], line, number, size):
                yield line, number, group


def _stackings(state: State, seat: int) -> Iterator[tuple[Line, int, Tiles]]:
    if pb.ACTION_STACK in state.actions[seat]:
        for line, number, top, _ in state.spots:
            for group in groups(state.hands[seat], line, number, len(top)):
                yield line, number, group
