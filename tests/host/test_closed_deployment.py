"""A deployment as a platform would set it: no strangers, and another provider's kind of token."""

import socket
import time

import pytest

from kifu.v1.live_pb2 import Watch
from kifu.v1.requests_pb2 import GetMatchRequest
from kifu_gateway.routes import ROUTES
from tests.host.operating import bearer, server_key
from tests.host.transports import Transports
from tests.support.api import Table, ok, refusal
from tests.support.deployment import Deployment

OPEN = {"ListGames", "GetGame", "ListKeys", "CreatePlayer", "GetLedger", "GetConsistency"}
SETTINGS = {
    "spectators": "signed_in",
    "guests": "false",
    "jwt_audience": "web-app, mobile-app",
    "jwt_audience_claim": "client_id",
    "jwt_name_claim": "https://host.example/nickname",
    "keep_alive_seconds": 1,
}


@pytest.fixture(scope="module")
def kifu(tmp_path_factory, issuer):
    with Deployment(tmp_path_factory.mktemp("closed"), **issuer.settings | SETTINGS) as started:
        yield started


@pytest.fixture(scope="module")
def user(kifu, issuer):
    def signed_in(external_id, **claims):
        claims = {"aud": None, "client_id": "web-app"} | claims
        return bearer(kifu, issuer.signers[0].token(external_id, **claims))

    return signed_in


def test_a_stranger_reads_nothing_on_any_transport_and_whoever_has_a_token_does(kifu, user):
    table = Table([user("north"), user("south")], "bossa")
    given = {"match_id": table.id, "game": "bossa", "player_id": "bot-casual", "name": "Guest"}
    with Transports(kifu) as transports:
        for method in [*ROUTES, "Watch"]:
            kind = ROUTES[method].request if method in ROUTES else Watch
            fields = kind.DESCRIPTOR.fields_by_name
            named = {name: "x" for name in fields if name.endswith("_id")} | given
            request = kind(**{name: value for name, value in named.items() if name in fields})
            if method == "GetReceipt":
                request.version = 1
            for transport, call in transports.having(method).items():
                refused = getattr(call("", method, request), "reason", "") == "no_token"
                assert refused == (method not in OPEN), (method, transport)
        reads = {"GetMatch": GetMatchRequest, "Watch": Watch}
        for token in (user("onlooker").token, server_key(kifu, "feed").token):
            for method, kind in reads.items():
                for call in transports.having(method).values():
                    assert not getattr(call(token, method, kind(match_id=table.id)), "reason", "")


def test_an_invite_code_does_not_stand_in_for_a_token(kifu, user):
    match = ok(user("north").create("bossa", private=True))
    path, code = f"/v1/matches/{match['matchId']}", match["inviteCode"]
    assert refusal(kifu.stranger.get(path, inviteCode=code)) == (401, "no_token")
    ok(user("south").get(path, inviteCode=code))


def test_the_audience_is_any_of_a_list_in_the_claim_that_is_set(user):
    for audience in ("web-app", "mobile-app", ["other", "mobile-app"]):
        ok(user("north", client_id=audience, aud="ignored").get("/v1/players/me"))
    for audience in (None, "other", "web", "", [], 7, {"web-app": 1}, [["web-app"]]):
        answer = user("north", client_id=audience, aud="web-app").get("/v1/players/me")
        assert refusal(answer) == (401, "bad_token")
        assert "`client_id`" in answer.json()["message"]


def test_the_name_comes_only_from_the_claim_that_is_set(user):
    claims = {"name": "east@host.example"}
    assert ok(user("east", **claims).get("/v1/players/me"))["name"] == ""
    claims[SETTINGS["jwt_name_claim"]] = "East"
    assert ok(user("east", **claims).get("/v1/players/me"))["name"] == "East"


def test_an_idle_connection_is_kept_as_long_as_is_set(kifu):
    with socket.create_connection(("127.0.0.1", kifu.ports[0]), timeout=60) as connection:
        began = time.monotonic()
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: kifu\r\n\r\n")
        while connection.recv(4096):
            pass
    assert time.monotonic() - began >= 1
