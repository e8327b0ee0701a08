import contextlib

import pytest

from kifu.rules import IllegalMove, Level, SeededChance, Turn
from kifu.rules._rules import fold
from kifu.testing import given
from kifu_household import GAME
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from kifu_household.v1.options_pb2 import MASTER_SEAT, Options
from tests.support.household import (
    CLUBS,
    HEARTS,
    MISSION,
    PACK,
    SCENARIO,
    STOCK,
    Calm,
    at_actions,
    at_chores,
    at_late_night,
    every,
    filled,
    having,
    on_to,
    sheet,
    with_moths,
)

LEVELS = [Level.CASUAL, Level.STRONG]


def choice(table, level, chance=None):
    seat = table.to_act[0]
    return GAME.bot(level)(
        Turn(seat, table.options, table.view(seat), table.legal_moves(seat), chance or Calm())
    )


def played(level, seed, seats=3, **options):
    table, chance = given(GAME, options=Options(**options), seats=seats), SeededChance(b"%d" % seed)
    while not table.outcome:
        table.when(table.to_act[0], choice(table, level, chance), chance)
    return table


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("seats", "options"),
    [
        (1, {}),
        (4, {"master": MASTER_SEAT}),
        (2, {"without_cards": True}),
        (11, {"master": MASTER_SEAT, "pack": PACK}),
    ],
)
def test_bots_play_any_table_to_its_closing(level, seats, options):
    assert played(level, 0, seats, **options).view().step == vw.STEP_ENDED


def test_each_level_wins_more_than_the_one_below():
    random, casual, strong = (
        sum(bool(played(level, seed).outcome.winners) for seed in range(20)) for level in Level
    )
    assert random < casual < strong


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_deposits_its_stock_where_the_scenario_needs_it(level):
    table = having(at_actions("2D"), 0, tb.QUANTITY_STOCK, 1, CLUBS)
    assert choice(table, level) == mv.Deposit(goal=SCENARIO, suit=CLUBS, count=1)


@pytest.mark.parametrize("level", LEVELS)
def test_on_a_hectic_day_a_bot_keeps_stock_for_the_scenario(level):
    table = having(at_actions("JD"), 0, tb.QUANTITY_STOCK, 1, CLUBS)
    assert choice(table, level) == mv.Declare(goal=MISSION, suit=CLUBS)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_with_nothing_open_stocks_up_for_anothers_mission(level):
    table = filled(at_actions("2D", "3D"), SCENARIO, clubs=2, spades=4, hearts=2)
    assert choice(filled(table, MISSION, clubs=2), level) == mv.Declare(goal=STOCK, suit=CLUBS)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("secret", "spends"), [(12, True), (1, False)])
def test_a_bot_spends_fuel_but_never_its_last(level, secret, spends):
    table = having(at_actions("2D", first=sheet(talents=["again"])), 0, tb.QUANTITY_SECRET, secret)
    table.when(0, mv.Declare(goal=SCENARIO, suit=HEARTS))
    assert bool(choice(table, level).spend) == spends


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("bond", "spend"), [(4, 0), (1, 2)])
def test_a_bot_spends_on_a_chore_only_to_save_a_bond(level, bond, spend):
    table = having(at_chores("2H"), 0, tb.QUANTITY_BOND, bond, HEARTS)
    assert choice(table, level) == mv.Roll(spend=spend)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_goes_to_bed_rather_than_drop_out(level):
    table = having(at_late_night("2D", first=sheet(["tea", "kettle"])), 0, tb.QUANTITY_STAMINA, 2)
    assert choice(table, level) == mv.Rest()


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_keeps_up_a_task_that_would_lose_its_character(level):
    assert choice(at_actions("2D", first=with_moths(2)), level) == mv.Declare(goal=3, suit=HEARTS)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_as_master_gives_reasons_notes_fixes_and_allows_them(level):
    history = played(level, 1, 4, master=MASTER_SEAT).history
    rulings = every(ev.ActionJudged, history)
    assert all(ruling.reason for ruling in rulings)
    assert any(ruling.fix for ruling in rulings)


# A bot that stands in finds whatever a person left.


def veterans_sheet(pack, chance, version):
    def some(items, least, most):
        left = [item.id for item in items]
        return [
            left.pop(chance.below(len(left))) for _ in range(chance.pick(range(least, most + 1)))
        ]

    deals = [(5, 6, 6, 7), (8, 8, 8, 8), *[(4, 8, 4, 8), (8, 4, 8, 4)] * (version - 1)]
    tasks = [tb.CarriedTask(task=task, lapses=chance.below(3)) for task in some(pack.tasks, 0, 2)]
    picks = some(pack.symbols, 2, 6), some(pack.talents, 1, 3)
    return sheet(
        *picks, chance.pick(deals), tasks=tasks, experience=999, stamina=chance.pick([12, 20])
    )


def meddle(table, chance):
    """The master corrects some number, or sets a modifier, if the rules let them."""
    seat, number = chance.roll(2), chance.pick([0, 0, 1, 2, 4])
    numbers = {"quantity": chance.roll(6), "goal": chance.roll(3), "suit": chance.roll(4)}
    correction = mv.Correct(seat=seat, value=number, reason="whim", **numbers)
    move = chance.pick(
        [correction, correction, mv.SetChoreModifier(seat=seat, modifier=number - 2)]
    )
    with contextlib.suppress(IllegalMove):
        table.when(0, move, chance)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("seed", range(8))
def test_every_level_has_a_good_move_in_any_position_that_people_reach(seed, version):
    options = Options(master=MASTER_SEAT, without_cards=seed % 4 == 3, pack=[None, PACK][seed % 2])
    table, chance = (
        given(GAME, options=options, seats=3, version=version),
        SeededChance(b"%d" % seed),
    )
    rules = GAME.rules_of(version)
    for seat in (1, 2):
        brought = veterans_sheet(table.options.pack, chance, version)
        table.when(seat, mv.BringCharacter(sheet=brought), chance)
    while not table.outcome:
        seat = table.to_act[0]
        for level in Level:
            fold(
                rules,
                table.state,
                rules.decide(table.state, seat, choice(table, level, chance), chance),
            )
        table.when(seat, choice(table, chance.pick(list(Level)), chance), chance)
        if not table.outcome and chance.roll(4) == 1:
            meddle(table, chance)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_finishes_an_action_whose_goal_was_filled_meanwhile(level):
    table = at_actions("2D", master=True).when(1, mv.Declare(goal=MISSION, suit=CLUBS))
    filling = mv.Correct(
        quantity=tb.QUANTITY_COLLECTED, goal=MISSION, suit=CLUBS, value=2, reason="!"
    )
    table.when(0, mv.Judge()).when(0, filling)
    assert isinstance(choice(table, level), mv.Roll | mv.UsePower)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_as_master_lifts_the_modifiers_that_a_person_left_and_then_rules(level):
    table = at_actions("2D", master=True).when(0, mv.SetChoreModifier(seat=1, modifier=-2))
    table.when(1, mv.Declare(goal=MISSION, suit=CLUBS)).when(0, choice(table, level))
    assert table.view().characters[0].chore_modifier == 0
    assert isinstance(choice(table, level), mv.Judge)
    assert choice(on_to(table, vw.STEP_EPISODES), level) == mv.TellEpisode()


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_plays_to_the_strengths_of_a_character_that_a_person_made(level):
    table = at_actions("2D", first=sheet(abilities=(4, 4, 8, 8)))
    assert choice(table, level) == mv.Declare(goal=SCENARIO, suit=HEARTS)
