"""Household's board keeps what is typed, shows what is true, fits, and teaches itself."""

import json
import re
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict
from playwright.sync_api import expect

from kifu_household._files import starter_pack
from kifu_household.rules import pack_mistakes
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from tests.support.api import ok
from tests.support.browser import (
    LANDSCAPE,
    REFUSED,
    SMALL,
    barriers,
    button,
    fits_the_screen,
    has_ended,
    reach,
)
from tests.support.household import (
    HEARTS,
    MISSION,
    SCENARIO,
    SPADES,
    Calm,
    at_actions,
    at_chores,
    at_late_night,
    empty_table,
    filled,
    having,
    on_to,
    sheet,
)
from tests.support.household_page import Board, events, give, now, send

MASTER = {"master": "MASTER_SEAT", "withoutCards": True, "scenario": "great_aunt"}


@pytest.fixture
def board(site, browser):
    return Board(browser.visit(site.url))


def move(table, seat, **made):
    return ok(table.players[seat].command(table.id, "moves", move=made))


def play_until(table, step):
    """Makes the first legal moves."""
    while (turn := table.turn())[1]["view"]["step"] != step:
        ok(turn[0].command(table.id, "moves", move=turn[1]["legalMoves"][0]))
    return turn[1]


def declared(**options):
    table = at_actions("2D", "3D", master=True, **options)
    return table.when(1, mv.Declare(goal=SCENARIO, suit=SPADES))


# What is typed is kept, and what was chosen for one step stays in it.


def test_the_master_closes_the_story_with_what_they_were_typing(site, browser):
    table = site.table("household", options=MASTER)
    master = browser.sit(table.players[0], table.id)
    master.get_by_text("A modifier for chores").click()
    master.locator(".hh-desk").get_by_role("radio", name="−2").check()
    send(master, button(master, "Set the modifier"))
    move(table, 1, pickCharacter={"readyMade": "koharu"})
    expect(master.locator(".hh-sheet")).to_contain_text("Chores −2")
    assert table.turn()[1]["view"]["characters"][0]["check"]["terms"]["modifier"] == -2

    master.get_by_label("Tell the story").fill("And the kettle sang.")
    move(table, 0, correct={"quantity": "QUANTITY_SECRET", "seat": 1, "value": 0, "reason": "!"})
    play_until(table, "STEP_EPISODES")
    move(table, 1, tellEpisode={})
    expect(master.get_by_label("Your closing narration")).to_have_value("And the kettle sang.")
    send(master, button(master, "Close the story"))

    assert has_ended(master)
    assert events(site.stranger, table.id, "narrated") == [{"text": "And the kettle sang."}]
    expect(master.locator(".hh-spoken")).to_contain_text("And the kettle sang.")
    expect(master.locator(".hh-unsent")).to_have_count(0)


def test_narration_that_the_end_overtook_stays_on_the_screen(board):
    table = on_to(declared(version=1), vw.STEP_EPISODES)
    page = board.show(table, 0)
    page.get_by_label("Tell the story").fill("And the kettle sang.")
    board.show(on_to(table, vw.STEP_ENDED), 0)
    expect(page.locator(".hh-unsent")).to_contain_text("And the kettle sang.")


def test_a_ruling_that_timed_out_is_not_offered_for_the_next_player(board):
    table = declared()
    page = board.show(table, 0)
    page.get_by_role("radio", name="−2").check()
    page.get_by_label("Why?").fill("Absurd")
    board.show(table.when(0, mv.Narrate(text="Hm.")), 0)
    expect(page.get_by_label("Why?")).to_have_value("Absurd")

    table.time_out(0).when(1, mv.Roll(), [10]).when(2, mv.Declare(goal=SCENARIO, suit=SPADES))
    board.show(table, 0)
    expect(page.get_by_label("Why?")).to_have_value("")
    button(page, "Give the ruling").click()
    assert board.played() == [{"judge": {"modifier": 0, "fix": 0, "reason": ""}}]


def test_what_was_to_be_spent_on_one_check_is_not_spent_on_the_next(board):
    table = at_chores("2C")
    page = board.show(table, 0)
    page.get_by_role("radio", name="Spend 2").check()
    board.show(table.time_out(0, Calm()).when(0, mv.Declare(goal=SCENARIO, suit=SPADES)), 0)
    button(page, "Roll the die").click()
    assert board.played() == [{"roll": {"spend": 0}}]


# What is shown is true.


@pytest.mark.parametrize("version", [1, 2])
def test_a_gain_is_offered_and_told_as_what_it_comes_to(board, version):
    table = at_actions("2D", version=version)
    page = board.show(table, 0)
    expect(now(page)).to_contain_text("Nap would gain you nothing now")
    expect(button(page, "Use Nap")).to_have_count(0)

    board.show(having(table, 0, tb.QUANTITY_STAMINA, 11), 0)
    expect(page.get_by_role("group", name="Nap")).to_contain_text("+1 stamina")
    board.show(table.when(0, mv.UsePower(power="nap")), 0)
    expect(page.locator(".hh-story")).to_contain_text(re.compile(r"uses Nap\s*\(\+1 stamina\)"))


def test_a_roll_is_told_with_where_its_successes_went(board):
    table = filled(at_actions("2D", "3D"), SCENARIO, hearts=1)
    table.when(0, mv.Declare(goal=SCENARIO, suit=HEARTS))
    board.show(table, 0)
    page = board.show(table.when(0, mv.Roll(), [1, 2]), 0)
    told = page.locator(".hh-story .hh-roll").last
    expect(told).to_contain_text(re.compile("♥.1 for “Fair”. ♥.1 for stock."))


@pytest.mark.parametrize(("version", "periods"), [(1, "朝昼"), (2, "昼夜")])
def test_each_version_has_its_periods_and_its_abilities(board, version, periods):
    page = board.show(at_late_night("2D", version=version), 0, language="ja")
    expect(page.locator(".hh-pages h4")).to_have_text([*periods, "深夜"])

    board.show(empty_table(2, version=version), 0)
    button(page, "Make your own").click()
    if version == 1:
        page.get_by_role("group", name="Best at").get_by_label("Housing").check()
    else:
        for name in ("Housing: one more", "Money: one less") * 2:
            button(page, name).click()
    for symbol in ("Apron", "Nap"):
        page.get_by_role("checkbox", name=symbol).check()
    button(page, "Move in").click()
    [made] = board.played()
    wanted = [6, 6, 7, 5] if version == 1 else [6, 6, 8, 4]
    assert list(made["makeCharacter"]["abilities"].values()) == wanted


def test_pointing_at_history_marks_the_character_and_the_goal(board):
    table = at_actions("2D", "3D").when(0, mv.Rest())
    board.show(table, 0)
    page = board.show(table.when(1, mv.Declare(goal=MISSION + 1, suit=pk.SUIT_CLUBS)), 0)
    page.evaluate("board.point(scene.entries.at(-1))")
    expect(page.locator(".hh-sheet.hh-pointed h3")).to_have_text("Player 1")
    expect(page.locator(".hh-goal.hh-pointed")).to_contain_text("Player 1's mission")
    page.evaluate("board.point(null)")
    expect(page.locator(".hh-pointed")).to_have_count(0)


def test_old_cards_and_a_character_who_is_out_can_be_read_in_both_themes(board):
    table = at_late_night("2D", "3H", "4C", "5S", master=True)
    out = mv.Correct(quantity=tb.QUANTITY_SECRET, seat=2, value=0, reason="!")
    page = board.show(table.when(0, out), 1)
    expect(page.locator(".hh-cards .hh-card:not(.hh-ruling, .hh-back)")).to_have_count(4)
    assert barriers(page) == []
    # axe-core passes over a text of one character.
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert min(page.locator(".hh-card:not(.hh-back)").evaluate_all(CONTRASTS)) >= 4.5


CONTRASTS = """(cards) => cards.map((card) => {
    const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((n) => n / 255)
        .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
        .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
    for (let at = card; at; at = at.parentElement) if (getComputedStyle(at).opacity < 1) return 0;
    const { color, backgroundColor } = getComputedStyle(card);
    return luminance(backgroundColor) / luminance(color);
})"""


# Terms, stand-ins and refusals


def test_the_master_and_a_pack_of_ones_own_are_shown_before_sitting(site, browser):
    pack = starter_pack()
    pack.title.en = "Loaded <dice>"
    options = MASTER | {"pack": MessageToDict(pack)}
    match_id = ok(site.guest().create("household", options=options))["matchId"]
    page = browser.sit(site.guest(), match_id)
    expect(page.locator("main")).to_contain_text("A pack of its own: “Loaded <dice>”")
    expect(page.locator("main")).to_contain_text("Master")
    expect(page.locator(".kifu-unusual")).to_contain_text("With a master")


def test_a_person_watches_the_bot_that_stands_in_for_them(site, host_key, browser):
    table = site.table("household", 3, seatCount=3, options=MASTER)
    master, player = (browser.sit(caller, table.id) for caller in table.players[:2])
    master.get_by_label("Tell the story").fill("I was saying")
    ok(table.players[0].command(table.id, "resign"))
    expect(now(player)).to_contain_text("A bot is standing in for the master")
    expect(master.locator(".hh-desk")).to_have_count(0)
    expect(master.locator(".hh-unsent")).to_contain_text("I was saying")

    ok(host_key.command(table.id, "stand-in", seat=1))
    expect(now(player)).to_contain_text("A bot is standing in for you")
    expect(player.locator(".hh-sheet").first).to_contain_text("A bot is standing in")
    expect(now(player).locator("form, .primary")).to_have_count(0)
    ok(table.players[1].command(table.id, "join"))
    move(table, 2, pickCharacter={"readyMade": "gen"})
    expect(button(player, "Roll the die")).to_be_visible()
    expect(player.locator(".hh-sheet").first).not_to_contain_text("A bot is standing in")


def unsound_packs():
    """Between them they make every kind of mistake."""
    pack = starter_pack()
    pack.title.Clear()
    pack.credit.en, pack.prices.fuel = "x" * 1001, 100
    pack.scenarios[0].needs.clubs, pack.scenarios[1].needs.clubs = 9, -1
    pack.missions[0].id, pack.missions[2].id = "Odd", pack.missions[1].id
    pack.tasks[0].upkeep.hearts = 1
    pack.accidents[0].cards[:] = ["1C", "8C"]
    pack.accidents[1].effects.add(kind=pk.Effect.KIND_REROLL, amount=1)
    pack.accidents[2].effects.add(kind=pk.Effect.KIND_BONUS)
    pack.accidents[3].effects[0].suit = HEARTS
    pack.accidents[4].effects.add()
    pack.accidents[5].ClearField("cards")
    pack.symbols[0].ClearField("suit")
    pack.symbols[1].ClearField("kind")
    pack.symbols[2].effects.add()
    pack.symbols[-1].bonus = 1
    pack.talents[0].ClearField("effects")
    pack.characters[0].abilities.clubs, pack.characters[0].talent = 9, "none"
    pack.characters[1].symbols[:] = ["none"]
    yield pack
    yield pk.Pack(credit=pk.Words(en="x" * pack_mistakes.MOST_BYTES))


def test_every_mistake_in_a_pack_is_told_in_japanese(site, browser):
    browser.allow(REFUSED)
    page = browser.visit(site.url, language="ja")
    found = [mistake for pack in unsound_packs() for mistake in pack_mistakes.mistakes(pack)]
    kinds = Path(pack_mistakes.__file__).read_text("utf-8").count("yield Mistake(")
    # An accident with no cards is told in the words for a section with no items.
    made = {(re.sub(r"\d+", "", one.cause), one.place.endswith(".cards")) for one in found}
    assert len(made) >= kinds
    script = """async (messages) => {
        (await import("/games/household/words.js")).speak("ja");
        return messages.flatMap((await import("/games/household/unsound.js")).unsound);
    }"""
    told = page.evaluate(script, [f"pack.{m}" if m.place else str(m) for m in found])
    assert [line for line in told if line.isascii() or re.search("[a-z]+ [a-z]+", line)] == []

    button(page.get_by_role("article", name="ハウスホールド"), "対局を作る…").click()
    pack = starter_pack()
    pack.talents[1].effects[0].amount = 2
    give(page, json.dumps(MessageToDict(pack)).encode())
    button(page, "卓を開く").click()
    wanted = "talents「that_was_practice」のeffectsの1番目のamount: rerollとextra_actionに"
    expect(page.get_by_role("dialog")).to_contain_text(wanted)


# Small screens, slow links and newcomers


@pytest.mark.parametrize(("viewport", "language"), [(SMALL, "en"), (LANDSCAPE, "ja")])
def test_narration_and_the_move_share_a_small_screen(site, browser, viewport, language):
    table = site.table("household", options=MASTER)
    page = browser.sit(table.players[1], table.id, viewport=viewport, language=language)
    move(table, 0, narrate={"text": "It begins to drizzle on the stairs."})
    for step in ("STEP_CHORE", "STEP_ACTION", "STEP_SPENDING"):
        reach(page, play_until(table, step)["version"])
        main_button = page.locator(".hh-yours .primary")
        for part in (page.locator(".hh-spoken"), page.locator(".hh-glance"), main_button):
            expect(part).to_be_in_viewport(ratio=1)
        expect(now(page).get_by_role("radio").last).to_be_in_viewport(ratio=1)
        assert fits_the_screen(page)


def test_a_press_shows_at_once_and_a_double_click_acts_once(site, browser):
    table = site.table("household", 1, options={"withoutCards": True})
    page = browser.sit(table.players[0], table.id, viewport=SMALL)
    before = play_until(table, "STEP_ACTION")["version"]
    reach(page, before)
    button(page, "Try it").click()
    # The double click's second half arrives just after the next step has been drawn.
    page.evaluate("""async () => {
        const drawn = () => document.querySelector("[data-step=STEP_SPENDING][aria-busy=false]");
        while (!drawn()) await new Promise((done) => setTimeout(done));
        const click = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 });
        document.querySelector(".hh-yours .primary").dispatchEvent(click);
    }""")
    expect(now(page)).to_have_attribute("aria-busy", "false")
    assert table.turn()[1]["version"] == before + 1


def test_a_move_on_its_way_is_drawn(board):
    page = board.show(declared(), 0, answers=False)
    page.get_by_label("Tell the story").fill("Thunder.")
    button(page, "Narrate").click()
    expect(button(page, "Narrate")).to_have_attribute("data-sent", "")
    page.evaluate("board.update({...scene, sending: played[0]})")
    expect(page.locator(".hh-spoken")).to_contain_text("Thunder.")


def test_a_newcomer_is_taught_each_move_once_and_can_stop_it(site, browser):
    table = site.table("household", 1, options={"withoutCards": True})
    page = browser.sit(table.players[0], table.id, tips=True)
    tip = page.locator(".hh-board .kifu-note.tip")
    expect(tip).to_contain_text("You all win or lose together")
    send(page, button(page, "Play Koharu"))
    expect(tip).to_contain_text("A chore can't be skipped")
    button(tip, "Got it").click()
    expect(tip).to_contain_text("A talent costs bond")
    button(tip, "No more tips").click()
    send(page, button(page, "Roll the die"))
    expect(tip).to_have_count(0)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_kind_of_move_has_a_tip_when_it_becomes_possible(board, language):
    lucky = at_actions("2D", first=sheet(talents=["again"]))
    lucky.when(0, mv.Declare(goal=SCENARIO, suit=SPADES)).when(0, mv.Roll(), [10])
    closing = on_to(declared(), vw.STEP_EPISODES)
    for table, seat, ids in (
        (empty_table(), 0, ["character"]),
        (at_chores("2D"), 0, ["chore", "power"]),
        (at_actions("AD", "2D"), 0, ["place"]),
        (
            having(at_actions("2D", "3D"), 0, tb.QUANTITY_STOCK, 1, SPADES),
            0,
            ["declare", "deposit", "pass"],
        ),
        (at_late_night("2D"), 0, ["lateNight", "declare"]),
        (declared().when(0, mv.Judge()), 1, ["spend", "power"]),
        (lucky, 0, ["reroll"]),
        (declared(), 0, ["judge", "narrate", "choreModifier", "correct"]),
        (
            declared(version=1).when(0, mv.Judge()).when(1, mv.Roll(), [2]),
            0,
            ["fix", "narrate", "correct"],
        ),
        (closing, 0, ["closing"]),
        (closing, 1, ["episode"]),
        (declared(), None, []),
    ):
        taught = board.show(table, seat, language=language).evaluate("taught")
        assert [tip["id"] for tip in taught] == ids
        assert all(tip["text"][:3].isascii() == (language == "en") for tip in taught)
