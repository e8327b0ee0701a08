"""Kifu as it is installed: in a clean environment, outside the checkout, with no lock file."""

import sys

import pytest

from tests.support.plugins import ROOT, succeed

UV = [sys.executable, "-m", "uv", "--quiet"]

pytestmark = pytest.mark.heavy  # It needs git and a package index.


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """With pip, and Kifu's wheel installed."""
    folder = tmp_path_factory.mktemp("installed")
    succeed(*UV, "build", "--wheel", "--no-build-isolation", "--out-dir", folder, cwd=ROOT)
    succeed(*UV, "venv", "--python", sys.executable, folder / "venv", cwd=folder)
    python = ["--python", folder / "venv" / "bin" / "python"]
    succeed(*UV, "pip", "install", *python, "pip", *folder.glob("*.whl"), cwd=folder)
    return folder


def demo(folder):
    return succeed(folder / "venv" / "bin" / "kifu", "demo", cwd=folder, env={"PYTHONPATH": ""})


def test_a_wheel_runs_the_demo(environment):
    shown = demo(environment)
    assert all(title in shown for title in ("Bossa", "KAKOMIST", "Household"))
    (package,) = environment.glob("venv/lib/*/site-packages/kifu_gateway")
    assert (package / "web" / "index.html").is_file()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git repository")
def test_pip_installs_it_from_git_and_it_runs_the_demo(environment):
    pip = [environment / "venv" / "bin" / "python", "-m", "pip", "--quiet"]
    succeed(*pip, "uninstall", "--yes", "kifu", cwd=environment)
    succeed(*pip, "install", f"git+{ROOT.as_uri()}", cwd=environment)
    assert "Bossa" in demo(environment)
