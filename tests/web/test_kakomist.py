"""KAKOMIST's board in Chromium. With tiles of one colour, a position owes nothing to the draw."""

import json
import random
import re
import time
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support.api import eventually, ok
from tests.support.boards import held_up, line_of_history, refusal, tip
from tests.support.browser import button, has_ended, match_of, reach, version

WAYS = {"E": "DIRECTION_EAST", "S": "DIRECTION_SOUTH"}
OPEN_ROOM = ["0 0 E", "4 0 E", "0 1 S", "7 1 S", "0 5 E"]
ROOM = [*OPEN_ROOM, "4 5 E"]
"""Six squares by four from (1, 1), which belong to whoever is not to move."""

# Both wait for a frame, in which the camera fits the table to the room that its panels leave.
PIXEL_OF = """async (world, [x, y]) => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const pixel = new DOMPoint(x, y).matrixTransform(world.getScreenCTM());
    return [pixel.x, pixel.y];
}"""
INNERMOST_DOT = """async (world) => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const away = (dot) => Math.hypot(dot.cx.baseVal.value, dot.cy.baseVal.value);
    return [...world.querySelectorAll(".kk-spot")].sort((a, b) => away(a) - away(b))
        .map((dot) => dot.getBoundingClientRect())
        .map(({x, y, width, height}) => [x + width / 2, y + height / 2])
        .find((pixel) => world.contains(document.elementFromPoint(...pixel)));
}"""


def place(text, tile="RRRR"):
    x, y, way = text.split()
    return {"tile": tile, "x": int(x), "y": int(y), "direction": WAYS[way]}


def lay_by_api(table, text, tile="RRRR"):
    ok(table.turn()[0].command(table.id, "moves", move={"place": place(text, tile)}))


def table_with(site, laid, tile="RRRR"):
    table = site.table("kakomist", options={"tiles": [tile] * 20})
    for text in laid:
        lay_by_api(table, text, tile)
    return table


def sit_to_move(browser, table, **looks):
    player, match = table.turn()
    page = browser.sit(player, table.id, **looks)
    reach(page, match["version"])
    return page


def pixel(page, x, y):
    """Where a point of the table is. The square (0, 0) reaches from there to (1, 1)."""
    return page.locator(".kk-world").evaluate(PIXEL_OF, [x, y])


def scale(page):
    return pixel(page, 1, 0)[0] - pixel(page, 0, 0)[0]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def sent(page, table, action):
    """The placement that an action sends, as the history has it."""
    before = version(page)
    action()
    reach(page, before + 1)
    return table.players[0].entries(table.id, after=before)[0]["move"]["place"]


def patches(page, within=".kk-field"):
    """The owner and size of each enclosure that is drawn."""
    return page.locator(f"{within} .kk-patch").evaluate_all(
        "(all) => all.map(({dataset}) => [+dataset.owner, +dataset.size]).sort()"
    )


def swipe(page, *fingers):
    """Each finger goes from one pixel to another."""
    screen = page.context.new_cdp_session(page)
    for kind, share in ("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1):
        points = [
            {"id": n, "x": x + (to_x - x) * share, "y": y + (to_y - y) * share}
            for n, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def glide(page, *stops):
    """Moves the mouse from pixel to pixel. Its events are dated as if it rested only on those."""
    screen, now = page.context.new_cdp_session(page), time.time()
    for (x, y), (to_x, to_y) in pairwise(stops):
        for step in range(21):
            at = {"x": x + (to_x - x) * step / 20, "y": y + (to_y - y) * step / 20}
            now += 0.5 if step == 1 else 0.01
            screen.send("Input.dispatchMouseEvent", {"type": "mouseMoved", "timestamp": now, **at})


def middle(locator):
    box = locator.bounding_box()
    return [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]


def test_a_game_against_a_bot_is_played_to_its_end_by_clicking(browser, site):
    player = site.guest()
    match_id = ok(player.create("kakomist"))["matchId"]
    ok(player.command(match_id, "join"))
    ok(player.command(match_id, "bots", seat=1, level="LEVEL_CASUAL"))
    page = browser.sit(player, match_id)

    my_turn_or_the_end = ".kk-hand [aria-pressed=true], .table[data-status=STATUS_ENDED]"
    while page.wait_for_selector(my_turn_or_the_end) and not has_ended(page):
        before = version(page)
        if page.locator(".kk-tile").count():
            # Close to the first tile, so that the bot soon has something to enclose.
            page.mouse.click(*page.locator(".kk-world").evaluate(INNERMOST_DOT))
            if button(page, "Back").count():  # It cuts the bot's enclosure, and asks which part.
                button(page, "Lay tile").click()
        else:
            button(page, "Lay tile").click()
        reach(page, before + 1)

    match = player.match(match_id)
    held = sorted([one["owner"], len(one["cells"])] for one in match["view"]["enclosures"])
    assert match["outcome"]["kind"] in {"KIND_WIN", "KIND_DRAW"}
    assert page.locator(".kk-tile").count() == len(match["view"]["placed"])
    assert sorted(patches(page)) == held
    for seat in 0, 1:
        cubes = page.locator(f".kk-seat.kk-seat-{seat} .kk-score b")
        expect(cubes).to_have_text(str(sum(owner == seat for owner, _ in held)))
    expect(button(page, "Lay tile")).to_be_hidden()


def test_the_ghost_says_why_it_does_not_fit_and_what_it_would_enclose(browser, site):
    table = table_with(site, OPEN_ROOM)
    [seat] = (match := table.turn()[1])["toAct"]
    page = sit_to_move(browser, table)
    advice = page.locator(".kk-advice")
    eastward = [m for m in match["legalMoves"] if m["place"]["direction"] == WAYS["E"]]
    expect(page.locator(".kk-spot")).to_have_count(len(eastward))
    button(page, "Lay tile").click(force=True)
    expect(refusal(page)).to_contain_text("Choose a place first")

    for centre, words in [
        ((3, 0.5), "can't overlap"),
        ((2, -0.5), "exactly side by side"),
        ((4, 7.5), "must touch a tile"),
    ]:
        page.mouse.click(*pixel(page, *centre))
        expect(advice).to_contain_text(words)
        expect(refusal(page)).to_contain_text(words)
        expect(button(page, "Lay tile")).to_be_disabled()
    page.mouse.move(*pixel(page, 4, -0.5))
    expect(advice).to_contain_text("red meets red")
    expect(page.locator(".kk-link")).to_have_count(4)
    assert patches(page) == []

    page.mouse.click(*pixel(page, 3.5, 3), button="right")
    expect(advice).to_contain_text("It encloses 8 squares for you")
    assert patches(page, ".kk-foretold") == [[seat, 8]]
    assert version(page) == match["version"]

    assert sent(page, table, lambda: page.mouse.click(*pixel(page, 3.5, 3))) == place("3 1 S")
    assert (patches(page), patches(page, ".kk-foretold")) == ([[seat, 8]], [])
    assert middle(page.locator(".kk-last")) == pytest.approx(pixel(page, 3.5, 3), abs=1)


def test_the_ghost_says_when_colours_do_not_match(browser, site):
    page = sit_to_move(browser, table_with(site, ["0 0 E"], "WRRB"))
    page.mouse.move(*pixel(page, -2, 0.5))
    expect(page.locator(".kk-advice")).to_contain_text("No colour meets its own")
    press(page, "r r")
    expect(page.locator(".kk-advice")).to_contain_text("White doesn't count")


def test_a_placement_survives_the_way_to_the_lay_button_past_other_places(browser, site):
    table = table_with(site, OPEN_ROOM)
    page = sit_to_move(browser, table)
    lay = button(page, "Lay tile")

    glide(page, pixel(page, -2, 0.5), pixel(page, 4, -0.5), middle(lay))

    expect(page.locator(".kk-advice")).to_contain_text("red meets red")
    assert sent(page, table, lay.click) == place("2 -1 E")


def test_a_sent_tile_shows_at_once_and_a_second_press_is_answered(browser, site, link):
    table = table_with(site, OPEN_ROOM)
    player, match = table.turn()
    [seat] = match["toAct"]
    page = browser.sit(player.at(link.url), table.id)

    with held_up(link):
        page.mouse.dblclick(*pixel(page, 6, 5.5))
        expect(page.locator(".kk-sending .kk-tile")).to_have_count(6)
        expect(page.locator(".kk-hand button")).to_have_count(3)
        expect(refusal(page)).to_have_count(0)
        assert patches(page) == [[seat, 24]]
        page.mouse.click(*pixel(page, 4, -0.5))
        expect(refusal(page)).to_contain_text("still on its way")

    expect(page.locator(".kk-sending").or_(refusal(page))).to_have_count(0)
    assert version(page) == player.match(table.id)["version"] == match["version"] + 1
    button(page, "Rotate").click(force=True)
    expect(refusal(page)).to_contain_text("isn't your turn")


@pytest.mark.parametrize(
    ("language", "tile", "told"),
    [
        ("en", "red, red, red, red", r"lays \..*cut apart: Guest . has 12 squares; .* 8 squares\."),
        ("ja", "赤・赤・赤・赤", r"はを置きました。.*分割され、12マスはGuest .、8マスは"),
    ],
    ids=["en", "ja"],
)
def test_the_history_draws_its_tiles_and_points_at_their_place(browser, site, language, tile, told):
    table = table_with(site, [*ROOM, "4 1 S", "-4 0 E"])
    page = sit_to_move(browser, table, language=language)
    line = line_of_history(page, version(page) - 1)

    expect(line).to_contain_text(re.compile(told))
    expect(line.get_by_role("img", name=tile)).to_have_count(2)
    for words in page.locator(".kifu-story, .kifu-banner").all():
        expect(words).not_to_contain_text(re.compile(r"RR|\d, -?\d|east|south|向き"))
    line.hover()
    outlines = page.locator(".kk-pointed .kk-edge")
    expect(outlines).to_have_count(3)
    for outline, centre in zip(outlines.all(), [(2.5, 3), (6, 3), (4.5, 3)], strict=True):
        assert middle(outline) == pytest.approx(pixel(page, *centre), abs=1)
    page.locator(".kk-bar").hover()
    expect(outlines).to_have_count(0)


def test_a_newcomer_is_taught_each_kind_of_move_when_it_becomes_possible(browser, site):
    table = table_with(site, OPEN_ROOM[:2])
    page = sit_to_move(browser, table, tips=True)
    expect(tip(page)).to_contain_text("colour to colour")
    button(page, "Got it").click()
    expect(tip(page)).to_have_count(0)

    def teaches(words, example):
        expect(tip(page)).to_contain_text(words)
        button(page, "Show me").click()
        expect(page.locator(".kk-advice")).to_contain_text(example)
        button(page, "Got it").click()

    for laid in "0 1 S", "0 5 E":
        lay_by_api(table, laid)
    teaches("close off a patch", "for you!")
    expect(tip(page)).to_have_count(0)
    for laid in "7 1 S", "4 5 E":
        lay_by_api(table, laid)
    teaches("cut your opponent's enclosure", "cuts their enclosure")
    teaches("inside an enclosure", "only shrinks their enclosure")
    expect(tip(page)).to_have_count(0)


def test_the_mover_chooses_the_part_that_the_opponent_keeps(browser, site):
    table = table_with(site, ROOM)
    [seat] = table.turn()[1]["toAct"]
    page = sit_to_move(browser, table)
    button(page, "Rotate").click()
    page.mouse.click(*pixel(page, 3.5, 3))
    expect(button(page, "A: 8 squares")).to_have_attribute("aria-pressed", "true")

    button(page, "Back").click()
    expect(page.locator(".kk-advice")).to_contain_text("cuts their enclosure into 2")
    button(page, "Lay tile").dblclick()
    page.mouse.click(*pixel(page, 5.5, 2.5))
    expect(button(page, "B: 12 squares")).to_have_attribute("aria-pressed", "true")

    move = sent(page, table, button(page, "Lay tile").click)
    assert move == place("3 1 S") | {"leave": {"x": 4, "y": 1}}
    assert patches(page) == sorted([[seat, 8], [1 - seat, 12]])


def steer_by_keys(page, x, y):
    """Brings the ghost's first square there, going by what a screen reader is told."""
    told = page.locator(".kk-advice").text_content()
    at_x, at_y = map(int, told[told.rindex("(") + 1 : -1].split(","))
    press(page, "ArrowRight " * (x - at_x) + "ArrowLeft " * (at_x - x))
    press(page, "ArrowDown " * (y - at_y) + "ArrowUp " * (at_y - y))


def test_moves_are_made_by_keyboard_alone(browser, site):
    table = table_with(site, ROOM)
    page = sit_to_move(browser, table)
    page.locator(".kifu-story ol").focus()
    press(page, "3 r n")
    expect(page.locator(".kk-hand button").nth(2)).to_have_attribute("aria-pressed", "true")
    steer_by_keys(page, 3, 1)
    press(page, "Enter Escape")
    expect(button(page, "Rotate")).to_be_visible()
    move = sent(page, table, lambda: press(page, "Enter 2 ArrowLeft Enter"))
    assert move == place("3 1 S") | {"leave": {"x": 1, "y": 1}}

    table.play(1)
    reach(page, table.turn()[1]["version"])
    press(page, "n n p")
    expect(page.locator(".kk-field")).to_have_attribute("data-ghost", "fits")


def test_a_part_is_left_only_when_the_opponents_enclosure_is_split(browser, site):
    table = table_with(site, [*ROOM, "-4 0 E"])
    page = sit_to_move(browser, table)
    page.mouse.click(*pixel(page, 3.5, 3), button="right")
    expect(page.locator(".kk-advice")).to_contain_text("cuts your enclosure into 2")
    assert sent(page, table, lambda: page.mouse.click(*pixel(page, 3.5, 3))) == place("3 1 S")

    table = table_with(site, ROOM)
    page = sit_to_move(browser, table)
    page.mouse.move(*pixel(page, 3, 1.5))
    expect(page.locator(".kk-advice")).to_contain_text("only shrinks their enclosure")
    move = sent(page, table, lambda: page.mouse.click(*pixel(page, 3, 1.5)))
    assert move == place("1 1 E")


def test_the_table_fits_itself_until_the_player_pans_or_zooms(browser, site):
    table = table_with(site, ROOM)
    page = sit_to_move(browser, table)
    fitted, start = scale(page), pixel(page, 4, 3)

    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + 60, start[1] - 40, steps=2)
    page.mouse.up()
    assert pixel(page, 4, 3) == pytest.approx([start[0] + 60, start[1] - 40], abs=1)

    under_mouse = pixel(page, 6, 1)
    page.mouse.move(*under_mouse)
    page.mouse.wheel(0, -120)
    eventually(lambda: scale(page) > fitted * 1.1)
    assert pixel(page, 6, 1) == pytest.approx(under_mouse, abs=1)
    zoomed, before = scale(page), pixel(page, 4, 3)
    press(page, "Shift+ArrowLeft")
    assert pixel(page, 4, 3)[0] > before[0] + 20
    press(page, "-")
    assert scale(page) < zoomed

    taken_over = pixel(page, 0, 0)
    sent(page, table, lambda: lay_by_api(table, "0 6 S"))
    assert pixel(page, 0, 0) == taken_over
    button(page, "Fit the table").click()
    refitted = scale(page)
    sent(page, table, lambda: lay_by_api(table, "0 10 S"))
    assert scale(page) < refitted < fitted
    frame = page.locator(".kk-field").bounding_box()
    assert frame["y"] < pixel(page, 0, 0)[1] < pixel(page, 0, 14)[1] < frame["y"] + frame["height"]


def test_a_phone_plays_by_touch_in_japanese(browser, site):
    table = table_with(site, OPEN_ROOM)
    page = sit_to_move(browser, table, phone=True, language="ja", dark=True)
    advice = page.locator(".kk-advice")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.touchscreen.tap(*pixel(page, 4, -0.5))
    expect(advice).to_contain_text("赤どうしが接します")
    swipe(page, (pixel(page, 4, -0.5), pixel(page, 6, 5.5)))
    expect(advice).to_contain_text("24マスの囲みができます")

    before, (x, y) = scale(page), pixel(page, 4, 2)
    swipe(page, ((x - 30, y), (x - 60, y)), ((x + 30, y), (x + 60, y)))
    eventually(lambda: scale(page) == pytest.approx(2 * before, rel=0.05))
    swipe(page, ((x, y), (x - 50, y)))
    eventually(lambda: pixel(page, 4, 2) == pytest.approx([x - 50, y], abs=3))

    assert sent(page, table, button(page, "ここに置く").tap) == place("4 5 E")


def test_a_spectator_and_a_replay_can_look_but_not_lay(browser, site):
    table = table_with(site, ROOM)
    player, match = table.turn()
    page = browser.sit(site.stranger, table.id)
    expect(page.locator(".kk-tile")).to_have_count(6)
    page.mouse.click(*pixel(page, 4, -0.5))
    press(page, "n Enter")
    expect(page.locator(".kk-spot, .kk-ghost, .kk-hand button")).to_have_count(0)
    expect(page.locator(".board").get_by_role("img", name="red, red, red, red")).to_have_count(7)
    assert player.match(table.id)["version"] == match["version"]

    ok(player.command(table.id, "resign"))
    page.goto(f"{site.url}/replay?match={table.id}")
    button(page, "To the end").click()
    expect(page.locator(".kk-patch")).to_have_count(1)
    button(page, "Step back").click()
    button(page, "Step back").click()
    expect(page.locator(".kk-tile")).to_have_count(5)
    expect(page.locator(".kk-patch")).to_have_count(0)
    expect(button(page, "Lay tile")).to_be_hidden()


def test_a_tile_set_of_ones_own_is_typed_into_the_new_match_form(browser, site):
    player = site.guest()
    page = browser.visit(site.url, player)
    card = page.locator("article", has=page.get_by_role("heading", name="KAKOMIST"))
    card.get_by_role("button", name="New match").click()
    page.get_by_text("Use your own tile set").click()
    for typed, complaint in [
        ("RB RX", "“RX” is not 2 to 6 of the letters"),
        ("RB RBY", "“RBY” is not the same length as “RB”"),
        ('{"tiles": ["RB", "GY"]}', "8 to 200 tiles, not 2"),
    ]:
        page.get_by_label("Tiles", exact=True).fill(typed)
        button(page, "Open the table").click()
        expect(page.get_by_role("dialog")).to_contain_text(complaint)

    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "RBYGWR")
    page.get_by_label("Tiles", exact=True).fill(f"rbygwr, {wide}、\n" * 4)
    expect(page.locator(".kk-setup .kk-loose")).to_have_count(8)
    button(page, "Open the table").click()
    match_id = match_of(page)
    ok(player.command(match_id, "bots", seat=1, level="LEVEL_RANDOM"))
    assert player.match(match_id)["options"] == {"tiles": ["RBYGWR"] * 8}
    expect(button(page, "red, blue, yellow, green, white, red")).to_have_count(4)


FORETELL = """async (json) => {
    const { EAST, SOUTH, Layout } = await import("/games/kakomist/layout.js");
    return JSON.stringify(JSON.parse(json).map(({ view, seat, place }) => {
        const layout = new Layout(view), { left, top, right, bottom } = layout.box;
        const { tile } = place, fits = [];
        for (let x = left - tile.length; x <= right; x++)
            for (let y = top - tile.length; y <= bottom; y++)
                for (const direction of [EAST, SOUTH])
                    if (!layout.fault({ tile, x, y, direction })) fits.push([x, y, direction]);
        const { kind, parts } = layout.effect(place, seat);
        return { kind, parts, fits };
    }));
}"""


def effect_in(events):
    """What the server says that a tile did, in the form of the board's preview."""
    kind, parts = "none", []
    for event in events:
        match event:
            case {"enclosureMade": made}:
                kind, parts = "made", [*parts, made["enclosure"]]
            case {"enclosureSplit": split}:
                kind, parts = "split", split["parts"]
            case {"enclosureShrunk": shrunk}:
                kind, parts = "shrunk", [shrunk["rest"]]
            case {"enclosureFilled": _}:
                kind = "filled"
    return kind, [{"owner": part["owner"], "cells": cells_of(part)} for part in parts]


def cells_of(patch):
    return [{"x": r["x"] + n, "y": r["y"]} for r in patch["rows"] for n in range(r["length"])]


def crowded_game(table, seed):
    """Each move of a whole game that keeps near the origin, and lays in enclosures when it can."""
    chance, moves = random.Random(seed), []
    while turn := table.turn():
        player, match = turn
        legal = [move["place"] for move in match["legalMoves"]]
        fenced = {(c["x"], c["y"]) for one in match["view"]["enclosures"] for c in one["cells"]}
        inside = [one for one in legal if (one["x"], one["y"]) in fenced]
        near = sorted(legal, key=lambda one: max(abs(one["x"]), abs(one["y"])))[:60]
        chosen = chance.choice(inside or near)
        ok(player.command(table.id, "moves", move={"place": chosen}))
        fits = [[p["x"], p["y"], p["direction"]] for p in legal if p["tile"] == chosen["tile"]]
        moves.append(({"view": match["view"], "seat": match["toAct"][0], "place": chosen}, fits))
    return moves


def test_the_preview_agrees_with_the_server_over_whole_games(browser, site):
    page, kinds = browser.visit(site.url), set()
    # The second game is the same whatever is drawn, and has every kind of effect.
    for seed, tiles in (0, []), (6, ["RR"] * 40), (0, ["RWBBYG"] * 16):
        table = site.table("kakomist", options={"tiles": tiles})
        moves = crowded_game(table, seed)
        entries = [e for e in table.players[0].entries(table.id) if e["command"] == "move"]
        foretold = json.loads(page.evaluate(FORETELL, json.dumps([asked for asked, _ in moves])))
        for (asked, fits), entry, preview in zip(moves, entries, foretold, strict=True):
            assert (preview["kind"], preview["parts"]) == effect_in(entry["events"]), asked
            if asked["view"]["placed"]:
                assert sorted(preview["fits"]) == sorted(fits), asked
            owners = {part["owner"] for part in preview["parts"]}
            kinds.add("shared split" if len(owners) > 1 else preview["kind"])
    assert kinds == {"none", "made", "split", "shared split", "shrunk", "filled"}
