import pytest

from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.household import (
    CLUBS,
    HEARTS,
    MISSION,
    SCENARIO,
    SPADES,
    STOCK,
    act,
    at_actions,
    at_chores,
    character,
    every,
    filled,
    having,
    open_goals,
    the,
    until,
    with_moths,
)


def test_an_ace_does_the_chore_with_no_roll_and_yields_one_stock():
    table = at_chores("AH", "2C")
    assert the(ev.ChoreDone, table) == ev.ChoreDone(suit=HEARTS, by_ace=True)
    assert (character(table).stock, character(table).card_bonus) == (pk.BySuit(hearts=1), HEARTS)
    assert table.to_act == [1]


def test_a_jokers_further_card_sets_an_accident_and_stands_in():
    table = at_chores("joker 9S")
    victim = character(table)
    assert the(ev.AccidentHappened, table).accident == "spill"
    assert (victim.stamina, victim.bonds.spades, victim.check.suit) == (10, 3, SPADES)
    assert victim.card == tb.Card(suit=SPADES, rank=9, jokers=1)


def test_r9_a_joker_drawn_for_a_joker_is_replaced():
    table = at_chores("joker joker 9S")
    assert (the(ev.AccidentHappened, table).accident, character(table).stamina) == ("spill", 10)


def test_r3_an_accident_takes_nothing_below_zero_and_can_put_a_character_out():
    table = having(at_actions("2D", "3D"), 0, tb.QUANTITY_STAMINA, 1)
    table.when(0, mv.Rest()).when(1, mv.Rest(), ["joker", "2C", "3C"])
    assert (character(table).stamina, character(table).out, table.to_act) == (0, True, [1])


def test_a_card_rules_until_the_next_one_late_night_included():
    table = at_actions("2D").when(0, mv.Rest(), ["joker", "3H"]).when(0, mv.Roll(), [2])
    under_the_cat = pk.BySuit(clubs=3, spades=4, hearts=5, diamonds=5)
    assert character(table).action_targets == under_the_cat
    table.when(0, mv.Rest())
    assert (table.view().period, character(table).action_targets) == (
        tb.PERIOD_LATE_NIGHT,
        under_the_cat,
    )
    table.when(0, mv.Rest(), ["4H"])
    assert character(table).action_targets == pk.BySuit(clubs=5, spades=6, hearts=6, diamonds=7)
    assert character(table).check.target == 6


@pytest.mark.parametrize("cards", [["2C", "2C"], ["joker joker 2C", "joker 3C"]])
def test_r9_one_deck_has_each_card_once_and_two_jokers(cards):
    with pytest.raises(AssertionError, match="impossible"):
        at_chores(*cards)


def test_r9_one_deck_serves_five_and_more_get_two_shuffled_together():
    assert the(ev.CardsDealt, at_chores("2C", "3C", "4C", "5C", "6C")).decks == 1
    table = at_chores("2C", "2C", "joker joker joker joker 3C", "4C", "5C", "6C")
    assert the(ev.CardsDealt, table).decks == 2


def test_r10_the_order_is_by_rising_number_with_faces_high_and_ties_by_seat():
    assert at_actions("KC", "10H", "QS", "10C", "JD").view().order == [1, 3, 4, 2, 0]


def test_r10_aces_choose_first_or_last_and_tie_by_seat():
    table = at_actions("AC", "KC", "AS", "AH", "AD")
    assert table.to_act == [0, 2, 3, 4]
    for seat, last in ((4, False), (3, True), (2, False), (0, True)):
        table.when(seat, mv.ChoosePlace(last=last))
    assert table.view().order == [2, 4, 1, 0, 3]


def test_an_ace_that_runs_out_of_time_goes_first():
    assert at_actions("2C", "AC").time_out(1).view().order == [1, 0]


def test_an_ace_that_acts_alone_is_not_asked_its_place():
    assert at_chores("AC").view().step == vw.STEP_ACTION


def test_r10_a_late_night_has_its_own_order():
    table = at_actions("2D", "3D").when(0, mv.Rest()).when(1, mv.Rest(), ["AC", "2C"])
    table.when(1, mv.Roll(), [2]).when(0, mv.ChoosePlace(last=True))
    table.when(1, mv.Rest()).when(0, mv.Rest()).when(0, mv.ChoosePlace(last=False))
    assert (table.view().period, table.view().order) == (tb.PERIOD_LATE_NIGHT, [0, 1])


def test_a_pass_goes_to_the_very_end_of_the_order_as_it_stands_at_minus_one():
    table = at_actions("2D", "3D", "AD").when(2, mv.ChoosePlace(last=True))
    table.when(0, mv.Pass()).when(1, mv.Pass())
    assert table.view().order == [2, 0, 1]
    rolled = the(ev.CheckRolled, act(table.when(2, mv.Rest()), SCENARIO, SPADES, 6))
    assert (rolled.terms.passed, rolled.target, rolled.success) == (-1, 5, False)


def test_r10_each_round_allows_one_pass_late_night_included():
    table = at_actions("2D", "3D").when(0, mv.Pass()).when(1, mv.Pass())
    table.refuses(0, mv.Pass(), "cannot_pass")
    until(table, lambda view: view.period == tb.PERIOD_LATE_NIGHT)
    assert character(table).action_targets.spades == 6
    table.when(0, mv.Pass()).then(ev.Passed())


@pytest.mark.parametrize("card", ["JD", "QD", "KD"])
def test_a_hectic_day_opens_only_ones_own_missions_and_upkeep(card):
    table = at_actions(card, first=with_moths())
    assert every(mv.Declare, table.legal_moves(0)) == [
        mv.Declare(goal=MISSION, suit=CLUBS),
        mv.Declare(goal=3, suit=HEARTS),
    ]
    for number in (SCENARIO, STOCK, 3):
        table.refuses(0, mv.Declare(goal=number, suit=CLUBS), "hectic_day")


def test_on_a_hectic_day_the_scenario_opens_once_missions_and_upkeep_are_done():
    table = filled(at_actions("JD", first=with_moths()), MISSION, clubs=2)
    assert open_goals(table) == {3}
    assert open_goals(filled(table, 3, hearts=2)) == {SCENARIO, STOCK}


def test_r6_a_hectic_day_outranks_super_mode():
    table = act(at_actions("2D", "JD"), SCENARIO, SPADES, 2, spend=9)
    assert (table.view().super_mode, open_goals(table)) == (True, {3})
    filled(table, 3, clubs=2).refuses(1, mv.Declare(goal=MISSION, suit=CLUBS), "hectic_day")


def test_r9_without_cards_chance_picks_the_chores_suit_and_actions_go_by_seat():
    table = at_chores(HEARTS, CLUBS, without_cards=True)
    assert [each.check.suit for each in table.view().characters] == [HEARTS, CLUBS]
    table.when(1, mv.Roll(), [2]).when(0, mv.Roll(), [2])
    assert table.view().order == [0, 1]
    assert not every(ev.CardsDealt | ev.CardTurned, table.history)


def test_r18_without_cards_there_is_no_card_bonus_and_no_pass():
    table = at_actions(HEARTS, CLUBS, without_cards=True)
    assert character(table).action_targets.hearts == 6
    table.refuses(0, mv.Pass(), "cannot_pass")
