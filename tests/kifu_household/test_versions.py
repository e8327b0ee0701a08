"""Where the two versions of the rules differ."""

import json
from itertools import product
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from typer.testing import CliRunner

from kifu.rules import BadOptions, IllegalMove
from kifu.testing import given
from kifu_household import GAME
from kifu_household._files import parse_pack
from kifu_household.commands import app
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from kifu_household.v1.options_pb2 import Options
from tests.support.household import (
    CLUBS,
    PACK_FILE,
    SCENARIO,
    SPADES,
    Calm,
    at_actions,
    at_chores,
    character,
    empty_table,
    every,
    having,
    on_to,
    sheet,
    the,
)

RELEASED_RECORD = Path(__file__).parents[1] / "fixtures" / "records" / "household-1.json"


def released_options():
    found = json.loads(RELEASED_RECORD.read_bytes())["options"]
    return ParseDict(found, Options())


def accepted_deals(version):
    rules, table = GAME.rules_of(version), empty_table(2, version=version)
    for deal in product(range(3, 10), repeat=4):
        abilities = sheet(abilities=deal).abilities
        move = mv.MakeCharacter(abilities=abilities, symbols=["nap", "tea"], talent="please")
        try:
            next(rules.decide(table.state, 0, move, Calm()))
        except IllegalMove as refusal:
            assert refusal.rule == "bad_abilities"
        else:
            yield deal


def test_r2_a_new_character_deals_24_points_from_4_to_8():
    wanted = [deal for deal in product(range(4, 9), repeat=4) if sum(deal) == 24]
    assert list(accepted_deals(2)) == wanted


def test_r2_in_version_one_it_deals_5_6_6_and_7():
    deals = list(accepted_deals(1))
    assert len(deals) == 12 and all(sorted(deal) == [5, 6, 6, 7] for deal in deals)


def test_r2_only_version_two_takes_a_sheet_with_a_4():
    move = mv.BringCharacter(sheet=sheet(abilities=(4, 5, 8, 8), experience=4))
    empty_table(2, version=1).refuses(0, move, "bad_abilities")
    assert character(empty_table(2).when(0, move)).abilities.clubs == 4


def test_the_starter_scenarios_ask_for_all_four_suits():
    scenarios = given(GAME).options.pack.scenarios
    assert all(len(scenario.needs.ListFields()) == 4 for scenario in scenarios)


def test_version_one_keeps_the_released_starter_pack():
    assert given(GAME, version=1).options.pack == released_options().pack


def test_the_released_pack_and_a_sheet_from_it_play_under_version_two():
    options = released_options()
    before = on_to(given(GAME, options=options, seats=1, version=1), vw.STEP_ENDED)
    saved = character(before).sheet_to_save
    table = given(GAME, options=options, seats=1).when(0, mv.BringCharacter(sheet=saved), Calm())
    assert character(table).sheet == saved and saved.tasks
    assert on_to(table, vw.STEP_ENDED).outcome


def test_a_pack_with_a_wider_character_is_only_for_version_two(tmp_path):
    text, file = PACK_FILE.read_text("utf-8"), tmp_path / "pack.json"
    pack = parse_pack(text)
    pack.characters[1].abilities.CopyFrom(sheet(abilities=(8, 8, 4, 4)).abilities)
    file.write_text(json.dumps(MessageToDict(pack)))
    for path, versions in ((PACK_FILE, [1, 2]), (file, [2])):
        checked = CliRunner().invoke(app, ["check", str(path), "--json"])
        assert json.loads(checked.output)["rulesVersions"] == versions
    assert "version 2 of the rules" in CliRunner().invoke(app, ["check", str(file)]).output
    assert empty_table(pack=pack).to_act == [0]
    with pytest.raises(BadOptions, match="must be 5, 6, 6 and 7"):
        empty_table(pack=pack, version=1)


def chore_modifiers(table):
    return [each.check.terms.modifier for each in table.view().characters]


def next_chores(table):
    return on_to(on_to(table, vw.STEP_ACTION), vw.STEP_CHORE)


def test_r22_a_modifier_set_before_the_first_chore_counts_in_its_roll():
    table = empty_table(master=True).when(0, mv.SetChoreModifier(modifier=-2, reason="rain"))
    table.then(ev.ChoreModifierSet(modifier=-2, reason="rain"))
    table.when(1, mv.BringCharacter(sheet=sheet()), ["socks", "2S"])
    assert table.to_act == [1]
    rolled = the(ev.CheckRolled, table.when(1, mv.Roll(), [5]))
    assert (rolled.terms.modifier, rolled.target, rolled.success) == (-2, 4, False)


def test_r22_it_spares_the_chore_in_hand_and_then_stands_until_it_is_set_again():
    table = at_chores("2D", "3D", master=True).when(0, mv.SetChoreModifier(modifier=1))
    table.when(0, mv.SetChoreModifier(seat=2, modifier=-1))
    assert chore_modifiers(table) == [0, 0]
    assert chore_modifiers(next_chores(table)) == chore_modifiers(next_chores(table)) == [1, -1]
    assert chore_modifiers(next_chores(table.when(0, mv.SetChoreModifier()))) == [0, 0]


def test_r22_it_does_not_touch_actions():
    table = at_actions("2D", master=True).when(0, mv.SetChoreModifier(modifier=2))
    table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES)).when(0, mv.Judge())
    assert character(table, 1).check.target == 6


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"modifier": 3}, "bad_modifier"),
        ({"modifier": 1, "seat": 0}, "no_such_character"),
        ({"modifier": 1, "seat": 2}, "no_such_character"),
        ({"modifier": 1, "reason": "x" * 501}, "text_too_long"),
    ],
)
def test_r22_it_needs_a_character_and_a_possible_number(fields, rule):
    at_actions("2D", master=True).refuses(0, mv.SetChoreModifier(**fields), rule)


def test_r22_it_is_the_masters_before_the_closing_and_not_in_version_one():
    move = mv.SetChoreModifier(modifier=1)
    at_actions("2D", master=True).refuses(1, move, "not_the_master")
    on_to(at_actions("2D", master=True), vw.STEP_EPISODES).refuses(0, move, "wrong_step")
    at_actions("2D", master=True, version=1).refuses(0, move, "no_chore_modifiers")


def test_r22_a_master_who_has_said_enough_can_still_lift_the_modifiers_once():
    table = at_actions("2D", master=True).when(0, mv.SetChoreModifier(modifier=-2))
    for _ in range(1499):
        table.when(0, mv.Narrate(text="x"))
    table.refuses(0, mv.SetChoreModifier(modifier=1), "master_said_enough")
    table.when(0, mv.SetChoreModifier()).refuses(0, mv.SetChoreModifier(), "master_said_enough")


def test_r23_the_ending_waits_for_the_masters_closing_narration():
    table = on_to(at_actions("2D", master=True), vw.STEP_EPISODES).when(1, mv.TellEpisode())
    assert (table.to_act, table.legal_moves(0)) == ([0], [mv.TellEpisode()])
    table.when(0, mv.TellEpisode(text="The kettle sings."))
    assert table.outcome and table.view().narration == ["The kettle sings."]
    assert not character(table, 1).episode


def test_r23_in_version_one_it_does_not():
    assert on_to(at_actions("2D", master=True, version=1), vw.STEP_EPISODES).to_act == [1]


def test_r15_a_power_that_could_gain_nothing_is_neither_offered_nor_spent():
    nap, table = mv.UsePower(power="nap"), at_actions("2D")
    assert not every(mv.UsePower, table.legal_moves(0))
    table.refuses(0, nap, "power_wasted")
    assert every(mv.UsePower, having(table, 0, tb.QUANTITY_STAMINA, 11).legal_moves(0)) == [nap]
    at_actions("2D", version=1).when(0, nap).then(ev.PowerUsed(power="nap"))


def test_r15_a_bond_is_raised_only_where_it_is_not_full():
    table = given(GAME, options=Options(without_cards=True), seats=1)
    on_to(table.when(0, mv.PickCharacter(ready_made="suzu"), Calm()), vw.STEP_ACTION)
    having(table, 0, tb.QUANTITY_BOND, 2, CLUBS)
    assert {use.suit for use in every(mv.UsePower, table.legal_moves(0))} == {CLUBS}
