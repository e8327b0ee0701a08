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
    character,
    having,
    sheet,
    the,
    until,
)


def test_a_housework_symbol_helps_chores_and_actions_in_its_suit():
    table = at_chores("2C", first=sheet(["apron", "nap"]))
    assert character(table).check.terms == tb.Terms(ability=5, symbols=1)
    assert character(table).action_targets == pk.BySuit(clubs=6, spades=6, hearts=6, diamonds=7)


def test_a_trait_helps_only_actions():
    table = at_chores("2C", first=sheet(["dandy", "nap"]))
    assert (character(table).check.target, character(table).action_targets.clubs) == (5, 7)


def test_an_uncanny_symbol_is_a_fix_with_no_bonus():
    table = at_actions("2D", master=True, first=sheet(["kettle", "nap"]))
    assert list(table.view().fixes) == [tb.Fix(number=1, seat=1, symbol="kettle")]
    table.refuses(1, mv.Declare(goal=SCENARIO, suit=CLUBS, fix=1), "no_such_fix")
    table.when(1, mv.Declare(goal=SCENARIO, suit=CLUBS)).refuses(0, mv.Judge(fix=1), "no_such_fix")


def test_r14_a_gift_has_its_effect_for_free_once_a_game():
    table = having(at_actions("2D"), 0, tb.QUANTITY_STAMINA, 6).when(0, mv.UsePower(power="nap"))
    assert (character(table).stamina, character(table).bonds.clubs) == (8, 4)
    until(table, lambda view: view.day == 2 and view.step == vw.STEP_ACTION)
    table.refuses(0, mv.UsePower(power="nap"), "power_used")


def test_r15_a_gain_stops_at_what_the_character_began_with():
    table = having(at_actions("2D"), 0, tb.QUANTITY_STAMINA, 11).when(0, mv.UsePower(power="nap"))
    assert character(table).stamina == 12


def test_r3_a_talent_is_paid_in_the_bond_that_the_player_picks():
    table = at_chores("2C").when(0, mv.UsePower(power="please", payer=HEARTS))
    assert character(table).bonds == pk.BySuit(clubs=4, spades=4, hearts=3, diamonds=4)
    assert the(ev.CheckRolled, table.when(0, mv.Roll(), [7])).terms == tb.Terms(
        ability=5, effects=2
    )
    assert the(ev.CheckRolled, act(table, SCENARIO, SPADES, 2)).terms == tb.Terms(ability=6)


def test_r3_a_talent_needs_a_bond_that_can_pay_and_emptying_one_draws_a_mission():
    table = at_actions("2D", first=sheet(talents=["hurry"]))
    having(having(table, 0, tb.QUANTITY_BOND, 2, CLUBS), 0, tb.QUANTITY_BOND, 3, SPADES)
    table.refuses(0, mv.UsePower(power="hurry", payer=CLUBS), "not_enough_bond")
    table.refuses(0, mv.UsePower(power="hurry"), "no_such_suit")
    table.refuses(0, mv.UsePower(power="borrow", payer=SPADES), "no_such_power")
    table.when(0, mv.UsePower(power="hurry", payer=SPADES), ["soup"])
    assert the(ev.MissionDrawn, table).bond == SPADES


def test_r14_a_talent_works_once_a_day():
    please = mv.UsePower(power="please", payer=HEARTS)
    table = at_chores("2C").when(0, please)
    until(table, lambda view: view.period == tb.PERIOD_AFTERNOON).refuses(0, please, "power_used")
    until(table, lambda view: view.day == 2).when(0, please)
    assert character(table).bonds.hearts == 2


def test_r14_a_bonus_is_for_a_check_in_hand_and_in_its_suit():
    spice = mv.UsePower(power="spice", payer=HEARTS)
    table = at_chores("2C", first=sheet(talents=["spice"]))
    table.refuses(0, spice, "power_not_now")
    table.when(0, mv.Roll(), [2]).refuses(0, spice, "power_not_now")
    table.when(0, mv.Declare(goal=SCENARIO, suit=SPADES)).when(0, spice, Calm(9))
    assert the(ev.CheckRolled, table).success


def test_a_reroll_follows_a_failed_action_and_keeps_the_fuel_spent():
    table = act(
        at_actions("2D", "3D", first=sheet(talents=["again"])), SCENARIO, SPADES, 10, spend=2
    )
    rolled = the(ev.CheckRolled, table.when(0, mv.UsePower(power="again", payer=CLUBS), [8]))
    assert (rolled.reroll, rolled.target, rolled.success) == (True, 8, True)
    assert (character(table).stamina, character(table).bonds.clubs) == (10, 2)


def test_a_reroll_may_be_declined_and_a_time_out_declines_it():
    def failed():
        return act(at_actions("2D", "3D", first=sheet(["luck", "nap"])), SCENARIO, SPADES, 10)

    failed().when(0, mv.Done()).then(ev.ActionEnded())
    failed().time_out(0).then(ev.ActionEnded())


def test_r14_a_chore_is_never_rerolled():
    table = at_chores("2C", first=sheet(["luck", "nap"])).when(0, mv.Roll(), [10])
    assert (table.view().step, character(table).bonds.clubs) == (vw.STEP_ACTION, 3)


def test_an_extra_action_comes_in_the_same_turn():
    table = at_actions("2D", "3D", first=sheet(talents=["hurry"]))
    table.when(0, mv.UsePower(power="hurry", payer=CLUBS))
    assert act(table, SCENARIO, SPADES, 2).to_act == [0]
    table.refuses(0, mv.Pass(), "cannot_pass")
    assert act(table, SCENARIO, SPADES, 2).to_act == [1]


def test_an_effect_with_no_suit_takes_the_players_choice():
    table = at_actions("2D", first=sheet(talents=["borrow"]))
    table.refuses(0, mv.UsePower(power="borrow", payer=CLUBS), "no_such_suit")
    table.when(0, mv.UsePower(power="borrow", payer=CLUBS, suit=HEARTS))
    assert character(table).stock == pk.BySuit(hearts=1)
