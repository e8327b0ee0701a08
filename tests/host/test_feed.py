"""The feed of all matches, through the gateway."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kifu import _json
from kifu.v1.requests_pb2 import ReadFeedRequest
from tests.host.operating import seat_users, server_key
from tests.support.api import eventually, ok, refusal


@pytest.fixture(params=["HTTP", "gRPC"])
def read(request, transports):
    def over_http(key, cursor, size, wait=0):
        return ok(key.get("/v1/feed", cursor=cursor, pageSize=size, wait=wait))

    def over_grpc(key, cursor, size, wait=0):
        asked = ReadFeedRequest(cursor=cursor, page_size=size, wait=wait)
        return _json.to_dict(transports.grpc(key.token, "ReadFeed", asked))

    return over_http if request.param == "HTTP" else over_grpc


def drain(read, key, cursor="", size=500):
    notices = []
    while (page := read(key, cursor, size))["notices"]:
        notices, cursor = notices + page["notices"], page["cursor"]
    return notices, page["cursor"]


def about(match_id, notices):
    return [notice for notice in notices if notice["data"]["matchId"] == match_id]


def test_the_feed_tells_a_match_from_start_to_end_in_pages_of_any_size(read, host):
    _, cursor = drain(read, host)
    match_id, users = seat_users(host, "feed-a", "feed-b", reference="table 3", private=True)
    ended = ok(users[0].command(match_id, "resign"))
    told = about(match_id, drain(read, host, cursor)[0])
    assert [notice["type"] for notice in told] == ["match.started", "turn.began", "match.ended"]
    assert {notice["data"]["reference"] for notice in told} == {"table 3"}
    last = told[-1]["data"]
    assert (last["outcome"], last["hash"]) == (ended["outcome"], ended["hash"])
    assert [seat["externalId"] for seat in last["seats"]] == ["feed-a", "feed-b"]
    assert about(match_id, drain(read, host, cursor, size=1)[0]) == told


def test_an_auditor_hears_only_endings_and_none_of_the_hosts_ids(read, host, auditor):
    _, cursor = drain(read, auditor)
    match_id, users = seat_users(host, "feed-a", "feed-b", reference="table 4")
    assert about(match_id, drain(read, auditor, cursor, size=1)[0]) == []
    ok(users[0].command(match_id, "resign"))
    [ending] = about(match_id, drain(read, auditor, cursor, size=1)[0])
    assert ending["type"] == "match.ended"
    assert "table 4" not in str(ending)
    assert "feed-a" not in str(ending)


def test_a_reader_who_waits_gets_the_next_notice(read, kifu, host):
    _, cursor = drain(read, host)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(read, host, cursor, 100, 60)
        kifu.table("kakomist")
        notices = waiting.result()["notices"]
    assert notices
    assert notices == drain(read, host, cursor)[0][: len(notices)]


def test_a_bad_cursor_and_a_page_past_the_limit_are_refused(host):
    assert host.get("/v1/feed", cursor="nonsense").status_code == 400
    assert refusal(host.get("/v1/feed", pageSize=501)) == (413, "too_large")


def test_entries_of_games_in_other_processes_come_in_one_page_as_spectators_see_them(apart):
    host = server_key(apart)
    cursor = ok(host.get("/v1/feed?from=now"))["cursor"]
    tables = [apart.table(game, seatCount=2) for game in ("bossa", "kakomist", "household")]
    for table in tables:
        table.play(2)

    def page():
        asked = {"cursor": cursor, "types": "entry.appended"}
        notices = ok(host.at(apart.urls[1]).get("/v1/feed", **asked))["notices"]
        return [[notice["data"]["entry"] for notice in about(one.id, notices)] for one in tables]

    seen = [apart.stranger.entries(table.id) for table in tables]
    eventually(lambda: page() == seen)
