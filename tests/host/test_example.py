"""examples/host, run as docs/integrate/getting-started.md says and driven in a browser."""

import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.host.operating import keys, server_key
from tests.support.api import ok
from tests.support.browser import REFUSED, UNREACHABLE, browser, chromium, reach
from tests.support.deployment import Deployment, environment
from tests.support.ports import free_port

__all__ = ["browser", "chromium"]

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "integrate" / "getting-started.md").read_text("utf-8")


class Club:
    def __init__(self, kifu, port):
        self.kifu, self.host, self._port = kifu, server_key(kifu), port
        self.url = f"http://127.0.0.1:{port}"

    def start(self):
        """With a new key, as for one who types the page's commands again."""
        [made] = keys(self.kifu, *re.search(r"kifu keys (create club .*)\)", PAGE)[1].split())
        flags = f"--port={self._port}", f"--kifu={self.kifu.url}"
        self.process = subprocess.Popen(
            [sys.executable, ROOT / "examples/host/club.py", *flags],
            cwd=self.kifu.folder,
            env=environment() | {"CLUB_SERVER_KEY": made["key"]},
            stdout=subprocess.PIPE,
        )
        with self.process.stdout as printed:
            assert b"The club is open" in printed.readline()

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    port, running = free_port(), PAGE.partition("## Run the example")[2].partition("\n## ")[0]
    settings = dict(re.findall(r"(KIFU_\w+)=(\S+)", running.replace(":9000", f":{port}")))
    with Deployment(tmp_path_factory.mktemp("club"), env=settings) as kifu:
        club = Club(kifu, port)
        try:
            club.start()
            yield club
            club.process.send_signal(signal.SIGINT)
            assert club.process.wait(60) == 0
        finally:
            club.kill()


def sign_in(browser, club, name, password="correct horse"):
    page = browser.visit(club.url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    return page


def book(page, opponent):
    page.get_by_role("combobox", name="Game").select_option("bossa")
    page.get_by_label("Opponent").select_option(label=opponent)
    page.get_by_role("button", name="Book a table").click()
    return page.locator("iframe").get_attribute("src").partition("match=")[2]


def resign(table):
    table.get_by_role("button", name="Resign").click()
    table.get_by_role("dialog").get_by_role("button", name="Resign").click()


def test_two_members_meet_at_the_embedded_table_and_the_club_gets_the_result(browser, club):
    north, south = (sign_in(browser, club, name) for name in ("North", "<South>"))
    match_id = book(north, "<South>")
    # North's table is drawn while Kifu does not yet know South's name.
    reach(north.frame_locator("iframe"), 2)
    south.get_by_role("button", name="Bossa with North").click()
    tables = [page.frame_locator("iframe") for page in (north, south)]
    for table in tables:
        reach(table, 3)
    expect(tables[0].get_by_label("Players")).to_contain_text("<South>")
    match = club.host.match(match_id)
    assert [seat["addedEntropy"] for seat in match["seats"]] == [True, True]
    assert club.kifu.stranger.get(f"/v1/matches/{match_id}").status_code == 404

    resign(tables[0])
    for page in (north, south):
        expect(page.get_by_role("status")).to_have_text("The game is over.")
        expect(page.get_by_label("Your games")).to_contain_text("<South> won (resigned)")


def test_a_member_books_a_bot_and_a_forged_result_is_not_believed(browser, club):
    page = sign_in(browser, club, "East")
    match_id = book(page, "A bot")
    reach(page.frame_locator("iframe"), 3)
    reference = club.host.match(match_id)["reference"]
    body = f'{{"data": {{"reference": "{reference}", "outcome": {{"winners": [], "reason": ""}}}}}}'
    now = int(time.time())
    signature = Webhook(b"a guess").sign("1", datetime.fromtimestamp(now, UTC), body)
    headers = {"webhook-id": "1", "webhook-timestamp": str(now), "webhook-signature": signature}
    forged = club.kifu.http.post(f"{club.url}/hooks/kifu", content=body, headers=headers)
    assert forged.status_code == 401
    resign(page.frame_locator("iframe"))
    expect(page.get_by_label("Your games")).to_contain_text("The bot won (resigned)")

    browser.allow(REFUSED)
    impostor = sign_in(browser, club, "East", "a guess")
    expect(impostor.get_by_role("alert")).to_have_text("That name has another password.")
    assert club.kifu.http.post(f"{club.url}/table-token").status_code == 401


def test_the_club_carries_on_after_a_restart_in_mid_match(browser, club):
    browser.allow(UNREACHABLE)
    page = sign_in(browser, club, "West")
    table, first = page.frame_locator("iframe"), book(page, "A bot")
    reach(table, 3)
    club.kill()
    club.start()
    page.reload()
    page.get_by_role("button", name="Bossa with a bot").click()
    resign(table)
    expect(page.get_by_label("Your games")).to_contain_text("The bot won (resigned)")

    page.reload()
    assert book(page, "A bot") != first
    reach(table, 3)
    club.kill()
    resign(table)
    expect(page.get_by_role("status")).to_have_text("The game is over.")
    club.start()
    expect(page.get_by_text("The bot won (resigned)")).to_have_count(2)
    assert len(ok(club.host.get("/v1/webhooks"))["webhooks"]) == 1


@pytest.mark.heavy  # It shares its servers with the browser's tests.
def test_a_booking_that_is_sent_many_times_at_once_opens_one_match(club):
    with httpx.Client(base_url=club.url, timeout=60, trust_env=False) as member:
        member.post("/sign-in", data={"name": "Twice", "password": "correct horse"})
        with ThreadPoolExecutor() as pool:
            sent = [pool.submit(member.post, "/bookings", data={"game": "bossa"}) for _ in range(4)]
        [booking] = ok(member.get("/lobby"))["bookings"]
    assert {ok(one.result())["matchId"] for one in sent} == {booking["matchId"]}


def test_the_pages_code_is_the_examples():
    files = [*(ROOT / "examples/host").glob("*.py"), *(ROOT / "examples/host/web").glob("*.js")]
    source = "".join("".join(file.read_text("utf-8").split()) for file in files)
    blocks = re.findall(r"```(?:python|js)\n(.*?)```", PAGE, re.DOTALL)
    assert len(blocks) >= 4
    assert [block for block in blocks if "".join(block.split()) not in source] == []
