"""An open page follows the truth."""

from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.browser import REFUSED, button, look_again, match_of, player_of


def test_a_rematch_is_withdrawn_declined_and_at_last_played_from_its_old_link(site, browser):
    table = site.table("bossa")
    ok(table.players[0].command(table.id, "resign"))
    asker, other = (browser.sit(player, table.id) for player in table.players)
    offer = other.get_by_text("Guest 0 would like a rematch.")

    button(asker, "Rematch").click()
    expect(asker.get_by_text("Kept for Guest 1")).to_be_visible()
    withdrawn = match_of(asker)
    expect(offer).to_be_visible()
    expect(other).to_have_title("● You win · Bossa · Kifu")
    button(asker, "Withdraw").click()
    asker.wait_for_url(f"{site.url}/")
    expect(offer).to_be_hidden()
    asker.go_back()
    expect(asker.get_by_text("You withdrew.")).to_be_visible()

    button(asker, "Ask again").click()
    button(other, "Decline").click()
    expect(asker.get_by_text("Guest 1 declined.")).to_be_visible()

    other.goto(f"{site.url}/table?match={withdrawn}")
    button(other, "Ask again").click()
    button(asker, "Accept the rematch").click()
    for page in asker, other:
        expect(page.locator(".table")).to_have_attribute("data-status", "STATUS_PLAYING")
    assert match_of(asker) == match_of(other)
    assert site.stranger.match(match_of(asker))["rematchOf"] == table.id


def test_a_new_name_and_an_erasure_reach_the_other_players_table(site, browser):
    browser.allow(REFUSED)
    table = site.table("bossa")
    page, other = (browser.sit(player, table.id) for player in table.players)

    button(page, "Guest 0").click()
    page.get_by_label("Name", exact=True).fill("葵" * 100)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That name is too long.")
    expect(page.get_by_label("Name", exact=True)).to_have_value("葵" * 100)
    page.get_by_label("Name", exact=True).fill("葵")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Players")).to_contain_text("葵")
    look_again(other)
    for place in ".kifu-players", ".kifu-story", ".far":
        expect(other.locator(place).first).to_contain_text("葵")

    button(page, "葵").click()
    button(page, "Erase me…").click()
    button(page, "Erase me for good").click()
    expect(button(page, "Choose a name")).to_be_visible()
    expect(other.locator(".kifu-banner")).to_contain_text("You winA seat was forfeited.")
    look_again(other)
    expect(other.get_by_role("list", name="Players")).to_contain_text("Player 1")
    expect(other.locator("main")).not_to_contain_text("葵")


def test_a_new_name_that_finds_no_room_in_storage_costs_no_token(site, browser):
    page = browser.visit(site.url, player := site.guest("Ann"))
    button(page, "Ann").click()
    page.evaluate(
        """() => {
            const set = Storage.prototype.setItem;
            Storage.prototype.setItem = function (key, value) {
                if (value.includes("Annabel")) throw new DOMException("", "QuotaExceededError");
                set.call(this, key, value);
            };
        }"""
    )
    page.get_by_label("Name", exact=True).fill("Annabel")
    page.keyboard.press("Enter")
    expect(button(page, "Annabel")).to_be_visible()
    assert player_of(page, site).token == player.token
