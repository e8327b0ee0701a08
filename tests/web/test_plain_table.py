import pytest
from playwright.sync_api import expect

from tests.support import plugins
from tests.support.browser import button, has_ended, match_of, player_of, reach
from tests.support.deployment import Deployment


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged")
    found = plugins.finding(plugins.install(plugins.EXAMPLE, folder / "games"))
    with Deployment(folder, env=found) as deployment:
        yield deployment


def my_dice(page):
    return page.locator(".kifu-plain > dl > div", has_text="My dice").locator("li")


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
        with page.expect_response("**/moves") as answer:
            page.locator(".kifu-plain-moves button").first.click()
        reach(page, answer.value.json()["version"])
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
    page = browser.visit(plugged.url)
    page.evaluate(
        """async () => {
            const {mount} = await import("/static/table/plain.js");
            const root = document.body.appendChild(document.createElement("div"));
            const play = async (move) => { window.sent = move };
            const board = mount(root, {language: "en", play});
            const legalMoves = [{offer: {coins: 1, note: ""}}];
            window.update = () => board.update({view: {}, legalMoves, names: []});
            update();
        }"""
    )
    page.get_by_label("Coins").fill("7")
    page.get_by_label("Note").fill("<for the")
    page.evaluate("update()")
    page.keyboard.type(" road>\n")

    assert page.evaluate("sent") == {"offer": {"coins": 7, "note": "<for the road>"}}
