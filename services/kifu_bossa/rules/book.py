"""The rule book: the set-up, a turn, the four moves and the three endings."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from google.protobuf.message import Message

from kifu.rules import BadOptions, Chance, Events, IllegalMove, Outcome, Rules
from kifu_bossa.rules.choices import can_move, encoded_legal_moves, legal_moves
from kifu_bossa.rules.state import Action, State, evolve
from kifu_bossa.rules.tiles import (
    LINES,
    MESSAGES,
    Line,
    Tile,
    Tiles,
    checked_options,
    dots,
    messages_of,
    tile_of,
    tile_set,
    without,
)
from kifu_bossa.rules.view import encoded_view
from kifu_bossa.v1 import bossa_pb2 as pb

HAND_SIZE = 4

_COLOURS = {pb.LINE_WHITE: "white", pb.LINE_BLACK: "black"}
_TURN_BEGAN = (pb.TurnBegan(seat=0), pb.TurnBegan(seat=1))


class Bossa(Rules[State, pb.Options, pb.View]):
    one_view_for_all = True
    agreed_draws = True
    unrated_options = ("tiles",)

    def complete_options(self, options: pb.Options, seats: int) -> pb.Options:
        if seats != 2:
            raise BadOptions(f"Bossa is for two players, not {seats}")
        return checked_options(options)

    def initial(self, options: pb.Options, seats: int) -> State:
        return State(unseen=tile_set(options))

    def start(self, options: pb.Options, seats: int, chance: Chance) -> Events[State]:
        white = black = 0
        while white == black:
            white, black = chance.roll(6), chance.roll(6)
            state = yield pb.DiceRolled(white=white, black=black)
        for seat in (0, 1):
            unseen = list(state.unseen)
            hand = [unseen.pop(chance.below(len(unseen))) for _ in range(HAND_SIZE)]
            state = yield pb.HandDealt(seat=seat, tiles=messages_of(hand))
        yield from _begin_turn(0 if white > black else 1, chance)

    def decide(self, state: State, seat: int, move: Message, chance: Chance) -> Events[State]:
        match move:
            case pb.Place():
                state = yield _place(state, seat, move)
            case pb.Stack():
                state = yield _stack(state, seat, move)
            case pb.Redraw():
                state = yield _redraw(state, seat, move)
                state = yield _drawn(seat, chance.pick(state.unseen))
            case pb.Exchange():
                state = yield _exchange(state, seat, move)
            case _:
                raise TypeError(f"{type(move).__name__} is not a move of Bossa")

        if not state.hands[seat]:
            yield pb.HandEmptied(seat=seat)
        elif state.pile_count == 0:
            yield _compare_hands(state)
        else:
            yield from _begin_turn(1 - seat, chance)

    def evolve(self, state: State, event: Message) -> State:
        return evolve(state, event)

    def view(self, state: State, seat: int | None) -> pb.View:
        return pb.View.FromString(encoded_view(state))

    def encoded_view(self, state: State, seat: int | None) -> bytes:
        return encoded_view(state)

    def to_act(self, state: State) -> Sequence[int]:
        return (state.turn,) if state.outcome is None else ()

    def legal_moves(self, state: State, seat: int) -> Iterator[Message]:
        return legal_moves(state, seat)

    def encoded_legal_moves(self, state: State, seat: int) -> Iterator[bytes]:
        return encoded_legal_moves(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        return state.outcome


def _begin_turn(seat: int, chance: Chance) -> Events[State]:
    state = yield _TURN_BEGAN[seat]
    state = yield _drawn(seat, chance.pick(state.unseen))
    if not can_move(state, seat):
        yield pb.PlayerStuck(seat=seat)


def _place(state: State, seat: int, move: pb.Place) -> pb.GroupPlaced:
    line, number = _line(move), move.number
    for end in state.ends:
        if end.number == number and end.line == line:
            break
    else:
        numbers = " or ".join(str(end.number) for end in state.ends if end.line == line)
        raise IllegalMove(
            "spot_not_open", f"The {_COLOURS[line]} line goes on at {numbers}, not at {number}."
        )
    group = _group(state, seat, move)
    size = len(group)
    if size not in (end.inner_size, end.inner_size + 1):
        raise IllegalMove(
            "wrong_size",
            f"That spot takes {end.inner_size} or {end.inner_size + 1} tiles, not {size}.",
        )
    return _placed(seat, line, number, group)


def _stack(state: State, seat: int, move: pb.Stack) -> pb.GroupStacked:
    _require_unused(state, seat, pb.ACTION_STACK, "Stack")
    line, number = _line(move), move.number
    spot = state.spot(line, number)
    if spot is None:
        raise IllegalMove(
            "spot_not_filled", f"There are no tiles to stack on at {_COLOURS[line]} {number}."
        )
    group = _group(state, seat, move)
    size = len(group)
    if size != len(spot.tiles):
        raise IllegalMove(
            "wrong_size", f"A stack there needs a group of {len(spot.tiles)}, not of {size}."
        )
    return pb.GroupStacked(seat=seat, line=line, number=number, tiles=messages_of(group))


def _redraw(state: State, seat: int, move: pb.Redraw) -> pb.TileDiscarded:
    _require_unused(state, seat, pb.ACTION_REDRAW, "Redraw")
    if state.pile_count == 0:
        raise IllegalMove("pile_empty", "A Redraw needs a tile in the pile.")
    tile = tile_of(move.tile)
    if tile not in state.hands[seat]:
        raise IllegalMove("tile_not_in_hand", "Discard a tile that you hold.")
    return pb.TileDiscarded(seat=seat, tile=MESSAGES[tile])


def _exchange(state: State, seat: int, move: pb.Exchange) -> pb.TilesExchanged:
    _require_unused(state, seat, pb.ACTION_EXCHANGE, "Exchange")
    give, take = tile_of(move.give), tile_of(move.take)
    if give not in state.hands[seat]:
        raise IllegalMove("tile_not_in_hand", "Give a tile that you hold.")
    if take not in state.hands[1 - seat]:
        raise IllegalMove("tile_not_in_other_hand", "Take a tile that the other player holds.")
    return pb.TilesExchanged(seat=seat, given=MESSAGES[give], taken=MESSAGES[take])


def _compare_hands(state: State) -> pb.PileExhausted:
    sizes = [len(hand) for hand in state.hands]
    winner = None if sizes[0] == sizes[1] else sizes.index(min(sizes))
    return pb.PileExhausted(hand_sizes=sizes, winner=winner)


def _line(move: pb.Place | pb.Stack) -> Line:
    if (line := move.line) not in LINES:
        raise IllegalMove("unknown_line", "The line must be LINE_WHITE or LINE_BLACK.")
    return line


def _group(state: State, seat: int, move: pb.Place | pb.Stack) -> Tiles:
    """The move's tiles, if the mover holds them and their value is the spot's number."""
    hand, line, messages = state.hands[seat], move.line, move.tiles
    if not messages:
        raise IllegalMove("empty_group", "Lay at least one tile.")
    # One tile more than the hand holds is enough to refuse a list of any length.
    group = tuple(sorted(map(tile_of, messages[: len(hand) + 1])))
    try:
        without(hand, group)
    except ValueError:
        raise IllegalMove("tile_not_in_hand", "Lay only tiles that you hold.") from None
    values = [dots(tile, line) for tile in group]
    if 0 in values:
        raise IllegalMove("colour_missing", f"Every tile must show {_COLOURS[line]} dots.")
    if sum(values) != move.number:
        raise IllegalMove(
            "wrong_value",
            f"The {_COLOURS[line]} dots add up to {sum(values)}, not to {move.number}.",
        )
    return group


def _require_unused(state: State, seat: int, action: Action, name: str) -> None:
    if action not in state.actions[seat]:
        raise IllegalMove("action_used", f"You have already used your {name}.")


@lru_cache(maxsize=4096)
def _placed(seat: int, line: Line, number: int, group: Tiles) -> pb.GroupPlaced:
    return pb.GroupPlaced(seat=seat, line=line, number=number, tiles=messages_of(group))


@cache
def _drawn(seat: int, tile: Tile) -> pb.TileDrawn:
    return pb.TileDrawn(seat=seat, tile=MESSAGES[tile])
