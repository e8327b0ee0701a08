"""A game may have any id, even the name of one of the platform's own services."""

import json

import pytest

from tests.support.api import ok
from tests.support.deployment import Deployment
from tests.support.plugins import finding

IDS = ("whole", "gateway", "workers")


def install(folder):
    """Bossa under each of those ids."""
    (info := folder / "namesakes-0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: namesakes\nVersion: 0\n")
    points = "".join(f"{game} = namesakes:{game}\n" for game in IDS)
    (info / "entry_points.txt").write_text(f"[kifu.games]\n{points}")
    games = "".join(f"{game} = replace(GAME, id={game!r})\n" for game in IDS)
    imports = "from dataclasses import replace\nfrom kifu_bossa import GAME\n"
    (folder / "namesakes.py").write_text(imports + games)
    return finding(folder)


@pytest.mark.parametrize("mode", ["serve", pytest.param("up", marks=pytest.mark.heavy)])
def test_a_game_named_like_a_service_is_played_and_signs_with_its_own_key(tmp_path, mode):
    with Deployment(tmp_path, mode, env=install(tmp_path / "games")) as kifu:
        listed = ok(kifu.stranger.get("/v1/keys"))["keys"]
        keys = {key["game"]: key["publicKey"] for key in listed}
        assert len(set(keys.values())) == len(keys)
        for game in IDS:
            table = kifu.table(game)
            ok(table.players[0].command(table.id, "resign"))
            record = ok(kifu.stranger.get(f"/v1/matches/{table.id}/record"))
            assert record["publicKey"] == keys[game]
        audit = kifu.operate("audit", "--json")
        assert audit.returncode == 0, audit.stdout + audit.stderr
        split = kifu.operate("keys", "split", tmp_path / "parts", "game.whole")
        part = json.loads((tmp_path / "parts" / "game.whole" / "keys.json").read_text())
        assert (split.returncode, part["part"], part["match_id"]) == (0, "game.whole", "")
