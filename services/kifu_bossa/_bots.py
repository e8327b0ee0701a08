"""A casual bot that lays all it can, and a strong one that plays each move out many times."""

from functools import lru_cache
from math import ceil, log2
from typing import TypeAlias

from google.protobuf.message import Message

from kifu.rules import Chance, SeededChance, Turn, fold
from kifu_bossa.rules import Bossa
from kifu_bossa.rules.state import State, ends_after
from kifu_bossa.rules.tiles import LINES, Line, Tiles, dots, without
from kifu_bossa.rules.view import state_of
from kifu_bossa.v1 import bossa_pb2 as pb

BossaTurn: TypeAlias = Turn[pb.Options, pb.View]

PLAYOUTS = 400
"""For one move of the strong bot, shared among its choices."""

_RULES = Bossa()


def casual(turn: BossaTurn) -> Message:
    """Lays as many tiles as it can, and keeps its Stack if a Place lays as many."""
    best = max(map(_greed, turn.legal_moves))
    return turn.chance.pick([move for move in turn.legal_moves if _greed(move) == best])


def strong(turn: BossaTurn) -> Message:
    """Successive halving: each round plays out the moves left, then drops the worse half."""
    state, seat = state_of(turn.options, turn.view), turn.seat
    moves = sorted(turn.legal_moves, key=_greed, reverse=True)
    points = [0.0] * len(moves)
    left = list(range(len(moves)))
    rounds = ceil(log2(len(moves)))
    for _ in range(rounds):
        for _ in range(max(1, PLAYOUTS // rounds // len(left))):
            # Every move meets the same draws, so that luck cancels out of the comparison.
            key = turn.chance.below(1 << 32).to_bytes(4, "big")
            for index in left:
                luck = SeededChance(key)
                after = fold(_RULES, state, _RULES.decide(state, seat, moves[index], luck))
                winner = _play_out(after, luck)
                points[index] += 0.5 if winner is None else winner == seat
        left = sorted(left, key=lambda index: -points[index])[: (len(left) + 1) // 2]
    return moves[left[0]]


def _greed(move: Message) -> tuple[int, bool]:
    laid = len(move.tiles) if isinstance(move, pb.Place | pb.Stack) else 0
    return laid, isinstance(move, pb.Place)


def _play_out(state: State, luck: Chance) -> int | None:
    """Who wins if both go on much like the casual bot. For speed, it makes no events."""
    if state.outcome is not None:
        return state.outcome.winners[0] if state.outcome.winners else None
    seat, ends, unseen = state.turn, state.ends, list(state.unseen)
    hands, actions = list(state.hands), [set(left) for left in state.actions]
    filled = [(spot.line, spot.number, len(spot.tiles)) for spot in state.spots]

    def draw() -> Tiles:
        return (unseen.pop(luck.below(len(unseen))),)

    while True:
        hand, other = hands[seat], hands[1 - seat]
        offers, group = _offers(tuple(sorted(hand))), Tiles()
        for line, number, _, inner_size in ends:
            for size in (inner_size + 1, inner_size):
                if size > len(group) and (found := offers.get((line, number, size))):
                    group, spot = found, (line, number, size)
        stack = Tiles()
        if pb.ACTION_STACK in actions[seat]:
            stack = max([offers.get(target, ()) for target in filled], key=len, default=())

        if len(stack) > len(group):
            actions[seat].remove(pb.ACTION_STACK)
            hands[seat] = without(hand, stack)
        elif group:
            ends = ends_after(ends, *spot)
            filled.append(spot)
            hands[seat] = without(hand, group)
        elif pb.ACTION_EXCHANGE in actions[seat]:
            actions[seat].remove(pb.ACTION_EXCHANGE)
            hands[seat], hands[1 - seat] = hand[1:] + other[-1:], other[:-1] + hand[:1]
        elif pb.ACTION_REDRAW in actions[seat] and len(unseen) > 1:
            actions[seat].remove(pb.ACTION_REDRAW)
            hands[seat] = hand[1:] + draw()
        else:
            return 1 - seat

        if not hands[seat]:
            return seat
        if len(unseen) == 1:
            first, second = map(len, hands)
            return None if first == second else int(second < first)
        seat = 1 - seat
        hands[seat] += draw()


@lru_cache(maxsize=1024)
def _offers(hand: Tiles) -> dict[tuple[Line, int, int], Tiles]:
    """One group for each line, value and size that a hand can make."""
    offers = {}
    for line in LINES:
        groups: list[tuple[int, Tiles]] = [(0, ())]
        for tile in hand:
            if count := dots(tile, line):
                groups += [(value + count, (*group, tile)) for value, group in groups]
        for value, group in groups:
            offers[line, value, len(group)] = group
    return offers
