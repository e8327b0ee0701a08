import pytest

from kifu.rules import Level, SeededChance, Turn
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
