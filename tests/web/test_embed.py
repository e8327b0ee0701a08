"""The manual's own host page, served from other loopback origins."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.api import Caller, ok, refusal
from tests.support.bossa_board import play_out
from tests.support.browser import REFUSED, button
from tests.support.deployment import Deployment

MANUAL = (Path(__file__).parents[2] / "docs" / "play" / "web.md").read_text("utf-8")
LISTENER = """<link rel="icon" href="data:,">
<script>heard = []; addEventListener("message", ({data}) => heard.push(data))</script>"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with Deployment(tmp_path_factory.mktemp("kifu"), guests=False, embed_origins=url) as site:
            yield SimpleNamespace(url=url, folder=folder, site=site, key=site.server_key())
        server.shutdown()


def user(host, name):
    session = ok(host.key.post("/v1/tokens", externalId=name, name=name))
    return Caller(host.site.http, host.site.url, session["token"], session["playerId"])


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

    match = play_out(frame, aki, match_id)

    assert match["seats"][0]["addedEntropy"]
    told = {name: match[name] for name in ("matchId", "outcome", "version", "hash")}
    assert heard(page, "kifu:ended") == [{"type": "kifu:ended", "seat": 0, **told}]
    expect(page).to_have_title(f"Ended: {match['outcome']['reason']}")
    assert heard(page, "kifu:resize")[-1]["height"] > 400
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    assert page.frames[1].evaluate("sessionStorage.length") == 0
    expect(frame.get_by_role("link")).to_have_count(0)


def test_only_the_parent_can_give_a_token_and_a_bad_one_can_be_replaced(host, browser):
    ben, match_id = user(host, "Ben"), reserved_match(host, "Ben")
    publish(host, match_id, "not-a-token")
    browser.allow(REFUSED)
    page = browser.visit(host.url)
    assert heard(page, "kifu:error")[0]["reason"] == "bad_token"
    give = "token => top.frames[0].postMessage({type: 'kifu:token', token}, '*')"
    frame = page.frame_locator("iframe")

    page.frames[1].evaluate(give, ben.token)
    page.evaluate(give, "")
    expect(frame.get_by_text("Kept for Ben")).to_be_visible()
    assert ben.match(match_id)["status"] == "STATUS_OPEN"

    page.route("**/kifu-token", lambda route: route.fulfill(body=ben.token))
    page.evaluate(give, ben.token)
    expect(button(frame, "Resign")).to_be_visible()


@pytest.mark.parametrize(("name", "path"), [("localhost", "/embed"), ("127.0.0.1", "/table")])
def test_no_other_origin_and_no_other_page_can_be_framed(host, browser, name, path):
    publish(host, reserved_match(host, "Cho"), "", path)
    browser.allow("frame-ancestors")

    page = browser.visit(host.url.replace("127.0.0.1", name))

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
