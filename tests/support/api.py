"""The public API as a stranger would call it: plain JSON over HTTP, and a plain WebSocket."""

import json
import random
import ssl
import time
import uuid

import httpx
from websockets.sync.client import connect

HANDSHAKE = (
    b"GET /v1/live HTTP/1.1\r\nHost: kifu\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def eventually(condition, seconds=60):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def ok(response):
    assert response.status_code == 200, f"{response.status_code} {response.text}"
    return response.json()


def refusal(response):
    return response.status_code, response.json().get("reason")


class Caller:
    """Someone who calls one gateway. Methods give the response; `ok` unwraps it."""

    def __init__(self, http, url, token="", player_id=""):
        self.http, self.url, self.token, self.id = http, url, token, player_id

    def at(self, url):
        return Caller(self.http, url, self.token, self.id)

    def request(self, method, path, headers=None, **more):
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.http.request(method, self.url + path, headers=signed | (headers or {}), **more)

    def get(self, path, **query):
        return self.request("GET", path, params=query or None)

    def post(self, path, **body):
        return self.request("POST", path, json=body)

    def delete(self, path):
        return self.request("DELETE", path)

    def create(self, game, **body):
        return self.post("/v1/matches", **{"commandId": uuid.uuid4().hex, "game": game, **body})

    def command(self, match_id, verb, **body):
        """`verb` is join, bots, leave, moves, resign, abort or rematch."""
        return self.post(
            f"/v1/matches/{match_id}/{verb}", **{"commandId": uuid.uuid4().hex, **body}
        )

    def match(self, match_id, **query):
        return ok(self.get(f"/v1/matches/{match_id}", **query))

    def entries(self, match_id, **query):
        return ok(self.get(f"/v1/matches/{match_id}/entries", **query))["entries"]

    def paired(self, game, clock):
        """Looks for a partner, and gives the id of their match."""
        terms = {"commandId": uuid.uuid4().hex, "game": game, "clock": clock}
        path = f"/v1/match-requests/{ok(self.post('/v1/match-requests', **terms))['requestId']}"
        return eventually(lambda: ok(self.get(path, wait=5))["matchId"])

    def socket(self):
        return Socket(self.url, self.token)


class Socket:
    """The live socket in JSON, signed in. Use it in a `with`."""

    def __init__(self, url, token=""):
        self._opening = connect(
            f"ws{url.removeprefix('http')}/v1/live", proxy=None, max_size=None, close_timeout=1
        )
        self.connection = self._opening.__enter__()
        self.unread, self._last_id = [], 0
        self.signed_in = self.ask(signIn={"token": token})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._opening.__exit__(None, None, None)

    def ask(self, **request):
        """The answer. Other frames that come meanwhile are kept for `next`."""
        self._last_id += 1
        self.connection.send(json.dumps({"id": self._last_id, **request}))
        while (frame := json.loads(self.connection.recv(60)))["id"] != self._last_id:
            self.unread.append(frame)
        return frame

    def watch(self, match_id, **watch):
        assert "done" in (answer := self.ask(watch={"matchId": match_id, **watch})), answer
        return self

    def next(self):
        return self.unread.pop(0) if self.unread else json.loads(self.connection.recv(60))

    def updates_until(self, version):
        updates = []
        while not updates or updates[-1].get("entry", {}).get("version", 0) < version:
            updates.append(self.next()["update"])
        return updates


class Table:
    """A started match, with a caller for each seat."""

    def __init__(self, players, game, **terms):
        self.players = players
        created = ok(players[0].create(game, **terms))
        self.id = created["matchId"]
        for player in players:
            join = {"entropy": uuid.uuid4().hex, "inviteCode": created["inviteCode"]}
            ok(player.command(self.id, "join", **join))

    @classmethod
    def resumed(cls, players, match_id):
        table = cls.__new__(cls)
        table.players, table.id = players, match_id
        return table

    def turn(self):
        """The first player who is to act, and the match as they see it; None once it has ended."""
        if to_act := self.players[0].match(self.id)["toAct"]:
            return self.players[to_act[0]], self.players[to_act[0]].match(self.id)
        return None

    def play(self, moves=None, seed=0):
        """Random moves: that many, or to the end. Gives the match as the first player sees it."""
        chance = random.Random(seed)
        while moves != 0 and (turn := self.turn()):
            player, match = turn
            move = chance.choice(match["legalMoves"])
            ok(player.command(self.id, "moves", expectedVersion=match["version"], move=move))
            moves = moves and moves - 1
        return self.players[0].match(self.id)


def http_client():
    """It trusts no authority, since loading the usual ones is slow and no test needs them."""
    return httpx.Client(timeout=60, trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
