import re

from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.boards import held_up, line_of_history, refusal, tip
from tests.support.bossa_board import make_move, pick, play_out, spot, tab_to, tile_label
from tests.support.browser import button, match_of, player_of, reach, version


def table_of(site, tile):
    """With tiles that are all alike, a hand owes nothing to the draw."""
    table = site.table("bossa", options={"tiles": [tile] * 20})
    return table, *table.turn()


def position_with(site, *kinds):
    """A table, the player to act, and one of their legal moves of each kind."""
    while True:
        table = site.table("bossa")
        while turn := table.turn():
            player, match = turn
            moves = {kind: move for move in match["legalMoves"] for kind in move}
            if moves.keys() >= set(kinds):
                return table, player, moves
            if "place" not in moves:
                break
            ok(player.command(table.id, "moves", move=moves["place"]))


def test_a_match_is_started_and_played_to_its_end_by_keyboard_alone(site, browser):
    page = browser.visit(site.url)
    card = page.get_by_role("article", name="Bossa")
    card.get_by_label("The bot's level").press("ArrowUp")
    tab_to(button(card, "Play a bot"))
    match_id = match_of(page)

    match = play_out(page, player_of(page, site), match_id, use=tab_to)

    assert (match["status"], match["seats"][1]["bot"]) == ("STATUS_ENDED", "LEVEL_RANDOM")


def test_each_action_is_played_from_its_marker_which_is_then_spent(site, browser):
    for kind in ("stack", "redraw", "exchange"):
        table, player, moves = position_with(site, kind)
        page = browser.sit(player, table.id)

        make_move(page, moves[kind])

        assert list(player.entries(table.id)[-1]["move"]) == [kind]
        expect(page.locator(".near .used")).to_have_text(kind.title())
        expect(page.locator(".spot.stacked.last")).to_have_count(int(kind == "stack"))


def test_picked_tiles_light_exactly_the_spots_where_they_fit(site, browser):
    table, player, moves = position_with(site, "place")
    tiles = moves["place"]["place"]["tiles"]
    laying = [
        move.get("place") or move.get("stack") for move in player.match(table.id)["legalMoves"]
    ]
    fitting = [group for group in laying if group and group["tiles"] == tiles]
    page = browser.sit(player, table.id)
    expect(page.locator(".spot.fits")).to_have_count(0)

    pick(page, tiles)

    expect(page.locator(".spot.fits")).to_have_count(len(fitting))
    for group in fitting:
        expect(spot(page, group)).to_contain_class("fits")
    page.keyboard.press("Escape")
    expect(page.locator(".spot.fits")).to_have_count(0)

    before = version(page)
    spot(page, fitting[0]).click()
    expect(spot(page, fitting[0])).to_contain_class("fits")
    spot(page, fitting[0]).dblclick()
    reach(page, before + 1)
    expect(spot(page, fitting[0])).to_contain_class("last")


def test_a_press_that_can_do_nothing_says_why_in_the_readers_language(site, browser):
    table, player, match = table_of(site, {"white": 1})
    above = match["view"]["dice"]["white"] + 1
    page = browser.sit(player, table.id, language="ja", phone=True)
    before = version(page)

    def refuses(selector, words):
        page.locator(selector).last.tap(force=True)
        expect(refusal(page)).to_contain_text(words)

    refuses(".spot.black.open", "手札では作れません")
    refuses(".spot.die", "サイコロの上には置けません")
    refuses(".near .marker:first-child", "同じ合計になるタイルがありません")
    refuses(".far .tiles button", "相手のタイルです")
    page.keyboard.press("1")
    expect(refusal(page)).to_have_count(0)
    refuses(".spot.black.open", "どれも黒の点が必要です")
    refuses(".spot.white.open", f"白の合計が1です。そのマスには{above}が必要です")
    expect(page.locator(".near .tiles [aria-pressed=true]")).to_have_count(1)
    assert player.match(table.id)["version"] == before

    ok(player.command(table.id, "moves", move={"redraw": {"tile": {"white": 1}}}))
    reach(page, before + 1)
    refuses(".spot.open", "まだあなたの番ではありません")
    refuses(".near .used", "「引き直し」は使用済みです")


def test_a_sent_move_shows_at_once_and_a_second_press_is_answered(site, link, browser):
    table, player, moves = position_with(site, "place")
    group, before = moves["place"]["place"], player.match(table.id)
    held = len(before["view"]["hands"][before["toAct"][0]]["tiles"])
    page = browser.sit(player.at(link.url), table.id)
    pick(page, group["tiles"])

    with held_up(link):
        spot(page, group).dblclick()
        expect(page.locator(".kifu-banner h2")).to_have_text("Sending…")
        expect(page.locator(".spot.sending svg")).to_have_count(len(group["tiles"]))
        expect(page.locator(".near .tiles button")).to_have_count(held - len(group["tiles"]))
        expect(refusal(page)).to_have_count(0)
        page.locator(".spot.open").first.click(force=True)
        expect(refusal(page)).to_contain_text("still on its way")

    expect(spot(page, group)).to_contain_class("last")
    expect(page.locator(".spot.sending").or_(refusal(page))).to_have_count(0)
    assert version(page) == player.match(table.id)["version"] == before["version"] + 1


def test_keys_work_wherever_the_focus_is_but_in_a_dialog(site, browser):
    table, player, _ = position_with(site, "redraw")
    page = browser.sit(player, table.id)
    picked = page.locator(".near .tiles [aria-pressed=true]")

    page.keyboard.press("1")
    expect(picked).to_have_count(1)
    page.locator(".kifu-story ol").focus()
    page.keyboard.press("2")
    expect(picked).to_have_count(2)
    button(page, "How to play").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("3")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(picked).to_have_count(2)

    page.keyboard.press("Escape")
    expect(picked).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".near .tiles button").first).to_be_focused()


def test_the_history_draws_its_tiles_and_points_at_their_spot(site, browser):
    table, player, moves = position_with(site, "place")
    group = moves["place"]["place"]
    laid = ok(player.command(table.id, "moves", move=moves["place"]))["version"]
    page = browser.sit(player, table.id)
    line = line_of_history(page, laid)

    expect(line.get_by_role("img", name=tile_label(group["tiles"][0]))).to_be_visible()
    expect(page.locator(".kifu-story")).not_to_contain_text(re.compile(r"[wb]\d"))
    line.hover()
    expect(page.locator(".bossa .pointed")).to_have_count(1)
    expect(spot(page, group)).to_contain_class("pointed")
    page.locator(".bossa .wood").hover()
    expect(page.locator(".bossa .pointed")).to_have_count(0)


def test_a_newcomer_is_taught_each_kind_of_move_that_is_possible_once(site, browser):
    table, player, _ = position_with(site, "place", "stack")
    page = browser.sit(player, table.id, tips=True)
    expect(tip(page)).to_contain_text("Empty your hand to win")
    button(page, "Exchange").click()
    expect(tip(page)).to_contain_text("Exchange, once a game")
    button(page, "Got it").click()
    page.keyboard.press("Escape")

    taught = []
    while tip(page).count():
        taught.append(tip(page).text_content())
        button(page, "Got it").click()

    assert re.findall(r"(\w+), once a game", " ".join(taught)) == ["Stack", "Redraw"]

    table, player, _ = table_of(site, {"white": 9})
    page = browser.sit(player, table.id, tips=True, language="ja")
    expect(tip(page)).to_contain_text("置けないときはアクションを使います")
