"""The reference at /api, in a browser."""

import json

from playwright.sync_api import expect

from kifu_gateway.routes import ROUTES
from tests.support.api import ok
from tests.support.browser import REFUSED, barriers, browser, chromium

__all__ = ["browser", "chromium"]


def go(page, name):
    page.get_by_role("navigation").locator(f'a[href="#{name}"]').click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def send(page, status="200"):
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("status")).to_contain_text(status)
    return json.loads(page.locator(".answer pre").text_content())


def test_every_operation_and_message_is_shown_with_nothing_from_elsewhere(browser, kifu):
    page = browser.visit(f"{kifu.url}/api")
    expect(page.get_by_role("heading", level=1)).to_have_text("The Kifu API")
    # Hidden meanwhile, which spares the browser hundreds of layouts.
    page.evaluate("document.body.hidden = true")
    headings = page.evaluate(
        """() => [...document.querySelectorAll("nav a")].map((link) => {
            history.replaceState(null, "", link.hash);
            dispatchEvent(new Event("hashchange"));
            return document.querySelector("h1").textContent;
        })"""
    )
    page.evaluate("document.body.hidden = false")
    messages = ok(kifu.stranger.get("/openapi.json"))["components"]["schemas"]
    assert set(headings) >= {*ROUTES, "Live", *messages}
    fetched = page.evaluate("performance.getEntriesByType('resource').map((one) => one.name)")
    assert {address.startswith(f"{kifu.url}/") for address in fetched} == {True}
    page.get_by_role("searchbox").fill("/resign")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["POST ResignMatch"])


def test_a_reader_signs_in_and_takes_a_seat_by_trying_requests(browser, kifu):
    browser.allow(REFUSED)
    page = browser.visit(f"{kifu.url}/api#CreateMatch", phone=True)
    assert send(page, "401")["reason"] == "no_token"
    go(page, "CreatePlayer")
    page.get_by_label("Body").fill('{"name": "<b>O\'Hara</b>"}')
    expect(page.locator(".command")).to_contain_text("""--json '{"name": "<b>O'\\''Hara</b>"}'""")
    session = send(page)
    assert session["name"] == "<b>O'Hara</b>"
    go(page, "CreateMatch")
    match_id = send(page)["matchId"]
    go(page, "JoinMatch")
    send(page)
    assert kifu.stranger.match(match_id)["seats"][0]["playerId"] == session["playerId"]
    go(page, "CreatePlayer")
    second = send(page)
    go(page, "GetPlayer")
    expect(page.get_by_label("Token")).to_have_value(second["token"])
    expect(page.get_by_label("playerId")).to_have_value(second["playerId"])
    page.get_by_label("Token").fill(session["token"])
    go(page, "RenamePlayer")
    assert send(page)["playerId"] == session["playerId"]
    assert barriers(page) == []
    assert session["token"] not in page.locator(".command").text_content()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
