import pytest

from kifu.rules import BadOptions
from kifu.testing import given
from kifu_household import GAME
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1.options_pb2 import MASTER_AUTOMATIC, MASTER_SEAT, Options
from tests.support.household import (
    CLUBS,
    HEARTS,
    MISSION,
    PACK,
    SCENARIO,
    act,
    at_actions,
    at_chores,
    character,
    empty_table,
    goal,
    sheet,
    with_moths,
)


def making(**changes):
    fields = {
        "abilities": pk.BySuit(clubs=7, spades=6, hearts=5, diamonds=6),
        "symbols": ["apron", "nap"],
        "talent": "please",
    }
    return mv.MakeCharacter(**fields | changes)


@pytest.mark.parametrize(
    ("master", "seats", "players"),
    [
        (MASTER_AUTOMATIC, 1, [0]),
        (MASTER_AUTOMATIC, 10, range(10)),
        (MASTER_SEAT, 2, [1]),
        (MASTER_SEAT, 11, range(1, 11)),
    ],
)
def test_r1_one_to_ten_characters_choose_at_once_and_a_master_has_none(master, seats, players):
    table = given(GAME, options=Options(master=master), seats=seats).start()
    assert table.to_act == [each.seat for each in table.view().characters] == list(players)


@pytest.mark.parametrize(("master", "seats"), [(MASTER_AUTOMATIC, 11), (MASTER_SEAT, 1)])
def test_r1_no_table_has_none_or_eleven_characters(master, seats):
    with pytest.raises(BadOptions, match="1 to 10 characters"):
        given(GAME, options=Options(master=master), seats=seats)


def test_by_default_the_master_is_automatic_cards_are_on_and_the_pack_is_recorded():
    options = given(GAME).options
    assert (options.master, options.without_cards) == (MASTER_AUTOMATIC, False)
    assert options.pack.title.en == "Number 4, Persimmon Lane"


def test_an_unknown_scenario_is_refused_with_the_known_ones():
    with pytest.raises(BadOptions, match=r"no 'ball'\. It has fair, picnic"):
        empty_table(scenario="ball")


def test_r2_a_new_character_has_twelve_of_each_fuel_and_bond_four_with_each_member():
    table = empty_table(2).when(0, making(name="Io", family=tb.Family(spades="Uncle")))
    made = character(table)
    assert (made.stamina, made.secret, made.sheet.family.spades) == (12, 12, "Uncle")
    assert made.abilities == pk.BySuit(clubs=7, spades=6, hearts=5, diamonds=6)
    assert made.bonds == pk.BySuit(clubs=4, spades=4, hearts=4, diamonds=4)
    assert table.to_act == [1]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"abilities": pk.BySuit(clubs=6, spades=6, hearts=6, diamonds=7)}, "bad_abilities"),
        ({"symbols": ["apron"]}, "bad_picks"),
        ({"symbols": ["apron", "apron"]}, "bad_picks"),
        ({"symbols": ["apron", "nap", "tea"]}, "bad_picks"),
        ({"symbols": ["apron", "sword"]}, "not_in_pack"),
        ({"talent": ""}, "not_in_pack"),
        ({"name": "名" * 65}, "text_too_long"),
    ],
)
def test_r2_a_new_character_deals_24_points_and_picks_two_symbols_and_a_talent(changes, rule):
    empty_table().refuses(0, making(**changes), rule)


def test_a_ready_made_character_can_be_picked_and_renamed():
    table = empty_table(2).when(0, mv.PickCharacter(ready_made="ben", name="Benji"))
    table.then(
        ev.CharacterEntered(sheet=sheet(abilities=(7, 6, 6, 5), name="Benji", ready_made="ben"))
    )
    table.refuses(1, mv.PickCharacter(ready_made="nobody"), "not_in_pack")


def test_a_time_out_takes_a_ready_made_character_that_is_still_free():
    table = empty_table(3).time_out(2).time_out(0)
    assert [each.sheet.ready_made for each in table.view().characters] == ["ben", "", "aki"]


@pytest.mark.parametrize(
    ("gains", "price"),
    [
        ({"abilities": (6, 6, 6, 8)}, 8),
        ({"stamina": 14, "secret": 13}, 3),
        ({"symbols": ["nap", "tea", "apron"]}, 3),
        ({"talents": ["please", "again"]}, 5),
    ],
)
def test_r2_a_brought_sheet_is_checked_against_what_its_experience_could_buy(gains, price):
    table = empty_table(2)
    table.refuses(
        0, mv.BringCharacter(sheet=sheet(experience=price - 1, **gains)), "beyond_experience"
    )
    paid = sheet(experience=price, **gains)
    table.when(0, mv.BringCharacter(sheet=paid)).then(ev.CharacterEntered(sheet=paid))


def test_r2_the_pack_sets_the_prices():
    cheap = pk.Pack()
    cheap.CopyFrom(PACK)
    cheap.prices.ability = 1
    table = empty_table(2, pack=cheap)
    table.when(0, mv.BringCharacter(sheet=sheet(abilities=(5, 6, 6, 8), experience=1)))
    assert character(table).abilities.diamonds == 8


@pytest.mark.parametrize(
    ("flaw", "rule"),
    [
        ({"abilities": (3, 7, 7, 7)}, "bad_abilities"),
        ({"abilities": (4, 6, 6, 7), "stamina": 16}, "bad_abilities"),
        ({"abilities": (5, 6, 6, 9)}, "bad_abilities"),
        ({"stamina": 11, "secret": 13}, "bad_sheet"),
        ({"tasks": [tb.CarriedTask(task="moths", lapses=3)]}, "bad_sheet"),
        ({"tasks": [tb.CarriedTask(task="dragon")]}, "not_in_pack"),
        ({"lost": True}, "character_lost"),
    ],
)
def test_r2_no_experience_buys_an_impossible_sheet(flaw, rule):
    empty_table().refuses(0, mv.BringCharacter(sheet=sheet(experience=99, **flaw)), rule)


def test_after_the_last_character_come_the_scenario_a_mission_each_and_ten_cards_each():
    table = empty_table(2, scenario="").time_out(0)
    table.when(1, mv.BringCharacter(sheet=with_moths()), ["picnic", "soup", "socks", "2C", "9H"])
    table.then(
        ev.CharacterEntered(seat=1, sheet=with_moths()),
        ev.ScenarioAnnounced(scenario="picnic", needs=pk.BySuit(spades=6)),
        ev.MissionDrawn(seat=0, goal=2, mission="soup"),
        ev.MissionDrawn(seat=1, goal=3, mission="socks"),
        ev.TaskBrought(seat=1, goal=4, task="moths"),
        ev.CardsDealt(decks=1),
        ev.PeriodBegan(day=1, period=tb.PERIOD_MORNING),
        ev.CardTurned(seat=0, card=tb.Card(suit=CLUBS, rank=2)),
        ev.CardTurned(seat=1, card=tb.Card(suit=HEARTS, rank=9)),
        ev.ChoreSet(seat=0, suit=CLUBS),
        ev.ChoreSet(seat=1, suit=HEARTS),
    )
    assert [(len(each.cards), each.face_down) for each in table.view().characters] == [(1, 9)] * 2


def test_a_scenario_needs_its_successes_times_the_number_of_characters():
    table = at_chores("2C", "3C", "4C", master=True)
    assert goal(table, SCENARIO).needs == pk.BySuit(clubs=3, spades=6, hearts=3)


def test_r7_missions_are_drawn_with_replacement_and_each_draw_is_its_own_goal():
    table = act(at_actions("2D", "3D"), MISSION, CLUBS, 2)
    missions = table.view().goals[1:]
    assert [(each.id, each.owner, each.collected.clubs) for each in missions] == [
        ("socks", 0, 1),
        ("socks", 1, 0),
    ]
