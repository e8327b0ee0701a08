import asyncio
import threading
import time

import pytest
from sqlalchemy import select

from kifu._accounts import MIGRATIONS, heartbeats, tables
from kifu._domain.entry import turns_of
from kifu._errors import Refusal
from kifu._links.replicas import Replicas
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import now_ms
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Caller
from kifu.v1.table_pb2 import ROLE_PLAYER
from kifu_workers import calls
from tests.kifu_workers.site import metric
from tests.support.api import eventually, ok
from tests.support.proxy import Proxy

SECOND = {"moveSeconds": 1}


def beat_of(site, game="dice"):
    query = select(tables.heartbeats.c.beat_ms).where(tables.heartbeats.c.part == game)
    return site.sql(lambda db: db.scalar(query)) or 0


def beating(site, copies=1):
    site.start_workers(copies)
    eventually(lambda: beat_of(site) and beat_of(site, "*gateways"))
    return site


def outlast(site, match_id):
    """Waits until the deadline has passed by so much that it makes an outage."""
    time.sleep(max(0, turns_of(site.history(match_id)[-1])[0].deadline_ms + 200 - now_ms()) / 1000)
    assert "time_out" not in site.commands(match_id)
    return now_ms()


def assert_made_good(site, match_id, back_ms):
    """The turn began within the outage, so its time can run out only afterwards."""
    assert site.ending(match_id) == "last_with_dice"
    commands, history = site.commands(match_id), site.history(match_id)
    assert commands.count("time_out") == 1
    assert "extend_clock" in commands
    assert history[-1].time_ms >= turns_of(history[-2])[0].deadline_ms >= back_ms


def ask(site, call):
    return site.run(Replicas.of("dice", site.links["dice"]).ask(call))


def test_the_seat_whose_time_runs_out_is_timed_out_once_by_three_copies(open_site):
    site = open_site(outage_seconds=200)
    before, table = metric("kifu_time_outs_total"), site.table(clock=SECOND)
    table.play(1)
    unclocked = site.table()
    site.start_workers(3)

    assert site.ending(table.id) == "last_with_dice"
    *_, moved, timed_out = site.history(table.id)
    assert site.commands(table.id)[3:] == ["move", "time_out"]
    assert (moved.seat, timed_out.seat) == (0, 1)
    assert timed_out.time_ms >= turns_of(moved)[0].deadline_ms
    assert len(site.commands(unclocked.id)) == 3
    eventually(lambda: metric("kifu_time_outs_total") > before)


def test_overdue_seats_are_timed_out_together_and_one_that_nobody_joins_expires(open_site):
    site = open_site(outage_seconds=200, open_seconds=1)
    unjoined, table = ok(site.guest().create("dice"))["matchId"], site.table(3, clock=SECOND)
    table.play(1)
    site.start_workers()

    site.ending(table.id)
    assert site.commands(table.id)[4:] == ["move", "time_out"]
    assert table.players[0].match(table.id)["outcome"]["places"] == [1, 2, 2]
    assert site.ending(unjoined) == "expired"


def test_an_outage_of_the_workers_is_made_good_once_before_any_time_out(open_site_on_each):
    site = beating(open_site_on_each(outage_seconds=1))
    site.stop_workers()
    before, table = metric("kifu_outages_total"), site.table(clock=SECOND)
    slow = site.table(clock={"moveSeconds": 3600})
    back_ms = outlast(site, table.id)
    site.start_workers(2)

    assert_made_good(site, table.id, back_ms)
    assert metric("kifu_outages_total") > before
    eventually(lambda: "extend_clock" in site.commands(slow.id))
    _, _, started, extended, *_ = site.history(slow.id)
    end_ms = extended.command.extend_clock.outage_end_ms
    assert (
        turns_of(extended)[0].deadline_ms
        == turns_of(started)[0].deadline_ms + end_ms - started.time_ms
    )


def test_a_copy_finishes_the_extensions_of_one_that_crashed_half_way(open_site):
    site = open_site(outage_seconds=200)
    done, undone = site.table(clock=SECOND), site.table(clock=SECOND)
    back_ms = outlast(site, undone.id)
    site.stop_gateway()
    site.sql(lambda db: heartbeats.gateway_beat(db, back_ms))
    for time_ms in (back_ms - 300_000, back_ms):
        site.sql(lambda db, time_ms=time_ms: heartbeats.beat(db, {"dice": time_ms}, 200_000))
    ((start_ms, end_ms),) = site.sql(lambda db: heartbeats.outages_of(db, "dice"))
    extend = Command(extend_clock={"outage_start_ms": start_ms, "outage_end_ms": end_ms})
    ask(site, calls.submit(calls.SYSTEM, done.id, f"extend-{start_ms}-{end_ms}", extend))
    site.start_gateway()
    site.start_workers()

    for table in (done, undone):
        assert_made_good(site, table.id, back_ms)
        assert site.commands(table.id)[3:] == ["extend_clock", "time_out"]


def test_one_games_outage_stops_its_clocks_and_no_others(open_site):
    site = beating(open_site(outage_seconds=1))
    site.table(clock={"moveSeconds": 3600})
    started_ms = now_ms()
    eventually(lambda: beat_of(site) > started_ms + 300)
    site.links["dice"].cut = True
    table, other = site.table(clock=SECOND), site.table(game="uninstalled", clock=SECOND)

    site.ending(other.id)
    back_ms = outlast(site, table.id)
    site.links["dice"].cut = False
    assert_made_good(site, table.id, back_ms)


def test_clocks_stop_while_no_gateway_is_up(open_site):
    site = beating(open_site(outage_seconds=1))
    players = [site.guest(), site.guest()]
    match_id = ok(players[0].create("dice", clock=SECOND))["matchId"]
    site.stop_gateway()
    for player in players:
        caller = Caller(role=ROLE_PLAYER, id=player.id)
        ask(site, calls.submit(caller, match_id, "join", Command(join={})))
    back_ms = outlast(site, match_id)
    site.start_gateway()

    assert_made_good(site, match_id, back_ms)


def test_without_the_accounts_bots_play_on_and_time_outs_wait(postgres_url, open_site):
    with Proxy.to_url(postgres_url) as (proxy, url):
        site = beating(open_site(accounts_db=url, outage_seconds=1))
        player = site.guest()
        match_id = ok(player.create("dice", clock=SECOND))["matchId"]
        ok(player.command(match_id, "join"))
        site.stop_workers()
        proxy.cut()
        site.start_workers(ready=False)
        ok(player.command(match_id, "bots", level="LEVEL_RANDOM"))

        eventually(lambda: "move" in site.commands(match_id))
        back_ms = outlast(site, match_id)
        assert "accounts" in site.workers[0].unready()
        proxy.heal()
        assert_made_good(site, match_id, back_ms)
        eventually(lambda: not site.workers[0].unready())
        proxy.cut()
        eventually(lambda: "accounts" in site.workers[0].unready())


async def test_a_copy_that_freezes_in_mid_beat_loses_its_lock(postgres_url):
    sound, frozen = (Database(postgres_url, "accounts", stall_ms=ms) for ms in (0, 300))
    locked, thaw = threading.Event(), threading.Event()
    sound.migrate(MIGRATIONS)
    await sound.write(lambda db: heartbeats.beat(db, {"dice": 1}, 100))

    def freeze(db):
        try:
            heartbeats.beat(db, {"dice": 9}, 100)
        finally:
            locked.set()
        thaw.wait(60)

    freezing = asyncio.create_task(frozen.write(freeze))
    await asyncio.to_thread(locked.wait, 60)
    beats = await sound.write(lambda db: heartbeats.beat(db, {"dice": 2}, 100))
    thaw.set()

    assert beats["dice"].beat_ms == 2
    with pytest.raises(DatabaseUnavailable):
        await freezing
    sound.close()
    frozen.close()


def test_a_time_out_that_was_held_up_does_not_land_on_a_later_turn(open_site):
    site = open_site()
    table = site.table(clock=SECOND)
    (seat,) = table.play(2)["toAct"]
    outlast(site, table.id)
    command = Command(time_out={"seat": seat})

    with pytest.raises(Refusal, match="another turn"):
        ask(site, calls.submit(calls.SYSTEM, table.id, "late", command, version=3))
    ask(site, calls.submit(calls.SYSTEM, table.id, "in time", command, version=5))
    assert site.commands(table.id)[5:] == ["time_out"]


def test_matches_expire_by_the_limits_that_they_were_created_with(open_site):
    site = open_site(open_seconds=3600, idle_seconds=1)
    unjoined, idle = ok(site.guest().create("dice"))["matchId"], site.table()
    site.settings = site.settings.model_copy(update={"open_seconds": 1, "idle_seconds": 3600})
    site.start_workers(2)

    assert site.ending(idle.id) == "expired"
    assert site.commands(idle.id)[3:] == ["expire"]
    assert site.commands(unjoined) == ["create"]
