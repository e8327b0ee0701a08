"""Clocks, offers, searches and ratings, as the players see them."""

import re

from playwright.sync_api import expect

from tests.support.api import Table, eventually, ok
from tests.support.browser import barriers, button, card, match_of, reach

SECOND_CLICK = """(control) => {
    control.dispatchEvent(new MouseEvent("click", {detail: 2}));
    return control.ariaBusy;
}"""
COUNT_TONES = """() => {
    window.tones = 0;
    OscillatorNode.prototype.start = () => { tones++ };
    OscillatorNode.prototype.stop = () => {};
}"""


def test_banks_stop_in_a_pause_and_a_draw_is_waved_away_and_then_agreed(site, browser):
    table = site.table("bossa", clock={"bankSeconds": 600, "incrementSeconds": 5})
    mover = table.turn()[0]
    [other] = [player for player in table.players if player is not mover]
    page = browser.visit(site.url, mover)
    page.clock.set_system_time(2_000_000)
    page.goto(f"{site.url}/table?match={table.id}")
    banner, running = page.locator(".kifu-banner"), page.locator(".kifu-banks [role=timer]")
    expect(running).to_have_text(re.compile(r"^[5-9]:\d\d$"))
    expect(running).not_to_have_text(running.inner_text())
    expect(page.locator(".kifu-banks .stopped")).to_have_text("10:00")

    ok(other.command(table.id, "pause"))
    button(page, "Agree to pause").click()
    expect(banner.get_by_role("heading")).to_have_text("Paused")
    # The second half of a double click, which finds the next button in the same place.
    assert button(page, "Resume").evaluate(SECOND_CLICK) is None
    expect(running).to_have_count(0)
    button(page, "Resume").click()
    expect(running).to_have_count(1)

    ok(other.command(table.id, "draw"))
    button(page, "Play on").click()
    expect(banner).not_to_contain_text("is offered")
    reach(page, table.play(1)["version"])
    button(page, "Offer a draw").click()
    expect(banner).to_contain_text("You have offered a draw.")
    ok(other.command(table.id, "draw"))
    expect(banner).to_contain_text("A drawBy agreement.")


def test_a_sound_and_the_title_tell_of_ones_turn_until_they_are_turned_off(site, browser):
    table = site.table("kakomist")
    [waiting] = [player for player in table.players if player is not table.turn()[0]]
    page = browser.sit(waiting, table.id)
    page.evaluate(COUNT_TONES)
    page.locator(".kifu-story h2").click()

    table.play(1)
    expect(page).to_have_title("● Your turn · KAKOMIST · Kifu")
    assert page.evaluate("tones") == 2

    button(page, "Settings").click()
    page.get_by_label("A sound when it is my turn").uncheck()
    page.get_by_label("Show whose turn it is in the tab's title").uncheck()
    for _ in range(2):
        reach(page, table.play(1)["version"])
    expect(page.locator(".kifu-banner h2")).to_have_text("Your turn")
    assert (page.title(), page.evaluate("tones")) == ("KAKOMIST · Kifu", 2)

    for player in table.players:
        ok(player.command(table.id, "pause"))
    expect(page.locator(".kk-advice")).to_have_text("The match is paused.")


def test_a_search_begins_again_if_the_partner_does_not_sit_down(site, browser):
    first, second, clock = site.guest("Aki"), site.guest("Ben"), {"moveSeconds": 180}
    page = browser.visit(site.url)
    with page.expect_request("**/v1/match-requests/*"):
        button(card(page), "Find me a game").click()
    with page.expect_response(lambda answer: answer.request.method == "DELETE"):
        page.get_by_label("A rated match, with this clock").select_option(label="3 minutes a move")

    deserted = first.paired("bossa", clock)
    expect(page.get_by_text("Kept for Aki")).to_be_visible()
    expect(page.get_by_role("timer", name="Time left to join")).to_have_text(re.compile(r"\d:\d\d"))
    ok(first.command(deserted, "leave"))
    expect(page.get_by_role("dialog")).to_contain_text("Your partner didn't come.")

    match_id = second.paired("bossa", clock)
    ok(second.command(match_id, "join"))
    expect(page.locator(".table")).to_have_attribute("data-status", "STATUS_PLAYING")
    assert match_of(page) == match_id
    expect(page.locator(".kifu-players")).to_contain_text("3 minutes a move · Rated")


def test_a_rated_win_shows_its_change_at_the_table_and_on_the_players_page(site, browser):
    winner, loser = players = [site.guest("Cho"), site.guest("Dai")]
    table = Table(players, "kakomist", rated=True)
    table.play(4)
    page = browser.sit(winner, table.id)

    ok(loser.command(table.id, "resign"))

    path = "/v1/players/me/ratings/kakomist"
    [change] = eventually(lambda: ok(winner.get(path))["changes"])
    rating = f"{change['ratingAfter']:.1f}"
    expect(page.locator(".kifu-banner")).to_contain_text(f"Your rating: {rating} (+")
    expect(page.locator(".kifu-banner")).to_contain_text("Ratings start at 0")
    page.get_by_role("link", name="Cho").click()
    expect(card(page, "KAKOMIST").get_by_role("definition")).to_have_text([rating, "1", "0", "0"])
    expect(
        page.get_by_role("img", name=re.compile(f"rating went from .* to {rating}"))
    ).to_be_visible()
    expect(card(page, "KAKOMIST")).to_contain_text("Ratings start at 0")
    expect(page.locator(f"a[href*='{table.id}']")).to_contain_text("Won+")
    assert barriers(page) == []


def test_the_lobby_puts_the_match_in_which_it_is_ones_turn_first(site, browser):
    me, _ = players = [site.guest(), site.guest()]
    tables = [Table(players, "kakomist") for _ in range(4)]
    for table in tables:
        if (table.turn()[0] is me) != (table is tables[0]):
            table.play(1)

    rows = browser.visit(site.url, me).get_by_role("region", name="Carry on").get_by_role("link")

    expect(rows).to_contain_text(["Your turn", "Return", "Return"])
    expect(rows.first).to_have_attribute("href", re.compile(tables[0].id))
