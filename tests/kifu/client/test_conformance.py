"""What both SDKs do alike. Each case runs against each."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import pytest
from google.protobuf import json_format

from kifu._runtime.rpc import snake_case
from kifu.client import Client, KifuError
from kifu.v1.live_pb2 import LiveResponse
from kifu.v1.table_pb2 import Error
from kifu_gateway.routes import ROUTES
from tests.kifu.client.front import LOSE_ANSWER, SILENCE
from tests.support.api import Caller, eventually, ok
from tests.support.club import REMOTE_GAME
from tests.support.plugins import ROOT
from tests.support.ports import free_port
from tests.support.proxy import Proxy

ID = "kakomist-" + "0" * 32
TIME = datetime(2031, 2, 3, 4, 5, 6, tzinfo=UTC)
CLOCK = {"moveSeconds": 60, "bankSeconds": 600, "incrementSeconds": 5}
COMMAND = {"commandId": "mine"}
INVITED = {"inviteCode": "code"}


class Call(NamedTuple):
    route: str
    method: str
    arguments: dict = {}
    """Given by position, and sent as the fields of these names."""
    options: dict = {}


MATCH, PLAYER, GAME = {"matchId": ID}, {"playerId": "p-1"}, {"game": "kakomist"}
HOOK, PAGED, NOTED = {"webhookId": "w-1"}, {"pageSize": 7}, {"note": "なぜ", **COMMAND}
LOOKING = {"seat": 0, "spectate": True, **INVITED}
TERMS = {
    "seatCount": 2,
    "clock": CLOCK,
    "rated": True,
    "private": True,
    "reserved": [{"seat": 1, "externalId": "u"}],
    "reference": "r",
    "startsAt": TIME,
    "joinBy": TIME,
    "ladder": "spring",
    "noRematch": True,
}
FILTERS = {
    "status": "STATUS_ENDED",
    "player": "me",
    "externalId": "a&b=c",
    "reference": "r",
    "endedAfter": TIME,
    "endedBefore": TIME,
}
NOTICES = {"types": ["match.created", "entry.appended"], **GAME}

# A new route needs a method in each SDK, and a row here.
CALLS = [
    Call("ListGames", "listGames"),
    Call("GetGame", "getGame", GAME),
    Call("GetGameStatistics", "getGameStatistics", GAME),
    Call("GetLeaderboard", "getLeaderboard", GAME, {"ladder": "spring", **PAGED}),
    Call("CreatePlayer", "signInAsGuest", {"name": "杏"}),
    Call("FindPlayer", "findPlayer", {"externalId": "a/b c+d"}),
    Call("GetPlayer", "getPlayer", PLAYER),
    Call("RenamePlayer", "renamePlayer", {"name": "杏"}),
    Call("DeletePlayer", "deletePlayer", PLAYER, {"forfeit": True}),
    Call("SuspendPlayer", "suspendPlayer", PLAYER, {"forfeit": True}),
    Call("ReinstatePlayer", "reinstatePlayer", PLAYER),
    Call("GetPlayerStatistics", "getPlayerStatistics", PLAYER),
    Call("ListRatingChanges", "listRatingChanges", GAME | PLAYER, {"ladder": "l", **MATCH}),
    Call("CreateToken", "createToken", {"externalId": "u"}, {"name": "杏"}),
    Call("CreateMatch", "createMatch", GAME, TERMS | COMMAND),
    Call("ListMatches", "listMatches", {}, FILTERS | GAME | PAGED),
    Call("GetMatch", "getMatch", MATCH, {"version": 2, "minVersion": 1, **LOOKING}),
    Call("JoinMatch", "joinMatch", MATCH),
    Call("SeatBot", "seatBot", MATCH | {"level": "LEVEL_STRONG"}, {"seat": 0, **COMMAND}),
    Call("LeaveMatch", "leaveMatch", MATCH, COMMAND),
    Call("MakeMove", "makeMove", MATCH | {"move": {}}, {"expectedVersion": 0, **COMMAND}),
    Call("ResignMatch", "resignMatch", MATCH, COMMAND),
    Call("AbortMatch", "abortMatch", MATCH, COMMAND),
    Call("OfferDraw", "offerDraw", MATCH, COMMAND),
    Call("PauseMatch", "pauseMatch", MATCH, COMMAND),
    Call("ResumeMatch", "resumeMatch", MATCH, COMMAND),
    Call("SeatStandIn", "seatStandIn", MATCH | {"seat": 0}, {"level": "LEVEL_STRONG", **COMMAND}),
    Call("ForfeitSeat", "forfeitSeat", MATCH | {"seat": 0}, NOTED),
    Call("AdjudicateMatch", "adjudicateMatch", MATCH | {"winners": [0, 1]}, NOTED),
    Call("VoidMatch", "voidMatch", MATCH, NOTED),
    Call("Rematch", "rematch", MATCH, {"openOnly": True, **COMMAND}),
    Call("ListEntries", "listEntries", MATCH, {"after": 1, "language": "ja", **LOOKING, **PAGED}),
    Call("GetReceipt", "getReceipt", MATCH | {"version": 3}),
    Call("GetRecord", "getRecord", MATCH, INVITED),
    Call("VerifyMatch", "verifyMatch", MATCH, INVITED),
    Call("GetInclusion", "getInclusion", MATCH, INVITED),
    Call("GetLedger", "getLedger", GAME),
    Call("GetConsistency", "getConsistency", GAME | {"from": 1, "to": 2}),
    Call("ListLeaves", "listLeaves", GAME, PAGED),
    Call("ListKeys", "listKeys"),
    Call("ParseDocument", "parseDocument", {"content": b"\xff\x00"}, {"gzipped": True}),
    Call("FindMatch", "requestMatch", GAME, {"clock": CLOCK, "rated": False, **COMMAND}),
    Call("PollMatchRequest", "getMatchRequest", {"requestId": "r-1"}, {"wait": 1}),
    Call("CancelMatchRequest", "cancelMatchRequest", {"requestId": "r-1"}),
    Call("ReadFeed", "readFeed", {"cursor": "c"}, {"from": "now", "wait": 1, **NOTICES, **PAGED}),
    Call("CreateWebhook", "createWebhook", {"url": "http://127.0.0.1:9/"}, NOTICES),
    Call("ListWebhooks", "listWebhooks"),
    Call("DeleteWebhook", "deleteWebhook", HOOK),
    Call("ListDeliveries", "listDeliveries", HOOK, {"state": "STATE_FAILED", **PAGED}),
    Call("ResendDelivery", "resendDelivery", HOOK | {"deliveryId": "d-1"}),
]


def refused(call, *arguments, **options):
    with pytest.raises(KifuError) as raised:
        call(*arguments, **options)
    return raised.value


def versions(updates):
    return [update["version"] for update in updates]


def resign(table):
    return ok(table.players[0].command(table.id, "resign"))


def test_every_route_has_a_row_and_each_sdk_has_its_method():
    assert sorted(call.route for call in CALLS) == sorted(ROUTES)
    source = (ROOT / "libs" / "js" / "src" / "kifu.ts").read_text("utf-8")
    in_javascript = set(map(snake_case, re.findall(r"^  (?:async )?(\w+)\(", source, re.MULTILINE)))
    in_python = {name for name in dir(Client) if name[0] != "_"} - {"token", "entry_of"}
    assert {snake_case(call.method) for call in CALLS} <= in_python <= in_javascript


def test_each_method_sends_its_routes_request(sdk, front):
    for route, method, arguments, options in CALLS:
        front.requests.clear()
        client = sdk.connect(front.url, patience=0)
        with suppress(KifuError):  # A stranger is refused most of them.
            given = getattr(client, method)(*arguments.values(), **options)
            if isinstance(given, Iterator):
                next(given, None)
        client.close()
        [request] = front.asked(route)
        wanted = json.loads(json.dumps(arguments | options, default=in_json))
        if wanted.pop("move", None) is not None:
            assert request.move.type_url.endswith("kifu_kakomist.v1.Move")
            request.ClearField("move")
        sent = json_format.MessageToDict(request)
        assert {name: sent.get(name) for name in wanted} == wanted, route


def in_json(value):
    return "/wA=" if isinstance(value, bytes) else value.strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize("game", ["bossa", "kakomist", "household", REMOTE_GAME])
def test_answers_are_the_servers_json(sdk, server, game):
    table = server.table(game, seatCount=2, clock=CLOCK)
    table.play(2)
    player, match = table.turn()
    client, path = sdk.connect(server.url, player.token), f"/v1/matches/{table.id}"
    # As text, since a page shows a view's fields in their order.
    assert json.dumps(client.getMatch(table.id)) == json.dumps(match)
    assert next(client.watch(table.id, legalMoves=True))["match"] == match
    move = match["legalMoves"][-1]
    moved = client.makeMove(table.id, move, commandId="again")
    assert moved == ok(player.command(table.id, "moves", commandId="again", move=move))
    for one in table.players:
        one.command(table.id, "resign")
    entries = list(client.listEntries(table.id, language="ja", pageSize=4))
    assert entries == player.entries(table.id, language="ja")
    assert client.getRecord(table.id) == ok(player.get(f"{path}/record"))
    assert client.getRecordFile(table.id) == player.get(f"{path}/record").text
    assert client.verifyMatch(table.id) == ok(player.get(f"{path}/verification"))
    assert client.getReceipt(table.id, 2) == ok(player.get(f"{path}/receipts/2"))
    assert client.getGame(game) == ok(player.get(f"/v1/games/{game}"))
    client.close()


def test_a_refusal_says_what_it_concerns_and_a_mistake_is_named(sdk, server):
    table = server.table("bossa")
    player, match = table.turn()
    client = sdk.connect(server.url, player.token)
    error = refused(client.makeMove, table.id, match["legalMoves"][0], expectedVersion=0, **COMMAND)
    assert (error.code, error.reason) == ("ABORTED", "stale_version")
    assert (error.match_id, error.command_id) == (table.id, "mine")
    for error in (
        refused(client.makeMove, table.id, {"fly": {}}),
        refused(client.createMatch, "household", options={"fly": True}),
    ):
        assert error.reason == "malformed" and "fly" in error.message
    assert refused(sdk.connect(server.url).joinMatch, table.id).reason == "no_token"
    for given in ("", "..", "a/b?c#d", "chess-" + "0" * 32, ID):
        assert refused(client.getMatch, given).reason == "no_such_match"
        assert refused(client.getRecord, given).reason == "no_such_match"
        assert refused(client.getPlayer, given).reason == "no_such_player"
    client.close()
    assert refused(client.listGames).reason == "closed"


WAIT = 429, {"Retry-After": "600"}


@pytest.mark.parametrize(
    ("faults", "attempts", "code"),
    [
        ([LOSE_ANSWER, (503, {}), (502, {})], 4, None),
        ([(408, {}), (504, {})], 3, None),
        ([(429, {"Retry-After": "1"})], 2, None),
        ([WAIT], 1, "RESOURCE_EXHAUSTED"),
        ([LOSE_ANSWER, WAIT], 2, "UNAVAILABLE"),
        ([(404, {})], 1, "UNKNOWN"),
    ],
)
def test_a_move_is_sent_again_unchanged_and_acts_once(sdk, server, front, faults, attempts, code):
    player, match = server.table("kakomist").turn()
    front.spoil("/moves", *faults)
    client, move = sdk.connect(front.url, player.token), (match["matchId"], match["legalMoves"][0])
    if code:
        error = refused(client.makeMove, *move)
        assert (error.code, len(front.bodies)) == (code, attempts)
        moved = client.makeMove(*move, commandId=error.command_id)
    else:
        moved = client.makeMove(*move)
        assert len(front.bodies) == attempts
    assert len(set(front.bodies)) == 1
    assert moved["version"] == player.match(match["matchId"])["version"] == match["version"] + 1


def test_dead_and_silent_gateways_are_passed_over(sdk, server, front):
    front.spoil("", SILENCE)
    client = sdk.connect([f"http://127.0.0.1:{free_port()}", front.url, server.url], timeout=0.5)
    assert client.listGames() and not front.faults


def test_a_join_that_outlasts_patience_can_be_sent_again_by_its_id(sdk, server, front):
    player = server.guest()
    match_id = ok(player.create("bossa"))["matchId"]
    client = sdk.connect(front.url, player.token, patience=0)
    front.spoil("/join", LOSE_ANSWER)
    error = refused(client.joinMatch, match_id)
    assert error.code == "UNAVAILABLE"
    assert client.joinMatch(match_id, commandId=error.command_id)["version"] == 2


def test_a_webhook_is_never_registered_twice_and_a_repeated_removal_succeeds(sdk, front, host):
    client = sdk.connect([f"http://127.0.0.1:{free_port()}", front.url], host.token)
    front.spoil("/webhooks", LOSE_ANSWER)
    assert refused(client.createWebhook, f"http://127.0.0.1:{free_port()}").code == "UNAVAILABLE"
    [hook] = client.listWebhooks()
    front.spoil("/webhooks", LOSE_ANSWER)
    client.deleteWebhook(hook["webhookId"])
    assert refused(client.deleteWebhook, hook["webhookId"]).reason == "no_such_webhook"


def test_a_search_that_is_given_up_is_withdrawn(sdk, server, front):
    client = sdk.connect(front.url, server.guest().token)
    with pytest.raises(TimeoutError):
        client.findMatch("bossa", clock={"moveSeconds": 771}, timeout=0.05)
    [withdrawn] = front.asked("CancelMatchRequest")
    assert client.getMatchRequest(withdrawn.request_id)["state"] == "STATE_CANCELLED"


def test_matches_share_a_socket_and_one_that_fails_leaves_the_others(sdk, server, front):
    tables = [server.table("kakomist") for _ in range(3)]
    watch = sdk.connect(front.url).watch([ID, *(table.id for table in tables)], after=0, view=False)
    for table in tables:
        resign(table)
    seen, failed = {}, []
    while True:
        try:
            for update in watch:
                seen.setdefault(update["matchId"], []).append(update["version"])
            break
        except KifuError as error:
            failed.append((error.match_id, error.reason))
    assert seen == {table.id: [1, 2, 3, 4] for table in tables}
    assert (failed, front.sockets) == ([(ID, "no_such_match")], 1)


def test_a_watch_resumes_with_no_gap_and_no_repeat(sdk, server):
    table = server.table("kakomist")
    with Proxy.to_url(server.url) as (link, url):
        watch = sdk.connect(url).watch(table.id)
        seen = [next(watch)]
        for moves in (2, 0, 1):
            link.cut()
            table.play(moves)
            link.heal()
            seen += islice(watch, moves)
        end = resign(table)
        seen += watch
    assert versions(seen) == [3, 4, 5, 6, 7] and seen[-1]["hash"] == end["hash"]
    assert all(one["match"]["options"] == end["options"] for one in seen if "match" in one)


def dropped(response):
    return []


def doubled(response):
    return [response, response]


def failed(response):
    error = Error(code="UNAVAILABLE", reason="unavailable")
    return [LiveResponse(watch_failed={"match_id": response.update.match_id, "error": error})]


@pytest.mark.parametrize("fault", [dropped, doubled, failed])
def test_a_watch_mends_a_stream_that_goes_wrong(sdk, server, front, fault):
    table, faults = server.table("kakomist"), [fault]
    resign(table)
    front.edit = lambda r: faults.pop()(r) if r.update.entry.version == 2 and faults else [r]
    assert versions(sdk.connect(front.url).watch(table.id, after=0)) == [1, 2, 3, 4] and not faults


def test_a_silent_socket_is_replaced(sdk, server, front):
    table = server.table("kakomist")
    watch = sdk.connect(front.url, timeout=0.5).watch(table.id)
    next(watch)
    front.deaf_sockets = front.sockets
    resign(table)
    assert versions(watch) == [4] and front.sockets > front.deaf_sockets


def test_a_watch_that_is_not_read_pauses_and_loses_nothing(sdk, server, front):
    table = server.table("kakomist")
    table.play(4)
    end = resign(table)
    watch = sdk.connect(front.url).watch(table.id, after=0, buffer=2)
    first = next(watch)
    eventually(lambda: front.sent("unwatch"))
    assert versions([first, *watch]) == list(range(1, end["version"] + 1))


def test_a_watch_from_the_very_end_ends_and_another_history_is_refused(sdk, server):
    end, client = resign(server.table("kakomist")), sdk.connect(server.url)
    assert list(client.watch(end["matchId"], after=4, hash=end["hash"], view=False)) == []
    diverged = client.watch(end["matchId"], after=2, hash="00" * 32)
    assert refused(next, diverged).reason == "history_diverged"


def test_a_watch_goes_on_under_a_new_token(sdk, server, front):
    table = server.table("kakomist")
    player, _ = table.turn()
    client = sdk.connect(front.url)
    watch = client.watch(table.id)
    next(watch)
    client.signIn(player.token)
    resign(table)
    assert versions(watch) == [4]
    assert [sign_in.token for sign_in in front.sent("sign_in")] == ["", player.token]


def test_a_watch_waits_for_a_place_in_its_quota(sdk, server, front):
    table, full = server.table("bossa"), {"code": "RESOURCE_EXHAUSTED", "retry_after_seconds": 1}

    def refuse_once(response):
        front.edit = lambda later: [later]
        return [LiveResponse(id=response.id, error={"reason": "too_many_sockets", **full})]

    front.edit = refuse_once
    assert next(sdk.connect(front.url).watch(table.id))["version"] == 3
    assert front.sockets == 2


def test_a_watch_gives_up_when_patience_ends(sdk, server):
    table = server.table("kakomist")
    with Proxy.to_url(server.url) as (link, url):
        watch = sdk.connect(url, patience=0.2).watch(table.id)
        next(watch)
        link.cut()
        error = refused(next, watch)
    assert (error.code, error.match_id) == ("UNAVAILABLE", table.id)


def test_the_feed_goes_on_from_a_saved_cursor_with_each_games_entries(sdk, server, host):
    def entries(feeds, count):
        found = []
        while len(found) < count:
            feed = next(feeds)
            found += [n for n in feed["notices"] if n["data"]["matchId"] in ids]
        return found, feed["cursor"]

    wanted = {"from": "now", "types": ["entry.appended"]}
    client = sdk.connect(server.url, host.token)
    feeds = client.followFeed("", **wanted)
    start = next(feeds)["cursor"]
    tables = [server.table(game) for game in ("bossa", REMOTE_GAME)]
    ids = [table.id for table in tables]
    before, saved = entries(feeds, 6)
    client.close()
    for table in tables:
        table.play(1)
    after, _ = entries(sdk.connect(server.url, host.token).followFeed(saved, **wanted), 2)

    key = Caller(server.http, server.url, host.token)
    told = ok(key.get("/v1/feed", cursor=start, types="entry.appended"))["notices"]
    told = {notice["id"]: notice for notice in told if notice["data"]["matchId"] in ids}
    assert len(before + after) == len(told) == 8
    assert {notice["id"]: notice for notice in before + after} == told
