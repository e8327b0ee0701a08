"""The main paths in a stock Firefox, driven by WebDriver BiDi."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.bossa_board import play_out
from tests.support.browser import Browser, button, card, match_of, player_of, reach, version
from tests.support.programs import missing


@pytest.fixture(scope="module")
def firefox(chromium):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        missing("Firefox is not installed")
    launched = chromium.playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program,
        firefox_user_prefs={"network.proxy.type": 0, "ui.prefersReducedMotion": 1},
    )
    yield launched
    launched.close()


@pytest.fixture
def page(firefox, site):
    opened = Browser(firefox)
    yield opened.visit(site.url, tips=True)
    opened.close()


def test_a_newcomer_plays_a_bot_to_the_end_and_replays_the_match(site, page):
    button(card(page), "Play a bot").click()
    match_id = match_of(page)

    match = play_out(page, player_of(page, site), match_id)

    assert match["seats"][0]["addedEntropy"]
    assert match["seats"][1]["bot"] == "LEVEL_CASUAL"
    verdict = {(0,): "You win", (1,): "Casual bot wins", (): "A draw"}
    expect(page.locator(".kifu-banner h2")).to_have_text(verdict[*match["outcome"]["winners"]])
    expect(page.locator(".kifu-story li")).to_have_count(match["version"])
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".kifu-proof")).to_contain_text("Your receipts agree")
    button(page, "To the end").click()
    reach(page, match["version"])


def test_a_friend_is_invited_to_kakomist_and_a_household_begins(site, page, browser):
    button(card(page, "KAKOMIST"), "Invite a friend").click()
    friend = browser.visit(page.get_by_label("Invite link").input_value())
    button(friend, "Take a seat").click()
    reach(page, 3)
    first = player_of(page, site).match(match_of(page))["toAct"][0]
    for seat in first, 1 - first:
        mover, before = (page, friend)[seat], version(page)
        reach(mover, before)
        mover.keyboard.press("n")
        button(mover, "Lay tile").click()
        reach(page, before + 1)
    expect(page.locator(".kk-tile")).to_have_count(2)
    button(page, "Resign").click()
    button(page.get_by_role("dialog"), "Resign").click()
    expect(friend.locator(".kifu-banner h2")).to_have_text("You win")

    page.get_by_role("link", name="Lobby", exact=True).click()
    button(card(page, "Household"), "Play a bot").click()
    button(page, "Play Koharu").click()
    expect(page.locator(".hh-yours")).to_contain_text("Fill its tracks within five days")
    expect(page.locator(".hh-sheet")).to_have_count(3)
