"""What survives a process's death, and what a second copy of one adds."""

import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api import eventually, ok, refusal
from tests.support.deployment import Deployment, is_alive
from tests.support.programs import freeze


def listed(kifu, table):
    """The table's row in the list, or None while there is none."""
    response = kifu.stranger.get("/v1/matches", player=table.players[0].id)
    return next(iter(response.json().get("matches", [])), None)


def listed_at(kifu, table, version):
    return eventually(lambda: (row := listed(kifu, table)) and row["version"] == version and row)


def accounts(kifu):
    with sqlite3.connect(kifu.data / "accounts.db") as database:
        return [line for line in database.iterdump() if "account_players" in line]


@pytest.mark.parametrize("mode", ["serve", "up"])
def test_nothing_acknowledged_is_lost_when_everything_is_killed(tmp_path, mode):
    with Deployment(tmp_path, mode) as kifu:
        ended, running = kifu.table("bossa"), kifu.table("kakomist")
        rows = [listed_at(kifu, ended, ended.play()["version"])]
        running.play(5)
        mover, match = running.turn()
        last = {"commandId": "last", "move": match["legalMoves"][0]}
        answer = ok(mover.command(running.id, "moves", **last))
        views = [player.match(running.id) for player in running.players]
        rows.append(listed_at(kifu, running, answer["version"]))
        people = accounts(kifu)
        kifu.kill()

        for path in kifu.data.glob("projection.db*"):
            path.unlink()
        assert (rebuilt := kifu.operate("rebuild")).returncode == 0, rebuilt.stderr
        assert accounts(kifu) == people
        kifu.start()
        assert [listed(kifu, table) for table in (ended, running)] == rows
        assert [player.match(running.id) for player in running.players] == views
        assert ok(mover.command(running.id, "moves", **last)) == answer
        assert running.play()["status"] == "STATUS_ENDED"

        processes = kifu.processes()
        assert kifu.stop() == 0
        eventually(lambda: not any(map(is_alive, processes)))
        assert not (kifu.data / "run").exists()


def test_a_client_that_knows_more_than_a_restored_store_is_told_so(tmp_path):
    with Deployment(tmp_path) as kifu:
        table = kifu.table("kakomist")
        kifu.stop()
        shutil.copytree(kifu.data, tmp_path / "older")
        kifu.start()
        known = table.play(2)
        kifu.stop()
        shutil.rmtree(kifu.data)
        shutil.move(tmp_path / "older", kifu.data)
        kifu.start()
        path, place = f"/v1/matches/{table.id}/entries", {"after": 5, "hash": known["hash"]}
        assert refusal(kifu.stranger.get(path, **place)) == (409, "history_diverged")
        table.play(2)
        assert refusal(kifu.stranger.get(path, **place)) == (409, "history_diverged")
        with kifu.stranger.socket() as socket:
            answer = socket.ask(watch={"matchId": table.id, **place})
        assert answer["error"]["reason"] == "history_diverged"


class TestTwoOfEach:
    @pytest.fixture(scope="class")
    @staticmethod
    def kifu(tmp_path_factory):
        with Deployment(tmp_path_factory.mktemp("two"), "up", replicas=2) as deployment:
            yield deployment

    def test_each_service_has_a_process_of_its_own(self, kifu):
        games = [f"{game}-{n}" for game in ("bossa", "household", "kakomist") for n in (0, 1)]
        names = {"nats", "projection", "workers", "sequencer", "gateway-0", "gateway-1", *games}
        assert {path.stem for path in (kifu.data / "run").glob("*.pid")} == names
        assert len({kifu.pid(name) for name in names}) == len(names)

    def test_two_moves_for_one_turn_through_two_gateways_give_one_entry(self, kifu):
        table = kifu.table("bossa")
        mover, match = table.turn()

        def send(url, move):
            body = {"expectedVersion": 3, "move": move}
            return mover.at(url).command(table.id, "moves", **body).status_code

        with ThreadPoolExecutor(2) as pool:
            assert sorted(pool.map(send, kifu.urls, match["legalMoves"])) == [200, 409]
        assert mover.match(table.id)["version"] == 4

    def test_players_on_two_gateways_see_every_move_when_one_gateway_stops(self, kifu):
        table = kifu.table("kakomist")
        first, second = table.players
        with first.socket() as stays, second.at(kifu.urls[1]).socket() as leaves:
            stays.watch(table.id, after=3)
            leaves.watch(table.id, after=3)
            table.play(3)
            seen = leaves.updates_until(6)
            os.kill(kifu.pid("gateway-1"), signal.SIGTERM)
            with pytest.raises(ConnectionClosed) as closed:
                leaves.next()
            assert closed.value.rcvd.code == 1012
            table.play(3)
            with second.socket() as resumed:
                resumed.watch(table.id, after=6, hash=seen[-1]["entry"]["hash"])
                seen += resumed.updates_until(9)
            assert stays.updates_until(9) == seen

    def test_watchers_and_movers_go_on_when_either_replica_is_killed(self, kifu):
        table = kifu.table("kakomist")
        with kifu.stranger.socket() as socket:
            socket.watch(table.id, after=3)
            for name in ("kakomist-0", "kakomist-1"):
                pid = kifu.pid(name)
                os.kill(pid, signal.SIGKILL)
                table.play(2)
                kifu.wait_for_another(name, pid)
                table.play(2)
            versions = [update["entry"]["version"] for update in socket.updates_until(11)]
        assert versions == list(range(4, 12))

    def test_sockets_and_lists_catch_up_unaided_after_nats_restarts(self, kifu):
        table = kifu.table("kakomist")
        with kifu.stranger.socket() as socket:
            socket.watch(table.id, after=3)
            kifu.restart("nats")
            table.play(2)
            assert [update["entry"]["version"] for update in socket.updates_until(5)] == [4, 5]
        assert listed_at(kifu, table, 5)

    def test_matches_go_on_while_the_projection_is_frozen(self, kifu):
        freeze(kifu.pid("projection"))
        try:
            table = kifu.table("bossa")
            end = table.play()
        finally:
            os.kill(kifu.pid("projection"), signal.SIGCONT)
        assert listed_at(kifu, table, end["version"])["outcome"] == end["outcome"]

    def test_killing_only_the_supervisor_leaves_no_process_behind(self, kifu):
        processes = kifu.processes()
        kifu.process.kill()
        assert eventually(lambda: not any(map(is_alive, processes)))
