"""Games installed into a folder of their own, which a process finds through PYTHONPATH."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kifu._games import load_game

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "liars_dice"


def install(project, folder):
    """Builds a project's wheel and installs it, with no network."""
    offline = ["--offline", "--no-cache", "--no-index", "--no-build-isolation"]
    where = ["--python", sys.executable, "--target", folder]
    succeed(sys.executable, "-m", "uv", "pip", "install", *offline, *where, project)
    return folder


def declare_broken_games(folder, *names):
    """A process that finds this folder and ROOT has them installed. `unloadable` won't import."""
    entry_points = {name: f"tests.support.broken_games:{name.upper()}" for name in names}
    entry_points["unloadable"] = "unloadable_game:GAME"
    declare(folder, entry_points)
    (folder / "unloadable_game.py").write_text("\nGAME = Gmae()\n")
    return folder


def declare(folder, entry_points):
    """Makes games look installed in this folder. Each id leads to a `module:NAME`."""
    info = folder / "test_games-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: test-games\nVersion: 0\n")
    lines = [f"{game} = {target}\n" for game, target in entry_points.items()]
    (info / "entry_points.txt").write_text("[kifu.games]\n" + "".join(lines))


@pytest.fixture
def broken_games_installed(tmp_path, monkeypatch):
    names = "raising", "unencodable", "by_hash", "bad_bot", "talkative"
    folder = declare_broken_games(tmp_path / "games", *names)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", finding(folder, ROOT)["PYTHONPATH"])
    yield
    load_game.cache_clear()


def finding(*folders):
    """The variables with which a process finds what is in these folders."""
    return {"PYTHONPATH": os.pathsep.join(map(str, folders))}


def succeed(*command, cwd=None, env=None):
    """What a program printed. It must exit with 0."""
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
