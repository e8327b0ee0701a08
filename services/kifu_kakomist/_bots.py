"""A casual bot that grabs what it sees, and a strong one that reads the exchange that follows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from google.protobuf.message import Message

from kifu.rules import Chance, Turn
from kifu_kakomist.rules.board import Board
from kifu_kakomist.rules.book import CUBES
from kifu_kakomist.rules.grid import DIRECTIONS, EAST, Direction, Squares, bits
from kifu_kakomist.rules.state import State
from kifu_kakomist.rules.tiles import Tiles, spellings, without
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb

T = TypeVar("T")
KakomistTurn: TypeAlias = Turn[pb.Options, pb.View]

POSITIONS = 600
"""About how many the strong bot looks at for one move, on a board of ordinary size."""

_ORDINARY_BITS = 8192
_DEPTH = 3
_REPLIES = 3
_IMAGINED_DRAWS = 6
_WIN = 100.0
_THREAT = 0.3
"""What an opening that only we can use is worth, given that the opponent may yet spoil it."""


def casual(turn: KakomistTurn) -> Message:
    """Takes all the enclosures it can now, without a thought for the reply."""
    ranked = _by_gain(state_of(turn.options, turn.view), turn)
    return ranked[0][1]


def strong(turn: KakomistTurn) -> Message:
    """Follows each placement through the enclosures that both hands could then take in turn."""
    state, seat = state_of(turn.options, turn.view), turn.seat
    draws = tuple(_shuffled(state.pile, turn.chance)[:_IMAGINED_DRAWS])
    # A step costs more on a sprawling board, which custom sets allow, so it gets fewer.
    search = _Search(draws, POSITIONS // (1 + state.board.walls.bit_length() // _ORDINARY_BITS))
    mine, theirs = (_Side(state.hands[s], len(state.sizes(s))) for s in (seat, 1 - seat))
    values = []
    for gain, move in _by_gain(state, turn):
        laid = (move.tile, move.x, move.y, move.direction)
        values.append((search.value(state.board, laid, gain, mine, theirs, _DEPTH), move))
        if search.steps_left <= 0:
            break
    return max(values, key=lambda pair: pair[0])[1]


class _Side(NamedTuple):
    hand: Tiles
    enclosures: int


_Laid: TypeAlias = tuple[str, int, int, Direction]
_Openings: TypeAlias = list[tuple[int, Direction, Squares]]
"""The starts from which a tile of the right colours gains so many enclosures, the best first."""


class _Search:
    def __init__(self, draws: Tiles, steps: int) -> None:
        self.draws = draws
        self.steps_left = steps

    def value(
        self, board: Board, laid: _Laid, gain: int, mover: _Side, other: _Side, depth: int
    ) -> float:
        """The enclosures that a placement wins for the mover, less those it then loses."""
        self.steps_left -= 1
        mover = _Side(without(mover.hand, laid[0]), mover.enclosures + max(gain, 0))
        if mover.enclosures >= CUBES:
            return _WIN + depth
        if depth == 0:
            return gain
        board = board.with_tile(*laid)
        openings = _openings(board)
        if replies := list(islice(_grabs(board, openings, other.hand), _REPLIES)):
            return gain - max(
                self.value(board, reply, won, other, mover, depth - 1) for won, reply in replies
            )
        lucky = sum(any(_grabs(board, openings, (tile,))) for tile in self.draws)
        risk = lucky / len(self.draws) if lucky else 0.0
        loss = _WIN if other.enclosures == CUBES - 1 else 1
        threat = _THREAT if any(_grabs(board, openings, mover.hand)) else 0.0
        return gain - risk * loss + (1 - risk) * threat


def _by_gain(state: State, turn: KakomistTurn) -> list[tuple[int, pb.Place]]:
    """The legal moves with what each adds to the mover's lead: best first, equals shuffled."""
    board, ranked = state.board, []
    for move in _shuffled(turn.legal_moves, turn.chance):
        assert isinstance(move, pb.Place)
        start = board.grid.bit(move.x, move.y)
        if gaps := board.gaps(start, move.direction):
            gain = len(gaps) - 1
        elif filled := state.enclosure_at(start):
            gain = -1 if filled.owner == turn.seat else 1
        else:
            gain = 0
        ranked.append((gain, move))
    return sorted(ranked, key=lambda pair: -pair[0])


def _openings(board: Board) -> _Openings:
    """`Board.gaps` for every start at once, counting to two and to three in the bits."""
    reach = board.grid.width + 1
    walls, openings = board.walls << reach, []
    for direction in DIRECTIONS:
        one = two = three = 0
        for side, before, corner in board.shape(direction).ring:
            gap = walls >> reach + before | walls >> reach + corner
            gap ^= gap & walls >> reach + side
            one, two, three = one | gap, two | one & gap, three | two & gap
        free = two ^ two & board.barred[direction - EAST]
        openings += [(2, direction, free & three), (1, direction, free ^ free & three)]
    return sorted((opening for opening in openings if opening[2]), key=lambda o: -o[0])


def _grabs(board: Board, openings: _Openings, hand: Tiles) -> Iterator[tuple[int, _Laid]]:
    for gain, direction, starts in openings:
        for tile in spellings(hand):
            for start in bits(starts & board.matching(tile, direction)):
                yield gain, (tile, *board.grid.square(start), direction)


def _shuffled(items: Sequence[T], chance: Chance) -> list[T]:
    return sorted(items, key=lambda _: chance.below(1 << 32))
