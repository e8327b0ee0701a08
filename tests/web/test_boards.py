"""What holds for both Bossa's board and KAKOMIST's: they fit, can be read, and show odd tiles."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.boards import NEEDED_FOR_A_MOVE, faint_text, out_of_reach, tip
from tests.support.browser import (
    DESKTOP,
    LANDSCAPE,
    SMALL,
    barriers,
    button,
    fits_the_screen,
    reach,
)
from tests.support.released import unpack_release


def under_way(site, game):
    """The player to move, and the id of their match, after two moves."""
    while True:
        table = site.table(game)
        table.play(2)
        if turn := table.turn():
            return turn[0], table.id


@pytest.mark.parametrize("game", NEEDED_FOR_A_MOVE)
def test_the_board_and_the_move_fit_a_small_screen_with_a_tip_and_without(site, browser, game):
    player, match_id = under_way(site, game)
    for language, viewport in ("en", LANDSCAPE), ("ja", SMALL):
        page = browser.sit(player, match_id, language=language, viewport=viewport, tips=True)
        assert out_of_reach(page, game) == []
        expect(tip(page)).to_be_visible()
        button(page, {"en": "No more tips", "ja": "今後表示しない"}[language]).click()
        assert out_of_reach(page, game) == []
        assert fits_the_screen(page)


@pytest.mark.parametrize("game", NEEDED_FOR_A_MOVE)
def test_the_board_can_be_read_in_both_themes(site, browser, game):
    page = browser.sit(*under_way(site, game), tips=True)
    page.keyboard.press({"bossa": "1", "kakomist": "n"}[game])
    assert barriers(page) == []
    for viewport in DESKTOP, SMALL:
        page.set_viewport_size(viewport)
        for theme in "light", "dark":
            page.emulate_media(color_scheme=theme)
            assert faint_text(page) == [], (viewport, theme)


@pytest.mark.parametrize(
    ("game", "tiles", "label", "words"),
    [
        ("bossa", [{"white": 9}] * 10, "9 white, 0 black", "10 tiles of its own"),
        ("kakomist", ["WWWW"] * 8, "white, white, white, white", "8 tiles of its own"),
    ],
)
def test_unusual_tiles_are_shown_to_whoever_is_about_to_sit(
    site, browser, game, tiles, label, words
):
    creator = site.guest()
    unusual, usual = (ok(creator.create(game, options={"tiles": own})) for own in (tiles, []))

    page = browser.sit(site.stranger, unusual["matchId"])
    notice = page.locator(".kifu-unusual")
    expect(notice).to_contain_text(words)
    expect(notice).to_contain_text(f"\N{MULTIPLICATION SIGN}{len(tiles)}")
    expect(notice.get_by_role("img", name=label)).to_be_visible()

    page.goto(f"{site.url}/table?match={usual['matchId']}")
    expect(page.locator(".kifu-waiting")).to_be_visible()
    expect(notice).to_have_count(0)


def test_the_first_releases_board_scripts_still_draw_and_send_moves(site, browser, tmp_path):
    unpack_release(tmp_path)
    player, match = site.table("kakomist").turn()
    page = browser.visit(site.url, player)

    def released(route):
        game, name = route.request.url.split("/")[-2:]
        route.fulfill(path=tmp_path / "services" / f"kifu_{game}" / "web" / name)

    page.route("**/games/*/*.{js,css}", released)
    page.goto(f"{site.url}/table?match={match['matchId']}")
    button(page, "Lay tile").click()
    reach(page, match["version"] + 1)
    for game, drawn in ("bossa", ".spot"), ("household", ".hh-now"):
        page.goto(f"{site.url}/table?match={site.table(game, seatCount=2).id}")
        expect(page.locator(drawn).first).to_be_visible()
