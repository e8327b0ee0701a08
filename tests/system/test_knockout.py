"""The example tournament, which when it is run again finds its own matches."""

import re
import subprocess
import sys

import pytest

from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, environment
from tests.support.plugins import ROOT


@pytest.mark.heavy
def test_a_host_runs_eight_players_to_a_champion(tmp_path):
    with Deployment(tmp_path) as kifu:
        host = kifu.server_key()
        command = [
            sys.executable,
            ROOT / "examples/knockout/knockout.py",
            "--server",
            kifu.url,
            "Cup",
        ]
        env = environment(token=host.token)
        said, again = (subprocess.check_output(command, env=env, text=True) for _ in range(2))
        assert sorted(said.splitlines()) == sorted(again.splitlines())

        results = re.findall(r"(Entrant \d) v (Entrant \d): (Entrant \d) \((\w+)\)", said)
        assert len(results) == 7
        assert ("Entrant 1", "Entrant 8", "Entrant 1", "no_show") in results
        assert ("Entrant 2", "Entrant 7", "Entrant 2", "timed_out") in results
        assert ("Entrant 3", "Entrant 6", "Entrant 3", "adjudicated") in results
        assert said.endswith(f"The champion is {results[-1][2]}.\n")
        eventually(lambda: len(ok(host.get("/v1/matches", status="STATUS_ENDED"))["matches"]) == 7)
        assert len(ok(host.get("/v1/matches"))["matches"]) == 7
