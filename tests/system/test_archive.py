"""A deployment whose archiver trims at once, as its players and its operator meet it."""

import json

import pytest

from tests.support.api import eventually, ok, refusal
from tests.support.deployment import Deployment, environment, kifu


@pytest.mark.heavy
@pytest.mark.parametrize("mode", ["serve", "up"])
def test_all_works_as_before_whichever_tier_has_the_entries(tmp_path, mode):
    archive = tmp_path / "archive"
    settings = {"archive_url": archive, "archive_after_seconds": 0, "cache_matches": 1}
    with Deployment(tmp_path, mode, partitions=2, **settings) as deployment:
        creator, stranger = deployment.guest(), deployment.stranger
        created = ok(creator.create("bossa", commandId="once"))
        for player in (creator, deployment.guest()):
            ok(player.command(old := created["matchId"], "join"))
        ok(creator.command(old, "resign"))
        record = ok(stranger.get(f"/v1/matches/{old}/record"))

        def play_one_more():
            table = deployment.table("bossa", rated=True)
            table.play(moves=2)
            ok(table.players[0].command(table.id, "resign"))

        def old_one_needs_the_archive():
            play_one_more()
            # On a running data folder it needs no setting of its own.
            done = kifu("archive", "--json", "--data", deployment.data, env=environment())
            assert json.loads(done.stdout).keys() == {"archived", "trimmed"}, done.stderr
            archive.rename(tmp_path / "away")
            try:
                answer = stranger.get(f"/v1/matches/{old}")
                if answer.is_success:
                    return False
                assert refusal(answer) == (503, "unavailable") and ".segment" in answer.text
                assert creator.create("bossa", commandId="once").status_code == 503
                assert stranger.get(f"/v1/matches/bossa-{'0' * 32}").status_code == 404
                play_one_more()
                assert deployment.is_ready()
                return True
            finally:
                (tmp_path / "away").rename(archive)

        eventually(old_one_needs_the_archive)
        assert ok(creator.create("bossa", commandId="once")) == created
        assert ok(stranger.get(f"/v1/matches/{old}/record")) == record
        assert old in stranger.get("/v1/matches", status="STATUS_ENDED").text
        for command in ("rebuild", "audit"):
            assert (done := deployment.operate(command)).returncode == 0, done.stdout + done.stderr

        deployment.kill()
        unset = environment(port=deployment.ports[0], grpc_port=0)
        forgetful = kifu(mode, "--data", deployment.data, env=unset)
        assert forgetful.returncode == 1 and "Set KIFU_ARCHIVE_URL" in forgetful.stderr

        for file in deployment.data.glob("catalogue.db*"):
            file.unlink()
        deployment.start()
        assert ok(creator.create("bossa", commandId="once")) == created
        lost = min(archive.rglob("bossa*/*.segment"))
        lost.write_bytes(lost.read_bytes()[:-1])
        audit = deployment.operate("audit")
        assert audit.returncode == 1 and str(lost.relative_to(archive)) in audit.stdout
