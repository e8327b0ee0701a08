"""Lifecycle 2 through the gateway and the workers: people who are late, absent or thrown out."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from kifu._accounts import admin_log, heartbeats
from kifu._domain import lifecycle
from kifu._runtime import steady_clock
from tests.support.api import Caller, Table, eventually, ok, refusal

ONE_DIE = {"dice": 1}


def soon(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def user(site, host, name):
    session = ok(host.post("/v1/tokens", externalId=name, name=name))
    return Caller(site.http, site.url, session["token"], session["playerId"])


def booked(host, *names, **terms):
    reserved = [{"seat": seat, "externalId": name} for seat, name in enumerate(names)]
    return ok(host.create("dice", reserved=reserved, options=ONE_DIE, **terms))["matchId"]


def paired(*players):
    body = {"commandId": "find", "game": "dice", "clock": {"bankSeconds": 60}}
    requests = [ok(one.post("/v1/match-requests", **body))["requestId"] for one in players]
    return ok(players[0].get(f"/v1/match-requests/{requests[0]}", wait=30))["matchId"]


@pytest.fixture
def site(open_site):
    return open_site(pairing_seconds=2, outage_seconds=200).start_workers()


def test_a_match_starts_at_its_time_and_a_no_show_loses_at_theirs(site):
    host = site.host()
    a, b = user(site, host, "a"), user(site, host, "b")
    later = booked(host, "a", "b", startsAt=soon(3))
    ok(a.command(later, "join"))
    ok(b.command(later, "join"))
    missed = booked(host, "a", "b", joinBy=soon(3))
    ok(a.command(missed, "join"))

    assert site.ending(missed) == "no_show"
    assert a.match(missed)["outcome"]["winners"] == [0]
    assert refusal(b.command(missed, "join")) == (409, "match_over")
    eventually(lambda: a.match(later)["toAct"])
    assert site.history(later)[-1].time_ms >= site.history(later)[0].header.starts_at_ms


def test_a_paired_player_who_never_joins_strands_nobody(open_site):
    site = open_site(pairing_seconds=4, outage_seconds=200).start_workers()
    punctual, absent = site.guest(), site.guest()
    match_id = paired(punctual, absent)
    match = ok(punctual.command(match_id, "join"))
    assert match["clock"]["bankSeconds"] == 60 and "joinBy" in match
    assert site.ending(match_id) == "no_show"


def test_a_declined_or_lapsed_rematch_has_no_result_and_asking_again_opens_another(site):
    table = site.table()
    first, second = table.players
    ok(first.command(table.id, "resign"))
    offered = ok(first.command(table.id, "rematch", openOnly=True))
    assert (offered["rematchOf"], offered["seats"][0]["playerId"]) == (table.id, "")
    assert ok(second.command(offered["matchId"], "leave"))["outcome"]["kind"] == "KIND_NO_RESULT"
    lapsing = ok(first.command(table.id, "rematch"))["matchId"]
    assert site.ending(lapsing) == "expired"
    site.stop_workers()  # So that the next one can't lapse.
    ids = {ok(one.command(table.id, "rematch"))["matchId"] for one in table.players}
    assert len(ids | {offered["matchId"], lapsing}) == 3
    assert first.match(ids.pop())["status"] == "STATUS_PLAYING"


def test_a_rematch_of_a_hosts_match_is_unrated_and_traceable_or_refused(site):
    host = site.host()
    a, b = user(site, host, "a"), user(site, host, "b")
    allowed = booked(host, "a", "b", rated=True, reference="final", ladder="spring")
    forbidden = booked(host, "a", "b", noRematch=True)
    for match_id in (allowed, forbidden):
        for player, verb in ((a, "join"), (b, "join"), (b, "resign")):
            ok(player.command(match_id, verb))
    assert refusal(a.command(forbidden, "rematch")) == (403, "no_rematch")
    ok(a.command(allowed, "rematch"))
    again = host.match(ok(b.command(allowed, "rematch"))["matchId"])
    assert [again[name] for name in ("rated", "rematchOf", "reference", "ladder")] == [
        *(False, allowed, "", "")
    ]
    notices = [notice["data"] for notice in ok(host.get("/v1/feed"))["notices"]]
    assert [n["rematchOf"] for n in notices if n["matchId"] == again["matchId"]] == [allowed] * 2


def test_who_may_make_a_rated_match(open_site):
    site = open_site(rated_by="hosts").start_workers()
    guest, other = site.guest(), site.guest()
    assert not ok(guest.create("dice", rated=True))["rated"]
    assert refusal(guest.create("dice", ladder="spring")) == (403, "not_allowed")
    assert ok(site.host().create("dice", rated=True))["rated"]
    assert guest.match(paired(guest, other))["rated"]


def test_a_stand_in_plays_until_its_player_is_back_and_not_during_a_pause(site):
    host, table = site.host(), site.table()
    stayer, absent = table.players
    ok(host.command(table.id, "pause"))
    ok(host.command(table.id, "stand-in", seat=1, level="LEVEL_RANDOM"))
    assert stayer.match(table.id)["legalMoves"] == []
    ok(host.command(table.id, "resume"))
    eventually(lambda: stayer.match(table.id)["toAct"] == [0])
    assert site.commands(table.id)[3:] == ["pause", "stand_in", "resume", "move"]
    assert absent.match(table.id)["seats"][1]["standIn"]
    assert not ok(absent.command(table.id, "join"))["seats"][1]["standIn"]
    assert table.play()["outcome"]["reason"] == "last_with_dice"


def test_each_word_of_the_host_is_in_the_administration_log_once(site):
    host, table = site.host(), site.table(3)
    assert refusal(host.command(table.id, "forfeit")) == (400, "malformed")
    for _ in range(2):
        ok(host.command(table.id, "forfeit", commandId="f", seat=0, note="Asked to leave."))
        ended = ok(host.command(table.id, "adjudicate", commandId="a", winners=[2]))
    assert (ended["outcome"]["reason"], ended["outcome"]["places"]) == ("adjudicated", [3, 2, 1])
    assert site.sql(lambda db: [line[1:] for line in admin_log.lines(db)])[-2:] == [
        (host.id, "seat_forfeited", table.id, "version 5"),
        (host.id, "match_adjudicated", table.id, "version 6"),
    ]


@pytest.mark.parametrize("erase", [True, False])
def test_a_player_who_is_gone_is_released_from_all_that_waits_for_them(site, erase, monkeypatch):
    host = site.host()
    gone, other = user(site, host, "gone"), user(site, host, "other")
    running, ended = (Table([gone, other], "dice") for _ in range(2))
    ok(other.command(ended.id, "resign"))
    kept = booked(host, "gone", "other")
    ok(other.command(kept, "join"))
    with monkeypatch.context() as patch:
        patch.setattr(lifecycle, "latest", lambda: lifecycle.LIFECYCLES[1])
        old_running, old_open = Table([gone, other], "dice"), ok(gone.create("dice"))["matchId"]
    sat = ok(gone.create("dice", rated=True))["matchId"]
    ok(gone.command(old_open, "join"))
    ok(gone.post("/v1/match-requests", commandId="find", game="dice", seatCount=3))
    ok(gone.command(sat, "join"))

    if erase:
        ok(gone.delete("/v1/players/me?forfeit=true"))
    else:
        assert ok(host.post(f"/v1/players/{gone.id}/suspend", forfeit=True))["suspended"]
    eventually(lambda: other.match(sat)["seats"][0]["playerId"] == "")
    assert [site.ending(one) for one in (kept, old_open)] == ["no_show", "aborted"]
    eventually(lambda: other.match(running.id)["seats"][0]["forfeited"])
    assert other.entries(running.id)[-1]["actor"]["role"] == "ROLE_SYSTEM"
    assert other.match(old_running.id)["status"] == "STATUS_PLAYING"
    assert refusal(other.command(ended.id, "rematch")) == (409, "player_gone")
    assert site.sql(lambda db: db.exec_driver_sql(WAITING).scalar()) == 0


WAITING = "SELECT count(*) FROM account_match_requests WHERE state = 'waiting'"


def test_a_suspension_refuses_every_token_outlasts_a_restart_and_can_be_lifted(site):
    host = site.host()
    player, other = user(site, host, "a"), site.guest()
    table = Table([player, other], "dice")
    for _ in range(2):
        ok(host.post(f"/v1/players/{player.id}/suspend"))
    site.stop_gateway()
    site.start_gateway()
    for caller in (player, user(site, host, "a")):
        assert refusal(caller.get(f"/v1/matches/{table.id}")) == (403, "suspended")
    assert not ok(host.post(f"/v1/players/{player.id}/reinstate"))["suspended"]
    assert player.match(table.id)["status"] == "STATUS_PLAYING"
    actions = site.sql(lambda db: [line.action for line in admin_log.lines(db)])
    assert [one for one in actions if one.startswith("player_")] == [
        *("player_suspended", "player_reinstated")
    ]


@pytest.mark.parametrize("step_seconds", [-40, 86_400 * 40])
def test_a_step_of_the_systems_clock_changes_nothing_for_a_match(site, monkeypatch, step_seconds):
    long, short = site.table(clock={"bankSeconds": 600}), site.table(clock={"moveSeconds": 2})
    real = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() + step_seconds * 10**9)
    site.ending(short.id)
    assert site.commands(short.id)[3:] == ["time_out"]
    assert site.commands(long.id)[3:] == []


@pytest.mark.parametrize("step_seconds", [-3600, 86_400 * 40])
def test_a_step_between_two_runs_costs_no_time_and_stops_no_time_out(
    open_site, monkeypatch, step_seconds
):
    site = open_site(outage_seconds=200).start_workers()
    eventually(lambda: site.sql(lambda db: db.exec_driver_sql(BEATS).scalar()) == 3)
    site.stop_workers()
    long, short = site.table(clock={"bankSeconds": 600}), site.table(clock={"moveSeconds": 1})
    unclocked = site.table()
    site.stop_gateway()
    monkeypatch.setattr(steady_clock, "_ANCHOR_NS", steady_clock._ANCHOR_NS + step_seconds * 10**9)
    site.start_gateway()
    site.start_workers()

    site.ending(short.id)
    assert site.commands(short.id)[3:] == ["extend_clock", "time_out"]
    eventually(lambda: site.commands(long.id)[3:] == ["extend_clock"])
    assert long.play(1)["seats"][0]["bankMs"] > 480_000
    assert site.commands(unclocked.id)[3:] == []
    steps = site.sql(lambda db: heartbeats.steps_of(db, "dice"))
    assert len(steps) == (step_seconds < 0)


def test_a_step_back_between_two_runs_does_not_lengthen_the_time_to_join(open_site, monkeypatch):
    site = open_site(pairing_seconds=300, outage_seconds=200).start_workers()
    match_id = paired(player := site.guest(), site.guest())
    site.stop_workers()
    before = datetime.fromisoformat(player.match(match_id)["joinBy"])
    site.stop_gateway()
    monkeypatch.setattr(steady_clock, "_ANCHOR_NS", steady_clock._ANCHOR_NS - 3600 * 10**9)
    site.start_gateway()
    site.start_workers()

    eventually(lambda: "extend_clock" in site.commands(match_id))
    after = datetime.fromisoformat(player.at(site.url).match(match_id)["joinBy"])
    assert before - after > timedelta(minutes=55)


BEATS = "SELECT count(*) FROM account_heartbeats"
