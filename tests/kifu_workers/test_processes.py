"""The workers as a process of their own, on JetStream."""

import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.kifu_workers.dice import declare
from tests.kifu_workers.receiver import Receiver
from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, is_alive
from tests.support.plugins import ROOT, finding
from tests.support.programs import freeze


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    env = finding(declare(folder / "games"), ROOT) | {"BOT_NOTES": str(folder)}
    with Deployment(folder, "up", env=env, outage_seconds=1) as deployment:
        # Once a clock has run out, the heartbeat is known to be stored.
        commands_at_the_end(deployment.table("dice", clock={"moveSeconds": 1}))
        yield deployment


def freeze_workers(up):
    """Between two of their transactions, since SQLite can't take a lock from a frozen process."""
    workers = psutil.Process(up.pid("workers"))
    with closing(sqlite3.connect(up.data / "accounts.db", timeout=60)) as accounts:
        accounts.execute("BEGIN IMMEDIATE")
        freeze(workers.pid)
    return workers


def commands_at_the_end(table):
    eventually(lambda: table.players[0].match(table.id)["status"] == "STATUS_ENDED")
    return [entry["command"] for entry in table.players[0].entries(table.id)]


def test_workers_that_were_frozen_extend_a_clock_before_they_call_time(up):
    workers = freeze_workers(up)
    table = up.table("dice", clock={"moveSeconds": 1})
    overdue_ms = time.time() * 1000 + 1300
    beat = "SELECT beat_ms FROM account_heartbeats WHERE part = '*gateways'"
    with closing(sqlite3.connect(up.data / "accounts.db", timeout=60)) as accounts:
        eventually(lambda: accounts.execute(beat).fetchall()[0][0] > overdue_ms)
    workers.resume()

    commands = commands_at_the_end(table)
    assert (set(commands[3:-1]), commands[-1]) == ({"extend_clock"}, "time_out")


def test_a_bot_in_mid_thought_dies_with_workers_that_are_killed(up):
    player = up.guest()
    match_id = ok(player.create("dice"))["matchId"]
    ok(player.command(match_id, "join"))
    ok(player.command(match_id, "bots", level="LEVEL_STRONG"))
    (note,) = eventually(lambda: list(up.folder.glob("hanging-*")))
    mind, workers = psutil.Process(int(note.name.split("-")[1])), psutil.Process(up.pid("workers"))
    assert mind.ppid() == workers.pid
    ok(player.command(match_id, "resign"))
    workers.send_signal(signal.SIGKILL)

    eventually(lambda: not is_alive(mind), 25)
    eventually(lambda: up.pid("workers") != workers.pid)


def test_after_everything_restarts_one_time_out_is_recorded_against_the_right_seat(up):
    with Receiver() as receiver:
        receiver.register(up.server_key())
        # So that even on a slow machine the clock is still running when everything is killed.
        freeze_workers(up)
        table, creator = up.table("bossa", clock={"moveSeconds": 1}), up.guest()
        (late,) = table.play(1)["toAct"]
        bots = ok(creator.create("bossa"))["matchId"]
        for _ in range(2):
            ok(creator.command(bots, "bots", level="LEVEL_RANDOM"))
        up.kill()
        up.start()

        ended = receiver.until_the_end(table.id)[-1]["data"]
        assert ended["outcome"] == {
            "places": [1 + (seat not in ended["outcome"]["winners"]) for seat in (0, 1)],
            "scores": [],
            "teams": [],
            "rated": False,
            "kind": "KIND_WIN",
            "winners": [1 - late],
            "reason": "timed_out",
        }
        commands = commands_at_the_end(table)
        assert (set(commands[4:-1]), commands[-1]) == ({"extend_clock"}, "time_out")
        assert receiver.until_the_end(bots)[0]["type"] == "match.started"

    metrics = up.http.get(f"http://127.0.0.1:{up.service_ports('workers')['port']}/metrics").text
    assert "\nkifu_time_outs_total 1.0\n" in metrics
    assert 'kifu_workers_lag_entries{game="bossa",partition="0"}' in metrics
