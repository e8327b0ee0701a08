"""The feed and webhooks as a platform's source of events, with a game that has secrets.

The workers, the projection and the gateway don't have the game `uninstalled`.
"""

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from kifu._domain.notice_types import ALL_TYPES
from kifu.v1.match_pb2 import EntryPage
from kifu.v1.notices_pb2 import Feed
from tests.kifu_workers.receiver import Receiver
from tests.support.api import eventually, ok, refusal

EVERYTHING = ",".join(ALL_TYPES)
SECRETS = ("diceRolled", "openingChosen", "sealBid", "entropyAdded", "turnsSet")


def feed(key, **query):
    notices = []
    while (page := ok(key.get("/v1/feed", **query)))["notices"]:
        notices, query = notices + page["notices"], query | {"cursor": page["cursor"]}
    return notices


def about(table, notices, kind=None):
    return [n for n in notices if n["data"]["matchId"] == table.id and kind in (None, n["type"])]


def types(notices):
    return {notice["type"] for notice in notices}


def test_each_entry_comes_as_a_spectator_sees_it_by_feed_and_by_webhook(open_site_on_each):
    site = open_site_on_each().start_workers()
    host = site.host()
    with Receiver() as receiver:
        receiver.register(host, types=ALL_TYPES)
        tables = [site.table(game=game) for game in ("dice", "uninstalled")]
        for table in tables:
            table.play()
        notices = feed(host, types=EVERYTHING, pageSize=7)
        for table in tables:
            entries = [n["data"]["entry"] for n in about(table, notices, "entry.appended")]
            assert entries == site.guest().entries(table.id)
            assert "raiseBid" in str(entries) or "challenge" in str(entries)
            assert receiver.until_the_end(table.id) == about(table, notices)
            own = str(table.players[0].entries(table.id))
            assert all(secret in own for secret in SECRETS[:3])
        assert [secret for secret in SECRETS if secret in str(notices)] == []

    binary = host.request(
        "GET", "/v1/feed?types=entry.appended&game=dice", {"Accept": "application/x-protobuf"}
    )
    page = host.request(
        "GET", f"/v1/matches/{tables[0].id}/entries", {"Accept": "application/x-protobuf"}
    )
    entries = [notice.data.entry for notice in Feed.FromString(binary.content).notices]
    assert entries == list(EntryPage.FromString(page.content).entries)


def test_a_creation_tells_the_terms_and_what_the_host_attached(open_site):
    host = open_site().host()
    ok(host.create("dice", rated=True, reference="order 1", reserved=[{"externalId": "north"}]))
    (data,) = [notice["data"] for notice in feed(host, types="match.created")]
    assert (data["reference"], data["reserved"]) == (
        "order 1",
        [{"seat": 0, "externalId": "north"}],
    )
    assert (data["match"]["status"], data["match"]["rated"]) == ("STATUS_OPEN", True)


def test_a_private_matchs_entries_need_matches_and_an_auditor_hears_only_endings(open_site):
    site = open_site().start_workers()
    with Receiver() as plain, Receiver() as trusted, Receiver() as released:
        plain.register(site.host("webhooks"), types=ALL_TYPES)
        trusted.register(site.host("webhooks", "matches"), types=ALL_TYPES)
        released.register(site.host())
        private, public = site.table(private=True), site.table()
        for table in (private, public):
            ok(table.players[0].command(table.id, "resign"))
        default = {"match.started", "turn.began", "match.ended"}
        for receiver, scopes in (plain, ["feed"]), (trusted, ["feed", "matches"]):
            notices = feed(site.host(*scopes), types=EVERYTHING, pageSize=1)
            entries = {"entry.appended"} if receiver is trusted else set()
            assert types(about(private, notices)) == {"match.created", *default, *entries}
            assert types(about(public, notices)) == {"match.created", *default, "entry.appended"}
            for table in (private, public):
                assert receiver.until_the_end(table.id) == about(table, notices)
        assert types(released.until_the_end(public.id)) == types(feed(site.host())) == default
    assert types(feed(site.host("audit"), types=EVERYTHING)) == {"match.ended"}
    assert feed(site.host("audit"), types="entry.appended") == []


def test_both_filter_by_game_and_the_feed_starts_from_now(open_site):
    site = open_site().start_workers()
    host, now = site.host(), {"from": "now"}
    site.table()
    start = ok(host.get("/v1/feed", **now))
    assert start["notices"] == []
    with Receiver() as receiver:
        assert receiver.register(host, game="uninstalled").webhook["game"] == "uninstalled"
        other, wanted = site.table(), site.table(game="uninstalled")
        for table in (other, wanted):
            ok(table.players[0].command(table.id, "resign"))
        told = receiver.until_the_end(wanted.id)
        assert {one["matchId"] for one in receiver.deliveries()} == {wanted.id}
    assert feed(host, cursor=start["cursor"], game="uninstalled", **now) == told
    assert {n["data"]["matchId"] for n in feed(host, cursor=start["cursor"])} == {
        other.id,
        wanted.id,
    }


def test_a_filter_that_is_mistyped_is_refused(open_site):
    host = open_site().host()
    for query in ({"types": "match.ended,move"}, {"from": "yesterday"}):
        assert refusal(host.get("/v1/feed", **query)) == (400, "malformed")
    assert refusal(host.get("/v1/feed", game="chess")) == (404, "no_such_game")
    chess = host.post("/v1/webhooks", url="http://127.0.0.1/", game="chess")
    assert refusal(chess) == (404, "no_such_game")
    ok(host.get("/v1/feed", types=["match.ended, turn.began", "match.created"]))


def test_a_game_that_is_no_longer_played_here_does_not_block_the_feed(open_site):
    site = open_site()
    table = site.table(game="uninstalled")
    table.play(3)
    seen = site.guest().entries(table.id)
    site.stop_gateway()
    del site.services["uninstalled"]
    site.start_gateway()
    entries = [n["data"]["entry"] for n in feed(site.host(), types="entry.appended")]
    assert [entry["version"] for entry in entries] == [1, 2, 3, 4, 5, 6]
    assert "matchCreated" in entries[0]["events"][0]
    assert "move" not in entries[-1]
    assert "bidMade" in str(seen)
    assert "bidMade" not in str(entries)


def test_the_workers_learn_a_games_messages_again_when_it_has_gained_a_field(
    open_site, monkeypatch
):
    site = open_site().start_workers()
    link = site.links["uninstalled"]
    older = site.run(link.describe())
    older = type(older).FromString(older.SerializeToString())
    files = FileDescriptorSet.FromString(older.game.schema.files)
    (bid,) = [kind for kind in files.file[-1].message_type if kind.name == "Bid"]
    del bid.field[-1]
    older.game.schema.files = files.SerializeToString()

    async def describe_older():
        return older

    with Receiver() as receiver:
        receiver.register(site.host(), types=["entry.appended", "match.ended"])
        with monkeypatch.context() as patch:
            patch.setattr(link, "describe", describe_older)
            table = site.table(game="uninstalled")
            eventually(lambda: len(receiver.taken(table.id)) == 3)
        table.play()
        entries = [notice["data"]["entry"] for notice in receiver.until_the_end(table.id)[:-1]]
    assert entries == site.guest().entries(table.id)
