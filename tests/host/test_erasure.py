"""Deleting a player."""

import time

import pytest
from websockets.exceptions import ConnectionClosed

from tests.host.operating import bearer, files_holding, seat_users, server_key, user_of
from tests.support.api import Table, eventually, ok, refusal

NAME, EXTERNAL_ID = "Forgettable Name", "forgettable@host.example"


def test_the_name_and_the_hosts_id_go_from_everywhere_and_the_record_stays(kifu, host, issuer):
    webhook = ok(host.post("/v1/webhooks", url=issuer.url))["webhookId"]
    deliveries = f"/v1/webhooks/{webhook}/deliveries"
    user_of(host, EXTERNAL_ID, NAME)
    match_id, (user, other) = seat_users(host, EXTERNAL_ID, "staying", rated=True)
    Table.resumed([user, other], match_id).play(2)
    ok(other.command(match_id, "resign"))
    record = ok(host.get(f"/v1/matches/{match_id}/record"))
    paths = [
        f"/v1/players/{user.id}",
        f"/v1/players/{user.id}/statistics",
        f"/v1/matches?player={user.id}",
        f"/v1/matches/{match_id}",
        "/v1/leaderboards/bossa?pageSize=500",
    ]

    def telling():
        return [path for path in paths if "orgettable" in host.get(path).text]

    eventually(lambda: telling() == paths and match_id in host.get(deliveries).text)
    assert files_holding(kifu, NAME)
    ok(host.delete(f"/v1/players/{user.id}"))
    assert telling() == files_holding(kifu, NAME) == files_holding(kifu, EXTERNAL_ID) == []
    assert refusal(host.get(paths[0])) == refusal(host.delete(paths[0])) == (404, "no_such_player")
    assert ok(host.get(f"/v1/matches/{match_id}/record")) == record
    assert ok(host.get(f"/v1/matches/{match_id}/verification"))["sound"]
    assert user_of(host, EXTERNAL_ID).id != user.id
    ok(host.delete(f"/v1/webhooks/{webhook}"))


def test_the_opponent_of_an_erased_player_can_still_end_the_match(kifu):
    table = kifu.table("bossa")
    gone, staying = table.players
    ok(gone.delete("/v1/players/me"))
    assert refusal(gone.command(table.id, "resign")) == (401, "token_revoked")
    assert ok(staying.command(table.id, "resign"))["status"] == "STATUS_ENDED"


def test_every_gateway_voids_the_tokens_and_a_restart_forgets_nothing(apart, issuer):
    kifu, [signer] = apart, issuer.signers
    host = server_key(kifu)
    minted, theirs = user_of(host, "leaver"), bearer(kifu, signer.token("leaver"))
    far = [caller.at(kifu.urls[1]) for caller in (minted, theirs)]
    with far[1].socket() as socket:
        assert socket.signed_in["signedIn"]["playerId"] == minted.id
        ok(host.delete(f"/v1/players/{minted.id}"))
        back = bearer(kifu, signer.token("leaver", iat=int(time.time()) + 1)).at(kifu.urls[1])
        # This gateway may not know yet, and must not tie the new token to the old player.
        back.get("/v1/games")
        assert socket.next()["error"]["reason"] == "token_revoked"
        with pytest.raises(ConnectionClosed):
            socket.next()
    returned = ok(back.get("/v1/players/me"))["playerId"]
    assert returned != minted.id
    assert [refusal(one.get("/v1/games")) for one in far] == [(401, "token_revoked")] * 2
    kifu.restart("gateway-1")
    assert [refusal(one.get("/v1/games")) for one in far] == [(401, "token_revoked")] * 2
    assert ok(back.get("/v1/players/me"))["playerId"] == returned
