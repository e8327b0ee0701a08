import sys
import tracemalloc
from itertools import product

import pytest

from kifu.rules import BadOptions, Outcome, fold
from kifu.testing import given
from kifu_kakomist import GAME
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist.positions import SLOT, fields, owners_in, place, position, room, rooms
from tests.support.offline_play import chance_of, play

LOWEST, HIGHEST = -(2**31), 2**31 - 1
ONE_TILE = ["RBYW 0 0 E"]
SIX_ROOMS = rooms(0, 2, 4, 6, 8, 10, 12)


def refuses(table, move, rule):
    assert rule in GAME.reasons
    assert move not in table.legal_moves(0)
    return table.refuses(0, move, rule)


def accepts(table, move):
    assert move in table.legal_moves(0)
    table.when(0, move)


def placed(text):
    return pb.TilePlaced(seat=0, **fields(text))


def held(table):
    """The sizes of each seat's enclosures."""
    owners = owners_in(table.view())
    return [sorted(len(patch) for patch in owners if owners[patch] == seat) for seat in (0, 1)]


class TestSetUp:
    def test_the_set_is_sixty_different_bars_of_four_different_colours(self):
        tiles = given(GAME).options.tiles
        assert len({min(tile, tile[::-1]) for tile in tiles}) == len(tiles) == 60
        assert all(len(tile) == len(set(tile) & set("RBYGW")) == 4 for tile in tiles)

    @pytest.mark.parametrize("starter", [0, 1])
    def test_each_gets_three_tiles_and_chance_picks_who_draws_first(self, starter):
        options = pb.Options(tiles=["RB", "RY", "RG", "RW", "BY", "BG", "BW", "YG"])
        given(GAME, options=options).start([0] * 6 + [starter, "YG"]).then(
            pb.HandDealt(seat=0, tiles=["RB", "RY", "RG"]),
            pb.HandDealt(seat=1, tiles=["RW", "BY", "BG"]),
            pb.TurnBegan(seat=starter),
            pb.TileDrawn(seat=starter, tile="YG"),
        )

    def test_hands_are_public_and_the_first_turn_has_sixteen_moves(self):
        table = given(GAME).start(chance_of(0))
        assert table.view(0) == table.view(1) == table.view(None)
        assert table.view().pile_count == 53
        assert len(table.legal_moves(table.to_act[0])) == 16


class TestPlacing:
    def test_the_first_tile_is_free_but_starts_at_the_origin(self):
        refuses(position([], "RBYW"), place("RBYW 1 0 E"), "first_tile_off_origin")
        table = position([], "RBYW GGGG", pile="BBBB").when(0, place("WYBR 0 0 S"), ["BBBB"])
        table.then(placed("WYBR 0 0 S"), pb.TurnBegan(seat=1), pb.TileDrawn(seat=1, tile="BBBB"))
        assert table.view().placed == [pb.PlacedTile(**fields("WYBR 0 0 S"))]
        assert [hand.tiles for hand in table.view().hands] == [["GGGG"], ["RWWW", "BBBB"]]

    @pytest.mark.parametrize("move", ["WGYR -4 0 E", "RYGW 0 1 S", "WGYR 0 -4 S"])
    def test_colours_meet_end_to_end_or_end_to_side(self, move):
        accepts(position(ONE_TILE, "RYGW"), place(move))

    def test_one_match_is_enough_side_by_side_but_shifted(self):
        accepts(position(ONE_TILE, "BRGY"), place("BRGY 1 1 E"))

    @pytest.mark.parametrize(
        "move",
        ["WGYR 4 0 E", "WGYR -4 1 E", "WGYR -5 0 E", "RYGW 1 1 S"],
        ids=["white", "a corner", "a gap", "another colour"],
    )
    def test_a_match_is_the_same_colour_along_an_edge_and_not_white(self, move):
        refuses(position(ONE_TILE, "RYGW"), place(move), "no_colour_match")

    @pytest.mark.parametrize(
        ("laid", "move"),
        [("E", "RYGW 0 1 E"), ("E", "RYGW 0 -1 E"), ("S", "RYGW 1 0 S"), ("S", "RYGW -1 0 S")],
    )
    def test_a_long_side_may_not_lie_flush(self, laid, move):
        refuses(position([f"RBYW 0 0 {laid}"], "RYGW"), place(move), "flush")

    def test_a_match_elsewhere_does_not_excuse_lying_flush(self):
        table = position(["BBBB 0 0 E", "RRRR -1 0 S"])
        refuses(table, place("RRRR 0 1 E"), "flush")

    def test_lying_along_two_tiles_at_once_is_not_flush(self):
        accepts(position(["RRRR 0 0 E", "RRRR 4 0 E"]), place("RRRR 2 1 E"))

    @pytest.mark.parametrize("move", ["RRRR 0 0 E", "RRRR -3 0 E", "RRRR 3 -3 S", "RRRR 1 -1 S"])
    def test_tiles_never_overlap(self, move):
        refuses(position(ONE_TILE), place(move), "overlap")

    @pytest.mark.parametrize(
        "tile", ["RWWW", "RYWG", "rygw", "RYG", "", pytest.param("R" * 40_000, id="long")]
    )
    def test_the_tile_must_be_in_hand(self, tile):
        move = pb.Place(tile=tile, y=1, direction=pb.DIRECTION_SOUTH)
        refusal = refuses(position(ONE_TILE, "RYGW"), move, "tile_not_in_hand")
        assert refusal.message == "Lay one of your tiles: RYGW."

    @pytest.mark.parametrize("direction", [pb.DIRECTION_UNSPECIFIED, 3, -1])
    def test_the_direction_must_be_named(self, direction):
        move = pb.Place(tile="RRRR", y=1, direction=direction)
        refuses(position(ONE_TILE), move, "unknown_direction")

    @pytest.mark.parametrize("way", "ES")
    def test_the_table_is_endless_so_a_tile_has_the_same_neighbours_anywhere(self, way):
        def around(x, y):
            moves = position([f"RRRR {x} {y} {way}"]).legal_moves(0)
            return {(move.x - x, move.y - y, move.direction) for move in moves}

        for far in range(-70, 70):
            assert around(far, 0) == around(0, far) == around(0, 0)

    def test_tiles_that_read_alike_are_listed_once(self):
        assert len(position([], "RBBR RBBR RYGW WGYR").legal_moves(0)) == 6


class TestEnclosures:
    def test_the_mover_owns_a_new_patch(self):
        table = position(rooms(0)).when(0, place("RRRR 3 1 S"))
        made = pb.EnclosureMade(enclosure=room(0, 0, 3))
        table.then(placed("RRRR 3 1 S"), made, pb.TurnBegan(seat=1))
        cells = [pb.Cell(x=x, y=y) for y in range(1, 5) for x in (1, 2)]
        assert table.view().enclosures == [pb.Enclosure(owner=0, cells=cells)]

    def test_white_is_a_wall_and_a_corner_seals(self):
        table = position(["WWWW 0 0 E", "WWWW 0 1 S", "WWWW 0 5 E", "RRRR 4 5 E"])
        assert table.when(0, place("RRRR 4 1 S")).events[1].enclosure == room(0, 0, 4)

    def test_a_patch_with_a_way_out_is_no_enclosure(self):
        table = position(["WWWW 0 0 E", "WWWW 0 1 S", "WWWW 0 5 E", "RRRR 4 5 E"])
        assert held(table.when(0, place("RRRR 5 1 S"))) == [[], []]

    @pytest.mark.parametrize(
        ("owner", "leave", "west", "east"),
        [(0, None, 0, 0), (1, None, 0, 1), (1, (6, 4), 0, 1), (1, (2, 3), 1, 0)],
        ids=["own", "the smallest by default", "the smallest by choice", "the largest by choice"],
    )
    def test_a_split_leaves_the_opponent_one_part_of_theirs(self, owner, leave, west, east):
        table = position(rooms(0, 7), owners=[owner]).when(0, place("RRRR 4 1 S", leave))
        parts = [room(west, 0, 4), room(east, 4, 7)]
        split = pb.EnclosureSplit(owner=owner, at=pb.Cell(x=4, y=1), parts=parts)
        table.then(placed("RRRR 4 1 S"), split, pb.TurnBegan(seat=1))
        assert {len(patch): seat for patch, seat in owners_in(table.view()).items()} == {
            12: west,
            8: east,
        }

    def test_among_equal_parts_the_opponent_keeps_the_first(self):
        table = position(rooms(0, 6), owners=[1]).when(0, place("RRRR 3 1 S"))
        assert table.events[1].parts == [room(1, 0, 3), room(0, 3, 6)]

    @pytest.mark.parametrize("leave", [(4, 2), (0, 1), (8, 1), (30, 30)])
    def test_the_square_to_leave_must_be_in_a_part(self, leave):
        table = position(rooms(0, 7, 9), owners=[1, 1])
        refuses(table, place("RRRR 4 1 S", leave), "leave_not_in_part")

    @pytest.mark.parametrize("move", ["RRRR 4 1 S", "RRRR 9 1 S"], ids=["own split", "new patch"])
    def test_there_is_nothing_to_leave_of_what_is_not_the_opponents(self, move):
        refuses(position(rooms(0, 7), owners=[0]), place(move, (1, 1)), "leave_not_in_part")

    @pytest.mark.parametrize("owner", [0, 1])
    def test_an_enclosure_that_shrinks_keeps_its_owner(self, owner):
        table = position(rooms(0, 5), owners=[owner]).when(0, place("RRRR 1 1 E"))
        rest = pb.Patch(owner=owner, size=12, rows=room(owner, 0, 5).rows[1:])
        assert table.events[1] == pb.EnclosureShrunk(at=pb.Cell(x=1, y=1), rest=rest)
        assert held(table)[owner] == [12]

    @pytest.mark.parametrize("owner", [0, 1])
    def test_a_filled_enclosure_is_nobodys(self, owner):
        table = position(SLOT, owners=[owner]).when(0, place("RRRR 0 1 E"))
        filled = pb.EnclosureFilled(owner=owner, at=pb.Cell(x=0, y=1))
        table.then(placed("RRRR 0 1 E"), filled, pb.TurnBegan(seat=1))
        assert held(table) == [[], []]


class TestUnplayableHands:
    MOVE = place("RRRR 4 0 E")

    def table(self, mine, theirs, pile=""):
        return position(["RRRR 0 0 E"], f"RRRR {mine}", theirs, pile=pile)

    def test_a_draw_that_leaves_no_placement_is_out_and_replaced(self):
        table = self.table("", "BBBB", "GGGG YYYY RWWW BYBY")
        table.when(0, self.MOVE, ["GGGG", "YYYY", "RWWW"]).then(
            placed("RRRR 4 0 E"),
            pb.TurnBegan(seat=1),
            pb.TileDrawn(seat=1, tile="GGGG"),
            pb.TileDiscarded(seat=1, tile="GGGG"),
            pb.TileDrawn(seat=1, tile="YYYY"),
            pb.TileDiscarded(seat=1, tile="YYYY"),
            pb.TileDrawn(seat=1, tile="RWWW"),
        )
        view = table.view()
        assert (view.hands[1].tiles, view.discards[-2:]) == (["BBBB", "RWWW"], ["GGGG", "YYYY"])

    def test_an_unplayable_draw_is_kept_if_another_tile_fits(self):
        table = self.table("", "RWWW", "GGGG").when(0, self.MOVE, ["GGGG"])
        assert table.view().hands[1].tiles == ["RWWW", "GGGG"]

    @pytest.mark.parametrize("theirs", ["BBBB", ""])
    def test_with_no_placement_and_nothing_to_draw_a_player_is_passed_over(self, theirs):
        table = self.table("RWWW", theirs).when(0, self.MOVE)
        assert table.events[1:] == [pb.PlayerPassedOver(seat=1), pb.TurnBegan(seat=0)]
        assert table.to_act == [0]

    def test_discards_can_use_up_the_pile(self):
        table = self.table("RWWW", "BBBB", "GGGG").when(0, self.MOVE, ["GGGG"])
        assert table.events[3:] == [
            pb.TileDiscarded(seat=1, tile="GGGG"),
            pb.PlayerPassedOver(seat=1),
            pb.TurnBegan(seat=0),
        ]

    def test_a_player_who_was_passed_over_moves_again_when_a_tile_fits(self):
        table = self.table("RWWB", "BBBB").when(0, self.MOVE)
        assert table.when(0, place("RWWB 8 0 E")).to_act == [1]

    def test_when_neither_can_place_the_tiles_have_run_out(self):
        table = self.table("GGGG", "BBBB").when(0, self.MOVE)
        assert table.events[1:] == [pb.TilesRanOut(enclosures=[0, 0], largest=[0, 0])]
        assert table.outcome == Outcome.draw("draw")


class TestEndings:
    def test_the_seventh_enclosure_wins_at_once(self):
        table = position(SIX_ROOMS, owners=[0] * 6, pile="RBYW").when(0, place("RRRR 14 1 S"))
        assert table.events[2:] == [pb.SevenEnclosed(seat=0)]
        assert table.outcome == Outcome.win("seven_enclosures", 0)
        assert not table.view().HasField("turn")

    def test_seven_between_the_two_players_win_nothing(self):
        table = position(SIX_ROOMS, owners=[0] * 5 + [1]).when(0, place("RRRR 14 1 S"))
        assert table.to_act == [1]

    def test_a_split_can_bring_the_seventh_even_with_the_last_tile(self):
        table = position(rooms(0, 2, 4, 6, 8, 10, 12, 16), theirs="", owners=[0] * 6 + [1])
        assert table.when(0, place("RRRR 14 1 S")).outcome == Outcome.win("seven_enclosures", 0)

    def test_only_enclosures_held_now_count(self):
        slot = ["RRRR -4 0 E", "RRRR -8 0 E", "RRRR -10 1 E", "RRRR -2 1 S", "RRRR -8 2 E"]
        laid = [*SIX_ROOMS, *slot, "RRRR -4 2 S", "RRRR -3 2 S"]
        table = position(laid, "RRRR RRRR", "", owners=[0] * 6 + [1])
        table.when(0, place("RRRR -6 1 E"))
        assert table.events[1] == pb.EnclosureFilled(owner=0, at=pb.Cell(x=-6, y=1))
        table.when(0, place("RRRR 14 1 S"))
        assert table.outcome == Outcome.win("most_enclosures", 0)

    @pytest.mark.parametrize(
        ("posts", "owners", "counts", "largest", "outcome"),
        [
            ((0, 2, 4, 9), (0, 0, 1), (2, 1), (4, 16), Outcome.win("most_enclosures", 0)),
            ((0, 2), (1,), (0, 1), (0, 4), Outcome.win("most_enclosures", 1)),
            ((0, 5, 7), (0, 1), (1, 1), (16, 4), Outcome.win("largest_enclosure", 0)),
            (
                (0, 4, 8, 10, 15),
                (0, 0, 1, 1),
                (2, 2),
                (12, 16),
                Outcome.win("largest_enclosure", 1),
            ),
            ((0, 4, 7, 9, 13), (0, 0, 1, 1), (2, 2), (12, 12), Outcome.draw("draw")),
        ],
    )
    def test_when_the_tiles_run_out_the_count_decides_and_then_the_largest(
        self, posts, owners, counts, largest, outcome
    ):
        table = position(rooms(*posts), theirs="", owners=owners).when(0, place("RRRR 20 0 E"))
        winner = outcome.winners[0] if outcome.winners else None
        ran_out = pb.TilesRanOut(enclosures=counts, largest=largest, winner=winner)
        assert (table.events[1:], table.outcome) == ([ran_out], outcome)


class TestCost:
    FAR = (LOWEST, -1_000_000, 1_000_000, HIGHEST)

    @pytest.mark.parametrize("laid", [[], rooms(0, 7)], ids=["first", "later"])
    def test_far_squares_are_refused_without_room_being_made_for_them(self, laid):
        table = position(laid, owners=[1] if laid else [])
        far = [square for square in product((*self.FAR, 1), repeat=2) if square != (1, 1)]
        rule = "no_colour_match" if laid else "first_tile_off_origin"
        moves = [(place(f"RRRR {x} {y} {way}"), rule) for x, y in far for way in "ES"]
        fitting = "RRRR 4 1 S" if laid else "RRRR 0 0 S"
        moves += [(place(fitting, square), "leave_not_in_part") for square in far]
        tracemalloc.start()
        try:
            for move, rule in moves:
                table.refuses(0, move, rule)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert peak < 100_000  # One bit for each square of a million rows would be 8 MB.

    def test_a_move_on_a_full_board_makes_fewer_calls_than_there_are_moves_to_list(self):
        state = next(t.state for t in play(GAME, 1) if len(t.view().placed) == 50)
        rules, chance, calls = GAME.latest_rules, chance_of(0), []
        moves = list(rules.legal_moves(state, state.turn))
        before = sys.getprofile()
        sys.setprofile(lambda frame, kind, _: calls.append(kind))
        try:
            rules.view(fold(rules, state, rules.decide(state, state.turn, moves[0], chance)), None)
        finally:
            sys.setprofile(before)
        assert 0 < calls.count("call") < len(moves) / 2


class TestOptions:
    @pytest.mark.parametrize("tiles", [["RB"] * 8, ["RBYGWR"] * 200], ids=["least", "most"])
    def test_a_set_at_the_limits_is_played_as_given(self, tiles):
        table = given(GAME, options=pb.Options(tiles=tiles)).start(chance_of(0))
        assert (table.options.tiles, table.view().pile_count) == (tiles, len(tiles) - 7)

    def test_a_set_with_nothing_to_match_ends_after_one_tile(self):
        table = given(GAME, options=pb.Options(tiles=["WWW"] * 200)).start(chance_of(0))
        table.when(table.to_act[0], place("WWW 0 0 E"), chance_of(0))
        assert (table.outcome, len(table.view().discards)) == (Outcome.draw("draw"), 193)

    @pytest.mark.parametrize(
        ("tiles", "cause"),
        [
            (["RB"] * 7, "8 to 200 tiles, not 7"),
            (["RB"] * 201, "8 to 200 tiles, not 201"),
            (["R"] * 8, r"tiles\[0\] has length 1"),
            (["RBYGWRB"] * 8, r"tiles\[0\] has length 7"),
            (["RB"] * 7 + [""], r"tiles\[7\] has length 0"),
            (["RB"] * 7 + ["RBY"], r"tiles\[7\] has 3 squares and tiles\[0\] has 2"),
            (["RB", "rb"] * 4, r"tiles\[1\] is 'rb': spell a tile with the capitals"),
            (["RB", "赤青"] * 4, r"tiles\[1\] is '赤青'"),
        ],
    )
    def test_a_bad_set_is_refused_with_its_cause(self, tiles, cause):
        with pytest.raises(BadOptions, match=cause):
            given(GAME, options=pb.Options(tiles=tiles))

    @pytest.mark.parametrize("seats", [1, 3])
    def test_it_takes_two_players(self, seats):
        with pytest.raises(BadOptions, match="two players"):
            GAME.latest_rules.complete_options(pb.Options(), seats)
