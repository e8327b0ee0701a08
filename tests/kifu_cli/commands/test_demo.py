import signal
import subprocess
import sys

import pytest

from kifu._games import installed_game_ids
from tests.support.deployment import environment, kifu
from tests.support.keyboard import AtTerminal

TROUBLED = """
import logging, runpy, structlog
from kifu._errors import SetupError
from kifu_cli.terminal import demonstration

async def demonstrate(settings):
    structlog.get_logger().error("projection_stalled")
    logging.getLogger("library").warning("library_complained")
    if {fails}:
        raise SetupError("It could not be played.")

demonstration.demonstrate = demonstrate
runpy.run_module("kifu_cli", run_name="__main__")
"""


def test_it_plays_and_rebuilds_every_game_ignores_settings_and_leaves_nothing(tmp_path):
    settings = {"data": tmp_path / "mine", "nats_url": "none", "guests": "no", "port": "x"}
    places = dict.fromkeys(["TMPDIR", "HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    env = environment(**settings) | places | {"PYTHONIOENCODING": "ascii"}
    done = kifu("demo", env=env, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    games = installed_game_ids()
    assert all(f": {game}-" in done.stdout for game in games)
    assert done.stdout.count("Rebuilt from") == len(games)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_either(tmp_path, monkeypatch, number):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with AtTerminal("demo") as demo:
        demo.expect("A server is running")
        assert list(tmp_path.iterdir())
        demo.process.send_signal(number)
        assert demo.finish() == 128 + number
    assert list(tmp_path.iterdir()) == [] and "Traceback" not in demo.shown


@pytest.mark.parametrize("fails", [False, True])
def test_the_servers_log_is_shown_only_to_explain_a_failure(fails):
    command = [sys.executable, "-c", TROUBLED.format(fails=fails), "demo"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (bool(done.returncode), done.stdout) == (fails, "")
    for words in ("projection_stalled", "library_complained", "It could not be played."):
        assert (words in done.stderr) == fails
