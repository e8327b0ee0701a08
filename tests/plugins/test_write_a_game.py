"""Does what the page "Write a game" says, in its order."""

import re
import shlex
import sys

from tests.support.deployment import KIFU, Deployment
from tests.support.plugins import ROOT, finding, install, succeed

PAGE = (ROOT / "docs" / "add-a-game" / "write-a-game.md").read_text("utf-8")
BLOCK = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAMS = {"kifu": KIFU, "python": [sys.executable], "pytest": [sys.executable, "-m", "pytest"]}


def test_the_page_leads_to_a_playable_game(tmp_path):
    folder, site = tmp_path, tmp_path / "site"
    env = finding(site) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    printed, ended = "", None
    for path, language, code in BLOCK.findall(PAGE.partition("\n## What ")[0]):
        if language != "sh":
            assert (folder / path).is_file()
            (folder / path).write_text(code, "utf-8")
            continue
        for line in code.splitlines():
            match shlex.split(line):
                case ["cd", name]:
                    folder /= name
                case ["pip", "install", "-e", "."]:
                    install(folder, site)
                case ["kifu", "serve"]:
                    with Deployment(tmp_path, env=env) as deployment:
                        ended = deployment.table("goofspiel", 3, seatCount=3).play()
                case [program, *arguments]:
                    printed += succeed(*PROGRAMS[program], *arguments, cwd=folder, env=env)

    assert "3 passed" in printed
    assert "goofspiel passes" in printed
    assert "100 games of 10 moves" in printed
    assert (ended["status"], ended["version"]) == ("STATUS_ENDED", 1 + 3 + 3 * 5)
