"""Costly requests: made aside, charged on every transport, and never at the price of a move."""

import asyncio

import grpc
import pytest

from kifu._errors import Refusal
from kifu._runtime.tasks import Tasks
from kifu.v1 import requests_pb2
from kifu.v1.gateway_pb2_grpc import GatewayServiceStub
from kifu_gateway.identity import spectator
from kifu_gateway.shares import Shares
from tests.support.api import ok, refusal
from tests.support.deployment import Deployment
from tests.support.long_matches import PROTOBUF, lay_eastward, long_household, wide_kakomist

MANY_MOVES = 1500
ENTRIES = 300


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("shares")) as deployment:
        yield deployment
        assert '"level": "error"' not in deployment.output


@pytest.fixture(scope="module")
def story(kifu):
    return long_household(kifu, ENTRIES)


def test_a_long_list_of_moves_comes_whole_by_every_route(kifu):
    table = wide_kakomist(kifu, 45)
    mover, before = table.turn()
    waiter = table.players[1 - before["toAct"][0]]
    assert len(before["legalMoves"]) > MANY_MOVES
    offered = ok(mover.command(table.id, "draw", commandId="offer"))
    assert offered["legalMoves"] == before["legalMoves"]
    with waiter.socket() as live, kifu.stranger.socket() as watching:
        live.watch(table.id, after=offered["version"], legalMoves=True).next()
        watching.watch(table.id, after=offered["version"])
        version = lay_eastward(table)["version"]
        [update] = live.updates_until(version)
        assert update["match"]["legalMoves"] == waiter.match(table.id)["legalMoves"] != []
        version = lay_eastward(table)["version"]
        seen = [one["entry"]["version"] for one in watching.updates_until(version)]
        assert seen == [version - 1, version]
    assert ok(mover.command(table.id, "draw", commandId="offer")) == offered


def test_a_shared_page_shows_each_reader_only_their_own_command_ids(kifu, story):
    master, player = story.players
    pages = [one.entries(story.id, spectate=True) for one in (master, player, kifu.stranger)]
    with kifu.stranger.socket() as live:
        updates = live.watch(story.id, after=0).updates_until(len(pages[0]))
    pages.append([update["entry"] for update in updates])
    counts = [sum(bool(entry["commandId"]) for entry in page) for page in pages]
    assert counts == [ENTRIES + 3, 2, 0, 0]
    assert pages[2] == pages[3]


def test_past_versions_are_the_same_in_any_order(kifu, story):
    hashes = {entry["version"]: entry["hash"] for entry in kifu.stranger.entries(story.id)}
    for version in (290, 289, 128, 5, 257, 256, 127, 300, 290):
        match = kifu.stranger.match(story.id, version=version)
        assert (match["version"], match["hash"]) == (version, hashes[version])


def test_a_record_has_a_tag_for_each_form_and_is_not_sent_twice(kifu, story):
    def get(**headers):
        return kifu.stranger.request("GET", f"/v1/matches/{story.id}/record", headers)

    tag, binary_tag = get().headers["ETag"], get(**PROTOBUF).headers["ETag"]
    for known in (tag, f'"other", W/{tag}', "*"):
        again = get(**{"If-None-Match": known})
        assert (again.status_code, again.content, again.headers["ETag"]) == (304, b"", tag)
    assert len(ok(get(**{"If-None-Match": binary_tag}))["entries"]) == ENTRIES + 5
    hidden = kifu.table("bossa", private=True)
    ok(hidden.players[0].command(hidden.id, "resign"))
    asked = kifu.stranger.request("GET", f"/v1/matches/{hidden.id}/record", {"If-None-Match": "*"})
    assert refusal(asked) == (404, "no_such_match")


@pytest.mark.parametrize("mode", ["serve", pytest.param("up", marks=pytest.mark.heavy)])
def test_a_caller_past_their_share_is_refused_on_every_transport_and_can_still_move(tmp_path, mode):
    """The share is so small that no pause of the machine restores it."""
    with Deployment(tmp_path, mode) as kifu:
        story, table = long_household(kifu, ENTRIES), kifu.table("bossa")
        hog, match = table.turn()
        kifu.stop()
        kifu.env |= {"KIFU_RATE_LIMIT": "50", "KIFU_CPU_SHARE": "0.00001"}
        kifu.start()

        ok(hog.get(f"/v1/matches/{story.id}/verification"))
        refused = hog.get(f"/v1/matches/{story.id}")
        assert refusal(refused) == (429, "rate_limited")
        # Each second of work takes 100,000 to pay for, and the verdict took 20 ms at the least.
        assert int(refused.headers["Retry-After"]) > 2000
        with hog.socket() as live:
            assert live.ask(watch={"matchId": story.id})["error"]["reason"] == "rate_limited"
        with grpc.insecure_channel(kifu.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
            request = requests_pb2.GetRecordRequest(match_id=story.id)
            login = [("authorization", f"Bearer {hog.token}")]
            with pytest.raises(grpc.RpcError, match="Too many costly requests"):
                GatewayServiceStub(channel).GetRecord(request, metadata=login)
        ok(hog.command(table.id, "moves", move=match["legalMoves"][0]))
        assert ok(story.players[0].get(f"/v1/matches/{story.id}/verification"))["sound"]


async def test_a_read_behind_others_that_hang_is_refused_and_the_queue_recovers(monkeypatch):
    monkeypatch.setattr("kifu_gateway.shares._PATIENCE_SECONDS", 0.05)
    shares, who, answered = Shares(0.1, tasks := Tasks()), spectator("10.0.0.1"), asyncio.Event()

    def read():
        return asyncio.ensure_future(shares.pay_for(who, shares.in_turn(who, answered.wait)))

    hanging = [read() for _ in range(4)]
    with pytest.raises(Refusal, match="still running") as refused:
        await read()
    assert (refused.value.http_status, refused.value.retry_after) == (429, 1)
    answered.set()
    assert all(await asyncio.gather(*hanging))
    await tasks.finish(60)
    assert await read()
