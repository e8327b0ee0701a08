import json
import re

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from playwright.sync_api import expect

from kifu_household._files import BadFile, read_pack, starter_pack, starter_text
from kifu_household.rules.pack_mistakes import with_defaults
from kifu_household.v1.pack_pb2 import Pack
from tests.support.api import ok
from tests.support.browser import (
    REFUSED,
    button,
    fits_the_screen,
    has_ended,
    match_of,
    reach,
)
from tests.support.household_page import VETERAN, events, give, now, saved, send

MARKUP = '<img src=x onerror="alert(1)">'


def pack_of(options):
    return ParseDict(options["pack"], Pack())


def test_the_main_button_leads_to_the_closing_a_replay_and_a_sheet_to_bring_back(site, browser):
    table = site.table("household", 1)
    match_id, me = table.id, table.players[0]
    page = browser.sit(me, match_id)
    main_button = page.locator(".hh-yours .primary").first
    while now(page).get_attribute("data-step") != "STEP_EPISODES":
        send(page, main_button)
    page.get_by_label("What became of your character?").fill(MARKUP)
    send(page, main_button)
    expect(now(page)).to_have_attribute("data-step", "STEP_ENDED")

    view = me.match(match_id)["view"]
    assert has_ended(page)
    expect(now(page)).to_contain_text("A good end" if view["goals"][0]["met"] else "A bad end")
    expect(now(page)).to_contain_text(MARKUP)
    sheet = saved(page, button(page, "Save your sheet"))
    assert json.loads(sheet) == view["characters"][0]["sheetToSave"]

    entry, roll = next(
        (entry, event["checkRolled"])
        for entry in me.entries(match_id)
        for event in entry["events"]
        if "checkRolled" in event
    )
    page.goto(f"{site.url}/replay?match={match_id}&at={entry['version']}")
    first = page.locator(".hh-story .hh-roll").first
    expect(first.get_by_role("img").first).to_have_accessible_name(
        f"The die shows {roll['dice'][0]}"
    )
    expect(first).to_contain_text(f"ability {roll['terms']['ability']} ")
    expect(first).to_contain_text(f"= target {roll['target']}")
    expect(now(page).locator("button, input")).to_have_count(0)

    again = ok(me.create("household"))["matchId"]
    ok(me.command(again, "join"))
    page.goto(f"{site.url}/table?match={again}")
    button(page, "Bring a saved sheet").click()
    give(page, sheet)
    send(page, button(page, "Move in"))
    assert me.match(again)["view"]["characters"][0]["sheet"] == json.loads(sheet)


def test_a_master_and_a_player_keep_their_typing_while_they_play_a_scene(site, browser):
    options = {"master": "MASTER_SEAT", "withoutCards": True, "scenario": "great_aunt"}
    table = site.table("household", options=options)
    master, player = (browser.sit(caller, table.id) for caller in table.players)
    narration = master.get_by_label("Tell the story")
    narration.fill("A postcard")

    button(player, "Make your own").click()
    player.get_by_label("Name", exact=True).fill(MARKUP)
    button(player, "Housing: one more").click()
    player.get_by_label("Speaks Kettle").check()
    button(player, "Move in").click()
    expect(player.locator(".kifu-note.refused")).to_contain_text("Points too many: 1")
    button(player, "Money: one less").click()
    button(player, "Move in").click()
    expect(player.locator(".kifu-note.refused")).to_contain_text("Symbols still to choose: 1")
    player.get_by_label("Champion Napper").check()
    send(player, button(player, "Move in"))

    check = table.players[1].match(table.id)["view"]["characters"][0]["check"]
    expect(player.locator(".hh-chance")).to_contain_text(f"{check['tenths']}0%")
    player.get_by_role("radio", name="None").press("ArrowRight")
    expect(player.locator(".hh-chance")).to_contain_text(f"{check['tenths'] + 1}0%")
    player.keyboard.press("Enter")

    deed = player.get_by_label("What do you do?")
    deed.fill("I hide the dust")
    expect(master.locator(".hh-sheet h3")).to_have_text(MARKUP)
    expect(narration).to_be_focused()
    master.keyboard.type(" comes.")
    button(master, "Narrate").click()
    expect(player.locator(".hh-spoken")).to_contain_text("A postcard comes.")
    expect(narration).to_have_value("")
    expect(deed).to_be_focused()
    player.reload()
    expect(deed).to_have_value("I hide the dust")
    deed.press("Enter")

    expect(now(master)).to_contain_text("I hide the dust")
    master.get_by_role("radio", name="+1").check()
    master.get_by_label("Why?").fill("Sly")
    button(master, "Give the ruling").click()
    expect(now(player)).to_contain_text("ability 7 + master 1 = target 8")
    expect(now(player)).to_contain_text("Sly")
    while (match := table.players[0].match(table.id))["view"]["step"] != "STEP_FIX":
        page = (master, player)[match["toAct"][0]]
        reach(page, match["version"])
        send(page, page.locator(".hh-yours .primary"))
    master.get_by_label("What is true from now on?").fill("The rug bulges")
    send(master, button(master, "Note the fix"))
    expect(player.locator(".hh-fixes")).to_contain_text("The rug bulges")

    master.get_by_text("Correct a number").click()
    master.get_by_label("Which number").select_option(index=1)
    master.get_by_label("New value").fill("3")
    master.get_by_label("The reason").fill("The diary")
    send(master, button(master, "Correct it"))

    expect(player.locator(".hh-super")).to_be_visible()
    (corrected,) = events(site.stranger, table.id, "numberCorrected")
    assert (corrected["quantity"], corrected["value"]) == ("QUANTITY_SECRET", 3)
    assert events(site.stranger, table.id, "checkRolled")[0]["terms"]["fuel"] == 1
    spectator = browser.sit(site.stranger, table.id, language="ja", phone=True, dark=True)
    expect(spectator.locator(".hh-fixes")).to_contain_text("The rug bulges")
    expect(spectator.locator(".hh-board").locator("input, textarea, img")).to_have_count(0)
    assert fits_the_screen(spectator)


def test_aces_passes_talents_deposits_and_rerolls_are_played_on_a_phone(site, browser):
    """Ten characters turn up 100 of 108 cards and act 150 times, so each of these comes up."""
    table = site.table("household", 10, seatCount=10)
    for caller in table.players:
        ok(caller.command(table.id, "moves", move={"pickCharacter": {"readyMade": "tsumugi"}}))
    untried = {
        ("STEP_ORDER", "choosePlace"): ("最後に動く", "placeChosen", {"last": True}),
        ("STEP_ACTION", "usePower"): ("ちょっと借りるねを使う", "powerUsed", {"power": "borrow"}),
        ("STEP_ACTION", "deposit"): ("1を入れる", "successesPut", {"fromStock": True, "count": 1}),
        ("STEP_ACTION", "passTurn"): ("パス", "passed", {}),
        ("STEP_ACTION", "rest"): (re.compile("休む|寝る"), "rested", {}),
        ("STEP_REROLL", "usePower"): ("茶柱を使う", "checkRolled", {"reroll": True}),
    }
    page = seated = None
    while untried:
        caller, match = table.turn()
        offered = [(match["view"]["step"], *move) for move in match["legalMoves"]]
        kind = next((kind for kind in untried if kind in offered), None)
        if seated and not (kind and caller is seated):
            page.close()
            seated = None
        if not kind:
            ok(caller.command(table.id, "moves", move=match["legalMoves"][0]))
            continue
        if not seated:
            page, seated = browser.sit(caller, table.id, language="ja", phone=True), caller
        name, event, fields = untried.pop(kind)
        reach(page, match["version"])
        if kind[1] == "deposit":
            now(page).locator("summary", has_text="ストックを入れる").click()
        assert fits_the_screen(page)
        send(page, now(page).get_by_role("button", name=name).first)
        (happened,) = events(caller, table.id, event, after=match["version"])[:1]
        assert happened.items() >= (fields | {"seat": match["toAct"][0]}).items()


def test_a_sheet_is_explained_if_wrong_and_spends_its_experience_if_sound(site, browser):
    table = site.table("household", 1)
    page = browser.sit(table.players[0], table.id)
    button(page, "Bring a saved sheet").click()
    for changes, cause in (
        ({"stamina": "lots"}, "stamina: must be a small whole number, not “lots”"),
        ({"symbols": ["old_pan", "wand"]}, "symbols: this table's pack has no “wand”"),
        ({"secret": 20, "experience": 2}, "it takes 8 experience, and has 2"),
        ({"lost": True}, "was lost to a task"),
    ):
        give(page, json.dumps(VETERAN | changes).encode())
        expect(now(page).get_by_role("alert")).to_contain_text(cause)

    give(page, json.dumps(VETERAN, ensure_ascii=False).encode("cp932"))
    button(page, "Cooking: one more").click()
    button(page, "Stamina: one more").click()
    expect(button(page, "Money: one more")).to_be_disabled()
    button(page, "Money: one more").click(force=True)
    expect(page.locator(".kifu-note.refused")).to_contain_text("takes 4 experience, and you have 3")
    page.get_by_text("More symbols").click()
    page.get_by_label("Frog Purse").check()
    expect(now(page)).to_contain_text("Experience to spend: 0")
    send(page, button(page, "Move in"))

    sheet = site.stranger.match(table.id)["view"]["characters"][0]["sheet"]
    assert (sheet["name"], sheet["abilities"]["spades"], sheet["stamina"]) == ("花子", 7, 13)
    assert sheet["symbols"] == ["old_pan", "dandy", "frog_purse"]
    expect(page.locator(".hh-goals")).to_contain_text("Lapses: 1 of 3")
    expect(page.locator(".hh-sheet")).to_contain_text("Experience to spend: 0, of 8 earned")


def test_the_starter_pack_is_saved_edited_loaded_and_played(site, browser):
    browser.allow(REFUSED)
    page = browser.visit(site.url)
    button(page.get_by_role("article", name="Household"), "New match…").click()
    text = saved(page, page.get_by_role("link", name="Save the starter pack")).decode()
    assert text == starter_text()
    mine = text.replace("A Rain God in the Attic", "雨神 <b>")

    give(page, mine.replace("{ clubs = 5, hearts = 2 }", "{ club = 5 }").encode(), "mine.toml")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("missions “odd_socks”, needs.club: there is no such key")
    button(page, "Open the table").click()
    expect(dialog).to_contain_text("Mend the pack")
    give(page, mine.replace("{ clubs = 5, hearts = 2 }", "{ clubs = 9 }").encode())
    button(page, "Open the table").click()
    expect(dialog).to_contain_text("missions “odd_socks”, needs: must add up to 2 to 8, not 9")

    give(page, mine.replace("雨神 <b>", "雨神 <i>").replace("\n", "\r\n").encode("cp932"))
    page.get_by_label("Scenario").select_option(label="雨神 <i>")
    page.get_by_label("Characters").select_option("1")
    page.get_by_label("I am").check()
    page.get_by_label("Play with cards").uncheck()
    button(page, "Open the table").click()
    button(page, "Add a bot").click()

    expect(page.locator(".hh-scenario h3")).to_have_text("雨神 <i>")
    expect(page.locator(".hh-desk")).to_be_visible()
    options = site.stranger.match(match_of(page))["options"]
    expected = starter_pack()
    expected.scenarios[2].title.en = "雨神 <i>"
    assert pack_of(options) == expected
    assert (options["master"], options["withoutCards"]) == ("MASTER_SEAT", True)
    page.get_by_text("The pack: ").click()
    assert json.loads(saved(page, button(page, "Save this pack"))) == options["pack"]


@pytest.fixture
def reading(site, browser):
    """Runs one of the board's readers on bytes. Gives what it read, or its mistakes as text."""
    page = browser.visit(site.url)
    script = """async ([module, name, hex]) => {
        const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
        const read = (await import(`/games/household/${module}.js`))[name];
        return read(new Blob([bytes])).then((tree) => JSON.stringify(tree), (error) =>
            JSON.stringify(error.found.join("; ")));
    }"""
    return lambda module, name, data: json.loads(page.evaluate(script, [module, name, data.hex()]))


def test_files_read_as_they_do_in_the_terminal(reading, tmp_path):
    as_json = json.dumps(MessageToDict(starter_pack()), ensure_ascii=False)
    encodings = "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp932"
    files = [starter_text().replace("\n", "\r\n").encode(encoding) for encoding in encodings]
    for data in (*files, as_json.encode("utf-16"), f'{{"pack": {as_json}}}'.encode()):
        pack = pack_of({"pack": reading("shapes", "readPack", data)})
        assert with_defaults(pack) == starter_pack()

    western = 'title = "Mum’s chores"'.encode("cp1252")
    assert reading("shapes", "readPack", western) == {"title": {"en": "Mum’s chores"}}
    large = (starter_text() + "# A note to myself.\n" * 20_000).encode("utf-16")
    assert with_defaults(pack_of({"pack": reading("shapes", "readPack", large)})) == starter_pack()

    for data, cause in (
        (b"a = 1\na = 2\n", "line 2, column 6: not TOML"),
        (b'a = "open\nb = 1', "line 1, column 10: not TOML"),
        ("a = “b”".encode(), "the line has a curly quote"),
        (b"```toml\na = 1\n```", "remove the ``` lines"),
        (b"// mine\n{}", "JSON has no comments"),
        (b"a = " + b"[" * 9999, "nests too deeply"),
        (b'{"a": 1,\n}', "not JSON"),
        (b'{"a": {"a": "{"}, "a": 2}', "stands twice"),
        (b" \n", "it is empty"),
        (b"a = '\x81\x7f '", "save it as UTF-8"),
        (b'{"prices": {"fuel": null}}', "prices.fuel: must be a small whole number, not null"),
    ):
        (file := tmp_path / "pack").write_bytes(data)
        with pytest.raises(BadFile, match=cause) as in_terminal:
            read_pack(file)
        assert reading("shapes", "readPack", data) == str(in_terminal.value.mistakes[0])
