"""What a host's back end and an auditor do with their keys."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from kifu._errors import SetupError
from tests.host.operating import files_holding, keys, seat_users, server_key, user_of
from tests.support.api import eventually, ok, refusal


def listed(caller, **query):
    page = ok(caller.get("/v1/matches", pageSize=500, **query))
    return [match["matchId"] for match in page["matches"]]


def test_a_key_is_stored_only_as_a_hash_and_is_never_shown_again(kifu):
    key = server_key(kifu, "tokens", "feed")
    token = user_of(key, "anyone").token
    [row] = [row for row in keys(kifu, "list")[0]["keys"] if row["keyId"] == key.id]
    assert (row["scopes"], row["revokedAt"]) == (["feed", "tokens"], None)
    assert key.token[-64:] not in json.dumps(row)
    assert files_holding(kifu, key.id)
    assert files_holding(kifu, key.token[-64:]) == files_holding(kifu, token) == []


def test_a_revoked_key_stops_working_and_its_socket_is_closed(kifu):
    key = server_key(kifu)
    with key.socket() as socket:
        assert keys(kifu, "revoke", key.id) == [{"revoked": key.id}]
        assert socket.next()["error"]["reason"] == "token_revoked"
        with pytest.raises(ConnectionClosed):
            socket.next()
    assert refusal(key.get("/v1/feed")) == (401, "token_revoked")
    assert next(row for row in keys(kifu, "list")[0]["keys"] if row["keyId"] == key.id)["revokedAt"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["create", "--scope=everything"], "no scope 'everything'"),
        (["create", "--auditor", "--scope=matches"], "no other scope"),
        (["create", "two\nlines"], "one line"),
        (["revoke", "k-000000000000"], "no such server key"),
    ],
)
def test_a_mistaken_command_says_why_and_changes_nothing(kifu, arguments, said):
    before = keys(kifu, "log")
    with pytest.raises(SetupError, match=said):
        keys(kifu, *arguments)
    assert keys(kifu, "log") == before


def test_a_user_is_one_player_whose_external_id_only_the_host_sees(kifu, host, auditor):
    first, again = user_of(host, "tenant/42", "Old"), user_of(host, "tenant/42", "New")
    assert first.id == again.id != user_of(host, "Tenant/42").id
    seen = [ok(one.get(f"/v1/players/{first.id}")) for one in (host, first, auditor, kifu.stranger)]
    assert [player["externalId"] for player in seen] == ["tenant/42", "", "", ""]
    assert {player["name"] for player in seen} == {"New"}


def test_a_reserved_seat_is_only_for_its_user(kifu, host):
    match_id = ok(host.create("bossa", reserved=[{"seat": 1, "externalId": "kept"}]))["matchId"]
    guest, late, user = kifu.guest(), kifu.guest(), user_of(host, "kept")
    assert refusal(guest.command(match_id, "join", seat=1)) == (403, "seat_reserved")
    assert refusal(user.command(match_id, "join", seat=0)) == (403, "seat_reserved")
    ok(guest.command(match_id, "join"))
    assert refusal(late.command(match_id, "join")) == (403, "seat_reserved")
    match = ok(user.command(match_id, "join"))
    assert [seat["playerId"] for seat in match["seats"]] == [guest.id, user.id]


@pytest.mark.parametrize(
    ("reserved", "refused"),
    [
        ([(0, "a"), (0, "b")], (400, "malformed")),
        ([(0, "a"), (1, "a")], (400, "malformed")),
        ([(0, "")], (400, "malformed")),
        ([(9, "a")], (400, "no_such_seat")),
        ([(0, "a" * 257)], (413, "too_large")),
    ],
)
def test_a_bad_reservation_is_refused_and_leaves_its_command_id_free(host, reserved, refused):
    command_id = str(reserved)[:64]
    seats = [{"seat": seat, "externalId": one} for seat, one in reserved]
    bad = host.create("bossa", commandId=command_id, reserved=seats, reference="first")
    assert refusal(bad) == refused
    made = ok(host.create("bossa", commandId=command_id, reference="second"))
    assert (made["reference"], made["reserved"]) == ("second", [])


def test_a_reference_comes_back_to_the_host_alone_and_stays_out_of_the_log(kifu, host, auditor):
    match_id, users = seat_users(host, "customer-one", "customer-two", reference="注文 #7")
    ok(users[0].command(match_id, "resign"))
    match = host.match(match_id)
    assert match["reference"] == "注文 #7"
    assert [seat["externalId"] for seat in match["reserved"]] == ["customer-one", "customer-two"]
    assert eventually(lambda: listed(host, reference="注文 #7")) == [match_id]
    assert listed(host, reference="注文") == []
    for caller in (users[0], auditor, kifu.stranger):
        for path in (f"/{match_id}", f"/{match_id}/entries", f"/{match_id}/record", ""):
            text = json.dumps(ok(caller.get(f"/v1/matches{path}")), ensure_ascii=False)
            assert "注文" not in text
            assert "customer-" not in text
    for text in ("注文 #7", "customer-one"):
        assert {name.partition("-")[0] for name in files_holding(kifu, text)} == {"accounts.db"}


def test_a_retried_create_finds_its_match_and_another_reference_is_refused(host):
    terms = {"commandId": "order-8", "reserved": [{"seat": 0, "externalId": "a"}]}
    first = ok(host.create("bossa", reference="8", **terms))
    assert ok(host.create("bossa", reference="8", **terms)) == first
    assert refusal(host.create("bossa", reference="9", **terms)) == (409, "command_id_reused")
    other_user = terms | {"reserved": [{"seat": 0, "externalId": "b"}]}
    assert refusal(host.create("bossa", reference="8", **other_user)) == (409, "command_id_reused")
    assert host.match(first["matchId"]) == first


def test_an_aborted_match_has_no_result_and_a_sound_record(kifu, host):
    started, waiting = kifu.table("bossa").id, ok(host.create("bossa"))["matchId"]
    for match_id in (started, waiting):
        aborted = ok(host.command(match_id, "abort", commandId="stop"))
        wanted = {"kind": "KIND_NO_RESULT", "winners": [], "reason": "aborted", "rated": False}
        assert aborted["outcome"].items() >= wanted.items()
        assert ok(host.command(match_id, "abort", commandId="stop")) == aborted
        assert refusal(host.command(match_id, "abort")) == (409, "match_over")
        assert ok(host.get(f"/v1/matches/{match_id}/verification"))["sound"]


def test_a_private_match_is_listed_for_its_people_and_for_an_auditor(kifu, host, auditor):
    match_id, users = seat_users(host, "private-a", "private-b", private=True)
    outsiders = kifu.stranger, kifu.guest(), server_key(kifu, "tokens", "players")
    queries = {}, {"player": users[0].id}, {"game": "bossa"}

    def shown_to(caller):
        return any(match_id in listed(caller, **query) for query in queries)

    eventually(lambda: match_id in listed(host, status="STATUS_PLAYING"))
    assert shown_to(users[1])
    assert shown_to(auditor) and not any(map(shown_to, outsiders))
    assert auditor.get(f"/v1/matches/{match_id}").status_code == 404
    ok(users[0].command(match_id, "resign"))
    eventually(lambda: match_id in listed(auditor, status="STATUS_ENDED"))
    assert not any(map(shown_to, outsiders))
    assert auditor.match(match_id)["inviteCode"] == ""
    assert ok(kifu.stranger.get(f"/v1/players/{users[0].id}/statistics"))["games"] == []


def test_a_hidden_match_answers_exactly_as_one_that_does_not_exist(kifu, host):
    mine, other = (ok(host.create("bossa", private=True)) for _ in range(2))
    hidden, absent = f"/v1/matches/{mine['matchId']}", f"/v1/matches/bossa-{'0' * 32}"
    tails = "", "?version=99", "?minVersion=99", "/entries?after=99", "/entries?after=1&wait=1"
    for tail in (*tails, "/receipts/99", f"?inviteCode={other['inviteCode']}"):
        answers = [kifu.stranger.get(path + tail) for path in (hidden, absent)]
        assert answers[0].status_code == 404
        assert answers[0].content == answers[1].content
    assert kifu.stranger.match(mine["matchId"], inviteCode=mine["inviteCode"])["private"]


def test_each_act_of_administration_leaves_a_line_of_ids(kifu):
    earlier = len(keys(kifu, "log"))
    key = server_key(kifu)
    user = user_of(key, "logged-user", "Logged Name")
    match_id = ok(key.create("bossa"))["matchId"]
    assert user.command(match_id, "abort").status_code == 403
    for _ in range(2):
        ok(key.command(match_id, "abort", commandId="retried"))
    ok(key.delete(f"/v1/players/{user.id}"))
    keys(kifu, "revoke", key.id)
    keys(kifu, "revoke", key.id)
    assert [tuple(line.values())[1:] for line in keys(kifu, "log")[earlier:]] == [
        ("operator", "key_made", key.id),
        (key.id, "token_minted", user.id),
        (key.id, "match_aborted", match_id),
        (key.id, "player_erased", user.id),
        ("operator", "key_revoked", key.id),
    ]
