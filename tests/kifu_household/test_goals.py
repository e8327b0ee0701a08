import pytest

from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.household import (
    CLUBS,
    DIAMONDS,
    HEARTS,
    MISSION,
    SCENARIO,
    SPADES,
    STOCK,
    act,
    at_actions,
    character,
    filled,
    goal,
    having,
    on_to,
    open_goals,
    the,
    with_moths,
)


def test_the_scenario_is_open_to_all_and_missions_and_tasks_to_their_owner():
    table = at_actions("2D", "3D", first=with_moths())
    assert open_goals(table) == {STOCK, SCENARIO, MISSION, 4}
    assert open_goals(table.when(0, mv.Rest())) == {STOCK, SCENARIO, 3}
    for number in (MISSION, 4):
        table.refuses(1, mv.Declare(goal=number, suit=CLUBS), "goal_not_open")
    table.refuses(1, mv.Declare(goal=5, suit=CLUBS), "no_such_goal")


def test_a_goal_takes_only_the_suits_of_its_collection():
    at_actions("2D").refuses(0, mv.Declare(goal=SCENARIO, suit=DIAMONDS), "suit_not_needed")


def test_r5_the_goal_of_an_action_may_be_stock():
    assert character(act(at_actions("2C"), STOCK, DIAMONDS, 7)).stock == pk.BySuit(diamonds=1)


def test_r5_a_surplus_goes_to_stock():
    table = act(at_actions("2D"), SCENARIO, CLUBS, 1, 1, 5)
    assert (goal(table, SCENARIO).collected.clubs, character(table).stock.clubs) == (1, 2)


def test_r5_a_deposit_is_free_and_leaves_the_turn():
    table = having(at_actions("2D"), 0, tb.QUANTITY_STOCK, 3, CLUBS)
    table.when(0, mv.Deposit(goal=MISSION, suit=CLUBS, count=2))
    table.then(
        ev.SuccessesPut(goal=MISSION, suit=CLUBS, count=2, from_stock=True),
        ev.GoalMet(goal=MISSION),
    )
    assert (character(table).stock.clubs, open_goals(table)) == (1, {STOCK, SCENARIO})


@pytest.mark.parametrize(
    ("seat", "number", "count", "rule"),
    [
        (1, 3, 1, "not_your_turn"),
        (0, 3, 1, "goal_not_open"),
        (0, MISSION, 2, "not_enough_stock"),
        (0, MISSION, 3, "suit_not_needed"),
        (0, MISSION, 0, "bad_amount"),
        (0, STOCK, 1, "no_such_goal"),
    ],
)
def test_r5_a_deposit_is_on_ones_own_turn_into_an_open_goal(seat, number, count, rule):
    table = having(at_actions("2D", "3D"), seat, tb.QUANTITY_STOCK, 1, CLUBS)
    table.refuses(seat, mv.Deposit(goal=number, suit=CLUBS, count=count), rule)


def test_r6_a_complete_scenario_starts_super_mode_which_opens_missions_and_tasks():
    table = filled(
        at_actions("2D", "3D", first=with_moths()), SCENARIO, clubs=2, spades=4, hearts=1
    )
    act(table, SCENARIO, HEARTS, 2)
    assert the(ev.SuperModeBegan, table) == ev.SuperModeBegan()
    assert open_goals(table) == {STOCK, MISSION, 3, 4}


@pytest.mark.parametrize("suit", [SPADES, HEARTS])
@pytest.mark.parametrize(("spend", "begins"), [(8, False), (9, True)])
def test_r6_three_or_less_in_stamina_or_secret_starts_super_mode(suit, spend, begins):
    table = act(at_actions("2D", "3D"), SCENARIO, suit, 2, spend=spend)
    assert (MISSION in open_goals(table)) == table.view().super_mode == begins


def test_r6_super_mode_lasts():
    table = on_to(act(at_actions("2D"), SCENARIO, SPADES, 2, spend=9), vw.STEP_ACTION)
    table.when(0, mv.UsePower(power="nap"))
    assert (character(table).stamina, table.view().super_mode) == (5, True)
