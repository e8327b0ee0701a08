import pytest

from kifu.rules import BadOptions, IllegalMove, Outcome, Rules, SeededChance
from kifu.testing import ScriptedChance, given
from tests.kifu.domain.toy_games import PATIENT, STRICT
from tests.support.broken_games import SOUND, UNENCODABLE, LiarsDice, broken, pb

ONE_DIE = pb.Options(dice=1)
BID = pb.Bid(count=1, face=4)
RAISE = pb.RaiseBid(bid=pb.Bid(count=2, face=4))


def bid_made(game=SOUND, seats=2):
    hands = (pb.DiceRolled(seat=seat, faces=[4]) for seat in range(seats))
    events = pb.RoundBegan(round=1), *hands, pb.BidMade(seat=0, bid=BID)
    return given(game, *events, options=ONE_DIE, seats=seats)


def test_a_table_follows_its_commands():
    table = bid_made().when(1, RAISE).then(pb.BidMade(seat=1, bid=RAISE.bid))
    assert (table.to_act, table.legal_moves(1), len(table.history)) == ([0], [], 5)
    assert table.legal_moves(0)[0] == pb.Challenge()
    assert given(SOUND, state=table.state).view(0) == table.view(0)


def test_other_events_are_shown_as_a_difference():
    with pytest.raises(AssertionError, match=r"(?s)- BidMade\(bid.*\+ BidMade\(seat: 1"):
        bid_made().when(1, RAISE).then(pb.BidMade(seat=0, bid=RAISE.bid))
    with pytest.raises(AssertionError, match=r"\+ BidMade"):
        bid_made().when(1, RAISE).then()


def test_a_refusal_must_come_and_be_by_the_named_rule():
    table, low = bid_made(), pb.RaiseBid(bid=BID)
    assert table.refuses(1, low, "bid_too_low").message.startswith("Bid more dice")
    with pytest.raises(AssertionError, match="but was refused by bid_too_low"):
        table.refuses(1, low, "no_such_bid")
    with pytest.raises(AssertionError, match="but was accepted, and caused:\n  BidMade"):
        table.refuses(1, RAISE, "bid_too_low")
    assert table.state == bid_made().state


def test_the_platforms_own_refusals_apply():
    table = bid_made()
    table.refuses(0, RAISE, "not_your_turn")
    with pytest.raises(IllegalMove, match="not_your_turn"):
        table.time_out(0)
    table.when(1, pb.Challenge()).refuses(0, RAISE, "match_over")


def test_a_seat_may_interject_if_the_rules_say_so():
    class Unruly(LiarsDice):
        def may_interject(self, state, seat, move):
            return isinstance(move, pb.RaiseBid)

    table = bid_made(broken(Unruly))
    table.refuses(0, pb.Challenge(), "not_your_turn")
    table.when(0, RAISE).then(pb.BidMade(seat=0, bid=RAISE.bid))


def test_by_default_whoever_gives_up_loses_to_all_the_others():
    class Plain(LiarsDice):
        resign, time_out = Rules.resign, Rules.time_out

    assert bid_made(broken(Plain), 3).resign(2).outcome == Outcome.win("resigned", 0, 1)
    assert bid_made(broken(Plain), 3).time_out(1).outcome == Outcome.win("timed_out", 0, 2)


def test_a_command_that_raises_leaves_the_table_as_it_was():
    table = bid_made(UNENCODABLE)
    with pytest.raises(TypeError, match="Bid is not a member"):
        table.when(1, pb.Challenge())
    assert (table.state, table.events) == (bid_made().state, [])


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([1], r"too short: it has no value 2 for roll\(6\)"),
        ([1, 2, 3], r"too long: the rules used 2 of its values, and left \[3\]"),
        ([1, 7], r"impossible: value 2 is 7, which roll\(6\) can't give"),
    ],
)
def test_a_chance_script_must_fit_exactly(script, words):
    with pytest.raises(AssertionError, match=words):
        given(SOUND, options=ONE_DIE).start(script)


def test_a_script_names_what_is_picked_and_not_its_place():
    chance = ScriptedChance([0, "b", 1])
    assert (chance.below(3), chance.pick("abc")) == (0, "b")
    with pytest.raises(AssertionError, match=r"pick\(\['a', 'c'\]\) can't give"):
        chance.pick("ac")


def test_a_chance_of_ones_own_may_outlast_a_command():
    table = given(SOUND, options=ONE_DIE, seats=3)
    chance = ScriptedChance([1, 2, 3, 4, 5])
    assert table.start(chance).resign(0, chance).view(2).my_dice == [5]
    assert len(given(SOUND).start(SeededChance(b"key")).view(0).my_dice) == 5


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: given(SOUND, seats=7), "2 to 6 seats, not 7"),
        (lambda: given(SOUND, version=2), "no rules of version 2"),
        (lambda: given(SOUND, options=pb.Options(dice=9)), "1 to 6 dice"),
        (lambda: given(SOUND, pb.Challenge()), "Challenge is not a member"),
        (lambda: bid_made().when(2, RAISE), "seats 0 to 1, not 2"),
        (lambda: bid_made().when(1, BID), "Bid is not a member"),
    ],
)
def test_a_mistake_in_a_test_is_named(attempt, words):
    with pytest.raises((ValueError, TypeError, BadOptions), match=words):
        attempt()


def test_the_kit_and_the_server_give_one_reason_for_a_move_out_of_turn():
    refusal = bid_made().refuses(0, RAISE, "out_of_turn")
    assert str(refusal.rule) == "out_of_turn"
    assert refusal.rule == "not_your_turn" and refusal.rule != "match_over"


def test_a_seat_that_has_resigned_does_not_win_when_the_other_runs_out_of_time():
    class GoesOn(LiarsDice):
        time_out = Rules.time_out

        def resign(self, state, seat, chance):
            yield from ()

    table = bid_made(broken(GoesOn)).resign(0)
    table.refuses(0, RAISE, "resigned")
    assert table.time_out(1).outcome == Outcome.all_lose("timed_out")


def test_the_kit_runs_pauses_draws_stand_ins_and_the_hosts_word():
    table = bid_made(PATIENT, 3).pause(0).pause(1).pause(2)
    table.refuses(1, RAISE, "paused")
    assert table.paused and not table.resume(1).paused
    assert table.stand_in(1, by=0).stand_ins == [1]
    assert table.when(1, RAISE).come_back(1).stand_ins == []
    assert table.offer_draw(0).draw_offers == [0]
    assert table.forfeit(2).offer_draw(0).offer_draw(1).outcome.places == (1, 1, 2)
    assert bid_made().adjudicate(1).outcome == Outcome.win("adjudicated", 1)
    together = given(STRICT, seats=3).start(SeededChance(b"")).time_out([0, 2])
    assert together.outcome == Outcome.win("timed_out", 1)
