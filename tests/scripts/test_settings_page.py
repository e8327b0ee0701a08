import re

from scripts.settings_page import PAGE, page
from tests.support.plugins import ROOT


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "Run scripts/settings_page.py."


def test_every_variable_that_is_named_anywhere_is_on_the_page():
    patterns = (
        "libs/**/*.py",
        "services/**/*.py",
        "docs/**/*.md",
        "deploy/**/*.yaml",
        "Dockerfile",
    )
    files = [file for pattern in (*patterns, "docker-compose.yml") for file in ROOT.glob(pattern)]
    named = {
        name for file in files for name in re.findall(r"KIFU_\w*[A-Z]\b", file.read_text("utf-8"))
    }
    assert named == set(re.findall(r"^\| `(KIFU_\w+)`", page(), re.MULTILINE))
