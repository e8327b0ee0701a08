"""What holds for both Bossa's board and KAKOMIST's: they fit, can be read, and show odd tiles."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.boards import faint_text, tip
from tests.support.browser import DESKTOP, LANDSCAPE, SMALL, barriers, button, fits_the_screen

NEEDED_FOR_A_MOVE = {
    "bossa": ".spot, .tiles button, .near .marker, .prompt",
    "kakomist": ".kk-field, .kk-hand button, .kk-buttons button",
}
OUT_OF_REACH = """all => all.filter((one) => {
    const {left, top, right, bottom, height} = one.getBoundingClientRect();
    const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const cut = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    return cut || height < 16 || !one.contains(hit);
}).map((one) => one.ariaLabel ?? one.className)"""


def under_way(site, game):
    """The player to move, and the id of their match, after two moves."""
    while True:
        table = site.table(game)
        table.play(2)
        if turn := table.turn():
            return turn[0], table.id


def out_of_reach(page, game):
    """What a move needs that is off the screen, covered or squashed."""
    needed = page.locator(f"{NEEDED_FOR_A_MOVE[game]}, .kifu-note button")
    assert needed.count() > 5
    return needed.evaluate_all(OUT_OF_REACH)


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
