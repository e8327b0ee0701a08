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
    Calm,
    act,
    at_actions,
    character,
    empty_table,
    every,
    goal,
    on_to,
)


def declared(deed=""):
    table = at_actions("2D", "3D", master=True)
    return table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES, deed=deed))


def succeeded(deed=""):
    return declared(deed).when(0, mv.Judge()).when(1, mv.Roll(), [2])


def correction(quantity, value, seat=1, **more):
    return mv.Correct(quantity=quantity, value=value, seat=seat, **{"reason": "miscounted"} | more)


def test_r1_the_automatic_master_gives_no_modifiers_and_no_fixes():
    table = act(at_actions("2D", "3D"), SCENARIO, SPADES, 2)
    assert not every(ev.ActionJudged | ev.FixOffered, table.history)
    table.refuses(1, mv.Narrate(text="I am the master now"), "not_the_master")


@pytest.mark.parametrize("modifier", range(-2, 3))
def test_the_master_judges_each_action_from_minus_two_to_two_with_a_reason(modifier):
    table = declared().when(0, mv.Judge(modifier=modifier, reason="bold"))
    table.then(ev.ActionJudged(seat=1, modifier=modifier, reason="bold"))
    assert character(table, 1).check.target == 6 + modifier


@pytest.mark.parametrize("modifier", [-3, 3])
def test_a_modifier_goes_no_further(modifier):
    declared().refuses(0, mv.Judge(modifier=modifier), "bad_modifier")


def test_the_master_rules_before_any_fuel_is_spent():
    declared().refuses(1, mv.Roll(), "not_your_turn")


def test_whether_a_deed_is_believable_has_no_bearing_on_what_it_collects():
    table = declared("I cook the sea").when(0, mv.Judge(modifier=-2)).when(1, mv.Roll(), [2])
    assert goal(table, SCENARIO).collected == pk.BySuit(spades=1)


def test_a_fix_is_noted_after_a_success_and_stays_for_the_rest_of_the_game():
    table = succeeded().when(0, mv.NoteFix(text="The oven likes us", reason="it purred"))
    fix = tb.Fix(number=1, seat=1, text="The oven likes us", bonus=1)
    table.then(ev.FixNoted(fix=fix, reason="it purred"), ev.ActionEnded(seat=1))
    assert list(on_to(table, vw.STEP_ENDED).view().fixes) == [fix]


def test_a_fix_with_no_words_is_the_deed():
    assert (
        succeeded("I tame the oven").when(0, mv.NoteFix()).view().fixes[0].text == "I tame the oven"
    )


def test_no_fix_follows_a_failure():
    table = declared().when(0, mv.Judge()).when(1, mv.Roll(), [10])
    table.refuses(0, mv.NoteFix(text="It was fine"), "not_your_turn")


@pytest.mark.parametrize(("allowed", "target"), [(0, 6), (1, 7)])
def test_r13_a_fixs_bonus_counts_only_if_the_master_allows(allowed, target):
    table = succeeded().when(0, mv.NoteFix())
    table.when(2, mv.Declare(goal=SCENARIO, suit=SPADES, fix=1)).when(0, mv.Judge(fix=allowed))
    assert character(table, 2).check.target == target


def test_the_master_narrates_at_any_time_and_it_is_never_a_listed_move():
    table = empty_table(master=True).when(0, mv.Narrate(text="It is raining."))
    table.then(ev.Narrated(text="It is raining."))
    assert (table.view().narration, table.to_act) == (["It is raining."], [1])
    table.refuses(0, mv.Narrate(text=" "), "text_needed")
    table.refuses(0, mv.Narrate(text="x" * 2001), "text_too_long")
    assert {type(move) for move in declared().legal_moves(0)} == {mv.Judge}


def test_no_amount_of_narration_keeps_a_match_from_its_closing():
    table = declared()
    for _ in range(200):
        table.when(0, mv.Narrate(text="x" * 2000))
    table.refuses(0, mv.Narrate(text="x"), "master_said_enough")
    assert on_to(table, vw.STEP_ENDED).outcome


@pytest.mark.parametrize(
    ("quantity", "suit", "was", "read"),
    [
        (tb.QUANTITY_STAMINA, 0, 12, lambda c: c.stamina),
        (tb.QUANTITY_SECRET, 0, 12, lambda c: c.secret),
        (tb.QUANTITY_BOND, HEARTS, 4, lambda c: c.bonds.hearts),
        (tb.QUANTITY_STOCK, HEARTS, 0, lambda c: c.stock.hearts),
        (tb.QUANTITY_ABILITY, HEARTS, 6, lambda c: c.abilities.hearts),
    ],
)
def test_a_correction_is_an_event_with_the_old_number_and_the_reason(quantity, suit, was, read):
    table = at_actions("2D", master=True).when(0, correction(quantity, 2, suit=suit))
    assert table.events[0] == ev.NumberCorrected(
        quantity=quantity, seat=1, suit=suit, was=was, value=2, reason="miscounted"
    )
    assert read(character(table, 1)) == 2


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        (correction(tb.QUANTITY_STAMINA, 5, reason=""), "text_needed"),
        (correction(tb.QUANTITY_STAMINA, -1), "bad_amount"),
        (correction(tb.QUANTITY_BOND, 5, suit=CLUBS), "bad_amount"),
        (correction(tb.QUANTITY_BOND, 1), "no_such_suit"),
        (correction(tb.QUANTITY_STAMINA, 5, seat=0), "no_such_character"),
        (correction(tb.QUANTITY_UNSPECIFIED, 5), "no_such_quantity"),
        (correction(tb.QUANTITY_COLLECTED, 1, goal=9, suit=CLUBS), "no_such_goal"),
        (correction(tb.QUANTITY_COLLECTED, 3, goal=MISSION, suit=CLUBS), "bad_amount"),
    ],
)
def test_a_correction_needs_a_reason_and_a_possible_number(move, rule):
    declared().refuses(0, move, rule)


def test_r20_a_correction_has_the_consequences_that_it_would_in_play():
    table = at_actions("2D", "3D", master=True)
    table.when(0, correction(tb.QUANTITY_COLLECTED, 2, goal=MISSION, suit=CLUBS))
    assert table.events[1:] == [ev.GoalMet(goal=MISSION)]
    table.when(0, correction(tb.QUANTITY_SECRET, 0))
    assert (table.events[1:], table.to_act) == (
        [ev.SuperModeBegan(seat=1), ev.DroppedOut(seat=1)],
        [2],
    )
    table.when(0, correction(tb.QUANTITY_SECRET, 5))
    assert table.events[1:] == [ev.CameBack(seat=1)]
    assert table.when(2, mv.Rest(), Calm()).to_act == [1, 2]


def test_r20_the_verdicts_cant_be_corrected():
    table = on_to(declared(), vw.STEP_EPISODES)
    table.refuses(0, correction(tb.QUANTITY_COLLECTED, 2, goal=MISSION, suit=CLUBS), "wrong_step")


def test_r21_if_the_master_resigns_the_automatic_one_takes_over():
    table = declared().resign(0).then(ev.MasterResigned(), ev.ActionJudged(seat=1, by_default=True))
    table.when(1, mv.Roll(), [2])
    assert act(table, SCENARIO, SPADES, 2).to_act == [1, 2]
    table.refuses(0, mv.Narrate(text="Wait!"), "not_your_turn")
    succeeded().resign(0).then(ev.MasterResigned(), ev.ActionEnded(seat=1))
