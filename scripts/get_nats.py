"""Puts nats-server in .tools/, unless a new enough one is at hand. Needs no root and no package."""

import argparse
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

OLDEST = (2, 11)
RELEASE = "2.15.1"
RELEASES = "https://github.com/nats-io/nats-server/releases/download"
# Debian 12 and 13 have versions that are too old. The program of this suite runs on both.
DEBIAN_SUITE = "forky"
DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
PROGRAM = "nats-server.exe" if os.name == "nt" else "nats-server"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm7", "i686": "386"}


class Unobtainable(Exception):
    pass


def version_of(program: Path) -> tuple[int, ...]:
    """Empty if the program does not run."""
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(rb"v(\d+)\.(\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else ()


def at_hand(tools: Path) -> Path | None:
    """The one that Kifu would choose, if it will do."""
    if named := os.environ.get("KIFU_NATS_SERVER"):
        if version_of(Path(named)) < OLDEST:
            sys.exit(f"KIFU_NATS_SERVER names {named}, which is not nats-server 2.11 or newer.")
        return Path(named)
    found = shutil.which(PROGRAM, path=tools) or shutil.which(PROGRAM)
    return Path(found) if found and version_of(Path(found)) >= OLDEST else None


def run(*command: str | Path, folder: Path) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unobtainable(str(error)) from None
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise Unobtainable(f"{command[0]} failed: {last_line}")
    return done.stdout


def debian_mirror(work: Path) -> str:
    """The mirror that this machine's own sources name for Debian's main archive."""
    listing = ("apt-get", "indextargets", "--no-release-info", "--format")
    for line in run(*listing, "$(REPO_URI) $(RELEASE) $(COMPONENT)", folder=work).splitlines():
        if found := re.fullmatch(r"(\S+/debian(?:\.list)?/?) [a-z]+ main", line):
            return found[1]
    raise Unobtainable("apt's sources name no Debian mirror")


def from_debian(work: Path) -> Path:
    if not (shutil.which("apt-get") and DEBIAN_KEYRING.exists()):
        raise Unobtainable("this is not Debian")
    source = f"deb [signed-by={DEBIAN_KEYRING}] {debian_mirror(work)} {DEBIAN_SUITE} main\n"
    (work / "sources.list").write_text(source)
    for folder in ("parts", "lists/partial", "cache/archives/partial"):
        (work / folder).mkdir(parents=True)
    # A file of settings, read last, since only that can clear the system's hooks.
    (work / "apt.conf").write_text(
        f'Dir::Etc::sourcelist "{work}/sources.list";\n'
        f'Dir::Etc::sourceparts "{work}/parts";\n'
        f'Dir::State::lists "{work}/lists";\n'
        f'Dir::Cache "{work}/cache";\n'
        'Acquire::Languages "none";\n'
        "#clear APT::Update::Post-Invoke;\n"
        "#clear APT::Update::Post-Invoke-Success;\n"
    )
    apt = ("apt-get", "--config-file", work / "apt.conf")
    run(*apt, "update", folder=work)
    run(*apt, "download", f"nats-server/{DEBIAN_SUITE}", folder=work)
    run("dpkg", "-x", next(work.glob("nats-server_*.deb")), "unpacked", folder=work)
    return work / "unpacked/usr/sbin/nats-server"


def download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except (OSError, ValueError, HTTPException) as error:
        raise Unobtainable(f"{url} can't be fetched: {error}") from None


def from_release(work: Path, releases: str) -> Path:
    machine = platform.machine().lower()
    name = f"nats-server-v{RELEASE}-{platform.system().lower()}"
    name += f"-{ARCHITECTURES.get(machine, machine)}"
    file = name + (".zip" if os.name == "nt" else ".tar.gz")
    sums = download(f"{releases}/v{RELEASE}/SHA256SUMS").decode(errors="replace")
    if not (listed := re.search(rf"^(\w{{64}}) [ *]{re.escape(file)}\s*$", sums, re.MULTILINE)):
        raise Unobtainable(f"the release has no checksum for {file}")
    packed = download(f"{releases}/v{RELEASE}/{file}")
    if hashlib.sha256(packed).hexdigest() != listed[1].lower():
        raise Unobtainable(f"{file} does not match its checksum")
    program = work / PROGRAM
    try:
        program.write_bytes(unpack(packed, f"{name}/{PROGRAM}"))
    except (KeyError, tarfile.TarError, zipfile.BadZipFile):
        raise Unobtainable(f"{file} does not hold {PROGRAM}") from None
    return program


def unpack(packed: bytes, member: str) -> bytes:
    if os.name == "nt":
        return zipfile.ZipFile(io.BytesIO(packed)).read(member)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        if (file := archive.extractfile(member)) is None:
            raise KeyError(member)
        return file.read()


def install(tools: Path, fetch: Callable[[Path], Path]) -> Path:
    tools.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tools) as work:
        program = fetch(Path(work))
        program.chmod(0o755)
        if version_of(program) < OLDEST:
            raise Unobtainable("its program is too old, or does not run here")
        return program.replace(tools / PROGRAM)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tools", type=Path, default=Path(__file__).resolve().parents[1] / ".tools"
    )
    parser.add_argument("--source", choices=("debian", "release"), help="try only this one")
    parser.add_argument("--releases", default=RELEASES, help="a mirror of the makers' releases")
    options = parser.parse_args()
    tools = options.tools.absolute()
    sources: dict[str, Callable[[Path], Path]] = {
        "debian": from_debian,
        "release": lambda work: from_release(work, options.releases),
    }
    program = at_hand(tools)
    causes = []
    for name, fetch in sources.items():
        if program is None and options.source in (None, name):
            try:
                program = install(tools, fetch)
            except (Unobtainable, OSError) as error:
                causes.append(f"{name}: {error}")
    if program is None:
        sys.exit(
            f"nats-server could not be fetched ({'; '.join(causes)}). Install 2.11 or newer"
            " yourself, and put it on PATH or name it with KIFU_NATS_SERVER."
        )
    print(f"nats-server {'.'.join(map(str, version_of(program)))} is at {program}")


if __name__ == "__main__":
    main()
