from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.bossa_board import make_move, pick, play_out, spot, tab_to
from tests.support.browser import REFUSED, button, match_of, player_of, reach, version


def position_with(site, *kinds):
    """A table, the player to act, and one of their legal moves of each kind."""
    while True:
        table = site.table("bossa")
        while turn := table.turn():
            player, match = turn
            moves = {kind: move for move in match["legalMoves"] for kind in move}
            if moves.keys() >= set(kinds):
                return table, player, moves
            if "place" not in moves:
                break
            ok(player.command(table.id, "moves", move=moves["place"]))


def test_a_newcomer_plays_a_bot_after_one_click_and_clicks_to_the_end(site, browser):
    page = browser.visit(site.url)
    button(page.get_by_role("article", name="Bossa"), "Play a bot").click()
    match_id = match_of(page)
    page.emulate_media(reduced_motion="no-preference")

    match = play_out(page, player_of(page, site), match_id)

    assert match["seats"][1]["bot"] == "LEVEL_CASUAL"
    verdict = {(0,): "You win", (1,): "Casual bot wins", (): "A draw"}
    expect(page.locator(".kifu-banner h2")).to_have_text(verdict[*match["outcome"]["winners"]])
    expect(page.locator(".kifu-story li")).to_have_count(match["version"])


def test_a_match_is_started_and_played_to_its_end_by_keyboard_alone(site, browser):
    page = browser.visit(site.url)
    card = page.get_by_role("article", name="Bossa")
    card.get_by_label("The bot's level").press("ArrowUp")
    tab_to(button(card, "Play a bot"))
    match_id = match_of(page)

    match = play_out(page, player_of(page, site), match_id, use=tab_to)

    assert (match["status"], match["seats"][1]["bot"]) == ("STATUS_ENDED", "LEVEL_RANDOM")


def test_each_action_is_played_from_its_marker_which_is_then_spent(site, browser):
    for kind in ("stack", "redraw", "exchange"):
        table, player, moves = position_with(site, kind)
        page = browser.sit(player, table.id)

        make_move(page, moves[kind])

        assert list(player.entries(table.id)[-1]["move"]) == [kind]
        expect(page.locator(".near .used")).to_have_text(kind.title())
        expect(page.locator(".spot.stacked.last")).to_have_count(int(kind == "stack"))


def test_picked_tiles_light_exactly_the_spots_where_they_fit(site, browser):
    table, player, moves = position_with(site, "place")
    tiles = moves["place"]["place"]["tiles"]
    laying = [
        move.get("place") or move.get("stack") for move in player.match(table.id)["legalMoves"]
    ]
    fitting = [group for group in laying if group and group["tiles"] == tiles]
    page = browser.sit(player, table.id)
    expect(page.locator(".spot.fits")).to_have_count(0)

    pick(page, tiles)

    expect(page.locator(".spot.fits")).to_have_count(len(fitting))
    for group in fitting:
        expect(spot(page, group)).to_contain_class("fits")
    page.keyboard.press("Escape")
    expect(page.locator(".spot.fits")).to_have_count(0)

    before = version(page)
    spot(page, fitting[0]).click()
    expect(spot(page, fitting[0])).to_contain_class("fits")
    spot(page, fitting[0]).dblclick()
    reach(page, before + 1)
    expect(spot(page, fitting[0])).to_contain_class("last")


def test_a_refused_move_is_explained_by_its_rule_in_the_readers_language(site, browser):
    table, player, _ = position_with(site, "redraw")
    reasons = ok(player.get("/v1/games/bossa"))["reasons"]
    browser.allow(REFUSED)
    page = browser.sit(player, table.id, language="ja", phone=True)
    before = version(page)

    page.locator(".near .tiles button").first.press("1")
    for digit in "2345":
        page.keyboard.press(digit)
    with page.expect_response("**/moves") as answer:
        page.locator(".spot.open").first.tap()

    expect(page.get_by_role("alert")).to_contain_text(reasons[answer.value.json()["reason"]]["ja"])
    expect(page.locator(".near [aria-pressed=true]")).to_have_count(5)
    assert player.match(table.id)["version"] == before
