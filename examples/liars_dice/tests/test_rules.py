import pytest
from kifu.rules import Outcome
from kifu.testing import check, given

from kifu_liars_dice import GAME
from kifu_liars_dice.v1 import game_pb2 as pb


def bid(count, face):
    return pb.Bid(count=count, face=face)


def rolled(*hands, then=(), wild_ones=False):
    return given(
        GAME,
        pb.RoundBegan(round=1),
        *(pb.DiceRolled(seat=seat, faces=faces) for seat, faces in enumerate(hands)),
        *then,
        seats=len(hands),
        options=pb.Options(dice=len(hands[0]), wild_ones=wild_ones),
    )


def test_a_player_sees_only_their_own_dice():
    table = given(GAME, options=pb.Options(dice=2)).start(chance=[5, 2, 6, 6])
    assert [table.view(seat).my_dice for seat in (0, 1, None)] == [[2, 5], [6, 6], []]


def test_openings_stay_sealed_until_the_last_is_in():
    table = rolled([1], [2], [3])
    table.when(2, pb.SealBid(bid=bid(2, 3)))
    table.when(0, pb.SealBid(bid=bid(1, 6)))
    assert table.to_act == [1]
    assert table.view(1) == pb.View(round=1, dice_counts=[1, 1, 1], my_dice=[2], sealed=[0, 2])

    table.when(1, pb.SealBid(bid=bid(2, 2)))
    assert table.events[-1] == pb.BidMade(seat=2, bid=bid(2, 3))
    assert table.to_act == [0]


def test_chance_settles_a_tie():
    table = rolled([1], [2]).when(0, pb.SealBid(bid=bid(1, 6)))
    table.when(1, pb.SealBid(bid=bid(1, 6)), chance=[1])
    assert table.view().bidder == 1


def test_bad_bids_are_refused():
    rolled([1], [2]).refuses(0, pb.Challenge(), "seal_first")
    table = rolled([1], [2], then=[pb.BidMade(seat=0, bid=bid(1, 4))])
    table.refuses(1, pb.RaiseBid(bid=bid(1, 4)), "bid_too_low")
    table.refuses(1, pb.RaiseBid(bid=bid(3, 1)), "no_such_bid")
    table.refuses(1, pb.SealBid(bid=bid(2, 1)), "opening_is_over")
    table.refuses(0, pb.Challenge(), "out_of_turn")


@pytest.mark.parametrize(("wild_ones", "found", "loser"), [(False, 1, 0), (True, 2, 1)])
def test_whoever_was_wrong_loses_a_die(wild_ones, found, loser):
    table = rolled([1], [4], then=[pb.BidMade(seat=0, bid=bid(2, 4))], wild_ones=wild_ones)
    table.when(1, pb.Challenge())
    table.then(
        pb.BidChallenged(seat=1, bid=bid(2, 4), found=found),
        pb.DiceShown(seat=0, faces=[1]),
        pb.DiceShown(seat=1, faces=[4]),
        pb.DieLost(seat=loser),
    )
    assert table.outcome == Outcome.win("last_with_dice", 1 - loser)


def test_the_others_play_on_after_a_resignation():
    table = rolled([1], [2], [3]).resign(1, chance=[4, 5])
    table.then(
        pb.PlayerLeft(seat=1),
        pb.RoundBegan(round=2),
        pb.DiceRolled(seat=0, faces=[4]),
        pb.DiceRolled(seat=2, faces=[5]),
    )
    assert table.to_act == [0, 2]


def test_the_rules_keep_kifus_contract():
    assert check(GAME, games=10, options=pb.Options(dice=2, wild_ones=True)).notes == ()
