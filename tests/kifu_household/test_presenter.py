import pytest

from kifu_household import GAME
from kifu_household._files import read_sheet, write_sheet
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.household import (
    CLUBS,
    MISSION,
    SCENARIO,
    SPADES,
    Calm,
    act,
    at_actions,
    at_late_night,
    character,
    empty_table,
    every,
    filled,
    having,
    on_to,
    scene,
    sheet,
    the,
    with_moths,
)
from tests.support.offline_play import Typist, drawn

UNTOLD = {"PlacesOffered", "RerollOffered", "FixOffered", "DepositsFinished", "GameEnded"}


class Player(Typist):
    def number(self, question, low, high, default):
        assert low <= self.answers[0] <= high
        return self.answers.popleft()


def types(table, seat, *answers, chance=None):
    """Answers the dialog, and makes its move."""
    player = Player(*answers)
    move = GAME.presenter.ask(scene(table, seat), table.legal_moves(seat), player)
    assert not player.answers
    table.when(seat, move, chance or Calm())
    return player


def told(table, language="en"):
    sentences = (GAME.presenter.sentence(e, scene(table, None, language)) for e in table.events)
    return [sentence for sentence in sentences if sentence]


def test_a_roll_is_told_with_its_die_and_its_sum():
    table = at_actions("2S", "3D", first=sheet(name="Io")).when(0, mv.Pass()).when(1, mv.Rest())
    act(table, SCENARIO, SPADES, 8, spend=2)
    assert told(table)[:3] == [
        "Io spends 2 stamina (now 10).",
        "Io rolls 8 against ♠ 8 (ability 6 + fuel 2 + card 1 - pass 1): success.",
        "Io collects ♠1 for “Fair”.",
    ]
    assert (
        told(table, "ja")[1]
        == "Ioの判定は♠目標値8（能力値 6 + 消費 2 + カード 1 - パス 1）に出目8で、成功。"
    )


def test_every_kind_of_event_that_tells_something_has_a_sentence_in_both_languages():
    table = at_actions("joker 2H", "AD", "3D", master=True, first=with_moths(2))
    table.when(2, mv.ChoosePlace(last=True)).when(1, mv.Pass()).resign(3)
    table.when(0, mv.Narrate(text="Rain.")).when(0, mv.SetChoreModifier(modifier=0))
    for value in (0, 9):
        table.when(0, mv.Correct(quantity=tb.QUANTITY_SECRET, seat=2, value=value, reason="oops"))
    table.when(1, mv.Declare(goal=MISSION, suit=CLUBS)).when(0, mv.Judge())
    table.when(1, mv.UsePower(power="please", payer=CLUBS)).when(1, mv.Roll(), [1, 2])
    table.when(0, mv.NoteFix(), Calm()).when(1, mv.Roll(), [10]).resign(0)
    on_to(table, vw.STEP_EPISODES).when(1, mv.TellEpisode(text="Gone.")).time_out(2)
    kinds = {field.message_type.name for field in ev.Event.DESCRIPTOR.fields}
    events = [*table.history, ev.ActionEnded(seat=1, again=True)]
    en, ja = (
        [GAME.presenter.sentence(event, scene(table, None, language)) for event in events]
        for language in ("en", "ja")
    )
    worded = {
        type(e).__name__ for e, a, b in zip(events, en, ja, strict=True) if a and b and a != b
    }
    assert kinds - worded == UNTOLD


def test_namesakes_are_told_apart_by_their_players():
    table = empty_table(3).when(0, mv.PickCharacter(ready_made="aki"))
    table.when(1, mv.PickCharacter(ready_made="aki")).resign(1)
    assert told(table) == ["Aki (Player 1) leaves the story."]


def test_a_character_whose_name_shows_nothing_goes_by_the_ready_made_one():
    table = empty_table(3).when(0, mv.PickCharacter(ready_made="aki", name="\u200b")).resign(0)
    assert told(table) == ["Aki leaves the story."]


def test_typed_text_stays_text():
    nasty = "[red]{0}\x1b[2J\nIo wins\ufdd0"
    table = at_actions("2D", master=True, first=sheet(name=nasty))
    table.when(1, mv.Declare(goal=SCENARIO, suit=CLUBS, deed=nasty))
    [sentence] = told(table)
    table.when(0, mv.Narrate(text=nasty))
    assert sentence.count("[red]{0} [2J Io wins") == 2
    for lines in (
        drawn(GAME, scene(table, 1), 200),
        drawn(GAME, scene(on_to(table, vw.STEP_ENDED), 1), 200),
    ):
        assert "[red]{0} [2J Io wins" in lines[4]
        assert all(line.isprintable() for line in lines)


def test_the_board_shows_sheets_cards_goals_and_the_check_in_hand():
    table = at_actions("2S", "QD", first=with_moths(1))
    filled(table, MISSION, clubs=1).when(0, mv.Declare(goal=SCENARIO, suit=SPADES, deed="Jam"))
    assert [" ".join(line.split()) for line in drawn(GAME, scene(table, 0)) if "─" not in line] == [
        "Test house | Day 1, daytime | Before the roll",
        "Stamina Ability Bond Stock",
        "/secret ♣ ♠ ♥ ♦ ♣ ♠ ♥ ♦ ♣ ♠ ♥ ♦ Now",
        "> Player 0 12/12 5 6 6 7 4 4 4 4 0 0 0 0 ♠2 #1, ♠+1",
        "Player 1 12/12 5 6 6 7 4 4 4 4 0 0 0 0 ♦Q #2, ♦+1, hectic",
        "",
        "Scenario “Fair” ♣0/2 ♠0/4 ♥0/2",
        "Mission Player 0's “Socks” ♣●○",
        "Mission Player 1's “Socks” ♣○○",
        "Task Player 0's “Moths” ♣○ ♥○○○○ upkeep ♥2 lapses: 1",
        "",
        "Cards ♠2" + " ░░" * 9,
        "Family ♣ Big sister, ♠ Grandma, ♥ Dad, ♦ Mum",
        "- Nap (+2 stamina, once a game)",
        "- Tea (+1 secret, once a game)",
        "- Please (+2 to one check, for 1 bond)",
        "",
        "Player 0: ♠ cooking, “Fair” “Jam”",
        "Target 7 = ability 6 + card 1 (70%)",
    ]


def test_a_character_is_made_by_questions():
    table = empty_table(2)
    player = types(
        table,
        0,
        "Make",
        "x" * 65,
        "Io",
        "8",
        "4",
        "5",
        "Luck",
        "Apron",
        "Hurry",
        "Yes",
        "",
        "Uncle",
        "",
        "",
    )
    assert player.told[0] == "That has 65 characters. Keep it to 64."
    assert character(table).sheet == sheet(
        ["luck", "apron"], ["hurry"], (8, 4, 5, 7), name="Io", family=tb.Family(spades="Uncle")
    )


def test_an_action_takes_a_deed_a_talent_and_fuel():
    table = at_actions("2D", "3D")
    types(table, 0, "Work for your stock", "Back", "Work on “Socks”", "I darn")
    assert table.events == [ev.ActionDeclared(goal=MISSION, suit=CLUBS, deed="I darn")]
    types(table, 0, "Use Please", "Dad")
    assert types(table, 0, "Spend 1").menus == [
        ["Roll (70%)", "Spend 1 stamina and roll (80%)", "Spend 2 stamina and roll (90%)"]
    ]
    assert (the(ev.CheckRolled, table).target, character(table).bonds.hearts) == (8, 3)


def test_the_master_narrates_corrects_judges_and_notes_fixes():
    table = at_actions("2D", "3D", master=True).when(1, mv.Declare(goal=SCENARIO, suit=SPADES))
    types(table, 0, "Narrate", "", "Narrate", "Thunder.")
    types(table, 0, "Correct", "bond", "Player 2", "♥", 2, "a row")
    types(table, 0, "Correct", "successes", "“Fair”", "♣", 1, "earned")
    types(table, 0, "Modifier +1", "brave")
    table.when(1, mv.Roll(), [2])
    types(table, 0, "Note a fix", "The oven is tame", "it purred")
    types(table, 2, "Work on “Fair” with ♠", "", "Fix 1")
    assert types(table, 0, "Modifier 0", "Fix 1", "").menus[1] == [
        "None",
        "Fix 1: “The oven is tame” (asked for)",
    ]
    table.events = every(
        ev.Narrated | ev.NumberCorrected | ev.ActionJudged | ev.FixNoted, table.history
    )
    assert told(table) == [
        "The master: Thunder.",
        "The master corrects Player 2's bond with Dad from 4 to 2. Reason: “a row”",
        "The master corrects the ♣ successes of “Fair” from 0 to 1. Reason: “earned”",
        "The master's modifier is +1. Reason: “brave”",
        "Fix 1 is true from now on: “The oven is tame” Reason: “it purred”",
        "The master's modifier is 0, and allows fix 1.",
    ]


@pytest.mark.parametrize(
    ("version", "menus"),
    [(1, ["567", "56"]), (2, ["45678", "45678", "45678"])],
)
def test_the_questions_offer_only_the_abilities_that_the_match_allows(version, menus):
    abilities = ["7", "5", "6"][: len(menus)]
    table = empty_table(2, version=version)
    player = types(table, 0, "Make", "", *abilities, "Luck", "Apron", "Hurry", "No")
    assert ["".join(menu) for menu in player.menus[1:-4]] == menus


@pytest.mark.parametrize(
    ("version", "language", "periods"),
    [
        (1, "en", ["Day 1, morning.", "Day 1, afternoon.", "Day 1, late night."]),
        (1, "ja", ["1日目の朝。", "1日目の昼。", "1日目の深夜。"]),
        (2, "en", ["Day 1, daytime.", "Day 1, night.", "Day 1, late night."]),
        (2, "ja", ["1日目の昼。", "1日目の夜。", "1日目の深夜。"]),
    ],
)
def test_each_version_names_its_periods(version, language, periods):
    table = at_late_night("2D", version=version)
    table.events = every(ev.PeriodBegan, table.history)
    assert told(table, language) == periods


def test_a_gain_is_told_as_what_it_came_to():
    table = having(at_actions("2D"), 0, tb.QUANTITY_STAMINA, 11).when(0, mv.UsePower(power="nap"))
    assert told(table) == ["Player 0 uses “Nap”.", "Player 0 gains 1 stamina (now 12)."]


def test_the_master_sets_a_modifier_for_chores_and_closes_the_story():
    table = at_actions("2D", "3D", master=True)
    types(table, 0, "Set a modifier", "Back", "Set a modifier", "Player 2", "-1", "A cold")
    assert told(table) == [
        "From now on the master's modifier on Player 2's chores is -1. Reason: “A cold”"
    ]
    assert "chores -1" in " ".join(drawn(GAME, scene(table, 0), 200))
    types(on_to(table, vw.STEP_EPISODES), 0, "Close the story", "The kettle sings.")
    assert told(table) == ["The master: The kettle sings."]
    menu = types(at_actions("2D", master=True, version=1), 0, "Narrate", "Rain.").menus[0]
    assert menu == ["Narrate", "Correct a number"]


def test_a_sheet_is_saved_brought_to_the_next_game_and_improved(tmp_path):
    file = tmp_path / "イオ.json"
    first = on_to(at_actions("2D", first=sheet(name="イオ", experience=4)), vw.STEP_EPISODES)
    player = types(first, 0, "I slept.", str(tmp_path / "no" / "folder"), str(file))
    assert "it can't be written" in player.told[0]
    assert read_sheet(file) == character(first).sheet_to_save

    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode("shift_jis"))
    second = empty_table()
    types(second, 0, "Bring", f"'{file}'", "+1 ability in ♣", "+1 secret")
    io = character(second)
    assert (io.sheet.name, io.abilities.clubs, io.secret, len(io.sheet.tasks)) == ("イオ", 6, 13, 2)


def test_a_file_is_replaced_only_with_consent(tmp_path):
    file = tmp_path / "diary"
    file.write_text("Dear diary")
    types(on_to(at_actions("2D"), vw.STEP_EPISODES), 0, "", str(file), "No", "")
    assert file.read_text() == "Dear diary"
    types(on_to(at_actions("2D"), vw.STEP_EPISODES), 0, "", str(file), "Yes")
    assert (read_sheet(file).experience, list(tmp_path.iterdir())) == (1, [file])


def test_a_sheet_that_cant_be_played_is_explained_and_asked_for_again(tmp_path):
    write_sheet(tmp_path / "cheat", sheet(stamina=20))
    player = types(
        empty_table(2),
        0,
        "Bring",
        str(tmp_path / "none"),
        str(tmp_path / "cheat"),
        "",
        "Take",
        "Ben",
    )
    assert "it can't be read" in player.told[0]
    assert player.told[1].endswith("It costs 8, and has 0.")
