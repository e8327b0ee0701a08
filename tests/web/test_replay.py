from playwright.sync_api import expect

from tests.support.bossa_board import tile_label
from tests.support.browser import button, reach


def shows(page, site, match_id, version):
    expect(page.locator(".table")).to_have_attribute("data-version", str(version))
    view = site.stranger.match(match_id, version=version)["view"]
    drawn = page.locator(".near .tiles button").evaluate_all("all => all.map(b => b.ariaLabel)")
    assert drawn == [tile_label(tile) for tile in view["hands"][0]["tiles"]]
    expect(page.locator(".spot.filled")).to_have_count(len(view["spots"]))
    expect(page.locator(".kifu-story [aria-current] small")).to_have_text(str(version))


def test_a_replay_is_scrubbed_by_slider_buttons_keys_and_history(site, browser):
    table = site.table("bossa")
    last = table.play()["version"]
    page = browser.visit(f"{site.url}/replay?match={table.id}")
    shows(page, site, table.id, 3)
    expect(page.locator(".kifu-proof")).to_contain_text(f"VerifiedAll {last} entries")

    page.get_by_role("slider").fill("6")
    shows(page, site, table.id, 6)
    button(page, "Step back").click()
    shows(page, site, table.id, 5)
    page.keyboard.press("ArrowLeft")
    shows(page, site, table.id, 4)
    page.locator(".kifu-story button").nth(last - 3).click()
    shows(page, site, table.id, last - 2)

    page.goto(page.get_by_label("Link to this position").input_value())
    shows(page, site, table.id, last - 2)
    button(page, "Play").click()
    shows(page, site, table.id, last)
    expect(page.locator(".kifu-banner.ended")).to_be_visible()


def test_a_running_match_replays_only_from_ones_own_seat_and_has_no_record_yet(site, browser):
    table = site.table("bossa")
    address = f"{site.url}/replay?match={table.id}&at=999&seat=0"
    page = browser.visit(address, table.players[1])

    reach(page, 3)
    expect(page.get_by_label("Point of view").locator("option")).to_have_text(
        ["A spectator", "Guest 1"]
    )
    expect(page.locator(".kifu-proof")).to_contain_text("still being played")
