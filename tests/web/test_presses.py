"""Every press shows at once, acts once, or says why not. Each board's tests have its own."""

from playwright.sync_api import expect

from tests.support.api import eventually, ok
from tests.support.boards import held_up
from tests.support.browser import button, card, match_of, reach


def test_a_double_press_on_a_slow_link_opens_one_match(site, link, browser):
    player = site.guest()
    page = browser.visit(link.url, player)
    play = button(card(page), "Play a bot")
    play.wait_for()

    with held_up(link):
        play.dblclick()
        expect(play).to_have_attribute("aria-busy", "true")
        button(card(page), "Invite a friend").click()
        expect(page.get_by_role("alert")).to_contain_text("a table is opening")

    match_id = match_of(page)
    listed = eventually(lambda: ok(player.get("/v1/matches", player="me"))["matches"])
    assert [match["matchId"] for match in listed] == [match_id]


def test_a_double_click_leaves_the_dialog_that_it_opened(site, browser):
    page = browser.visit(site.url)
    button(card(page), "How to play").dblclick()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert page.get_by_role("dialog").is_visible()
    expect(page.get_by_role("dialog")).to_have_attribute("closedby", "any")
    page.mouse.click(1, 1)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_closing_a_form_that_was_sent_says_that_it_stands(site, link, browser):
    table = site.table("bossa")
    page = browser.sit(table.players[0].at(link.url), table.id)
    button(page, "Resign").click()
    with held_up(link):
        button(page.get_by_role("dialog"), "Resign").click()
        button(page, "Close").click()
        expect(page.get_by_text("can't be called back")).to_be_visible()
    reach(page, 4)


def test_a_search_that_was_stopped_offline_seats_nobody(site, link, browser):
    page = browser.visit(link.url)
    with page.expect_request("**/v1/match-requests/*"):
        button(card(page, "KAKOMIST"), "Find me a game").click()

    link.cut()
    button(page, "Stop looking").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    other = site.guest()
    match_id = other.paired("kakomist", {"bankSeconds": 600, "incrementSeconds": 10})
    link.heal()

    ended = eventually(lambda: other.match(match_id).get("outcome"))
    assert ended["kind"] == "KIND_NO_RESULT"
    assert [seat["playerId"] for seat in other.match(match_id)["seats"]] == ["", ""]
    assert page.url == f"{link.url}/"


def test_another_seats_remark_does_not_cost_a_player_their_move(site, link, browser):
    table = site.table("household", options={"master": "MASTER_SEAT"})
    master, player = table.players
    before = player.match(table.id)["version"]
    page = browser.sit(player.at(link.url), table.id)

    with held_up(link):
        page.locator(".hh-yours .primary").first.click()
        ok(master.command(table.id, "moves", move={"narrate": {"text": "Rain."}}))

    reach(page, before + 2)
    assert [entry["seat"] for entry in player.entries(table.id, after=before)] == [0, 1]
    expect(page.locator(".kifu-note.refused")).to_have_count(0)
