"""The first release's client with today's server, and today's clients with its server."""

import json
import sys

import pytest

from tests.support.api import Caller, ok
from tests.support.deployment import Deployment
from tests.support.plugins import succeed
from tests.support.released import unpack_release

pytestmark = pytest.mark.heavy

READING = """
import json, sys
import kifu.client

assert not hasattr(kifu.client.Client, "offer_draw")
url, token, match_id = sys.argv[1:]
with kifu.client.Client(url, token) as client:
    entries = list(client.list_entries(match_id, language="en"))
    updates = list(client.watch(match_id, after=0, legal_moves=True, language="ja"))
    for entry in entries + [update.entry for update in updates]:
        entry.events, entry.move, entry.lines(["Ann", "Bo"]), entry.to_dict()
    client.get_receipt(match_id, entries[-1].version, entries[-1].hash)
    print(json.dumps({
        "listed": [[entry.command, entry.hash] for entry in entries],
        "watched": [[update.entry.command, update.hash] for update in updates],
        "bare": [update.hash for update in client.watch(match_id, after=0, view=False)],
        "past": [client.get_match(match_id, version=e.version).to_dict()["hash"] for e in entries],
        "outcome": updates[-1].match.to_dict()["outcome"],
        "recorded": len(client.get_record(match_id).entries),
    }))
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def released_server(release, tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("released"), env=release) as running:
        yield running


def test_the_released_client_reads_and_watches_a_match_with_the_new_commands(server, host, release):
    table = server.table("kakomist", clock={"bankSeconds": 600, "incrementSeconds": 5})
    key = Caller(server.http, server.url, host.token)
    table.play(2)
    mover, _ = table.turn()
    [waiter] = [player for player in table.players if player is not mover]
    seat = table.players.index(waiter)
    for caller, verb, fields in [
        (mover, "draw", {}),
        (mover, "pause", {}),
        (waiter, "pause", {}),
        (mover, "resume", {}),
        (key, "stand-in", {"seat": seat}),
        (waiter, "join", {}),
        (key, "adjudicate", {"winners": [seat], "note": "By the rules of the club."}),
    ]:
        ok(caller.command(table.id, verb, **fields))

    arguments = server.url, mover.token, table.id
    read = json.loads(succeed(sys.executable, "-c", READING, *arguments, env=release))

    entries = [[entry["command"], entry["hash"]] for entry in mover.entries(table.id)]
    assert {"draw", "pause", "resume", "stand_in", "adjudicate"} <= dict(entries).keys()
    assert read["listed"] == read["watched"] == entries and read["recorded"] == len(entries)
    assert read["bare"] == read["past"] == [digest for _, digest in entries]
    assert read["outcome"] == {"kind": "KIND_WIN", "winners": [seat], "reason": "adjudicated"}


def test_a_new_client_plays_on_a_released_server(sdk, released_server):
    client = sdk.connect(released_server.url, receipts=True)
    client.signInAsGuest("Ann")
    match_id = client.createMatch("bossa")["matchId"]
    assert "lifecycleVersion" not in released_server.stranger.match(match_id)
    assert client.joinMatch(match_id)["seats"][0]["addedEntropy"]
    client.seatBot(match_id)
    end = client.resignMatch(match_id)
    assert [*client.watch(match_id, after=0)][-1]["hash"] == end["hash"]
    assert [receipt["version"] for receipt in client.saved()] == [1, 2, end["version"]]
    again = client.rematch(match_id)
    assert again["status"] == "STATUS_PLAYING" and not again["seats"][0]["addedEntropy"]
