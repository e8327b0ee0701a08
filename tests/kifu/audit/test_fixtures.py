"""Records that were saved once must verify for ever. If one fails, mend the code, not the file."""

import hashlib
import json
import shutil
from importlib.metadata import distribution
from pathlib import Path

import pytest

from kifu._games import load_game
from scripts import make_record_fixtures
from tests.kifu.audit import independent_checker
from tests.support.histories import RING
from tests.support.terminal import kifu

FOLDER = Path(__file__).parents[2] / "fixtures" / "records"
PINNED = dict(line.split()[::-1] for line in (FOLDER / "SHA256SUMS").read_text().splitlines())


def test_the_records_have_not_changed():
    found = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in FOLDER.glob("*.json")}
    assert found == PINNED


def test_each_rules_version_that_we_ship_has_a_record():
    names = distribution("kifu").entry_points.select(group="kifu.games").names
    games = list(map(load_game, names))
    saved = {tuple(name.removesuffix(".json").split("-")[:2]) for name in PINNED}
    assert {(game.id, str(r.version)) for game in games for r in game.rules} == saved
    assert set(map(make_record_fixtures.name_of, games)) <= set(PINNED)


@pytest.mark.parametrize("name", PINNED)
def test_a_saved_record_verifies_and_replays(name):
    record = json.loads((FOLDER / name).read_bytes())
    key = RING.part_for(record["game"]).current().public_key.hex()
    verified = kifu("verify", FOLDER / name, "--key", key)
    assert verified.code == 0, verified.out
    assert independent_checker.fault(record) is None
    assert "The match begins." in kifu("replay", FOLDER / name).out
    assert kifu("replay", FOLDER / name, "--at", len(record["entries"])).code == 0


def test_the_script_never_writes_a_record_again(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(FOLDER, tmp_path / "records"))
    monkeypatch.setattr(make_record_fixtures, "installed_games", lambda: {"": load_game("bossa")})
    (saved := folder / make_record_fixtures.name_of(load_game("bossa"))).write_text("kept")
    make_record_fixtures.main(folder)
    assert saved.read_text() == "kept"
    make_record_fixtures.main(fresh := tmp_path / "fresh")
    assert kifu("verify", fresh).code == 0
