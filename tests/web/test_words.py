"""Pages speak the player's language, and hide no terms."""

from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.boards import held_up
from tests.support.browser import REFUSED, barriers, button, card, reach


def test_a_refusal_is_in_japanese_and_the_language_lasts_from_page_to_page(site, link, browser):
    browser.allow(REFUSED)
    page = browser.visit(f"{link.url}/nope?lang=ja")
    expect(page.get_by_role("heading")).to_have_text("ページが見つかりません")
    assert barriers(page) == []
    assert site.stranger.get("/nope").json()["reason"] == "no_such_route"
    owner = site.guest()
    match_id = ok(owner.create("bossa"))["matchId"]
    ok(owner.command(match_id, "join"))

    page.get_by_role("link", name="ロビーへ").click()
    page.locator(f".matches a[href*='{match_id}']").click()
    button(page, "席に着く").wait_for()
    with held_up(link):
        button(page, "席に着く").click()
        ok(site.guest().command(match_id, "join"))

    expect(page.get_by_role("alert")).to_contain_text("その席は先に埋まりました。")
    expect(page.get_by_text("観戦中")).to_be_visible()


def test_a_private_match_without_its_code_is_an_error_page_that_leads_back(site, browser):
    browser.allow(REFUSED)
    page = browser.visit(f"{site.url}/table?match={site.table('bossa', private=True).id}")

    expect(page.locator("main")).to_contain_text("There is no such match, or it is private.")
    page.get_by_role("link", name="Lobby", exact=True).click()
    expect(card(page)).to_be_visible()


def test_a_bot_is_marked_and_its_match_is_not_called_rated(site, browser):
    impostor = site.guest("Casual bot")
    match_id = ok(impostor.create("bossa", rated=True))["matchId"]
    ok(impostor.command(match_id, "join"))
    page = browser.sit(site.stranger, match_id)
    expect(page.locator("main")).to_contain_text("Rated")

    ok(impostor.command(match_id, "bots", level="LEVEL_CASUAL"))
    reach(page, 3)
    expect(page.locator("main")).not_to_contain_text("Rated")
    person, bot = page.get_by_role("list", name="Players").get_by_role("listitem").all()
    expect(bot).to_contain_text("BOT")
    expect(person).not_to_contain_text("BOT")


def test_the_lobby_marks_unusual_options(site, browser):
    creator = site.guest()
    match_id = ok(creator.create("kakomist", rated=True, options={"tiles": ["WWWW"] * 8}))[
        "matchId"
    ]
    ok(creator.command(match_id, "join"))

    row = browser.visit(site.url).locator(f".matches a[href*='{match_id}']")

    expect(row).to_contain_text("Unusual options")
    expect(row).not_to_contain_text("Rated")


def test_the_waiting_room_of_a_co_operative_game_speaks_of_no_opponent(site, browser):
    creator = site.guest()
    match_id = ok(creator.create("household", seatCount=2))["matchId"]
    ok(creator.command(match_id, "join"))

    room = browser.sit(creator, match_id, language="ja").locator("main")

    expect(room).to_contain_text("一緒に遊ぶ人にこのリンクを送ってください")
    expect(room).not_to_contain_text("対戦")
