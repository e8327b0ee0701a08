"""Plug-in games installed beside Kifu. These share one module so that they share its servers."""

import base64
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kifu.v1.entry_pb2 import EntryBody
from tests.support.api import eventually, ok, refusal

GAME = "liars_dice"
CHALLENGE = {"challenge": {}}


def sealed(count, face):
    return {"sealBid": {"bid": {"count": count, "face": face}}}


def found(name, value):
    """Every value under that key, at any depth."""
    if isinstance(value, list):
        return [hit for item in value for hit in found(name, item)]
    if isinstance(value, dict):
        return ([value[name]] if name in value else []) + found(name, list(value.values()))
    return []


def open_the_bidding(table):
    """Seat 0's bid stands, and seat 1 is to act."""
    for player, face in zip(table.players, (6, 5), strict=True):
        ok(player.command(table.id, "moves", move=sealed(1, face)))


def test_a_plug_in_is_listed_played_to_its_end_and_verified(deployment):
    games = {game["id"]: game for game in ok(deployment.stranger.get("/v1/games"))["games"]}
    assert (games[GAME]["minSeats"], games[GAME]["maxSeats"]) == (2, 6)

    table = deployment.table(GAME, 3, seatCount=3, options={"dice": 1, "wildOnes": True})
    ended = table.play()
    assert (ended["outcome"]["reason"], ended["options"]["wildOnes"]) == ("last_with_dice", True)
    assert ok(deployment.stranger.get(f"/v1/matches/{table.id}/verification"))["sound"]
    query = {"game": GAME, "status": "STATUS_ENDED", "player": table.players[0].id}
    eventually(lambda: ok(deployment.stranger.get("/v1/matches", **query))["matches"])


def test_its_own_bot_and_the_free_random_one_play_a_plug_in(serve):
    creator = serve.guest()
    match_id = ok(creator.create(GAME, options={"dice": 1}))["matchId"]
    for level in ("LEVEL_CASUAL", "LEVEL_RANDOM"):
        ok(creator.command(match_id, "bots", level=level))
    assert eventually(lambda: creator.match(match_id).get("outcome"))["reason"] == "last_with_dice"
    assert "bot_failed" not in serve.output


def test_a_plug_ins_refusals_name_its_rules(deployment):
    table = deployment.table(GAME)
    answer = table.players[0].command(table.id, "moves", move=CHALLENGE)
    assert refusal(answer) == (400, "seal_first")
    assert table.players[0].create(GAME, options={"dice": 9}).status_code == 400


def everything_shown(caller, match_id, socket):
    """All that a caller can get of a running match."""
    now = caller.match(match_id)
    versions = range(1, now["version"] + 1)
    path = f"/v1/matches/{match_id}"
    with caller.socket() as late:
        late.watch(match_id, after=0, legalMoves=True, language="en")
        caught_up = late.updates_until(now["version"])
    assert refusal(caller.get(f"{path}/record"))[0] == 409
    for seat in (seat for seat in (0, 1) if now["seats"][seat]["playerId"] != caller.id):
        assert caller.get(path, seat=seat).status_code == 403
        assert caller.get(f"{path}/entries", seat=seat).status_code == 403
    return {
        "versions": [caller.match(match_id, version=version) for version in versions],
        "entries": caller.entries(match_id, language="en"),
        "live": socket.updates_until(now["version"]),
        "caught up": caught_up,
    }


def spellings_of_secrets(record):
    """The seed, the salts, and the first seat's entropy, however JSON might carry them."""
    bodies = [EntryBody.FromString(base64.b64decode(entry["body"])) for entry in record["entries"]]
    secrets = [bytes.fromhex(record["seed"]), *(body.salt for body in bodies)]
    assert all(secrets)
    encoded = [base64.b64encode(secret).decode().rstrip("=") for secret in secrets]
    return [*encoded, *(secret.hex() for secret in secrets), "owner's entropy", "owner's command"]


@pytest.fixture
def receiver():
    """A webhook's address, and the bodies that have come to it."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", bodies
        server.shutdown()


def test_no_secret_gets_out_before_the_end(deployment, receiver):
    owner, opponent, spectator = (deployment.guest() for _ in range(3))
    host = deployment.server_key()
    url, delivered = receiver
    webhook = ok(host.post("/v1/webhooks", url=url))
    match_id = ok(owner.create(GAME))["matchId"]
    onlookers = [owner, opponent, spectator, deployment.stranger, host]
    with ExitStack() as stack:
        sockets = [stack.enter_context(caller.socket()) for caller in onlookers]
        for socket in sockets:
            socket.watch(match_id, after=0, legalMoves=True, language="en")
        ok(owner.command(match_id, "join", entropy="owner's entropy"))
        dealt = ok(opponent.command(match_id, "join"))
        ok(owner.command(match_id, "moves", move=sealed(7, 3), commandId="owner's command"))
        owners, opponents, *spectators = (
            everything_shown(caller, match_id, socket)
            for caller, socket in zip(onlookers, sockets, strict=True)
        )
    notices = [
        eventually(lambda: once_a_turn_began(match_id, whole_feed(host))),
        eventually(lambda: once_a_turn_began(match_id, delivered)),
    ]
    ok(host.delete(f"/v1/webhooks/{webhook['webhookId']}"))

    ok(owner.command(match_id, "resign"))
    record = ok(spectator.get(f"/v1/matches/{match_id}/record"))
    hands = found("diceRolled", record["entries"])
    assert dealt["view"]["myDice"] == hands[1]["faces"]

    for way in ("entries", "live", "caught up"):
        assert found("diceRolled", owners[way]) == hands[:1]
        assert found("diceRolled", opponents[way]) == hands[1:]
        assert len(found("openingChosen", owners[way])) == 1
        assert json.dumps(found("sentences", opponents[way])).count("rolls") == 1
    for way in ("versions", "live", "caught up"):
        assert {tuple(dice) for dice in found("myDice", opponents[way])} == {
            tuple(hands[1]["faces"])
        }
    for shown in (*spectators, notices):
        assert not any(found("diceRolled", shown) + found("myDice", shown))
        assert not any(found("legalMoves", shown))
        assert "rolls" not in json.dumps(shown)
    for shown in (opponents, *spectators, notices):
        assert not any(found("openingChosen", shown) + found("myOpening", shown))
        assert not any(found("move", shown))
        assert [text for text in spellings_of_secrets(record) if text in json.dumps(shown)] == []


def whole_feed(host):
    cursor = ""
    while (page := ok(host.get("/v1/feed", cursor=cursor)))["notices"]:
        yield from page["notices"]
        cursor = page["cursor"]


def once_a_turn_began(match_id, notices):
    ours = [notice for notice in notices if notice["data"]["matchId"] == match_id]
    return ours if "turn.began" in found("type", ours) else []


def test_four_moves_sent_at_once_are_each_recorded_once(deployment):
    table = deployment.table(GAME, 4, seatCount=4)
    before = table.players[0].match(table.id)
    assert before["toAct"] == [0, 1, 2, 3]
    together = threading.Barrier(8)

    def send(seat):
        together.wait(60)
        move = sealed(1, seat + 1)
        return ok(table.players[seat].command(table.id, "moves", move=move, commandId="seal"))

    # Each is sent twice, as by a client that retries too soon.
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, [0, 1, 2, 3] * 2))
    entries = deployment.stranger.entries(table.id, after=before["version"])
    assert answers[:4] == answers[4:]
    assert sorted((entry["seat"], entry["version"]) for entry in entries) == [
        (seat, answer["version"]) for seat, answer in enumerate(answers[:4])
    ]
    assert [shown["bid"]["face"] for shown in found("openingRevealed", entries)] == [1, 2, 3, 4]


def test_whoever_left_a_seat_is_only_a_spectator(deployment):
    leaver, heir, third = (deployment.guest() for _ in range(3))
    match_id = ok(leaver.create(GAME))["matchId"]
    ok(leaver.command(match_id, "join", seat=0, commandId="join"))
    with leaver.socket() as kept, deployment.stranger.socket() as spectators:
        for socket in (kept, spectators):
            socket.watch(match_id, legalMoves=True, language="en").next()
        ok(leaver.command(match_id, "leave"))
        ok(heir.command(match_id, "join", seat=0))
        ok(third.command(match_id, "join"))

        move = {"commandId": "late", "move": sealed(1, 1)}
        assert refusal(leaver.command(match_id, "moves", **move))[0] == 403
        assert kept.ask(move={"matchId": match_id, **move})["error"]["code"] == "PERMISSION_DENIED"
        version = ok(heir.command(match_id, "moves", **move))["version"]
        seen, public = kept.updates_until(version), spectators.updates_until(version)

    assert found("entry", seen) == found("entry", public)
    assert found("match", seen)[-1] == found("match", public)[-1]
    assert not any(found("myDice", seen) + found("diceRolled", seen) + found("legalMoves", seen))
    assert heir.match(match_id)["view"]["myDice"]
    assert not any(found("myDice", ok(leaver.command(match_id, "join", seat=0, commandId="join"))))
    for past in range(1, version + 1):
        assert leaver.match(match_id, version=past) == third.match(
            match_id, version=past, spectate=True
        )
    assert found("events", leaver.entries(match_id)) == found(
        "events", deployment.stranger.entries(match_id)
    )


@pytest.mark.parametrize(
    ("game", "cause"), [("raising", "ZeroDivisionError"), ("unencodable", "Bid is not a member")]
)
def test_rules_that_fail_append_nothing_and_stop_nothing_else(serve, game, cause):
    table, other = serve.table(game), serve.table(game)
    open_the_bidding(table)
    player = table.players[1]
    before = player.match(table.id)

    answer = player.command(table.id, "moves", move=CHALLENGE)
    assert answer.status_code == 500
    assert cause not in answer.text and "secret" not in answer.text
    assert cause in serve.output
    assert player.match(table.id) == before
    assert player.entries(table.id, after=before["version"]) == []

    open_the_bidding(other)
    ok(player.command(table.id, "moves", move={"raiseBid": {"bid": {"count": 2, "face": 1}}}))
    ok(player.command(table.id, "resign"))
    assert ok(player.get(f"/v1/matches/{table.id}/verification"))["sound"]


def test_a_move_after_which_a_view_fails_is_refused_and_ends_no_watch(serve):
    blind = serve.table("blind")
    with blind.players[0].socket() as socket:
        socket.watch(blind.id, view=True).next()
        ok(blind.players[0].command(blind.id, "moves", move=sealed(1, 6)))
        answer = blind.players[1].command(blind.id, "moves", move=sealed(1, 5))
        assert refusal(answer) == (500, "rules_failed")
        assert "secret" not in answer.text
        assert blind.players[0].match(blind.id)["version"] == 4
        ok(blind.players[0].command(blind.id, "resign"))
        assert set(found("matchId", socket.updates_until(5))) == {blind.id}


@pytest.mark.parametrize("game", ["unloadable", "artless"])
def test_a_plug_in_that_does_not_load_is_named_and_left_out(deployment, game):
    assert re.search(f"The game {game} .* does not load", deployment.output)
    assert refusal(deployment.guest().create(game)) == (404, "no_such_game")
    assert deployment.is_ready()
