import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.deployment import Deployment
from tests.support.plugins import ROOT, succeed
from tests.support.programs import missing

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_match_with_curl_plays_to_a_sound_record(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("curl and jq are not both installed")
    (script,) = re.findall(r"```bash\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    (tmp_path / ".venv").symlink_to(Path(sys.executable).parent.parent)
    with Deployment(tmp_path, rate_limit=50) as kifu:
        env = {"KIFU": kifu.url, "no_proxy": "*"}
        shown = succeed("bash", "-e", "-o", "pipefail", "-c", script, cwd=tmp_path, env=env)
    assert '"STATUS_PLAYING"' in shown
    assert '"matchEnded"' in shown
    assert "sound" in shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_and_each_path_that_a_page_names_exists(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths = re.findall(r"`((?:libs|services|proto|scripts|deploy|examples)/[\w./-]+)`", text)
    named = [*links, *(ROOT / path for path in paths if "GAME" not in path)]
    assert [path for path in named if not path.exists()] == []
