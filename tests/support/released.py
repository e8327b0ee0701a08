"""The first release's code, taken from the repository's history."""

import io
import subprocess
import tarfile

from tests.support.plugins import ROOT, finding
from tests.support.programs import missing
from tests.support.suites import heavy_only

RELEASE = "5c3ce6b"


def unpack_release(folder):
    """Gives the variables with which a process runs that code in place of ours."""
    heavy_only("the repository's history")
    archive = subprocess.run(
        ["git", "archive", RELEASE, "libs", "services"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        missing(f"This clone lacks the commit {RELEASE}. Fetch its whole history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return finding(folder / "libs", folder / "services")
