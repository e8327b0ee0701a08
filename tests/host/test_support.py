"""The support desk: it sees what a user sees, and can't act as them."""

import pytest

from kifu._accounts import admin_log
from kifu_gateway.routes import ROUTES
from tests.host.operating import keys, seat_users, server_key, user_of
from tests.kifu_workers.site import Site
from tests.support.api import Table, eventually, ok, refusal


@pytest.fixture(scope="module")
def desk(kifu):
    return server_key(kifu, "support")


def test_no_key_has_the_scope_by_default(kifu):
    [made] = keys(kifu, "create")
    assert made["scopes"] == ["feed", "matches", "players", "tokens", "webhooks"]


def test_a_user_is_found_by_the_hosts_id_and_looking_makes_nobody(host, desk):
    external_id = "auth0|a b+c@é"
    for _ in range(2):
        assert refusal(desk.get("/v1/players", externalId=external_id)) == (404, "no_such_player")
        assert ok(desk.get("/v1/matches", externalId=external_id))["matches"] == []
    user = user_of(host, external_id, "North")
    found = ok(desk.get("/v1/players", externalId=external_id))
    assert (found["playerId"], found["name"], found["externalId"]) == (
        user.id,
        "North",
        external_id,
    )
    ok(user.delete("/v1/players/me"))
    assert refusal(desk.get("/v1/players", externalId=external_id)) == (404, "no_such_player")
    for bad in ({}, {"externalId": "a\0"}):
        assert refusal(desk.get("/v1/players", **bad)) == (400, "malformed")
    assert refusal(desk.get("/v1/matches", externalId="a", player=user.id)) == (400, "malformed")


def test_a_users_matches_are_listed_private_ones_too(host, desk):
    public, _ = seat_users(host, "desk-a", "desk-b")
    seat_users(host, "desk-b", "desk-c")
    private, _ = seat_users(host, "desk-c", "desk-a", private=True, reference="order 9")

    def listed():
        found = ok(desk.get("/v1/matches", externalId="desk-a"))["matches"]
        return [(one["matchId"], one["reference"]) for one in found]

    eventually(lambda: listed() == [(private, "order 9"), (public, "")])


def test_each_seat_is_seen_as_its_player_sees_it_and_each_look_is_logged(tmp_path):
    with Site(tmp_path / "data") as site:
        desk, table = site.host("support"), site.table(private=True)
        table.play(1)

        def logged():
            lines = site.sql(lambda db: list(admin_log.lines(db)))
            return [(one.action, one.subject) for one in lines if one.actor == desk.id]

        assert desk.match(table.id)["view"]["myDice"] == []
        assert refusal(desk.get(f"/v1/matches/{table.id}", seat=9)) == (404, "no_such_seat")
        assert refusal(site.host().get(f"/v1/matches/{table.id}", seat=0)) == (403, "not_allowed")
        assert logged() == []
        for seat, player in enumerate(table.players):
            seen = desk.match(table.id, seat=seat)
            assert seen["view"]["myDice"]
            assert seen == player.match(table.id) | {"inviteCode": ""}
            theirs = [entry | {"commandId": ""} for entry in player.entries(table.id)]
            assert desk.entries(table.id, seat=seat) == theirs
        assert logged() == [("seat_viewed", f"{table.id}/seats/{seat}") for seat in (0, 0, 1, 1)]


def test_it_is_given_no_way_to_act(kifu, desk, transports):
    table = Table([kifu.guest(), kifu.guest()], "bossa", private=True)
    with desk.socket() as socket:
        assert socket.watch(table.id).next()["update"]["match"]["inviteCode"] == ""
    assert refusal(desk.get(f"/v1/matches/{table.id}/record")) == (409, "match_running")
    closed = [route for route in ROUTES.values() if not route.anyone and route.name != "FindPlayer"]
    answers = {transports.grpc(desk.token, one.name, one.request()).reason for one in closed}
    assert answers == {"not_allowed"}
