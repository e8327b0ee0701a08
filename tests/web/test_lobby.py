import re

from playwright.sync_api import expect

from tests.support.api import Caller, ok
from tests.support.browser import (
    REFUSED,
    UNREACHABLE,
    barriers,
    button,
    card,
    match_of,
    player_of,
    reach,
)


def test_the_lobby_shows_each_game_in_japanese_and_remembers_language_and_theme(site, browser):
    page = browser.visit(site.url, language="ja")
    games = ok(site.stranger.get("/v1/games"))["games"]
    for game in games:
        game_card = page.get_by_role("article", name=game["titles"]["ja"])
        expect(game_card).to_contain_text(game["summary"]["ja"])
        expect(game_card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    button(page, "遊び方").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(games[0]["credit"]["ja"])
    page.keyboard.press("Escape")
    assert not re.findall(
        "[a-z]{4,}", " ".join(page.locator("main :is(h1, button)").all_inner_texts())
    )

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    button(page, "明るさを切り替える").click()
    button(page, "English").click()

    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    assert page.evaluate("localStorage['kifu.session']") is None


def test_a_new_match_takes_its_settings_and_keeps_them_through_a_mistake(site, browser):
    browser.allow(REFUSED)
    page = browser.visit(site.url)
    button(card(page), "New match…").click()
    page.get_by_label("Clock").select_option(label="10 min + 10 sec a move")
    page.get_by_label("Rated").check()
    page.get_by_label("Private").check()
    page.get_by_text("Another set of tiles").click()
    for tiles, cause in (("w1 x9", '"x9" is not a tile'), ("w1 b2", "10 to 60")):
        page.get_by_role("textbox").fill(tiles)
        button(page, "Open the table").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(cause)
    assert barriers(page) == []
    page.get_by_role("textbox").fill("w9b8, " * 12)
    button(page, "Open the table").click()

    page.get_by_label("Bots' level").select_option(label="Strong")
    assert barriers(page) == []
    button(page, "Add a bot").click()
    reach(page, 3)

    match = player_of(page, site).match(match_of(page))
    assert match["clock"] == {"moveSeconds": 0, "bankSeconds": 600, "incrementSeconds": 10}
    assert match["private"]
    expect(page.locator(".kifu-players")).not_to_contain_text("Rated")
    assert match["options"] == {"tiles": [{"white": 9, "black": 8}] * 12}
    assert match["seats"][1]["bot"] == "LEVEL_STRONG"


def test_open_and_live_matches_are_joined_watched_and_returned_to_from_the_lobby(site, browser):
    live, owner = site.table("bossa"), site.guest("Owner")
    waiting = ok(owner.create("bossa"))["matchId"]
    ok(owner.command(waiting, "join"))
    page = browser.visit(site.url)

    expect(page.locator(f".matches a[href*='{live.id}']")).to_contain_text("Watch")
    page.locator(f".matches a[href*='{waiting}']").get_by_text("Join").click()
    button(page, "Take a seat").click()
    reach(page, 3)
    page.get_by_role("link", name="Kifu: the lobby").click()
    carry_on = page.get_by_role("region", name="Carry on").get_by_role("link")
    carry_on.wait_for()
    assert barriers(page) == []
    carry_on.click()

    expect(button(page, "Resign")).to_be_visible()
    assert match_of(page) == waiting


def test_a_token_from_another_server_is_dropped_and_a_list_that_fails_says_so(site, browser):
    browser.allow(REFUSED, UNREACHABLE)
    page = browser.visit(site.url, Caller(site.http, site.url, "stale", "nobody"))
    button(page, "Choose a name").click()
    page.get_by_label("Name", exact=True).fill("Early")
    button(page, "Save").click()
    expect(button(page, "Early")).to_be_visible()
    assert ok(player_of(page, site).get("/v1/players/me"))["name"] == "Early"

    page.route("**/v1/matches?*", lambda route: route.abort())
    button(page, "My matches").click()
    expect(page.locator(".matches")).to_contain_text("can't be had just now")
    page.unroute_all()
    button(page, "My matches").click()
    expect(page.locator(".matches")).to_contain_text("Your matches will be kept here.")
