"""The public API's promises about play, the same under `kifu serve` and a partitioned `kifu up`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import json_format
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_status import rpc_status

from kifu.v1 import live_pb2, requests_pb2, table_pb2
from kifu.v1.gateway_pb2_grpc import GatewayServiceStub
from kifu.v1.match_pb2 import Match
from kifu_bossa.v1 import bossa_pb2
from tests.support.api import eventually, ok, refusal
from tests.support.deployment import Deployment

NOWHERE = "bossa-" + "0" * 32


@pytest.fixture(scope="module", params=["serve", "up"])
def kifu(request, tmp_path_factory):
    mode, partitions = request.param, 8 if request.param == "up" else 1
    with Deployment(tmp_path_factory.mktemp(mode), mode, partitions=partitions) as deployment:
        yield deployment
        assert '"level": "error"' not in deployment.output


@pytest.fixture
def table(kifu):
    return kifu.table("bossa")


def test_the_games_are_listed(kifu):
    games = {game["id"]: game for game in ok(kifu.stranger.get("/v1/games"))["games"]}
    assert list(games) == ["bossa", "household", "kakomist"]
    assert (games["bossa"]["minSeats"], games["bossa"]["maxSeats"]) == (2, 2)
    assert kifu.stranger.get("/healthz").is_success
    assert kifu.is_ready()


@pytest.mark.parametrize("game", ["bossa", "kakomist"])
def test_a_match_is_played_to_its_end_and_listed(kifu, game):
    table = kifu.table(game)
    assert refusal(kifu.stranger.get(f"/v1/matches/{table.id}/record")) == (409, "match_running")
    end = table.play()
    assert (end["status"], end["toAct"], end["legalMoves"]) == ("STATUS_ENDED", [], [])
    assert ok(kifu.stranger.get(f"/v1/matches/{table.id}/verification"))["sound"]
    query = {"game": game, "status": "STATUS_ENDED", "player": table.players[1].id}
    (listed,) = eventually(lambda: ok(kifu.stranger.get("/v1/matches", **query))["matches"])
    assert (listed["matchId"], listed["version"]) == (table.id, end["version"])
    assert listed["outcome"] == end["outcome"]


def test_a_retried_command_acts_once_and_gets_its_first_answer(kifu):
    first, second = kifu.guest(), kifu.guest()
    created = ok(first.create("bossa", commandId="c"))
    match_id = created["matchId"]
    joined = ok(first.command(match_id, "join", commandId="j"))
    started = ok(second.command(match_id, "join", commandId="j"))
    mover = [first, second][started["toAct"][0]]
    move = {"commandId": "m", "expectedVersion": 3, "move": mover.match(match_id)["legalMoves"][0]}
    moved = ok(mover.command(match_id, "moves", **move))
    ok(first.command(match_id, "resign"))

    assert ok(first.create("bossa", commandId="c")) == created
    assert ok(first.command(match_id, "join", commandId="j")) == joined
    assert ok(mover.command(match_id, "moves", **move)) == moved
    assert refusal(mover.command(match_id, "resign", commandId="m")) == (409, "command_id_reused")
    assert refusal(first.create("bossa", commandId="c", rated=True)) == (409, "command_id_reused")
    assert ok(second.create("bossa", commandId="c"))["matchId"] != match_id
    assert first.match(match_id)["version"] == 5


def test_refused_moves_get_their_answers_and_write_nothing(kifu, table):
    mover, match = table.turn()
    other = next(player for player in table.players if player is not mover)
    legal = match["legalMoves"][0]
    unheld = {"redraw": {"tile": {"white": 9, "black": 9}}}
    cases = [
        (mover, {"move": legal, "expectedVersion": 2}, 409, "stale_version"),
        (mover, {"move": legal, "expectedVersion": 0}, 409, "stale_version"),
        (mover, {"move": legal, "expectedVersion": 99}, 409, "stale_version"),
        (other, {"move": legal}, 400, "out_of_turn"),
        (mover, {"move": unheld}, 400, "tile_not_in_hand"),
        (mover, {"move": {}}, 400, "malformed"),
        (mover, {"move": {"fly": {}}}, 400, "malformed"),
        (mover, {"move": {"redraw": []}}, 400, "malformed"),
        (mover, {"move": "place"}, 400, "malformed"),
        (mover, {}, 400, "malformed"),
        (mover, {"move": legal, "extra": 1}, 400, "malformed"),
        (mover, {"move": legal, "commandId": ""}, 400, "malformed"),
        (mover, {"move": legal, "commandId": "x" * 65}, 400, "malformed"),
        (mover, {"move": legal, "matchId": NOWHERE}, 400, "malformed"),
        (kifu.guest(), {"move": legal}, 403, "not_seated"),
        (kifu.stranger, {"move": legal}, 401, "no_token"),
    ]
    for caller, body, status, reason in cases:
        response = caller.command(table.id, "moves", **{"commandId": "again", **body})
        assert refusal(response) == (status, reason), body
        assert response.json()["code"].isupper()
        assert response.json()["message"].endswith(".")
    assert mover.match(table.id) == match
    assert ok(mover.command(table.id, "moves", commandId="again", move=legal))["version"] == 4
    ok(other.command(table.id, "resign"))
    assert refusal(mover.command(table.id, "moves", move=legal)) == (409, "match_over")


@pytest.mark.parametrize(
    ("terms", "answer"),
    [
        ({"game": "chess"}, (404, "no_such_game")),
        ({"game": "bossa", "seatCount": 3}, (400, "bad_options")),
        ({"game": "bossa", "options": {"tiles": [{"white": 1}]}}, (400, "bad_options")),
        ({"game": "bossa", "options": {"colour": "red"}}, (400, "malformed")),
        ({"game": "bossa", "clock": {"moveSeconds": 2**31}}, (400, "malformed")),
        ({"game": "bossa", "reference": "mine"}, (403, "not_allowed")),
    ],
)
def test_a_match_that_cannot_be_played_is_not_created(kifu, terms, answer):
    assert refusal(kifu.guest().create(**terms)) == answer


def test_a_custom_tile_set_is_kept_with_the_match(kifu):
    tiles = [{"white": 1, "black": 1}] * 12
    assert kifu.table("bossa", options={"tiles": tiles}).play()["options"] == {"tiles": tiles}


@pytest.mark.parametrize("match_id", [NOWHERE, "bossa-*", "bossa->", "chess-" + "0" * 32, "%ff"])
def test_an_unknown_match_is_not_found(kifu, match_id):
    for path in ("", "/entries", "/record", "/receipts/1"):
        assert refusal(kifu.stranger.get(f"/v1/matches/{match_id}{path}")) == (404, "no_such_match")


def test_of_twenty_who_race_for_two_seats_exactly_two_sit(kifu):
    guests = [kifu.guest() for _ in range(20)]
    match_id, start = ok(guests[0].create("bossa"))["matchId"], threading.Barrier(20)

    def join(guest):
        start.wait()
        return guest.command(match_id, "join").status_code

    with ThreadPoolExecutor(20) as pool:
        statuses = list(pool.map(join, guests))
    assert sorted(statuses) == [200] * 2 + [409] * 18
    seated = {guest.id for guest, status in zip(guests, statuses, strict=True) if status == 200}
    assert {seat["playerId"] for seat in guests[0].match(match_id)["seats"]} == seated


def test_every_past_version_is_as_it_then_stood(table):
    player = table.players[0]
    seen = [player.match(table.id)]
    while seen[-1]["toAct"]:
        seen.append(table.play(1))
    for match in [*seen, *reversed(seen)]:
        assert player.match(table.id, version=match["version"]) == match
    assert refusal(player.get(f"/v1/matches/{table.id}", version=999)) == (404, "no_such_version")


def test_entries_come_in_pages_and_withhold_the_command_ids_of_others(kifu, table):
    end, player, path = table.play(), table.players[1], f"/v1/matches/{table.id}/entries"
    pages = [ok(player.get(path, pageSize=3))]
    while token := pages[-1]["nextPageToken"]:
        pages.append(ok(player.get(path, pageSize=3, pageToken=token)))
    entries = [entry for page in pages for entry in page["entries"]]
    assert [entry["version"] for entry in entries] == list(range(1, end["version"] + 1))
    assert entries[-1]["hash"] == end["hash"]
    assert all(bool(e["commandId"]) == (e["actor"]["id"] == player.id) for e in entries)
    assert player.entries(table.id, after=2, hash=entries[1]["hash"]) == entries[2:]
    assert refusal(player.get(path, after=2, hash=end["hash"])) == (409, "history_diverged")
    assert refusal(player.get(path, pageToken="nonsense")) == (400, "bad_page_token")


def test_a_request_for_entries_can_wait_for_the_next(kifu, table):
    assert kifu.stranger.entries(table.id, after=3, wait=1) == []
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(kifu.stranger.entries, table.id, after=3, wait=50)
        eventually(lambda: "kifu_watches 1" in kifu.stranger.get("/metrics").text)
        table.play(1)
        assert [entry["version"] for entry in waiting.result()] == [4]


def test_a_socket_carries_many_matches_and_resumes_from_a_version(kifu, table):
    other, player = kifu.table("kakomist"), table.players[0]
    second = player.entries(table.id)[1]
    with player.socket() as socket:
        assert socket.signed_in["signedIn"] == {"playerId": player.id}
        socket.watch(other.id)
        assert socket.next()["update"]["match"]["version"] == 3
        socket.watch(table.id, after=2, hash=second["hash"], legalMoves=True)
        end = table.play()
        updates = socket.updates_until(end["version"])
        other.play(1)
        last = socket.next()["update"]
    assert (last["matchId"], last["entry"]["version"], "match" in last) == (other.id, 4, False)
    told = [entry | {"commandId": ""} for entry in player.entries(table.id, after=2)]
    assert [update["entry"] for update in updates] == told
    for update in updates:
        then = player.match(table.id, version=update["entry"]["version"])
        assert update["match"] | {"options": then["options"]} == then


def test_a_socket_takes_moves_and_names_the_request_that_it_refuses(table):
    mover, match = table.turn()
    move = {"matchId": table.id, "commandId": "m", "move": match["legalMoves"][0]}
    with mover.socket() as socket:
        assert socket.ask(move=move | {"move": {"fly": {}}})["error"]["reason"] == "malformed"
        assert socket.ask(watch={"matchId": NOWHERE})["error"]["reason"] == "no_such_match"
        diverged = socket.ask(watch={"matchId": table.id, "after": 1, "hash": "00"})
        assert diverged["error"]["reason"] == "history_diverged"
        moved = socket.ask(move=move)["moved"]
    assert moved == ok(mover.post(f"/v1/matches/{table.id}/moves", **move))


def test_a_rematch_seats_the_same_players_at_one_new_table(kifu):
    table = kifu.table("bossa", clock={"moveSeconds": 600}, private=True)
    first, second = table.players
    assert refusal(first.command(table.id, "rematch")) == (409, "match_running")
    ok(first.command(table.id, "resign"))
    opened = ok(second.command(table.id, "rematch", entropy="a"))
    assert ok(second.command(table.id, "rematch"))["version"] == opened["version"]
    again = ok(first.command(table.id, "rematch", entropy="b"))
    assert again["matchId"] == opened["matchId"] != table.id
    assert [seat["playerId"] for seat in again["seats"]] == [first.id, second.id]
    assert (again["status"], again["clock"]["moveSeconds"]) == ("STATUS_PLAYING", 600)
    assert refusal(kifu.guest().command(table.id, "rematch")) == (404, "no_such_match")


def test_one_who_leaves_a_private_match_stops_hearing_of_it(kifu):
    owner, guest = kifu.guest(), kifu.guest()
    created = ok(owner.create("bossa", private=True))
    match_id = created["matchId"]
    ok(guest.command(match_id, "join", inviteCode=created["inviteCode"]))
    with guest.socket() as leaver, owner.socket() as stayer:
        leaver.watch(match_id, after=2)
        stayer.watch(match_id, after=2)
        ok(guest.command(match_id, "leave"))
        assert leaver.next()["watchFailed"]["error"]["reason"] == "no_such_match"
        ok(owner.command(match_id, "join"))
        assert [update["entry"]["version"] for update in stayer.updates_until(4)] == [3, 4]


def test_protobuf_over_http_gives_the_same_match(kifu, table):
    headers = {"Accept": "application/x-protobuf"}
    response = kifu.stranger.request("GET", f"/v1/matches/{table.id}", headers=headers)
    match, view = Match.FromString(response.content), bossa_pb2.View()
    assert match.view.Unpack(view)
    assert view == json_format.ParseDict(kifu.stranger.match(table.id)["view"], bossa_pb2.View())


def test_a_match_is_played_and_watched_over_grpc(kifu, table):
    with grpc.insecure_channel(kifu.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = GatewayServiceStub(channel)
        health = health_pb2_grpc.HealthStub(channel)
        eventually(lambda: health.Check(health_pb2.HealthCheckRequest()).status == 1)
        watch = live_pb2.Watch(match_id=table.id, after=0)
        live = stub.Live(
            iter([live_pb2.LiveRequest(sign_in={}), live_pb2.LiveRequest(watch=watch)])
        )
        logins = [[("authorization", f"Bearer {player.token}")] for player in table.players]
        look = requests_pb2.GetMatchRequest(match_id=table.id)
        while to_act := stub.GetMatch(look).to_act:
            match = stub.GetMatch(look, metadata=logins[to_act[0]])
            move = requests_pb2.MakeMoveRequest(
                match_id=table.id, command_id=str(match.version), move=match.legal_moves[0]
            )
            end = stub.MakeMove(move, metadata=logins[to_act[0]])
        versions = [next(live).update.entry.version for _ in range(2 + end.version)]
        assert versions[2:] == list(range(1, end.version + 1))
        live.cancel()
        move.command_id = "late"
        with pytest.raises(grpc.RpcError) as caught:
            stub.MakeMove(move, metadata=logins[0])
    error = table_pb2.Error()
    assert any(detail.Unpack(error) for detail in rpc_status.from_call(caught.value).details)
    assert (caught.value.code().name, error.reason) == ("FAILED_PRECONDITION", "match_over")


def test_the_logs_name_matches_and_commands_and_no_token(kifu):
    guest = kifu.guest()
    match_id = ok(guest.create("bossa", commandId='line\n{"forged": 1}\x1b[2J'))["matchId"]
    (line,) = [line for line in kifu.output.splitlines() if match_id in line]
    assert r'"command_id": "line\n{\"forged\": 1}\u001b[2J"' in line
    assert guest.token not in kifu.output
