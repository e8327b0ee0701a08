import pytest

from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.household import (
    CLUBS,
    HEARTS,
    SCENARIO,
    SPADES,
    Calm,
    act,
    at_actions,
    at_chores,
    at_late_night,
    character,
    empty_table,
    goal,
    having,
    sheet,
    the,
    until,
)


def test_a_game_is_five_days_of_card_chore_actions_twice_and_a_late_night():
    table = until(at_chores("2C"), lambda view: view.step == vw.STEP_ENDED)
    names = {ev.CardTurned: "card", ev.ChoreSet: "chore", ev.OrderSet: "actions"}
    steps = [names[type(event)] for event in table.history if type(event) in names]
    assert steps == (["card", "chore", "actions"] * 2 + ["actions"]) * 5
    assert (len(character(table).cards), character(table).face_down) == (10, 0)


def test_chores_are_for_all_at_once_in_the_cards_suit_and_cant_be_skipped():
    table = at_chores("2C", "3H")
    assert table.to_act == [0, 1]
    assert [each.check.suit for each in table.view().characters] == [CLUBS, HEARTS]
    for move in (mv.Rest(), mv.Pass(), mv.Done()):
        table.refuses(0, move, "wrong_step")
    assert table.when(1, mv.Roll(), [2]).to_act == [0]


def test_a_failed_chore_costs_one_bond_with_that_suits_member():
    table = at_chores("2S").when(0, mv.Roll(), [7])
    assert character(table).bonds == pk.BySuit(clubs=4, spades=3, hearts=4, diamonds=4)
    assert character(table).action_targets.spades == 6


def test_a_successful_chore_gives_the_card_bonus_in_its_suit_and_collects_nothing():
    actor = character(at_chores("2S").when(0, mv.Roll(), [6]))
    assert actor.action_targets == pk.BySuit(clubs=5, spades=7, hearts=6, diamonds=7)
    assert actor.stock == pk.BySuit()


@pytest.mark.parametrize(("dice", "stock"), [([1, 4], 1), ([1, 1, 4], 2)])
def test_r5_only_a_one_collects_in_a_chore_and_it_goes_to_stock(dice, stock):
    assert character(at_chores("2S").when(0, mv.Roll(), dice)).stock == pk.BySuit(spades=stock)


def test_a_bond_at_zero_draws_another_mission():
    table = having(at_chores("2S"), 0, tb.QUANTITY_BOND, 1, SPADES).when(0, mv.Roll(), [10, "soup"])
    assert the(ev.MissionDrawn, table) == ev.MissionDrawn(goal=3, mission="soup", bond=SPADES)


def test_r3_a_bond_stays_at_zero_and_draws_its_mission_once():
    table = having(at_chores("2S"), 0, tb.QUANTITY_BOND, 1, SPADES).when(0, mv.Roll(), [10, "soup"])
    table.when(0, mv.Rest(), ["3S"]).when(0, mv.Roll(), [10])
    assert (character(table).bonds.spades, len(table.view().goals)) == (0, 3)


def test_an_action_is_declared_rolled_collects_one_and_taps_the_card():
    table = at_actions("2D", "3D")
    table.when(0, mv.Declare(goal=SCENARIO, suit=SPADES, deed="I fry the moon"))
    table.then(ev.ActionDeclared(goal=SCENARIO, suit=SPADES, deed="I fry the moon"))
    table.when(0, mv.Roll(), [6])
    assert table.events[1:] == [
        ev.SuccessesPut(goal=SCENARIO, suit=SPADES, count=1),
        ev.ActionEnded(),
    ]
    assert [each.tapped for each in table.view().characters] == [True, False]
    assert table.to_act == [1]


def test_a_failed_action_costs_nothing():
    table = act(at_actions("2D", "3D"), SCENARIO, SPADES, 7)
    assert [type(event) for event in table.events] == [ev.CheckRolled, ev.ActionEnded]


def test_actions_go_one_at_a_time_and_a_rest_ends_the_turn():
    table = at_actions("2D", "3D")
    table.refuses(1, mv.Rest(), "not_your_turn")
    assert table.when(0, mv.Rest()).then(ev.Rested()).to_act == [1]


def test_a_deed_has_a_limit_and_a_suit():
    table = at_actions("2D")
    table.refuses(0, mv.Declare(goal=SCENARIO, suit=CLUBS, deed="x" * 501), "text_too_long")
    table.refuses(0, mv.Declare(goal=SCENARIO), "no_such_suit")


def test_a_late_night_costs_two_stamina_to_enter_and_resting_is_free():
    table = at_late_night("2D", "3D").when(0, mv.Declare(goal=SCENARIO, suit=HEARTS))
    assert the(ev.NumberChanged, table).cause == ev.NumberChanged.CAUSE_LATE_NIGHT
    table.when(0, mv.Roll(), [2]).when(1, mv.Rest(), Calm())
    assert [each.stamina for each in table.view().characters] == [10, 12]


def test_r3_one_who_cant_pay_for_a_late_night_is_skipped():
    table = having(at_actions("2D", "3D"), 0, tb.QUANTITY_STAMINA, 1)
    until(table, lambda view: view.period == tb.PERIOD_LATE_NIGHT)
    assert table.view().order == [1]


def test_r16_one_who_pays_their_last_stamina_for_a_late_night_still_acts():
    table = act(having(at_late_night("2D", "3D"), 0, tb.QUANTITY_STAMINA, 2), SCENARIO, HEARTS, 2)
    assert (goal(table, SCENARIO).collected.hearts, character(table).out) == (1, True)


def test_r16_an_extra_action_does_not_pay_for_the_night_again():
    table = at_late_night("2D", "3D", first=sheet(talents=["hurry"]))
    table.when(0, mv.UsePower(power="hurry", payer=CLUBS))
    act(act(table, SCENARIO, HEARTS, 2), SCENARIO, HEARTS, 2)
    assert (character(table).stamina, goal(table, SCENARIO).collected.hearts) == (10, 2)


def test_a_time_out_rolls_a_chore_and_spends_nothing():
    assert the(ev.CheckRolled, at_chores("2C").time_out(0, [3])).terms == tb.Terms(ability=5)


def test_a_time_out_rests_by_day_and_late_at_night():
    at_actions("2D", "3D").time_out(0).then(ev.Rested())
    at_late_night("2D", "3D").time_out(0).then(ev.Rested())


def test_a_time_out_in_an_action_gives_modifier_zero_spends_nothing_and_notes_no_fix():
    table = at_actions("2D", "3D", master=True).when(1, mv.Declare(goal=SCENARIO, suit=SPADES))
    table.time_out(0).then(ev.ActionJudged(seat=1, by_default=True))
    assert the(ev.CheckRolled, table.time_out(1, [2])).terms == tb.Terms(ability=6)
    table.time_out(0).then(ev.ActionEnded(seat=1))


def test_r21_a_player_who_resigns_leaves_the_others_playing():
    table = at_actions("2D", "3D", master=True).when(1, mv.Declare(goal=SCENARIO, suit=SPADES))
    table.resign(1).then(ev.PlayerResigned(seat=1))
    assert (table.view().step, table.to_act) == (vw.STEP_ACTION, [2])
    while not table.outcome:
        assert 1 not in table.to_act
        table.time_out(table.to_act[0], Calm())


def test_r21_one_who_resigns_in_the_set_up_is_not_counted():
    table = empty_table(2).resign(0).time_out(1, ["socks", "2C"])
    assert goal(table, SCENARIO).needs == pk.BySuit(clubs=1, spades=2, hearts=1)
    assert table.to_act == [1]
