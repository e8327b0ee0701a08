"""Who may do what: every route, on every transport, as every kind of caller."""

import time
import uuid
from functools import cached_property
from types import SimpleNamespace
from typing import NamedTuple

import jwt
import pytest
from google.protobuf import any_pb2
from google.protobuf.json_format import ParseDict

from kifu._accounts.server_keys import HOST_SCOPES, SUPPORT_SCOPE
from kifu._keyring import KeyRing
from kifu.v1.live_pb2 import LiveRequest, Watch
from kifu.v1.table_pb2 import Error
from kifu_bossa import GAME
from kifu_gateway.routes import ROUTES, SERVICE
from tests.host.issuer import Signer
from tests.host.operating import keys, server_key
from tests.host.transports import LIVE_KINDS
from tests.support.api import Table, eventually, ok

OK, NO_TOKEN, DENIED, HIDDEN = "ok", "no_token", "not_allowed", "no_such_match"
UNSEATED, RUNNING = "not_seated", "match_running"


class Row(NamedTuple):
    method: str
    subject: str
    """The `Scene`'s property that gives the request's fields."""
    stranger: str
    other_player: str
    auditor: str
    owner: str
    """Who may do it, which shows that the others are refused for who they are."""
    owner_gets: str = OK


def reading(method, public_running=OK):
    """A private match is an auditor's to read once it has ended, and never an outsider's."""
    return [
        Row(method, "running", *[public_running] * 3, "player", public_running),
        Row(method, "ended", OK, OK, OK, "player"),
        Row(method, "private_running", HIDDEN, HIDDEN, HIDDEN, "player", public_running),
        Row(method, "private_ended", HIDDEN, HIDDEN, OK, "player"),
    ]


def acting(method, subject, other_player):
    return [
        Row(method, subject, NO_TOKEN, other_player, DENIED, "player"),
        Row(method, f"private_{subject}", NO_TOKEN, HIDDEN, DENIED, "player"),
    ]


def public(method, subject="nothing"):
    return Row(method, subject, OK, OK, OK, "player")


def for_scope(scope, method, subject):
    return Row(method, subject, NO_TOKEN, DENIED, DENIED, scope)


TABLE = [
    public("ListGames"),
    public("GetGame", "game"),
    public("GetGameStatistics", "game"),
    public("GetLeaderboard", "game"),
    public("GetLedger", "game"),
    public("GetConsistency", "game"),
    Row("ListLeaves", "game", NO_TOKEN, DENIED, OK, "audit"),
    public("ListRatingChanges", "ratings"),
    *reading("GetInclusion"),
    for_scope("matches", "VoidMatch", "ended"),
    for_scope("matches", "VoidMatch", "private_ended"),
    public("ListKeys"),
    public("ParseDocument"),
    public("ListMatches"),
    Row("ListMatches", "reference", DENIED, DENIED, DENIED, "matches"),
    public("CreatePlayer", "name"),
    public("GetPlayer", "person"),
    for_scope("support", "FindPlayer", "known_user"),
    Row("ListMatches", "known_user", DENIED, DENIED, DENIED, "support"),
    public("GetPlayerStatistics", "person"),
    Row("RenamePlayer", "new_name", NO_TOKEN, DENIED, DENIED, "player"),
    Row("DeletePlayer", "person", NO_TOKEN, DENIED, DENIED, "player"),
    for_scope("players", "DeletePlayer", "person"),
    for_scope("tokens", "CreateToken", "external_id"),
    Row("CreateMatch", "game", NO_TOKEN, OK, DENIED, "player"),
    for_scope("matches", "CreateMatch", "reservation"),
    *reading("GetMatch"),
    *reading("ListEntries"),
    *reading("GetReceipt"),
    *reading("Watch"),
    *reading("GetRecord", RUNNING),
    *reading("VerifyMatch", RUNNING),
    Row("GetMatch", "running_from_a_seat", DENIED, DENIED, DENIED, "player"),
    Row("ListEntries", "running_from_a_seat", DENIED, DENIED, DENIED, "player"),
    Row("JoinMatch", "open", NO_TOKEN, OK, DENIED, "player", "already_seated"),
    Row("JoinMatch", "private_open", NO_TOKEN, HIDDEN, DENIED, "player", "already_seated"),
    *acting("SeatBot", "open", DENIED),
    *acting("LeaveMatch", "open", UNSEATED),
    *acting("MakeMove", "turn", UNSEATED),
    *acting("ResignMatch", "running", UNSEATED),
    *acting("Rematch", "ended", UNSEATED),
    *acting("OfferDraw", "running", UNSEATED),
    *acting("PauseMatch", "running", UNSEATED),
    Row("ResumeMatch", "running", NO_TOKEN, UNSEATED, DENIED, "player", "not_paused"),
    Row("SeatStandIn", "running_from_a_seat", NO_TOKEN, UNSEATED, DENIED, "matches"),
    for_scope("matches", "ForfeitSeat", "running_from_a_seat"),
    for_scope("matches", "AdjudicateMatch", "running"),
    for_scope("players", "SuspendPlayer", "person"),
    for_scope("players", "ReinstatePlayer", "person"),
    for_scope("matches", "AbortMatch", "running"),
    for_scope("matches", "AbortMatch", "private_running"),
    Row("FindMatch", "wish", NO_TOKEN, OK, DENIED, "player"),
    Row("PollMatchRequest", "request", NO_TOKEN, "no_such_request", DENIED, "player"),
    Row("CancelMatchRequest", "request", NO_TOKEN, "no_such_request", DENIED, "player"),
    Row("ReadFeed", "nothing", NO_TOKEN, DENIED, OK, "feed"),
    for_scope("webhooks", "CreateWebhook", "address"),
    for_scope("webhooks", "ListWebhooks", "nothing"),
    for_scope("webhooks", "DeleteWebhook", "webhook"),
    for_scope("webhooks", "ListDeliveries", "webhook"),
    for_scope("webhooks", "ResendDelivery", "delivery"),
]


class Scene:
    """Things of one player's or of the host's, each made when a row first asks for it."""

    def __init__(self, world):
        self._world, self.player = world, world.kifu.guest()
        self.nothing, self.game, self.name = {}, {"game": "bossa"}, {"name": "Newcomer"}
        self.reference, self.external_id = {"reference": "order"}, {"external_id": "user"}
        self.reservation = self.game | {"reserved": [self.external_id]}
        self.person, self.address = {"player_id": self.player.id}, {"url": world.issuer.url}
        self.new_name, self.ratings = self.person | self.name, self.person | self.game
        # A clock of its own keeps each request from being paired.
        self.wish = self.game | {"clock": {"move_seconds": 3600 + uuid.uuid4().int % 80_000}}

    def fields(self, subject):
        self._private = subject.startswith("private_")
        return getattr(self, subject.removeprefix("private_"))

    @property
    def known_user(self):
        ok(self._world.keys["tokens"].post("/v1/tokens", externalId="user"))
        return self.external_id

    @cached_property
    def open(self):
        match_id = ok(self.player.create("bossa", private=self._private))["matchId"]
        ok(self.player.command(match_id, "join"))
        return {"match_id": match_id}

    @cached_property
    def _table(self):
        return Table([self.player, self._world.opponent], "bossa", private=self._private)

    @property
    def running(self):
        return {"match_id": self._table.id}

    @property
    def running_from_a_seat(self):
        return self.running | {"seat": 0}

    @property
    def turn(self):
        self.player, match = self._table.turn()
        move = any_pb2.Any()
        move.Pack(ParseDict(match["legalMoves"][0], GAME.move()))
        return self.running | {"move": move}

    @property
    def ended(self):
        ok(self.player.command(self._table.id, "resign"))
        return self.running

    @property
    def request(self):
        found = self.player.post("/v1/match-requests", commandId="wish", **self.wish)
        return {"request_id": ok(found)["requestId"]}

    @cached_property
    def webhook(self):
        made = ok(self._world.keys["webhooks"].post("/v1/webhooks", **self.address))
        return {"webhook_id": made["webhookId"]}

    @property
    def delivery(self):
        path = f"/v1/webhooks/{self.webhook['webhook_id']}/deliveries"
        assert self.ended
        found = eventually(lambda: ok(self._world.keys["webhooks"].get(path))["deliveries"])
        return self.webhook | {"delivery_id": found[0]["deliveryId"]}


def bad_tokens(kifu, signer):
    """Each names a real player or key, and comes with the reason that it must get."""
    player, now = kifu.guest(), int(time.time())
    generation = KeyRing.load(kifu.data / "keys.json").current()

    def own(key, expires, algorithm="HS256"):
        claims = {"iss": "kifu", "sub": player.id, "exp": expires}
        return jwt.encode(claims, key, algorithm, {"kid": generation.id})

    revoked, erased, real = server_key(kifu), kifu.guest(), server_key(kifu)
    keys(kifu, "revoke", revoked.id)
    ok(erased.delete("/v1/players/me"))
    return {
        "expired token": (own(bytes.fromhex(generation.token), now - 1), "token_expired"),
        "forged token": (own(b"x" * 32, now + 3600), "bad_token"),
        "unsigned token": (own(None, now + 3600, "none"), "bad_token"),
        "erased player": (erased.token, "token_revoked"),
        "expired JWT": (signer.token("user", exp=now - 1), "token_expired"),
        "forged JWT": (Signer(key_id=signer.key_id).token("user"), "bad_token"),
        "forged key": (real.token[:-64] + "0" * 64, "bad_token"),
        "revoked key": (revoked.token, "token_revoked"),
    }


@pytest.fixture(scope="module")
def world(kifu, issuer, transports):
    scopes = {*HOST_SCOPES, SUPPORT_SCOPE}
    return SimpleNamespace(
        kifu=kifu,
        issuer=issuer,
        transports=transports,
        opponent=kifu.guest(),
        auditor=server_key(kifu, "audit"),
        keys={scope: server_key(kifu, scope) for scope in {*scopes, "audit"}},
        lacking={one: server_key(kifu, *scopes - {one}) for one in {*scopes, "audit"}},
        bad_tokens=bad_tokens(kifu, issuer.signers[0]),
    )


def test_the_table_has_a_row_for_every_method_and_every_kind_of_frame():
    methods = {method.name for method in SERVICE.methods} - {"Live"}
    assert {row.method for row in TABLE} == methods | set(LIVE_KINDS)
    frames = {field.name for field in LiveRequest.DESCRIPTOR.oneofs_by_name["kind"].fields}
    assert frames == {*LIVE_KINDS.values(), "sign_in", "ping", "unwatch"}


@pytest.mark.parametrize("row", TABLE, ids=lambda row: f"{row.method}-{row.subject}-{row.owner}")
def test_each_caller_gets_what_the_table_says(world, row):
    kind = ROUTES[row.method].request if row.method in ROUTES else Watch
    always = {"command_id": "tried"} | ({"version": 1} if row.method == "GetReceipt" else {})
    always = {k: v for k, v in always.items() if k in kind.DESCRIPTOR.fields_by_name}
    for transport, call in world.transports.having(row.method).items():
        scene = Scene(world)
        request = kind(**scene.fields(row.subject), **always)
        callers = world.bad_tokens | {
            "stranger": ("", row.stranger),
            "auditor": (world.auditor.token, row.auditor),
            "other player": (world.kifu.guest().token, row.other_player),
        }
        if row.owner != "player" and ROUTES[row.method].scopes:
            callers["key with every other scope"] = world.lacking[row.owner].token, DENIED

        def verdict(token, call=call, request=request):
            answer = call(token, row.method, request)
            return answer.reason if isinstance(answer, Error) else OK

        match_id = getattr(request, "match_id", "")
        before = match_id and scene.player.match(match_id)["version"]
        got = {who: verdict(token) for who, (token, _) in callers.items()}
        assert got == {who: wanted for who, (_, wanted) in callers.items()}, transport
        if match_id and (row.method, row.other_player) != ("JoinMatch", OK):
            assert scene.player.match(match_id)["version"] == before, transport
        owner = world.keys.get(row.owner, scene.player)
        assert verdict(owner.token) == row.owner_gets, transport
