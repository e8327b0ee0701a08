"""The manual's links lead somewhere, and so does each mention of a page in the source."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("examples/*/*.md"), *MANUAL]
SOURCE = "libs", "services", "proto", "scripts", "deploy", "examples", "tests"
SUFFIXES = {".py", ".js", ".ts", ".css", ".proto", ".yml", ".yaml", ".sh", ".tmpl", ".md"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_each_link_leads_to_a_file_and_a_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file, name) for file, name in links(page) if name and name not in anchors(file)] == []


@each_page
def test_each_path_that_a_page_names_exists(page):
    paths = re.findall(r"`((?:libs|services|proto|scripts|deploy|examples)/[\w./-]+)`", prose(page))
    assert [path for path in paths if "GAME" not in path and not (ROOT / path).exists()] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    assert set(MANUAL) - {file for file, _ in links(index)} == {index}


def test_each_page_that_the_source_names_exists():
    files = [*ROOT.iterdir(), *(file for folder in SOURCE for file in (ROOT / folder).rglob("*"))]
    named = {
        path
        for file in files
        if file.suffix in SUFFIXES and not {"node_modules", ".venv"} & set(file.parts)
        for path in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
