from playwright.sync_api import expect

from tests.support.api import Table, eventually, ok
from tests.support.bossa_board import greediest, make_move, pick
from tests.support.browser import (
    UNREACHABLE,
    barriers,
    button,
    fits_the_screen,
    has_ended,
    match_of,
    player_of,
    reach,
    version,
)
from tests.support.deployment import Deployment

HOSTILE = "<img src=x onerror=alert(1)><b>{0}$&</b>" + "W" * 24


def test_two_browsers_play_by_an_invite_link_before_a_spectator(site, browser):
    host = browser.visit(site.url)
    button(host.get_by_role("article", name="Bossa"), "Invite a friend").click()
    link = host.get_by_label("Invite link").input_value()
    friend = browser.visit(link, phone=True)
    friend.get_by_label("Your name, if you like").fill("Ben")
    button(friend, "Take a seat").click()
    spectator = browser.visit(link)
    pages = [host, friend, spectator]
    for page in pages:
        reach(page, 3)
    match_id, players = match_of(host), [player_of(page, site) for page in pages[:2]]
    expect(host.get_by_role("list", name="Players")).to_contain_text("Ben")
    expect(spectator.get_by_text("Watching")).to_be_visible()
    expect(spectator.locator(".near button:enabled")).to_have_count(0)
    assert fits_the_screen(friend)

    for _ in range(2):
        to_act = players[0].match(match_id)["toAct"]
        mover = pages[to_act[0]]
        expect(mover.locator(".kifu-banner h2")).to_have_text("Your turn")
        expect(pages[1 - to_act[0]].locator(".kifu-banner h2")).to_contain_text("to play")
        make_move(mover, greediest(players[to_act[0]].match(match_id)))
        for page in pages:
            reach(page, version(mover))
        if has_ended(mover):
            break

    last = Table.resumed(players, match_id).play()["version"]
    for page in pages:
        reach(page, last)
    assert all(map(has_ended, pages))
    assert len({page.locator(".kifu-story ol").inner_text() for page in pages}) == 1
    assert all(seat["addedEntropy"] for seat in players[0].match(match_id)["seats"])
    assert barriers(host) == []


def test_a_table_survives_a_restart_and_delivers_the_move_made_meanwhile(tmp_path, browser):
    browser.allow(UNREACHABLE)
    with Deployment(tmp_path) as site:
        table = site.table("bossa")
        player, match = table.turn()
        page, spectator = browser.sit(player, table.id), browser.sit(site.stranger, table.id)
        page.reload()
        reach(page, match["version"])

        site.kill()
        expect(page.get_by_text("Connection lost")).to_be_visible()
        button(page, "Redraw").last.click()
        pick(page, match["view"]["hands"][match["toAct"][0]]["tiles"][:1])
        button(page, "Discard and draw").click()
        site.start()

        reach(page, match["version"] + 1)
        assert list(player.entries(table.id)[-1]["move"]) == ["redraw"]
        last = table.play()["version"]
        for one in (page, spectator):
            reach(one, last)
            expect(one.locator(".kifu-story small")).to_have_text([f"{n + 1}" for n in range(last)])
            expect(one.get_by_text("Connection lost")).to_be_hidden()


def test_hostile_names_stay_text_and_fit_a_phone_on_every_page(site, browser):
    table = Table([site.guest(HOSTILE), site.guest("名" * 64)], "bossa", rated=True)
    table.play(2)
    page = browser.sit(table.players[1], table.id, phone=True)

    def check(*places):
        for place in places:
            expect(page.locator(place).first).to_contain_text(HOSTILE)
        expect(page.locator("img[src=x], bdi b")).to_have_count(0)
        assert fits_the_screen(page)

    check(".kifu-players", ".kifu-story", ".far")
    button(page, "Resign").click()
    button(page.get_by_role("dialog"), "Resign").click()
    check(".kifu-banner.ended")
    page.get_by_role("link", name="Replay").click()
    check(".kifu-proof", "select")
    eventually(lambda: HOSTILE in str(ok(site.stranger.get("/v1/leaderboards/bossa"))))
    page.goto(site.url)
    button(page, "My matches").click()
    check(".matches", ".leaders")
    page.locator(".leaders").get_by_role("link", name=HOSTILE).click()
    check("h1", ".played")


def test_one_who_left_before_the_start_is_not_taken_for_the_next_in_that_seat(site, browser):
    leaver, *players = [site.guest(name) for name in ("Aki", "Ben", "Cho")]
    match_id = ok(leaver.create("bossa"))["matchId"]
    for player, verb in ((leaver, "join"), (leaver, "leave"), *((one, "join") for one in players)):
        ok(player.command(match_id, verb))

    lines = browser.sit(site.stranger, match_id).locator(".kifu-story .lines")

    expect(lines.nth(1)).to_have_text("Someone takes a seat.")
    expect(lines.nth(3)).to_have_text("Ben takes a seat.")
