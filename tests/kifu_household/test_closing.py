import pytest

from kifu.rules import Outcome
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.household import (
    CLUBS,
    DIAMONDS,
    MISSION,
    SCENARIO,
    SPADES,
    Calm,
    act,
    at_actions,
    at_chores,
    character,
    every,
    filled,
    goal,
    having,
    on_to,
    sheet,
    until,
    with_moths,
)


def won(table):
    heads = len(table.view().characters)
    return filled(table, SCENARIO, clubs=heads, spades=2 * heads, hearts=heads)


def saved(table, seat=0):
    return character(on_to(table, vw.STEP_ENDED), seat).sheet_to_save


def test_last_deposits_are_for_all_at_once_who_have_stock_to_put_in():
    table = at_actions("2D", "3D", "4D")
    for seat, suit in enumerate((SPADES, DIAMONDS, CLUBS)):
        having(table, seat, tb.QUANTITY_STOCK, 2, suit)
    assert on_to(table, vw.STEP_LAST_DEPOSITS).to_act == [0, 2]
    table.when(2, mv.Done()).when(0, mv.Deposit(goal=SCENARIO, suit=SPADES, count=1))
    assert table.time_out(0, Calm()).events[0] == ev.DepositsFinished(seat=0)
    assert (goal(table, SCENARIO).collected, table.view().step) == (
        pk.BySuit(spades=1),
        vw.STEP_EPISODES,
    )


def test_r6_no_card_is_in_force_at_the_last_deposits():
    table = having(at_actions("2D"), 0, tb.QUANTITY_STOCK, 1, SPADES)
    until(table, lambda view: view.day == 5 and view.step == vw.STEP_ACTION).when(
        0, mv.Rest(), ["KS"]
    )
    deposit = mv.Deposit(goal=SCENARIO, suit=SPADES, count=1)
    on_to(table, vw.STEP_ACTION).refuses(0, deposit, "hectic_day")
    assert on_to(table, vw.STEP_LAST_DEPOSITS).legal_moves(0) == [deposit, mv.Done()]


def test_a_last_deposit_that_starts_super_mode_lets_others_deposit_again():
    table = filled(at_actions("2D", "3D"), SCENARIO, clubs=2, spades=3, hearts=2)
    having(having(table, 0, tb.QUANTITY_STOCK, 1, SPADES), 1, tb.QUANTITY_STOCK, 2, CLUBS)
    on_to(table, vw.STEP_LAST_DEPOSITS).when(1, mv.Done())
    table.when(0, mv.Deposit(goal=SCENARIO, suit=SPADES, count=1))
    assert mv.Deposit(goal=MISSION, suit=CLUBS, count=2) in table.legal_moves(1)


def test_the_closing_is_scenario_missions_tasks_then_episodes_then_experience():
    table = having(at_chores("2S", first=with_moths()), 0, tb.QUANTITY_BOND, 1, SPADES)
    on_to(won(table.when(0, mv.Roll(), [10, "soup"])), vw.STEP_EPISODES)
    assert [event.goal for event in every(ev.GoalJudged, table.events)] == [SCENARIO, MISSION, 4, 3]
    table.refuses(0, mv.TellEpisode(text="x" * 2001), "text_too_long")
    table.when(0, mv.TellEpisode(text="I slept."))
    table.then(ev.EpisodeTold(text="I slept."), ev.ExperienceGained(amount=2), ev.GameEnded())


def test_episodes_are_told_at_once_and_a_time_out_tells_none():
    table = on_to(at_actions("2D", "3D"), vw.STEP_EPISODES)
    assert table.to_act == [0, 1]
    table.time_out(1).then(ev.EpisodeTold(seat=1))


def test_the_table_wins_by_completing_the_scenario_whatever_its_missions():
    table = on_to(won(at_actions("2D", "3D", master=True)), vw.STEP_ENDED)
    assert table.outcome == Outcome.win("scenario_complete", 0, 1, 2)


def test_an_unmet_scenario_is_a_bad_end_for_all_with_a_task_each():
    table = filled(filled(at_actions("2D", "3D"), MISSION, clubs=2), 3, clubs=2)
    on_to(filled(table, SCENARIO, clubs=2, spades=4, hearts=1), vw.STEP_ENDED)
    assert table.outcome == Outcome.all_lose("scenario_failed")
    assert every(ev.TaskGained, table.history) == [
        ev.TaskGained(seat=seat, task="moths", goal=SCENARIO) for seat in (0, 1)
    ]


def test_r19_a_gentle_bad_end_gives_no_task():
    table = filled(at_actions("2D", scenario="picnic"), MISSION, clubs=2)
    assert (list(saved(table).tasks), table.outcome.reason) == ([], "scenario_failed")


def test_an_unmet_mission_gives_its_owner_a_task():
    table = filled(won(at_actions("2D", "3D")), MISSION, clubs=2)
    assert [len(saved(table, seat).tasks) for seat in (0, 1)] == [0, 1]


def test_r7_tasks_are_drawn_with_replacement_and_each_is_its_own_goal():
    twice = saved(at_actions("2D"))
    goals = at_chores("2D", first=twice).view().goals
    assert [(each.number, each.id) for each in goals[2:]] == [(3, "moths"), (4, "moths")]


@pytest.mark.parametrize(
    ("put", "verdict", "left"),
    [
        ({"hearts": 3, "clubs": 1}, tb.VERDICT_MET, []),
        ({"hearts": 2}, tb.VERDICT_KEPT_UP, [0]),
        ({"hearts": 1, "clubs": 1}, tb.VERDICT_UNMET, [1]),
    ],
)
def test_r8_upkeep_is_judged_once_at_the_closing_and_counts_towards_solving(put, verdict, left):
    table = filled(filled(won(at_actions("2D", first=with_moths())), MISSION, clubs=2), 3, **put)
    assert [task.lapses for task in saved(table).tasks] == left
    assert [e.verdict for e in every(ev.GoalJudged, table.history) if e.goal == 3] == [verdict]


def test_r8_a_lapse_adds_one_to_what_solving_needs():
    task = goal(at_chores("2D", first=with_moths(2)), 3)
    assert (task.needs, task.upkeep) == (pk.BySuit(clubs=1, hearts=5), pk.BySuit(hearts=2))


@pytest.mark.parametrize(("lapses", "lost"), [(1, False), (2, True)])
def test_r8_the_third_lapse_loses_the_character(lapses, lost):
    table = at_actions("2D", first=with_moths(lapses))
    assert saved(table).lost == bool(every(ev.CharacterLost, table.history)) == lost


def test_r11_experience_is_one_for_playing_and_one_for_each_goal_met():
    table = won(at_actions("2D", "3D", first=with_moths()))
    filled(filled(table, MISSION, clubs=2), 4, clubs=1, hearts=3)
    assert [saved(table, seat).experience for seat in (0, 1)] == [4, 2]
    assert saved(at_actions("2D", first=sheet(experience=5))).experience == 6


def test_r11_a_player_who_resigned_does_not_win():
    table = won(at_actions("2D", "3D", master=True)).resign(2).resign(0)
    assert on_to(table, vw.STEP_ENDED).outcome == Outcome.win("scenario_complete", 1)


def test_a_sheet_is_ready_to_save_with_the_episodes_and_comes_back_rested():
    table = on_to(act(at_actions("2D"), SCENARIO, SPADES, 2, spend=3), vw.STEP_EPISODES)
    early = character(table).sheet_to_save
    assert early == saved(table)
    back = character(at_chores("2D", first=early))
    assert (back.stamina, back.sheet.experience, len(back.sheet.tasks)) == (12, 1, 2)
