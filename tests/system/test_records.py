"""From play through the gateway to a verified record and an audited log."""

import pytest

from tests.support import terminal
from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, kifu


@pytest.mark.parametrize("mode", ["serve", pytest.param("up", marks=pytest.mark.heavy)])
def test_a_played_match_is_exported_verified_and_audited(mode, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with Deployment(tmp_path, mode) as running:
        table, private = running.table("bossa"), running.table("kakomist", private=True)
        unfinished = running.table("bossa")
        table.play(2)
        with (tmp_path / "receipts").open("wb") as receipts:
            for version in (3, 5):
                path = f"/v1/matches/{table.id}/receipts/{version}"
                receipts.write(table.players[0].get(path).content)
        (tmp_path / "keys").write_bytes(running.stranger.get("/v1/keys").content)
        table.play()
        ok(private.players[0].command(private.id, "resign"))
        served = running.stranger.get(f"/v1/matches/{table.id}/record").content

        def export(*arguments):
            return terminal.kifu("export", *arguments, "--server", running.url)

        def saved(*arguments):
            done = export(*arguments, "-o", "records/", "--json")
            return {each["matchId"] for each in done.json["saved"]}

        assert export(table.id, "-o", "match.json").code == 0
        assert (tmp_path / "match.json").read_bytes() == served
        done = terminal.kifu("verify", "match.json", "--key", "keys", "--receipt", "receipts")
        assert (done.code, "agrees with 2 receipts" in done.out) == (0, True)

        token = ["--token", private.players[0].token]
        eventually(lambda: saved("--all", *token) == {table.id, private.id})
        assert saved("--all") == saved("--player", table.players[1].id) == {table.id}
        assert saved("--game", "kakomist", "--ended-after", "2020-01-01", *token) == {private.id}
        assert saved("--ended-before", "2020-01-01") == set()
        assert saved(unfinished.id, private.id, table.id) == {table.id}
        assert terminal.kifu("verify", "records", "--key", "keys").code == 0

        assert "Private matches are left out" in export("--all", "-o", "public").err
        auditor = running.server_key("audit")
        listed = ok(auditor.get("/v1/matches", status="STATUS_PLAYING"))["matches"]
        assert [match["matchId"] for match in listed] == [unfinished.id]
        assert terminal.kifu("witness", "--server", running.url, "--state", "seen").code == 0
        assert export("--all", "--token", auditor.token, "-o", "all")[::2] == (0, "")
        evidence = "--key", "keys", "--witnessed", "seen", "--receipt", "receipts"
        done = terminal.kifu("verify", "all", *evidence)
        assert done.code == 0
        assert "2 ended matches, 0 voided, and 1 unfinished. None is missing." in done.out
        (tmp_path / "all" / f"{private.id}.json").unlink()
        done = terminal.kifu("verify", "all", *evidence)
        assert (done.code, f"MISSING: {private.id}" in done.out) == (1, True)

        live = terminal.kifu("audit", "--data", running.data, *evidence, "--json")
        assert (live.code, live.json["matches"]) == (0, 3)
        assert all(game["readModels"]["rows"] for game in live.json["games"] if game["entries"])
        assert running.stop() == 0

    stopped = terminal.kifu("audit", "--data", running.data, "--json")
    assert (stopped.code, stopped.json["entries"]) == (0, live.json["entries"])
    piped = kifu("export", table.id, "-o", "-", "--data", running.data, encoding="utf-8")
    assert piped.stdout.encode() == served
