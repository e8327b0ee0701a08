"""Both SDKs against an operator who would pick the dice after seeing a player's entropy."""

import json
from itertools import count

import pytest

from kifu.client import KifuError
from kifu.v1.match_pb2 import Receipt
from kifu.v1.requests_pb2 import JoinMatchRequest
from tests.support.api import ok
from tests.support.terminal import kifu

OTHER = "ab" * 32
CLOCKS = count(900)


def joining(server):
    player = server.guest()
    match = ok(player.create("bossa", private=True))
    return player, lambda client: client.joinMatch(match["matchId"], inviteCode=match["inviteCode"])


def rematching(server):
    table = server.table("bossa")
    ok(table.players[0].command(table.id, "resign"))
    return table.players[0], lambda client: client.rematch(table.id)


def finding(server):
    clock = {"moveSeconds": next(CLOCKS)}
    ok(server.guest().post("/v1/match-requests", commandId="a", game="bossa", clock=clock))
    return server.guest(), lambda client: client.findMatch("bossa", clock=clock)


each_way_to_a_seat = pytest.mark.parametrize("way", [joining, rematching, finding])


def alarm(call, *arguments):
    with pytest.raises(KifuError) as raised:
        call(*arguments)
    return raised.value


def entropies(front):
    return [
        r.entropy for route in ("JoinMatch", "Rematch") for r in front.asked(route) if r.entropy
    ]


@each_way_to_a_seat
def test_the_receipt_comes_before_the_entropy_and_the_commitment_is_named(sdk, server, front, way):
    player, sit = way(server)
    client = sdk.connect(front.url, player.token)
    match = sit(client)

    paths = [
        url.path.removeprefix(f"/v1/matches/{match['matchId']}") for _, url, _ in front.requests
    ]
    assert paths[-3:] == ["/receipts/1", "/v1/keys", "/join"] and len(entropies(front)) == 1
    [seat] = [seat for seat in match["seats"] if seat["playerId"] == player.id]
    assert seat["addedEntropy"] and seat["namedCommitment"]
    signed = ok(player.get(f"/v1/matches/{match['matchId']}/receipts/1"))
    assert client.firstReceipt(match["matchId"]) == signed


@each_way_to_a_seat
def test_no_entropy_leaves_without_a_sound_receipt(sdk, server, front, way):
    player, sit = way(server)
    front.spoil("/receipts/", spoilt("hash", OTHER))
    assert alarm(sit, sdk.connect(front.url, player.token)).reason == "bad_receipt"
    assert entropies(front) == []


def spoilt(name, value):
    def edit(body):
        receipt = Receipt.FromString(body)
        receipt.ClearField(name)
        receipt.MergeFrom(Receipt(**{name: value}))
        return receipt.SerializeToString()

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        ("time", {"seconds": 1}),
        ("time", None),
        ("time_signature", ""),
        ("time_signature", "00" * 64),
        ("signature", "not hex"),
        ("public_key", OTHER),
        ("version", 2),
    ],
    ids=str,
)
def test_a_receipt_is_checked_with_its_time(sdk, server, front, edit):
    match_id = ok(server.guest().create("bossa"))["matchId"]
    front.spoil("/receipts/", spoilt(*edit))
    client = sdk.connect(front.url, receipts=True)
    assert alarm(client.getReceipt, match_id, 1).reason == "bad_receipt"
    assert client.saved() == []


def test_a_receipt_under_a_key_that_is_not_published_is_refused(sdk, server, front):
    match_id = ok(server.guest().create("bossa"))["matchId"]
    key = ok(server.stranger.get(f"/v1/matches/{match_id}/receipts/1"))["publicKey"]
    front.spoil("/v1/keys", lambda body: body.replace(key.encode(), OTHER.encode()))
    assert "publish" in alarm(sdk.connect(front.url).getReceipt, match_id, 1).message


def switch_seeds(front, liked, *, heeds_commitment):
    """Once it has seen the entropy, the front passes the match `liked` off as the one joined."""

    def ask(data):
        if not entropies(front):
            return data
        joined = front.asked("JoinMatch")[0]
        names = joined.match_id.encode(), liked.encode()
        front.answer = lambda answer: answer.replace(*reversed(names))
        if not heeds_commitment and joined.entropy.encode() in data:
            request = JoinMatchRequest.FromString(data)
            request.ClearField("commitment")
            data = request.SerializeToString()
        return data.replace(*names)

    front.ask = ask


@each_way_to_a_seat
@pytest.mark.parametrize("heeds_commitment", [True, False])
def test_another_seed_after_the_entropy_raises_the_alarm(sdk, server, front, way, heeds_commitment):
    player, sit = way(server)
    liked = ok(server.guest().create("bossa"))
    switch_seeds(front, liked["matchId"], heeds_commitment=heeds_commitment)
    client = sdk.connect(front.url, player.token, receipts=True)

    error = alarm(sit, client)

    assert error.reason == "commitment_changed" and error.command_id
    assert error.match_id == front.asked("JoinMatch")[0].match_id
    assert client.saved() == [client.firstReceipt(error.match_id)]
    assert alarm(client.joinMatch, error.match_id).reason == "commitment_changed"
    assert len(entropies(front)) == 1


@pytest.mark.parametrize(
    ("forged", "read"),
    [
        ("commitment", lambda client, match_id: client.getMatch(match_id)),
        ("commitment", lambda client, match_id: client.getRecord(match_id)),
        ("commitment", lambda client, match_id: list(client.watch(match_id))),
        ("hash", lambda client, match_id: list(client.listEntries(match_id))),
        ("hash", lambda client, match_id: list(client.watch(match_id, after=0, view=False))),
        ("seed", lambda client, match_id: list(client.listEntries(match_id))),
        ("seed", lambda client, match_id: list(client.watch(match_id, after=3))),
    ],
)
def test_what_a_match_shows_later_is_held_against_its_commitment(sdk, server, front, forged, read):
    player, other = server.guest(), server.guest()
    created = ok(player.create("bossa"))
    client, match_id = sdk.connect(front.url, player.token), created["matchId"]
    client.joinMatch(match_id)
    ok(other.command(match_id, "join"))
    ok(other.command(match_id, "resign"))
    assert read(client, match_id)

    seed = bytes.fromhex(ok(player.get(f"/v1/matches/{match_id}/record"))["seed"])
    true = seed if forged == "seed" else created[forged].encode()
    front.answer = lambda data: data.replace(true, true[::-1])

    error = alarm(read, client, match_id)
    assert (error.reason, error.match_id) == ("commitment_changed", match_id)
    assert client.getRecordFile(match_id)


def test_the_saved_receipts_and_the_noted_entropy_pass_verify(sdk, server, tmp_path):
    player, other = server.guest(), server.guest()
    client = sdk.connect(server.url, player.token, receipts=True)
    match_id = client.createMatch("kakomist")["matchId"]
    client.joinMatch(match_id, entropy="私の")
    ok(other.command(match_id, "join"))
    client.resignMatch(match_id)
    saved = client.saved()
    assert [(r["version"], r.get("entropy")) for r in saved] == [(1, None), (2, "私の"), (4, None)]

    (record := tmp_path / "match.json").write_text(client.getRecordFile(match_id), "utf-8")
    (receipts := tmp_path / "receipts.json").write_text(json.dumps(saved))
    verified = kifu("verify", record, "--receipt", receipts)
    assert verified.code == 0 and "3 receipts" in verified.out, verified


def test_asking_twice_for_a_rematch_gives_the_same_seat(sdk, server):
    player, sit = rematching(server)
    client = sdk.connect(server.url, player.token)
    assert sit(client) == sit(client)
