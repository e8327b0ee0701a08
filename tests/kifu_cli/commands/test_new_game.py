import sys

import pytest

from kifu._games import installed_game_ids
from tests.support.plugins import finding, install, succeed
from tests.support.terminal import kifu


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_two_new_games_install_side_by_side_and_pass_their_tests(tmp_path):
    for name in ("pig", "crazy_eights"):
        assert kifu("new-game", name).code == 0
        install(tmp_path / name, tmp_path / "site")
    program = "from kifu._games import installed_games as g; print(g()['pig'].title.en, *g())"
    found = succeed(sys.executable, "-c", program, env=finding(tmp_path / "site"))
    assert {"Pig", "pig", "crazy_eights"} <= set(found.split())
    bare = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert "4 passed" in succeed(sys.executable, "-m", "pytest", cwd="crazy_eights", env=bare)


# A long name makes some lengths in the descriptor take another byte.
@pytest.mark.parametrize("name", ["x", "sample_game_with_a_very_big_name"])
def test_regenerating_gives_the_code_that_was_written(tmp_path, name):
    kifu("new-game", name)
    written = contents(tmp_path)
    for generated in tmp_path.rglob("*_pb2.py*"):
        generated.unlink()
    succeed(sys.executable, f"{name}/generate.py")
    assert contents(tmp_path) == written


def test_json_lists_the_files_in_the_folder_that_was_asked_for(tmp_path):
    answer = kifu("new-game", "pig", "--directory", "my games/pig", "--json").json
    assert {tmp_path / "my games/pig" / file for file in answer["files"]} == set(contents(tmp_path))
    assert ".gitignore" in answer["files"]
    assert not any(b"sample" in text.lower() for text in contents(tmp_path).values())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Crazy Eights", "can't be a game's id"),
        ("../up", "can't be a game's id"),
        (installed_game_ids()[0], "already installed"),
        ("gateway", "kifu_gateway already exists"),
        ("taken", "'taken' is not empty"),
        ("notes", "Can't write to 'notes'"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_touched(tmp_path, name, words):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "README.md").write_text("mine")
    (tmp_path / "notes").write_text("mine")
    before = contents(tmp_path)
    done = kifu("new-game", name)
    assert (done.code, contents(tmp_path)) == (1, before)
    assert words in done.err
