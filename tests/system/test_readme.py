import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.deployment import Deployment
from tests.support.plugins import ROOT, succeed
from tests.support.programs import missing

README = ROOT / "README.md"


@pytest.mark.heavy
def test_the_match_with_curl_plays_to_a_sound_record(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("curl and jq are not both installed")
    (script,) = re.findall(r"```bash\n(.*?)```", README.read_text("utf-8"), re.DOTALL)
    (tmp_path / ".venv").symlink_to(Path(sys.executable).parent.parent)
    with Deployment(tmp_path, rate_limit=50) as kifu:
        env = {"KIFU": kifu.url, "no_proxy": "*"}
        shown = succeed("bash", "-e", "-o", "pipefail", "-c", script, cwd=tmp_path, env=env)
    assert '"STATUS_PLAYING"' in shown
    assert '"matchEnded"' in shown
    assert "sound" in shown
