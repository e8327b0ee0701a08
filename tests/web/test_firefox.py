"""The main paths in Firefox."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.api import Caller, eventually
from tests.support.bossa_board import greediest, tile_label
from tests.support.browser import button, match_of, reach
from tests.support.firefox import open_firefox

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with open_firefox(tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


@pytest.fixture
def tab(firefox, site):
    firefox.errors.clear()
    firefox.visit(f"{site.url}/?lang=en")
    yield firefox
    assert firefox.errors == []


def seated(tab, site):
    """The tab's player and their match, once its table is drawn."""
    tab.find(".table[data-version]")
    session = json.loads(tab.read("localStorage['kifu.session']"))
    player = Caller(site.http, site.url, session["token"], session["playerId"])
    return player, tab.read("new URLSearchParams(location.search).get('match')")


def shows(tab, least):
    eventually(
        lambda: tab.read("Number(document.querySelector('.table').dataset.version)") >= least
    )


def make_move(tab, move):
    ((kind, details),) = move.items()
    if kind != "place":
        tab.click(".near .marker", kind.title())
    picks = [("near", t) for t in details.get("tiles") or [details.get("tile") or details["give"]]]
    for hand, tile in picks + ([("far", details["take"])] if kind == "exchange" else []):
        tab.click(f".{hand} button[aria-label='{tile_label(tile)}'][aria-pressed=false]")
    if "line" in details:
        colour = details["line"].removeprefix("LINE_").lower()
        tab.click(f".spot[aria-label^='{colour} {details['number']} ']")
    else:
        tab.click(".prompt .primary")


def test_a_newcomer_plays_a_bot_to_the_end_and_replays_the_match(site, tab):
    tab.click("[aria-label=Bossa] button", "Play a bot")
    player, match_id = seated(tab, site)

    while tab.find(".kifu-banner:is(.mine, .ended)"):
        if "outcome" in (match := player.match(match_id)):
            break
        make_move(tab, greediest(match))
        shows(tab, match["version"] + 1)

    assert match["seats"][0]["addedEntropy"]
    assert match["seats"][1]["bot"] == "LEVEL_CASUAL"
    verdict = {(0,): "You win", (1,): "Casual bot wins", (): "A draw"}
    tab.find(".kifu-banner h2", verdict[*match["outcome"]["winners"]])
    tab.click("a", "Replay")
    tab.find(".kifu-proof", "Your receipts agree")
    tab.click("[aria-label='To the end']")
    shows(tab, match["version"])


def test_a_friend_is_invited_to_kakomist_and_resigns(site, tab, browser):
    tab.click("[aria-label=KAKOMIST] button", "Invite a friend")
    player, match_id = seated(tab, site)
    friend = browser.visit(tab.read("document.querySelector('.kifu-link-to-copy input').value"))
    button(friend, "Take a seat").click()
    reach(friend, 3)
    assert match_of(friend) == match_id

    for version in 3, 4:
        shows(tab, version)
        reach(friend, version)
        if player.match(match_id)["toAct"] == [0]:
            tab.press("n")
            tab.click("button", "Lay tile")
        else:
            friend.keyboard.press("n")
            button(friend, "Lay tile").click()
    expect(friend.locator(".kk-tile")).to_have_count(2)
    reach(friend, 5)
    button(friend, "Resign").click()
    button(friend.get_by_role("dialog"), "Resign").click()
    tab.find(".kifu-banner h2", "You win")


def test_a_newcomer_to_household_picks_a_character_and_is_told_how_to_win(tab):
    tab.click("[aria-label=Household] button", "Play a bot")
    tab.click("button", "Play Koharu")

    tab.find(".hh-board", "Fill its tracks within five days")
    assert tab.read("document.querySelectorAll('.hh-sheet').length") == 3
