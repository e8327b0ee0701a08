"""The moves that are open to a player."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import product, starmap
from typing import Any

from google.protobuf.message import Message

from kifu.rules import OneOf
from kifu_bossa.rules.state import State
from kifu_bossa.rules.tiles import MESSAGES, Line, Tiles, groups, messages_of
from kifu_bossa.v1 import bossa_pb2 as pb

_MOVES = OneOf(pb.Move)


def legal_moves(state: State, seat: int) -> Iterator[Message]:
    return starmap(_message, _choices(state, seat))


def encoded_legal_moves(state: State, seat: int) -> Iterator[bytes]:
    return starmap(_encoded, _choices(state, seat))


def _choices(state: State, seat: int) -> Iterator[tuple[Any, ...]]:
    """Each move as the arguments of `_message`."""
    for line, number, group in _placements(state, seat):
        yield pb.Place, group, line, number
    for line, number, group in _stackings(state, seat):
        yield pb.Stack, group, line, number
    mine = dict.fromkeys(state.hands[seat])
    if _may_redraw(state, seat):
        for tile in mine:
            yield pb.Redraw, (tile,)
    if pb.ACTION_EXCHANGE in state.actions[seat]:
        for pair in product(mine, dict.fromkeys(state.hands[1 - seat])):
            yield pb.Exchange, pair


def _message(
    kind: Callable[..., Message], tiles: Tiles, line: Line | None = None, number: int = 0
) -> Message:
    if kind is pb.Redraw:
        return pb.Redraw(tile=MESSAGES[tiles[0]])
    if kind is pb.Exchange:
        return pb.Exchange(give=MESSAGES[tiles[0]], take=MESSAGES[tiles[1]])
    return kind(line=line, number=number, tiles=messages_of(tiles))


@lru_cache(maxsize=8192)
def _encoded(*choice: Any) -> bytes:
    return _MOVES.encode(_message(*choice))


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
