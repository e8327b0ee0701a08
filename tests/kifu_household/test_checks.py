import pytest

from kifu_household import GAME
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
    Calm,
    act,
    at_actions,
    at_chores,
    character,
    every,
    filled,
    goal,
    having,
    sheet,
    the,
)


def test_the_target_is_the_sum_of_every_term_and_the_event_shows_them_all():
    table = at_actions("joker 2H", "3D", master=True, first=sheet(["apron", "dandy"]))
    table.state = GAME.latest_rules.evolve(
        table.state, ev.FixNoted(fix=tb.Fix(number=1, seat=2, bonus=1))
    )
    table.state = GAME.latest_rules.evolve(table.state, ev.ChoreDone(seat=1, suit=CLUBS))
    table.when(1, mv.Pass()).when(2, mv.Rest())
    table.when(1, mv.Declare(goal=SCENARIO, suit=CLUBS)).when(0, mv.Judge(modifier=-2, fix=1))
    table.when(1, mv.Roll(spend=3), [8])
    terms = tb.Terms(
        ability=5, fuel=3, modifier=-2, symbols=3, fix=1, card=1, passed=-1, effects=-2
    )
    assert the(ev.CheckRolled, table) == ev.CheckRolled(
        seat=1, suit=CLUBS, terms=terms, target=8, dice=[8], success=True, collected=1
    )


@pytest.mark.parametrize("die", range(2, 10))
def test_two_to_nine_succeed_if_at_most_the_target(die):
    rolled = the(ev.CheckRolled, act(at_actions("2D"), SCENARIO, SPADES, die))
    assert (rolled.target, rolled.success) == (6, die <= 6)


def test_a_ten_fails_whatever_the_target():
    rolled = the(ev.CheckRolled, act(at_actions("2D"), SCENARIO, SPADES, 10, spend=6))
    assert (rolled.target, rolled.success, rolled.collected) == (12, False, 0)


def test_a_one_succeeds_whatever_the_target():
    table = having(at_actions("2D", master=True), 1, tb.QUANTITY_ABILITY, 1, SPADES)
    table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES)).when(0, mv.Judge(modifier=-2))
    rolled = the(ev.CheckRolled, table.when(1, mv.Roll(), [1, 5]))
    assert (rolled.target, rolled.success) == (-1, True)


def test_r5_an_actions_single_one_collects_two():
    table = act(at_actions("2D"), SCENARIO, SPADES, 1, 10)
    assert goal(table, SCENARIO).collected == pk.BySuit(spades=2)


def test_a_rush_adds_one_for_each_further_one_in_an_unbroken_run():
    table = at_actions("2D", "3D").when(0, mv.Declare(goal=SCENARIO, suit=SPADES))
    rolled = the(ev.CheckRolled, table.when(0, mv.Roll(), [1, 1, 1, 2]))
    assert (list(rolled.dice), rolled.collected) == ([1, 1, 1, 2], 4)


@pytest.mark.parametrize(
    ("suit", "left"),
    [(CLUBS, (10, 12)), (SPADES, (10, 12)), (HEARTS, (12, 10)), (DIAMONDS, (12, 10))],
)
def test_stamina_fuels_clubs_and_spades_and_secret_hearts_and_diamonds(suit, left):
    actor = character(act(at_actions("2C", "3C"), STOCK, suit, 10, spend=2))
    assert (actor.stamina, actor.secret) == left


def test_r3_you_pay_first_and_only_what_you_hold():
    table = at_chores("2C", "3C")
    table.refuses(0, mv.Roll(spend=13), "not_enough_fuel")
    table.refuses(0, mv.Roll(spend=-1), "bad_amount")
    paid, rolled, _ = table.when(0, mv.Roll(spend=2), [7]).events
    assert (paid.change, paid.value, rolled.target) == (-2, 10, 7)


def test_r4_a_character_who_reaches_zero_finishes_the_check_and_is_then_out():
    table = act(at_actions("2D", "3D"), SCENARIO, HEARTS, 9, spend=12)
    assert goal(table, SCENARIO).collected.hearts == 1
    assert table.events[-1] == ev.DroppedOut(seat=0)
    table.when(1, mv.Rest(), ["4C"])
    assert table.to_act == [1]


def test_r4_with_everyone_out_the_verdicts_follow_and_judge_their_goals():
    table = act(filled(at_actions("2D"), MISSION, clubs=1), MISSION, CLUBS, 2, spend=12)
    assert every(ev.GoalJudged, table.events) == [
        ev.GoalJudged(goal=SCENARIO, verdict=tb.VERDICT_UNMET),
        ev.GoalJudged(goal=MISSION, verdict=tb.VERDICT_MET),
    ]
    assert (table.view().step, table.to_act) == (vw.STEP_EPISODES, [0])


def test_r17_nobody_is_asked_to_spend_when_nothing_could_help():
    table = at_actions("2C", "3C", first=sheet(["apron", "dandy"]))
    table.when(0, mv.Declare(goal=SCENARIO, suit=CLUBS), [9])
    assert the(ev.CheckRolled, table).target == 9


def test_the_view_gives_the_chance_of_success_before_a_roll():
    table = having(at_actions("2D", master=True), 1, tb.QUANTITY_STAMINA, 2)
    assert character(table, 1).action_tenths == pk.BySuit(clubs=5, spades=6, hearts=6, diamonds=8)
    table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES))
    assert character(table, 1).check.tenths_by_modifier == [4, 5, 6, 7, 8]
    check = character(table.when(0, mv.Judge(modifier=-1)), 1).check
    assert (check.target, check.tenths, check.tenths_by_spend) == (5, 5, [5, 6, 7])
    assert every(mv.Roll, table.legal_moves(1)) == [mv.Roll(spend=n) for n in range(3)]


@pytest.mark.parametrize("modifier", [-2, 2])
@pytest.mark.parametrize("ability", [0, 5, 10])
def test_the_chance_shown_is_the_share_of_faces_that_succeed(ability, modifier):
    successes = 0
    for die in range(1, 11):
        table = having(at_actions("2D", master=True), 1, tb.QUANTITY_ABILITY, ability, SPADES)
        table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES))
        shown = character(table, 1).check.tenths_by_modifier[modifier + 2]
        table.when(0, mv.Judge(modifier=modifier), Calm(die))
        if table.to_act == [1] and table.view().step == vw.STEP_SPENDING:
            table.when(1, mv.Roll(), Calm(die))
        successes += the(ev.CheckRolled, table).success
    assert successes == shown
