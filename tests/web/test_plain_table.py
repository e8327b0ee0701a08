from functools import partial
from itertools import permutations

import pytest
from playwright.sync_api import expect

from tests.support import plugins
from tests.support.api import eventually, ok
from tests.support.browser import (
    SMALL,
    barriers,
    button,
    fits_the_screen,
    has_ended,
    match_of,
    player_of,
    reach,
    version,
)
from tests.support.deployment import Deployment


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged")
    games = plugins.install(plugins.EXAMPLE, folder / "games")
    plugins.declare(games, {"hearts": "tests.support.hearts:GAME"})
    found = plugins.finding(games, plugins.ROOT)
    with Deployment(folder, env=found) as deployment:
        yield deployment


def items(page, name):
    heading = page.get_by_text(name, exact=True)
    return page.locator(".kifu-plain > dl > div", has=heading).locator("li")


def my_dice(page):
    return items(page, "My dice")


def has_moved(player, match_id, after):
    return player.id in {entry["actor"]["id"] for entry in player.entries(match_id, after=after)}


def offered(browser, url, legal_moves):
    """A plain table by itself. `update()` redraws it, and `sent` is the last move."""
    page = browser.visit(url)
    page.evaluate(
        """async (legalMoves) => {
            const {mount} = await import("/static/table/plain.js");
            const root = document.body.appendChild(document.createElement("div"));
            const play = async (move) => { window.sent = move };
            const board = mount(root, {language: "en", play, tell() {}});
            const room = {width: 800, height: 800};
            window.update = () => board.update({view: {}, legalMoves, names: [], toAct: [], room});
            update();
        }""",
        legal_moves,
    )
    return page


def test_a_card_game_is_played_on_a_small_phone(plugged, browser):
    table = plugged.table("hearts", 4)
    page = browser.sit(table.players[0], table.id, viewport=SMALL)
    hand = table.players[0].match(table.id)["view"]["hand"]
    expect(items(page, "Scores")).to_have_text([f"Guest {seat} 0" for seat in range(4)])
    moves = page.locator(".kifu-plain-moves")
    expect(moves.get_by_role("button")).to_have_text([*hand, "Pass cards"])
    expect(button(moves, "Pass cards")).to_be_in_viewport(ratio=1)

    button(moves, hand[12]).click()
    button(moves, "Pass cards").click(force=True)
    expect(page.get_by_text("Pick more under “Cards”.")).to_be_visible()
    for card in (hand[0], hand[1], hand[1], hand[5]):
        button(moves, card).click()
    expect(button(moves, hand[2])).to_be_disabled()
    for player in table.players[1:]:
        ok(player.command(table.id, "moves", move=player.match(table.id)["legalMoves"][0]))
    reach(page, 8)
    expect(moves.get_by_role("button", pressed=True)).to_have_count(3)
    assert fits_the_screen(page)
    assert barriers(page) == []
    button(moves, "Pass cards").dblclick()
    reach(page, 9)
    passed = [hand[0], hand[5], hand[12]]
    assert table.players[0].entries(table.id)[8]["move"] == {"passCards": {"cards": passed}}

    while (turn := table.turn())[0] is not table.players[0]:
        table.play(1)
    card = turn[1]["legalMoves"][-1]["play"]["card"]
    button(moves, f"Play: Card {card}").click()
    expect(page.locator(".kifu-story")).to_contain_text(f"Guest 0 played a card: {card}.")


def test_a_hand_as_long_as_the_table_is_not_taken_for_scores(plugged, browser):
    table = plugged.table("hearts", 4, options={"ranks": 4})
    page = browser.sit(table.players[0], table.id)
    expect(items(page, "Hand")).to_have_text(table.players[0].match(table.id)["view"]["hand"])
    expect(items(page, "Hand sizes")).to_have_text([f"Guest {seat} 4" for seat in range(4)])


def test_a_list_keeps_its_order_if_that_matters_and_may_repeat_a_value(plugged, browser):
    stacks = {stack for length in (2, 3) for stack in permutations("aabc", length)}
    page = offered(browser, plugged.url, [{"stack": {"tiles": list(s)}} for s in sorted(stacks)])
    tiles = page.get_by_role("group", name="Tiles").get_by_role("button")
    expect(tiles).to_have_text(["a", "a", "b", "c"])
    for place in (3, 0, 1):
        tiles.nth(place).click()
    button(page, "Stack").click()
    assert page.evaluate("sent") == {"stack": {"tiles": ["c", "a", "a"]}}


def test_a_plug_in_with_no_board_is_played_to_its_end_and_replayed_from_any_seat(plugged, browser):
    page = browser.visit(plugged.url)
    button(page.get_by_role("article", name="Liar's dice"), "New match…").click()
    page.get_by_text("The game's options").click()
    page.get_by_label("Options in JSON").fill('{"dice": 2}')
    button(page, "Open the table").click()
    button(page, "Add a bot").click()
    reach(page, 4)
    match_id, player = match_of(page), player_of(page, plugged)
    expect(my_dice(page)).to_have_text([str(n) for n in player.match(match_id)["view"]["myDice"]])

    page.get_by_label("Bid count").select_option("3")
    page.get_by_label("Bid face").select_option("5")
    while not has_ended(page):
        before = version(page)
        page.locator(".kifu-plain-moves[aria-busy=false] button").first.click()
        eventually(partial(has_moved, player, match_id, before))
        reach(page, player.match(match_id)["version"])
        page.locator(".kifu-banner:is(.mine, .ended)").wait_for()

    own = [
        entry["move"]
        for entry in player.entries(match_id)
        if entry["actor"]["id"] == player.id and "move" in entry
    ]
    assert own[0] == {"sealBid": {"bid": {"count": 3, "face": 5}}}

    page.get_by_role("link", name="Replay").click()
    page.get_by_label("Point of view").select_option(label="A spectator")
    expect(my_dice(page)).to_have_count(0)
    page.get_by_label("Point of view").select_option("1")
    hidden = player.match(match_id, version=3, seat=1)["view"]["myDice"]
    expect(my_dice(page)).to_have_text([str(n) for n in hidden])
    expect(page.locator(".kifu-story")).to_contain_text("bot rolls")


def test_a_board_that_throws_gives_way_to_the_plain_table(plugged, browser):
    table = plugged.table("bossa")
    player, match = table.turn()
    browser.allow("broken board")
    page = browser.visit(plugged.url, player)
    broken = "export const mount = () => ({update() { throw new Error('broken board') }})"
    page.route(
        "**/board.js", lambda route: route.fulfill(body=broken, content_type="text/javascript")
    )
    page.goto(f"{plugged.url}/table?match={table.id}")

    expect(page.get_by_role("alert")).to_contain_text("here is a plain one")
    page.get_by_role("button", name="Redraw").first.click()
    reach(page, match["version"] + 1)
    assert list(player.entries(table.id)[-1]["move"]) == ["redraw"]


def test_free_text_and_amounts_can_be_typed_and_outlast_an_update(plugged, browser):
    page = offered(browser, plugged.url, [{"offer": {"coins": 1, "note": ""}}])
    page.get_by_label("Coins").fill("7")
    page.get_by_label("Note").fill("<for the")
    page.evaluate("update()")
    page.keyboard.type(" road>\n")

    assert page.evaluate("sent") == {"offer": {"coins": 7, "note": "<for the road>"}}
