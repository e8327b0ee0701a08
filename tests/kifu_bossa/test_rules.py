import pytest

from kifu.rules import BadOptions, Outcome
from kifu.testing import given
from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as pb
from tests.kifu_bossa.positions import (
    ACTIONS,
    BLACK,
    EXCHANGE,
    REDRAW,
    STACK,
    WHITE,
    dots,
    draws,
    exchange,
    place,
    position,
    redraw,
    stack,
    tile,
    tiles,
)
from tests.support.offline_play import chance_of

NEXT_TURN = (pb.TurnBegan(seat=1), pb.TileDrawn(seat=1, tile=tile("w9")))
DEAL = [0] * 8


def refuses(table, move, rule):
    assert rule in GAME.reasons
    return table.refuses(0, move, rule)


class TestSetUp:
    def test_the_set_has_one_tile_for_each_pair_of_one_to_six_dots(self):
        expected = [(w, b) for w in range(7) for b in range(7) if 1 <= w + b <= 6]
        assert dots(given(GAME).options.tiles) == expected
        assert len(expected) == 27

    def test_each_gets_four_tiles_and_the_starter_draws_a_fifth(self):
        given(GAME).start([5, 2, *DEAL, *draws("w6")]).then(
            pb.DiceRolled(white=5, black=2),
            pb.HandDealt(seat=0, tiles=tiles("b1 b2 b3 b4")),
            pb.HandDealt(seat=1, tiles=tiles("b5 b6 w1 w1b1")),
            pb.TurnBegan(seat=0),
            pb.TileDrawn(seat=0, tile=tile("w6")),
        )

    @pytest.mark.parametrize(("white", "black", "starter"), [(6, 5, 0), (1, 2, 1)])
    def test_the_higher_die_starts_and_seat_0_rolls_the_white(self, white, black, starter):
        table = given(GAME).start([white, black, *DEAL, *draws("w6")])
        assert table.to_act == [starter]
        assert table.view().dice == pb.Dice(white=white, black=black)

    def test_a_tie_is_rolled_again(self):
        table = given(GAME).start([4, 4, 1, 1, 2, 3, *DEAL, *draws("w6")])
        assert [(roll.white, roll.black) for roll in table.events[:3]] == [(4, 4), (1, 1), (2, 3)]
        assert table.view().dice == pb.Dice(white=2, black=3)

    def test_hands_are_public_and_the_pile_count_leaves_out_the_unused_tile(self):
        table = given(GAME).start(chance_of(0))
        assert table.view(0) == table.view(1) == table.view(None)
        assert table.view().pile_count == 17
        assert [tuple(hand.actions_left) for hand in table.view().hands] == [ACTIONS, ACTIONS]


class TestPlace:
    def test_a_group_fills_the_spot_and_the_other_player_draws(self):
        table = position("w1b4 w3 b6").when(0, place(WHITE, 4, "w1b4 w3"), draws("w9"))
        placed = pb.GroupPlaced(seat=0, line=WHITE, number=4, tiles=tiles("w1b4 w3"))
        table.then(placed, *NEXT_TURN)
        view = table.view()
        assert view.spots == [pb.Spot(line=WHITE, number=4, tiles=placed.tiles, height=1)]
        assert [hand.tiles for hand in view.hands] == [tiles("b6"), tiles("b1 b2 w9")]

    def test_the_order_of_the_tiles_does_not_matter(self):
        first, second = (
            position("w1b4 w3 b6").when(0, place(WHITE, 4, group), draws("w9")).events
            for group in ("w1b4 w3", "w3 w1b4")
        )
        assert first == second

    def test_each_line_is_open_on_both_sides_of_its_die(self):
        table = position("w2b4 w4b6 w3b5", actions=((), ()))
        assert table.legal_moves(0) == [
            place(WHITE, 2, "w2b4"),
            place(WHITE, 4, "w4b6"),
            place(BLACK, 4, "w2b4"),
            place(BLACK, 6, "w4b6"),
        ]

    @pytest.mark.parametrize("number", [3, 4, 6, 1, 0, -2, 2**31 - 1])
    def test_only_the_next_empty_spot_is_open(self, number):
        table = position("w1 w3 w4 w6", spots=[(WHITE, 4, "w4b1")])
        refusal = refuses(table, place(WHITE, number, "w4"), "spot_not_open")
        assert "goes on at 2 or 5" in refusal.message

    def test_spots_stop_at_one(self):
        refuses(position("b3 w1", dice=(1, 5)), place(WHITE, 0, "b3"), "spot_not_open")
        table = position("b3 w1", dice=(2, 5), spots=[(WHITE, 1, "w1b1")])
        refuses(table, place(WHITE, 0, "b3"), "spot_not_open")

    def test_spots_have_no_top(self):
        spots = [(WHITE, number, f"w1 w{number - 1}") for number in range(7, 11)]
        table = position("w5 w6 b1", dice=(6, 1), spots=spots)
        assert place(WHITE, 11, "w5 w6") in table.legal_moves(0)

    def test_only_dots_of_the_line_count_towards_the_value(self):
        refuses(position("w1b3 w5"), place(WHITE, 4, "w1b3"), "wrong_value")
        refuses(position("w1b3 w5"), place(WHITE, 4, "w5"), "wrong_value")

    def test_every_tile_must_show_the_colour(self):
        refuses(position("w4 b1"), place(WHITE, 4, "w4 b1"), "colour_missing")

    def test_a_die_counts_as_one_tile(self):
        refuses(position("w1 w1b1 w2"), place(WHITE, 4, "w1 w1b1 w2"), "wrong_size")

    def test_a_group_is_as_large_as_its_inner_neighbour_or_one_more(self):
        table = position("w1 w1 w1 w2 w3 w5", spots=[(WHITE, 4, "w2b1 w2b2")])
        sizes = {len(m.tiles) for m in table.legal_moves(0) if getattr(m, "number", 0) == 5}
        assert sizes == {2, 3}
        refuses(table, place(WHITE, 5, "w5"), "wrong_size")
        refuses(table, place(WHITE, 5, "w1 w1 w1 w2"), "wrong_size")

    def test_one_side_of_a_die_does_not_set_the_size_on_the_other(self):
        table = position("w2 b1", spots=[(WHITE, 4, "w2b1 w2b2")])
        assert place(WHITE, 2, "w2") in table.legal_moves(0)

    @pytest.mark.parametrize(
        "group", ["w4", "w2 w2", pytest.param("w2 " * 5000, id="many"), "b20 w2", "w3b-10 w2"]
    )
    def test_the_tiles_must_be_in_hand(self, group):
        refuses(position("w2 w2b1", "w4"), place(WHITE, 4, group), "tile_not_in_hand")

    def test_a_group_has_a_tile(self):
        refuses(position("w4"), place(WHITE, 4, ""), "empty_group")

    @pytest.mark.parametrize("line", [pb.LINE_UNSPECIFIED, 7])
    @pytest.mark.parametrize("kind", [place, stack])
    def test_the_line_must_be_named(self, kind, line):
        refuses(position("w4"), kind(line, 4, "w4"), "unknown_line")


class TestStack:
    SPOTS = ((WHITE, 4, "w2b1 w2b2"), (WHITE, 5, "w1b1 w4b1"))

    def test_a_group_covers_any_filled_spot_and_spends_the_action(self):
        table = position("w1 w3 b6", spots=self.SPOTS)
        table.when(0, stack(WHITE, 4, "w3 w1"), draws("w9"))
        table.then(pb.GroupStacked(seat=0, line=WHITE, number=4, tiles=tiles("w1 w3")), *NEXT_TURN)
        view = table.view()
        assert view.spots[0] == pb.Spot(line=WHITE, number=4, tiles=tiles("w1 w3"), height=2)
        assert view.covered[-2:] == tiles("w2b1 w2b2")
        assert [tuple(hand.actions_left) for hand in view.hands] == [(REDRAW, EXCHANGE), ACTIONS]

    def test_a_stack_can_be_stacked_on(self):
        table = position("w1 w3 b6", "w2 w2b3", spots=self.SPOTS)
        table.when(0, stack(WHITE, 4, "w1 w3"), draws("w9"))
        table.when(1, stack(WHITE, 4, "w2 w2b3"), draws("b9"))
        assert table.view().spots[0].height == 3

    @pytest.mark.parametrize(
        ("move", "rule"),
        [
            (stack(WHITE, 4, "w4"), "wrong_size"),
            (stack(WHITE, 4, "w1 w1 w2"), "wrong_size"),
            (stack(WHITE, 4, "w1 w2"), "wrong_value"),
            (stack(WHITE, 4, "w4 b4"), "colour_missing"),
            (stack(WHITE, 4, "w2 w2"), "tile_not_in_hand"),
            (stack(WHITE, 3, "w3"), "spot_not_filled"),
            (stack(WHITE, 2, "w2"), "spot_not_filled"),
            (stack(BLACK, 4, "b4"), "spot_not_filled"),
        ],
    )
    def test_it_must_match_tiles_in_value_and_size_and_not_cover_a_die(self, move, rule):
        refuses(position("w1 w1 w2 w3 w4 b4", spots=self.SPOTS), move, rule)


class TestRedraw:
    def test_the_tile_is_discarded_and_only_then_another_drawn(self):
        table = position("w4 b6").when(0, redraw("b6"), draws("b9 w9"))
        table.then(
            pb.TileDiscarded(seat=0, tile=tile("b6")),
            pb.TileDrawn(seat=0, tile=tile("b9")),
            *NEXT_TURN,
        )
        assert table.view().discards == tiles("b6")
        assert table.view().hands[0] == pb.Hand(
            tiles=tiles("w4 b9"), actions_left=[EXCHANGE, STACK]
        )

    def test_a_discard_never_comes_back(self):
        with pytest.raises(AssertionError, match="impossible"):
            position("w4 b6").when(0, redraw("b6"), draws("b6 w9"))

    def test_redrawing_the_only_tile_does_not_empty_the_hand(self):
        assert position("b6").when(0, redraw("b6"), draws("b9 w9")).to_act == [1]

    def test_it_needs_a_tile_in_the_pile(self):
        refuses(position("w4 b6", unseen="w9"), redraw("b6"), "pile_empty")

    @pytest.mark.parametrize("move", [redraw("b1"), pb.Redraw()])
    def test_the_tile_must_be_in_hand(self, move):
        refuses(position("w4", "b1"), move, "tile_not_in_hand")


class TestExchange:
    def test_the_mover_picks_both_tiles_and_the_turn_ends(self):
        table = position("w1b2 w3", "b4 b5").when(0, exchange("w3", "b4"), draws("w9"))
        table.then(pb.TilesExchanged(seat=0, given=tile("w3"), taken=tile("b4")), *NEXT_TURN)
        assert table.view().hands == [
            pb.Hand(tiles=tiles("w1b2 b4"), actions_left=[REDRAW, STACK]),
            pb.Hand(tiles=tiles("b5 w3 w9"), actions_left=ACTIONS),
        ]

    def test_each_tile_must_be_in_its_own_hand(self):
        refuses(position("w3", "b4"), exchange("b4", "b4"), "tile_not_in_hand")
        refuses(position("w3", "b4"), exchange("w3", "w3"), "tile_not_in_other_hand")


@pytest.mark.parametrize(
    ("action", "move"),
    [(REDRAW, redraw("w4")), (EXCHANGE, exchange("w4", "b1")), (STACK, stack(WHITE, 4, "w4"))],
)
def test_an_action_can_be_used_once_even_when_a_place_is_legal(action, move):
    spots = [(WHITE, 4, "w4b1")]
    fresh = position("w4 w2", spots=spots, actions=((action,), ()))
    assert place(WHITE, 2, "w2") in fresh.legal_moves(0)
    assert move in fresh.legal_moves(0)

    others = tuple(other for other in ACTIONS if other != action)
    spent = position("w4 w2", spots=spots, actions=(others, ACTIONS))
    refuses(spent, move, "action_used")
    assert move not in spent.legal_moves(0)


class TestEndings:
    @pytest.mark.parametrize("move", [place(WHITE, 5, "w1 w4"), stack(BLACK, 4, "w1b1 b3")])
    @pytest.mark.parametrize("unseen", ["w9 b9", "w9"], ids=["pile left", "pile empty"])
    def test_laying_the_last_tile_wins_whatever_the_pile(self, move, unseen):
        hand = "w1 w4" if move.line == WHITE else "w1b1 b3"
        spots = [(WHITE, 4, "w4b1"), (BLACK, 4, "w1b2 b2")]
        table = position(hand, spots=spots, unseen=unseen).when(0, move)
        assert table.events[1:] == [pb.HandEmptied(seat=0)]
        assert table.outcome == Outcome.win("hand_emptied", 0)
        assert not table.view().HasField("turn")

    @pytest.mark.parametrize("unseen", ["w9 b9 w8", "w9 b9"], ids=["pile left", "pile empty"])
    def test_a_player_with_no_move_after_the_draw_loses_whatever_the_pile(self, unseen):
        table = position("w4 w6 w7 w8", "b1", unseen=unseen, actions=((), (STACK,)))
        table.when(0, place(WHITE, 4, "w4"), draws("w9"))
        assert table.events[1:] == [*NEXT_TURN, pb.PlayerStuck(seat=1)]
        assert table.outcome == Outcome.win("stuck", 0)

    @pytest.mark.parametrize(
        ("theirs", "left", "moves"),
        [
            ("b1", (EXCHANGE,), [exchange("b1", "w6"), exchange("w9", "w6")]),
            ("b1", (REDRAW,), [redraw("b1"), redraw("w9")]),
            ("w4b1", (STACK,), [stack(WHITE, 4, "w4b1")]),
        ],
    )
    def test_an_action_must_be_used_when_no_place_is_legal(self, theirs, left, moves):
        table = position("w4 w6", theirs, actions=((), left))
        assert table.when(0, place(WHITE, 4, "w4"), draws("w9")).legal_moves(1) == moves

    def test_a_redraw_saves_nobody_who_drew_the_last_tile(self):
        table = position("w4 w6", "b1", unseen="w9 b9", actions=((), (REDRAW,)))
        assert table.when(0, place(WHITE, 4, "w4"), draws("w9")).outcome == Outcome.win("stuck", 0)

    @pytest.mark.parametrize(
        ("theirs", "winner"), [("b1 b2 b3", 0), ("b1 b2", None), ("b1", 1)], ids=str
    )
    def test_when_the_pile_runs_out_the_smaller_hand_wins(self, theirs, winner):
        table = position("w4 w6 w7", theirs, unseen="w9").when(0, place(WHITE, 4, "w4"))
        sizes = [2, len(tiles(theirs))]
        assert table.events[1:] == [pb.PileExhausted(hand_sizes=sizes, winner=winner)]
        reason = "pile_exhausted"
        expected = Outcome.draw(reason) if winner is None else Outcome.win(reason, winner)
        assert table.outcome == expected

    def test_a_redraw_of_the_last_tile_ends_the_game(self):
        table = position("w4", unseen="w9 b9").when(0, redraw("w4"), draws("b9"))
        assert table.outcome == Outcome.win("pile_exhausted", 0)


class TestOptions:
    def test_a_set_of_ten_lasts_one_turn(self):
        table = given(GAME, options=pb.Options(tiles=tiles("w1b1 " * 10)))
        table.start([1, 3, *DEAL, *draws("w1b1")])
        assert table.legal_moves(1) == [
            place(WHITE, 2, "w1b1 w1b1"),
            place(BLACK, 2, "w1b1 w1b1"),
            exchange("w1b1", "w1b1"),
        ]
        table.when(1, place(WHITE, 2, "w1b1 w1b1"))
        assert table.outcome == Outcome.win("pile_exhausted", 1)

    def test_a_set_may_have_sixty_tiles_with_nine_dots_of_each_colour(self):
        options = pb.Options(tiles=tiles("w9b9 " * 60))
        table = given(GAME, options=options).start(chance_of(0))
        assert (table.options, table.view().pile_count) == (options, 50)

    @pytest.mark.parametrize(
        ("names", "cause"),
        [
            ("w1 " * 9, "10 to 60 tiles, not 9"),
            ("w1 " * 61, "10 to 60 tiles, not 61"),
            ("w1 " * 9 + "w0b0", r"tiles\[9\] has 0 white and 0 black"),
            ("w10 " + "w1 " * 9, r"tiles\[0\] has 10 white"),
            ("w1 b10 " + "w1 " * 8, r"tiles\[1\] has 0 white and 10 black"),
            ("w2b-1 " * 10, r"tiles\[0\] has 2 white and -1 black"),
        ],
    )
    def test_a_bad_set_is_refused_with_its_cause(self, names, cause):
        with pytest.raises(BadOptions, match=cause):
            given(GAME, options=pb.Options(tiles=tiles(names)))

    @pytest.mark.parametrize("seats", [1, 3])
    def test_it_takes_two_players(self, seats):
        with pytest.raises(BadOptions, match="two players"):
            GAME.latest_rules.complete_options(pb.Options(), seats)
