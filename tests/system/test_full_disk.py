"""A full disk, through the gateway. A limit on every process's files stands in for it."""

import resource
import sys

import pytest

from tests.support.api import eventually, ok, refusal
from tests.support.deployment import Deployment

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux can limit a process that is already running"
)


def limit_files(kifu, size):
    """At 0 no file takes a byte: not the log, the databases or the processes' own output."""
    for process in kifu.processes():
        _, hard = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (hard if size is None else size, hard))


@pytest.mark.parametrize("mode", ["serve", pytest.param("up", marks=pytest.mark.heavy)])
def test_a_full_disk_refuses_moves_and_damages_nothing(tmp_path, mode):
    with Deployment(tmp_path, mode, log_seconds=3) as kifu:
        table = kifu.table("kakomist")
        table.play(3)
        player, before = table.turn()
        entries = player.entries(table.id)
        move = {"commandId": "m", "expectedVersion": before["version"]}
        move["move"] = before["legalMoves"][0]

        limit_files(kifu, 0)
        assert refusal(player.command(table.id, "moves", **move)) == (503, "unavailable")
        eventually(lambda: 'kifu_game_up{game="kakomist"} 0' in kifu.stranger.get("/metrics").text)
        assert refusal(player.create("bossa")) == (503, "unavailable")
        assert refusal(kifu.stranger.post("/v1/players", name="A")) == (503, "unavailable")
        if mode == "serve":
            assert player.match(table.id) == before

        limit_files(kifu, None)
        if mode == "up":
            kifu.restart("nats")  # JetStream stops a stream that it has failed to write.
        eventually(lambda: player.get(f"/v1/matches/{table.id}").is_success)
        assert player.entries(table.id) == entries
        assert ok(player.command(table.id, "moves", **move))["version"] == before["version"] + 1
        end = table.play()

        def listed():
            matches = kifu.stranger.get("/v1/matches").json().get("matches", ())
            return [match["version"] for match in matches] == [end["version"]]

        eventually(listed)
        audit = kifu.operate("audit")
        assert audit.returncode == 0, audit.stdout + audit.stderr
