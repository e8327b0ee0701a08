"""The rule book: the set-up, a turn, a placement, what it encloses, and the four endings."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from google.protobuf.message import Message

from kifu.rules import BadOptions, Chance, Events, IllegalMove, Outcome, Rules
from kifu_kakomist.rules.board import Board
from kifu_kakomist.rules.fragments import encoded_places
from kifu_kakomist.rules.grid import DIRECTIONS, Grid, Squares, bits
from kifu_kakomist.rules.state import State, evolve
from kifu_kakomist.rules.tiles import LONGEST, checked_options, spellings, tile_set
from kifu_kakomist.rules.view import view_of
from kifu_kakomist.v1 import kakomist_pb2 as pb

HAND_SIZE = 3
CUBES = 7

_TURN_BEGAN = (pb.TurnBegan(seat=0), pb.TurnBegan(seat=1))


class Kakomist(Rules[State, pb.Options, pb.View]):
    one_view_for_all = True
    agreed_draws = True
    unrated_options = ("tiles",)

    def complete_options(self, options: pb.Options, seats: int) -> pb.Options:
        if seats != 2:
            raise BadOptions(f"KAKOMIST is for two players, not {seats}")
        return checked_options(options)

    def initial(self, options: pb.Options, seats: int) -> State:
        pile = tile_set(options)
        return State(Board(len(pile[0])), pile)

    def start(self, options: pb.Options, seats: int, chance: Chance) -> Events[State]:
        pile = list(tile_set(options))
        for seat in (0, 1):
            hand = [pile.pop(chance.below(len(pile))) for _ in range(HAND_SIZE)]
            state = yield pb.HandDealt(seat=seat, tiles=hand)
        yield from _pass_turn(state, chance.below(2), chance)

    def decide(self, state: State, seat: int, move: Message, chance: Chance) -> Events[State]:
        if not isinstance(move, pb.Place):
            raise TypeError(f"{type(move).__name__} is not a move of KAKOMIST")
        placed = _place(state, seat, move)
        changes = enclosure_events(state, seat, move)
        state = yield placed
        for change in changes:
            state = yield change

        if changes and len(state.sizes(seat)) >= CUBES:
            yield pb.SevenEnclosed(seat=seat)
        else:
            yield from _pass_turn(state, 1 - seat, chance)

    def evolve(self, state: State, event: Message) -> State:
        return evolve(state, event)

    def view(self, state: State, seat: int | None) -> pb.View:
        return view_of(state)

    def to_act(self, state: State) -> Sequence[int]:
        return (state.turn,) if state.outcome is None else ()

    def legal_moves(self, state: State, seat: int) -> Iterator[Message]:
        board = state.board
        for tile in spellings(state.hands[seat]):
            for direction in DIRECTIONS:
                for x, y in map(board.grid.square, bits(board.starts(tile, direction))):
                    yield pb.Place(tile=tile, x=x, y=y, direction=direction)

    def encoded_legal_moves(self, state: State, seat: int) -> Iterator[bytes]:
        board = state.board
        return chain.from_iterable(
            encoded_places(board.grid, tile, direction, board.starts(tile, direction))
            for tile in spellings(state.hands[seat])
            for direction in DIRECTIONS
        )

    def outcome(self, state: State) -> Outcome | None:
        return state.outcome


def _pass_turn(state: State, seat: int, chance: Chance) -> Events[State]:
    can_place = state.board.takes_any
    if state.pile or can_place(state.hands[seat]):
        state = yield _TURN_BEGAN[seat]
        if not state.pile:
            return
    while state.pile:
        tile = chance.pick(state.pile)
        state = yield _drawn(seat, tile)
        if can_place(state.hands[seat]):
            return
        state = yield pb.TileDiscarded(seat=seat, tile=tile)

    if can_place(state.hands[1 - seat]):
        yield pb.PlayerPassedOver(seat=seat)
        yield _TURN_BEGAN[1 - seat]
    else:
        yield _count_up(state)


def _place(state: State, seat: int, move: pb.Place) -> pb.TilePlaced:
    board, hand = state.board, state.hands[seat]
    tile, x, y, direction = move.tile, move.x, move.y, move.direction
    if len(tile) > LONGEST or (tile not in hand and tile[::-1] not in hand):
        raise IllegalMove("tile_not_in_hand", f"Lay one of your tiles: {', '.join(hand)}.")
    if direction not in DIRECTIONS:
        raise IllegalMove(
            "unknown_direction", "The direction must be DIRECTION_EAST or DIRECTION_SOUTH."
        )
    start = board.grid.find(x, y)
    if not board.walls:
        if (x, y) != (0, 0):
            raise IllegalMove("first_tile_off_origin", "The first tile starts at (0, 0).")
    elif start is not None and board.is_barred(start, direction):
        if board.overlaps(start, direction):
            raise IllegalMove("overlap", "The tile would lie on another.")
        raise IllegalMove("flush", "The tile would lie flush along another. Shift it or turn it.")
    elif start is None or not board.matching(tile, direction) >> start & 1:
        raise IllegalMove(
            "no_colour_match", "The tile must meet a laid tile in the same colour, and not white."
        )
    return pb.TilePlaced(seat=seat, tile=tile, x=x, y=y, direction=direction)


def enclosure_events(state: State, seat: int, move: pb.Place) -> list[Message]:
    """What a tile that fits does to the enclosures. `state` is the one before it is laid."""
    board, grid = state.board, state.board.grid
    start, direction = grid.bit(move.x, move.y), move.direction
    parts = board.cut_off(start, direction)
    whole = state.enclosure_at(start)
    if whole is not None:
        rest = whole.squares - (board.shape(direction).body << start) - sum(parts)
        parts += [rest] if rest else []
    if len(parts) > 1:
        parts.sort(key=lambda part: next(bits(part)))

    theirs = whole is not None and whole.owner != seat
    kept = _part_to_leave(grid, parts if theirs else [], move)
    patches = [_patch(grid, 1 - seat if part == kept else seat, part) for part in parts]
    if whole is None:
        return [pb.EnclosureMade(enclosure=patch) for patch in patches]
    at = pb.Cell(x=move.x, y=move.y)
    if not patches:
        return [pb.EnclosureFilled(owner=whole.owner, at=at)]
    if len(patches) == 1:
        return [pb.EnclosureShrunk(at=at, rest=patches[0])]
    return [pb.EnclosureSplit(owner=whole.owner, at=at, parts=patches)]


def _part_to_leave(grid: Grid, parts: list[Squares], move: pb.Place) -> Squares | None:
    """Which of the parts of their enclosure, in order of (y, x), the opponent keeps."""
    if not move.HasField("leave"):
        return min(parts, key=int.bit_count) if parts else None
    for part in parts:
        if grid.has(part, move.leave.x, move.leave.y):
            return part
    raise IllegalMove(
        "leave_not_in_part",
        "`leave` must be a square of what this tile leaves of the opponent's enclosure."
        if parts
        else "This tile leaves the opponent no part of an enclosure, so send it without `leave`.",
    )


def _count_up(state: State) -> pb.TilesRanOut:
    scores = [(len(sizes), max(sizes, default=0)) for sizes in map(state.sizes, (0, 1))]
    counts, largest = zip(*scores, strict=True)
    winner = None if scores[0] == scores[1] else scores.index(max(scores))
    return pb.TilesRanOut(enclosures=counts, largest=largest, winner=winner)


def _patch(grid: Grid, owner: int, squares: Squares) -> pb.Patch:
    patch = pb.Patch(owner=owner, size=squares.bit_count())
    add_row = patch.rows.add
    for x, y, length in grid.rows(squares):
        add_row(x=x, y=y, length=length)
    return patch


@lru_cache(maxsize=512)
def _drawn(seat: int, tile: str) -> pb.TileDrawn:
    return pb.TileDrawn(seat=seat, tile=tile)
