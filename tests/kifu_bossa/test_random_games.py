from collections import Counter
from itertools import combinations, product

import pytest
from msgspec.structs import replace

from kifu.rules import IllegalMove, Level
from kifu.testing import check, given
from kifu_bossa import GAME
from kifu_bossa.rules import Bossa
from kifu_bossa.rules.tiles import messages_of
from kifu_bossa.rules.view import state_of
from kifu_bossa.v1 import bossa_pb2 as pb
from tests.kifu_bossa.positions import (
    BLACK,
    EXCHANGE,
    REDRAW,
    STACK,
    WHITE,
    dots,
    key,
    on_the_table,
    tiles,
)
from tests.support.offline_play import TopOfPile, finished, play

SETS = {
    "standard": "",
    "repeats": "w1 b1 w1b1 w2b1 w1b2 w3b3 " * 10,
    "few and large": "w9b1 w1b9 w8 b8 w7b2 w2b7 w3 b3 w4b4 w5b1 w1b5 w2 b2 w6b6",
}

each_set = pytest.mark.parametrize(
    "options", [pb.Options(tiles=tiles(names)) for names in SETS.values()], ids=SETS
)


def candidates(view):
    """Far more moves than are legal: any tiles of the hand on any spot, and either hand's tiles."""
    hand = view.hands[view.turn].tiles
    groups = [group for size in range(len(hand) + 1) for group in combinations(hand, size)]
    top = max([6, *(spot.number for spot in view.spots)]) + 2
    for kind, line, number, group in product(
        (pb.Place, pb.Stack), (WHITE, BLACK), range(top + 1), groups
    ):
        yield kind(line=line, number=number, tiles=group)
    held = [*view.hands[0].tiles, *view.hands[1].tiles]
    yield from (pb.Redraw(tile=tile) for tile in held)
    yield from (pb.Exchange(give=give, take=take) for give, take in product(held, held))


def is_legal(view, move):
    """The rule sheet's conditions on one of the `candidates`, read plainly from the view."""
    mine, theirs = view.hands[view.turn], view.hands[1 - view.turn]
    if isinstance(move, pb.Redraw):
        return REDRAW in mine.actions_left and view.pile_count > 0 and move.tile in mine.tiles
    if isinstance(move, pb.Exchange):
        held = move.give in mine.tiles and move.take in theirs.tiles
        return EXCHANGE in mine.actions_left and held
    colour = "white" if move.line == WHITE else "black"
    values = [getattr(tile, colour) for tile in move.tiles]
    if not values or 0 in values or sum(values) != move.number:
        return False
    sizes = {spot.number: len(spot.tiles) for spot in view.spots if spot.line == move.line}
    if isinstance(move, pb.Stack):
        return STACK in mine.actions_left and sizes.get(move.number) == len(values)
    die = getattr(view.dice, colour)
    sizes[die] = 1
    inner = move.number - 1 if move.number > die else move.number + 1
    return move.number not in sizes and inner in sizes and len(values) - sizes[inner] in (0, 1)


def is_accepted(state, move):
    try:
        next(GAME.latest_rules.decide(state, state.turn, move, TopOfPile()))
    except IllegalMove as refusal:
        assert refusal.rule in GAME.reasons
        return False
    return True


@each_set
def test_tiles_are_conserved(options):
    for seed in range(40):
        for table in play(GAME, seed, options):
            view, unseen = table.view(), messages_of(table.state.unseen)
            assert dots([*on_the_table(view), *unseen]) == dots(table.options.tiles)
            assert view.pile_count == len(unseen) - 1 >= 0


@each_set
def test_exactly_the_moves_that_the_rule_sheet_allows_are_listed_and_accepted(options):
    for seed in range(4):
        for table in play(GAME, seed, options, (Level.RANDOM, Level.CASUAL)):
            if table.outcome:
                break
            view, legal = table.view(), set()
            for move in candidates(view):
                accepted = is_accepted(table.state, move)
                assert accepted == is_legal(view, move), (view, move)
                legal |= {key(move)} if accepted else set()
            assert sorted(map(key, table.legal_moves(view.turn))) == sorted(legal)


@each_set
def test_folding_the_stored_events_gives_the_live_state(options):
    for seed in range(40):
        state = given(GAME, options=options).state
        for table in play(GAME, seed, options):
            stored = [GAME.events.decode(GAME.events.encode(event)) for event in table.events]
            state = given(GAME, *stored, options=options, state=state).state
            assert state == table.state


@each_set
def test_the_view_tells_a_bot_the_whole_position(options):
    for seed in range(20):
        for table in play(GAME, seed, options):
            assert (
                replace(
                    state_of(table.options, table.view()),
                    turn=table.state.turn,
                    outcome=table.outcome,
                )
                == table.state
            )


@each_set
def test_the_game_conforms(options):
    assert check(GAME, 4, options=options).games == 4


def test_greedy_games_run_as_they_did_in_separate_simulations():
    """Those took about 11 turns, and ended 52% emptied, 43% stuck and 5% exhausted."""
    tables = [finished(GAME, seed, levels=[Level.CASUAL] * 2) for seed in range(500)]
    endings = Counter(table.outcome.reason for table in tables)
    turns = sum(isinstance(event, pb.TurnBegan) for table in tables for event in table.history)
    assert {reason: count / 500 for reason, count in endings.items()} == pytest.approx(
        {"hand_emptied": 0.52, "stuck": 0.43, "pile_exhausted": 0.05}, abs=0.05
    )
    assert turns / 500 == pytest.approx(11, abs=1)


def test_a_variant_that_lists_other_moves_does_not_inherit_the_encoded_ones():
    class Variant(Bossa):
        def legal_moves(self, state, seat):
            return iter(())

    assert Variant().encoded_legal_moves(None, 0) is None
    assert Variant.encoded_view is Bossa.encoded_view


def test_a_variant_with_other_views_does_not_inherit_the_encoded_ones_even_through_a_mixin():
    class Blindfold:
        def view(self, state, seat):
            return super().view(state, None)

    class Variant(Blindfold, Bossa):
        pass

    assert Variant().encoded_view(None, 0) is None
    assert Variant.encoded_legal_moves is Bossa.encoded_legal_moves
