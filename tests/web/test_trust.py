"""The app holds the server to its word."""

import json

from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.bossa_board import greediest, make_move
from tests.support.browser import REFUSED, barriers, button, player_of, reach
from tests.support.deployment import kifu


def saved(page, name, folder):
    with page.expect_download() as download:
        button(page, name).last.click()
    download.value.save_as(folder / name)
    return folder / name


def test_a_seat_is_taken_with_a_receipt_in_hand_and_what_is_saved_verifies(site, browser, tmp_path):
    owner = site.guest()
    match_id = ok(owner.create("bossa"))["matchId"]
    ok(owner.command(match_id, "join"))
    page = browser.sit(site.stranger, match_id)
    joins = []
    page.route("**/join", lambda route: joins.append(route))

    with page.expect_request("**/join"):
        button(page, "Take a seat").click()
    [first] = page.evaluate("JSON.parse(localStorage['kifu.receipts'])")
    assert (first["version"], first["hash"]) == (1, owner.entries(match_id)[0]["hash"])
    joins[0].continue_()
    reach(page, 3)

    player = player_of(page, site)
    if owner.match(match_id)["toAct"] == [0]:
        ok(owner.command(match_id, "moves", move={"redraw": redrawn(owner.match(match_id))}))
        reach(page, 4)
    match = player.match(match_id)
    make_move(page, greediest(match))
    moved = f'"version":{match["version"] + 1},'
    page.wait_for_function("moved => localStorage['kifu.receipts'].includes(moved)", arg=moved)
    owner.command(match_id, "resign")

    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".kifu-proof")).to_contain_text("Your receipts agree")
    record, receipts = (saved(page, n, tmp_path) for n in ("Download the record", "Save receipts"))
    verified = kifu("verify", record, "--receipt", receipts)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    assert match["seats"][1]["addedEntropy"]


def redrawn(match):
    return next(move["redraw"] for move in match["legalMoves"] if "redraw" in move)


def test_another_commitment_than_the_one_held_raises_the_alarm(site, browser, tmp_path):
    browser.allow(REFUSED)
    owner = site.guest()
    match = ok(owner.create("bossa"))
    page = browser.sit(site.stranger, match["matchId"])

    def join_as_if_the_seed_had_been_swapped(route):
        body, shown = route.request.post_data_buffer, match["commitment"].encode()
        assert shown in body
        route.continue_(post_data=body.replace(shown, shown[::-1]))

    page.route("**/join", join_as_if_the_seed_had_been_swapped)
    button(page, "Take a seat").click()

    expect(page.get_by_role("alertdialog")).to_contain_text("may be rigged")
    assert barriers(page) == []
    evidence = saved(page, "Save receipts", tmp_path)
    assert [receipt["version"] for receipt in json.loads(evidence.read_text())] == [1]

    page.evaluate(
        "shown => { localStorage['kifu.commitments'] ="
        " localStorage['kifu.commitments'].replaceAll(shown, '0'.repeat(64)) }",
        match["commitment"],
    )
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("This match can't be trusted")
    expect(button(page, "Save receipts")).to_be_visible()


def test_a_receipt_of_another_history_overrules_the_servers_own_check(site, browser):
    table = site.table("bossa")
    table.play()
    page = browser.visit(site.url)
    receipts = json.dumps([{"matchId": table.id, "version": 4, "hash": "00" * 32}])
    page.evaluate("receipts => localStorage.setItem('kifu.receipts', receipts)", receipts)

    page.goto(f"{site.url}/replay?match={table.id}")

    expect(page.locator(".kifu-proof")).to_contain_text("Not soundYour receipt for entry 4")


def test_a_replay_shows_unusual_options_its_place_in_the_ledger_and_a_voiding(
    site, host_key, browser, tmp_path
):
    table = site.table("bossa", options={"tiles": [{"white": 9}] * 10})
    ok(table.players[0].command(table.id, "resign"))
    ok(host_key.command(table.id, "void", note="<b>Arranged</b>"))

    page = browser.visit(f"{site.url}/replay?match={table.id}")

    expect(page.locator(".kifu-unusual")).to_contain_text("10 tiles of its own")
    expect(page.locator(".kifu-banner")).to_contain_text("counts for nothing. <b>Arranged</b>")
    inclusion = ok(site.stranger.get(f"/v1/matches/{table.id}/inclusion"))
    expect(page.locator(".kifu-proof")).to_contain_text(f"as number {inclusion['index'] + 1} of")
    assert (
        json.loads(saved(page, "Save the proof", tmp_path).read_text())["data"] == inclusion["data"]
    )
    assert barriers(page) == []
