"""The manual's own host page at one site, and the table from another, both over HTTPS."""

import re
import ssl
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.host.issuer import CLAIMS_SETTINGS, Signer
from tests.support.api import Caller, Table, eventually, ok, refusal
from tests.support.boards import out_of_reach
from tests.support.bossa_board import greediest, make_move
from tests.support.browser import LANDSCAPE, REFUSED, SMALL, barriers, button, reach
from tests.support.certificates import make_certificates
from tests.support.deployment import Deployment

MANUAL = (Path(__file__).parents[2] / "docs" / "play" / "web.md").read_text("utf-8")
LISTENER = """<!doctype html><link rel="icon" href="data:,">
<script>heard = []; addEventListener("message", ({data}) => heard.push(data))</script>"""
NOTE_ALERTS = """() => {
    window.alerts = [];
    const look = () => alerts.push(...document.querySelectorAll("[role=alert]"));
    new MutationObserver(look).observe(document.body, {childList: true, subtree: true});
}"""
GIVE = "token => top.frames[0].postMessage({type: 'kifu:token', token}, '*')"
SIGNER = Signer()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder, own = tmp_path_factory.mktemp("host"), tmp_path_factory.mktemp("kifu")
    authority, certificate, key = make_certificates(own / "tls")
    (own / "signer.pem").write_bytes(SIGNER.pem)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        # A browser hangs up once on a certificate that it has been told to accept.
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://localhost:{server.server_port}"
        settings = {"guests": False, "embed_origins": url, "absent_seconds": 1}
        settings |= {"public_tls_cert": certificate, "public_tls_key": key}
        settings |= {"jwt_public_key": own / "signer.pem", **CLAIMS_SETTINGS}
        with Deployment(own, **settings) as site:
            site.url = site.url.replace("http:", "https:")
            trusted = ssl.create_default_context(cafile=authority)
            site.http = httpx.Client(timeout=60, trust_env=False, verify=trusted)
            yield SimpleNamespace(url=url, folder=folder, site=site, key=site.server_key())
        server.shutdown()


def user(host, name):
    caller = Caller(host.site.http, host.site.url, SIGNER.token(name, name=name))
    caller.id = ok(caller.get("/v1/players/me"))["playerId"]
    return caller


def reserved_match(host, name):
    reserved = [{"seat": 0, "externalId": name}]
    match_id = ok(host.key.create("bossa", reserved=reserved))["matchId"]
    ok(host.key.command(match_id, "bots", level="LEVEL_RANDOM"))
    return match_id


def publish(host, match_id, token, path="/embed"):
    example = re.search(r"```html\n(.*?)```", MANUAL, re.DOTALL)[1]
    example = example.replace("https://kifu.example", host.site.url)
    example = example.replace("/embed?match=ID", f"{path}?match={match_id}")
    (host.folder / "index.html").write_text(LISTENER + example)
    (host.folder / "kifu-token").write_text(token)


def heard(page, kind):
    page.wait_for_function("type => heard.some(message => message.type === type)", arg=kind)
    return [message for message in page.evaluate("heard") if message["type"] == kind]


def test_an_embedded_table_takes_the_reserved_seat_and_tells_the_page_of_the_end(host, browser):
    aki, match_id = user(host, "Aki"), reserved_match(host, "Aki")
    publish(host, match_id, aki.token)
    page = browser.visit(host.url, tips=True)
    frame = page.frame_locator("iframe")

    button(frame, "Resign").click()
    button(frame.get_by_role("dialog"), "Resign").click()

    expect(frame.locator(".kifu-banner.ended")).to_be_visible()
    match = aki.match(match_id)
    assert match["seats"][0]["addedEntropy"]
    told = {name: match[name] for name in ("matchId", "outcome", "version", "hash")}
    assert heard(page, "kifu:ended") == [{"type": "kifu:ended", "seat": 0, **told}]
    expect(page).to_have_title(f"Ended: {match['outcome']['reason']}")
    assert heard(page, "kifu:resize")[-1]["height"] > 400
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    assert page.frames[1].evaluate("sessionStorage.length") == 0
    expect(frame.get_by_role("link")).to_have_count(0)
    assert barriers(page, page.frames[1]) == []


def test_a_token_is_renewed_unnoticed_though_the_host_fails_at_first(host, browser):
    browser.allow(REFUSED, "Failed to fetch", "net::ERR_FAILED")
    table = Table([user(host, "Emi"), user(host, "Fumi")], "bossa")
    player, match = table.turn()
    name = ok(player.get("/v1/players/me"))["name"]
    publish(host, table.id, player.token)
    page = browser.visit(host.url, viewport=SMALL)
    frame = page.frame_locator("iframe")
    reach(frame, match["version"])
    page.evaluate("document.body.style.paddingBottom = '2000px'; scrollTo(0, 1500)")
    page.route("**/kifu-token", lambda route: route.abort(), times=1)
    page.frames[1].evaluate(NOTE_ALERTS)

    with page.expect_response("**/kifu-token"):
        page.evaluate(GIVE, SIGNER.token(name, name=name, exp=int(time.time()) + 3))

    assert [told["reason"] for told in heard(page, "kifu:error")][:1] == ["token_expired"]
    assert page.evaluate("scrollY") == 1500
    make_move(frame, greediest(match))
    assert page.frames[1].evaluate("alerts") == []


def test_a_command_keeps_its_id_through_a_renewal(host, browser):
    browser.allow(REFUSED)
    table = Table([user(host, "Iku"), user(host, "Jun")], "bossa")
    publish(host, table.id, table.players[0].token)
    page = browser.visit(host.url)
    reach(frame := page.frame_locator("iframe"), 3)
    expired, ids = {"code": "UNAUTHENTICATED", "reason": "token_expired", "message": "Old."}, []

    def expire_once(route):
        ids.append(route.request.post_data_json["commandId"])
        route.continue_() if ids[1:] else route.fulfill(status=401, json=expired)

    page.route("**/resign", expire_once)
    publish(host, table.id, SIGNER.token("Iku", name="Iku", exp=int(time.time()) + 999))
    button(frame, "Resign").click()
    button(frame.get_by_role("dialog"), "Resign").click()
    reach(frame, 4)
    assert ids == [ids[0]] * 2


def test_kakomist_fits_an_embedded_table_on_a_phone_held_either_way(host, browser):
    table = Table([user(host, "Goro"), user(host, "Hana")], "kakomist")
    table.play(2)
    publish(host, table.id, table.turn()[0].token)
    for viewport, held in (SMALL, "portrait"), (LANDSCAPE, "landscape"):
        page = browser.visit("about:blank", viewport=viewport, phone=True, tips=True)
        # Chromium emulates no screen for a frame from another site. This one is Safari's.
        screen = {"availWidth": 360, "availHeight": 640, "orientation": {"type": f"{held}-primary"}}
        page.add_init_script(f"window.screen = {screen}")
        page.goto(host.url)
        frame = page.frame_locator("iframe")
        reach(frame, 5)
        eventually(lambda frame=frame: out_of_reach(frame, "kakomist") == [])
        lay = button(frame, "Lay tile").bounding_box()
        assert lay["y"] + lay["height"] <= viewport["height"]


def test_a_stand_in_is_called_for_one_who_is_away_and_gives_the_seat_back(host, browser):
    present, away = user(host, "Iku"), user(host, "Jun")
    table = Table([present, away], "household", seatCount=2)
    page = browser.sit(present, table.id)

    expect(page.locator(".kifu-banner")).to_contain_text("Jun seems to be away.")
    button(page, "Call a stand-in").click()
    expect(page.get_by_role("list", name="Players")).to_contain_text("JunStand-in")

    back = browser.sit(away, table.id)
    expect(back.locator(".kifu-banner")).to_contain_text("A bot is playing for you.")
    button(back, "Take my seat back").click()
    expect(button(back, "Resign")).to_be_visible()
    expect(page.get_by_role("list", name="Players")).not_to_contain_text("Stand-in")


def test_only_the_parent_can_give_a_token_and_a_bad_one_can_be_replaced(host, browser):
    ben, match_id = user(host, "Ben"), reserved_match(host, "Ben")
    publish(host, match_id, "not-a-token")
    browser.allow(REFUSED)
    page = browser.visit(host.url)
    assert heard(page, "kifu:error")[0]["reason"] == "bad_token"
    frame = page.frame_locator("iframe")

    page.frames[1].evaluate(GIVE, ben.token)
    page.evaluate(GIVE, "")
    expect(frame.get_by_text("Kept for Ben")).to_be_visible()
    assert ben.match(match_id)["status"] == "STATUS_OPEN"

    page.route("**/kifu-token", lambda route: route.fulfill(body=ben.token))
    page.evaluate(GIVE, ben.token)
    expect(button(frame, "Resign")).to_be_visible()


@pytest.mark.parametrize(("name", "path"), [("127.0.0.1", "/embed"), ("localhost", "/table")])
def test_no_other_origin_and_no_other_page_can_be_framed(host, browser, name, path):
    publish(host, reserved_match(host, "Cho"), "", path)
    browser.allow("frame-ancestors")

    page = browser.visit(host.url.replace("localhost", name))

    expect(
        page.frame_locator("iframe").locator("body.kifu-embedded, .kifu-masthead")
    ).to_have_count(0)
    assert any("frame-ancestors" in error for error in browser.errors)


def test_with_guests_off_the_lobby_says_so_and_names_are_the_hosts(host, browser):
    browser.allow(REFUSED)
    page = browser.visit(host.site.url)

    button(page, "Invite a friend").first.click()

    expect(page.get_by_role("alert")).to_contain_text("Guests can't play here.")
    assert refusal(user(host, "Dai").post("/v1/players/me/name", name="X")) == (403, "not_allowed")
