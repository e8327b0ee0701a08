"""The packed JavaScript SDK, installed in an empty folder."""

import json
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from kifu.client import KifuError
from tests.support.api import ok
from tests.support.plugins import ROOT, succeed

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def compiled(installed):
    """Type-checks the programs under `strict`, with the package's own declarations too."""
    flags = "--strict --module nodenext --target es2022 --skipLibCheck false"
    tsc = ROOT / "node_modules" / ".bin" / "tsc"
    succeed(tsc, *flags.split(), "play.ts", "follow.ts", cwd=installed)
    return installed


@contextmanager
def running(folder, *arguments):
    """The process, and what it prints."""
    with subprocess.Popen(["node", *arguments], cwd=folder, stdout=subprocess.PIPE) as node:
        try:
            yield node, map(json.loads, node.stdout)
        finally:
            node.kill()


def test_each_game_is_played_to_its_end_through_a_restart(server, host, compiled):
    games = {game.id for game in host.list_games()}
    with running(compiled, "play.js", server.url) as (node, lines):
        waiting = set()
        while waiting != games:
            waiting.add(next(lines)["waiting"])
        server.kill()
        server.start()
        *_, last = lines
        assert node.wait(60) == 0  # Nothing keeps the process alive.

    assert len(last["played"]) == len(games) >= 4
    for played in last["played"]:
        entries = list(host.list_entries(played["matchId"]))
        assert played["seen"] == [entry.hash for entry in entries]
        assert played["moved"] == [e.hash for e in entries if (e.command, e.seat) == ("move", 0)]
        assert len(played["moved"]) > 1
        assert played["outcome"]["kind"] != "KIND_NO_RESULT"


def test_the_feed_is_followed_across_the_followers_own_restarts(server, host, compiled):
    cursor, seen, table = "", [], None
    for version in (2, 6, 9):
        with running(compiled, "follow.js", server.url, host.token, cursor) as (_, stretches):
            while len(seen) < version:
                stretch = next(stretches)
                table = table or server.table("kakomist")
                cursor = stretch["cursor"]
                seen += [at for match_id, at in stretch["entries"] if match_id == table.id]
        table.play(3)
    assert seen == list(range(1, 10))


def test_a_webhooks_signature_is_checked(javascript):
    secret, notice = "whsec_" + "c2VjcmV0" * 4, {"id": "n-1", "data": {"reference": "注文"}}
    body = json.dumps(notice, ensure_ascii=False)

    def headers(age=timedelta()):
        time = datetime.now(UTC) - age
        return {
            "Webhook-Id": "n-1",
            "Webhook-Timestamp": str(int(time.timestamp())),
            "Webhook-Signature": Webhook(secret).sign("n-1", time, body),
        }

    verify = javascript.module.verifyWebhook
    assert verify(secret, body, headers()) == notice
    for delivery in ((body + " ", headers()), (body, headers(timedelta(hours=1))), (body, {})):
        with pytest.raises(KifuError) as raised:
            verify(secret, *delivery)
        assert raised.value.reason == "bad_signature"


def test_a_watch_lets_go_of_its_signal_and_can_be_aborted_by_it(server, installed):
    running, ended = server.table("bossa"), server.table("bossa")
    ok(ended.players[0].command(ended.id, "resign"))
    command = ["node", "abort.js", server.url, running.id, ended.id]
    done = subprocess.run(command, cwd=installed, capture_output=True, text=True, timeout=60)
    assert (done.stderr, json.loads(done.stdout)) == ("", {"listeners": 0})
