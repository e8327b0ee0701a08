"""The script against a local stand-in for the makers' releases."""

import hashlib
import io
import os
import platform
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kifu._eventstore.nats_link import OLDEST_SERVER
from scripts import get_nats

MACHINE = platform.machine().lower()
NAME = "-".join(
    [
        f"nats-server-v{get_nats.RELEASE}",
        platform.system().lower(),
        get_nats.ARCHITECTURES.get(MACHINE, MACHINE),
    ]
)


def program(version):
    return f"#!/bin/sh\necho nats-server: v{version}\n".encode()


class Releases:
    def __init__(self, folder, port):
        self.url = f"http://127.0.0.1:{port}"
        self.tools = folder / "tools"
        self.path = folder / "bin"
        self.files = folder / f"v{get_nats.RELEASE}"
        self.archive = self.files / f"{NAME}.tar.gz"
        for made in (self.tools, self.path, self.files):
            made.mkdir()

    def publish(self, version=get_nats.RELEASE, member=f"{NAME}/nats-server"):
        with tarfile.open(self.archive, "w:gz") as archive:
            info = tarfile.TarInfo(member)
            info.size = len(program(version))
            archive.addfile(info, io.BytesIO(program(version)))
        digest = hashlib.sha256(self.archive.read_bytes()).hexdigest()
        (self.files / "SHA256SUMS").write_text(f"{digest}  {self.archive.name}\n")

    def run(self):
        options = ["--source", "release", "--releases", self.url, "--tools", self.tools]
        environment = {**os.environ, "PATH": str(self.path), "KIFU_NATS_SERVER": ""}
        return subprocess.run(
            [sys.executable, get_nats.__file__, *options],
            env={**environment, "no_proxy": "127.0.0.1"},
            capture_output=True,
            text=True,
        )


@pytest.fixture
def releases(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Releases(tmp_path, server.server_port)
        server.shutdown()


def install(folder, version):
    (folder / "nats-server").write_bytes(program(version))
    (folder / "nats-server").chmod(0o755)


def test_the_script_and_the_log_agree_on_the_oldest_version():
    assert get_nats.OLDEST == OLDEST_SERVER


@pytest.mark.parametrize("old_one_in", [None, "tools", "path"])
def test_a_release_is_installed_in_place_of_a_missing_or_old_program(releases, old_one_in):
    if old_one_in:
        install(getattr(releases, old_one_in), "2.10.27")
    releases.publish()
    done = releases.run()
    assert done.stdout == f"nats-server {get_nats.RELEASE} is at {releases.tools}/nats-server\n"
    assert [file.read_bytes() for file in releases.tools.iterdir()] == [program(get_nats.RELEASE)]


def test_nothing_is_fetched_when_a_new_enough_program_is_at_hand(releases):
    install(releases.path, "2.11.0")
    assert releases.run().stdout == f"nats-server 2.11.0 is at {releases.path}/nats-server\n"
    assert not any(releases.tools.iterdir())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: r.archive.write_bytes(b"changed"), "does not match its checksum"),
        (lambda r: (r.files / "SHA256SUMS").write_text(""), "has no checksum"),
        (lambda r: r.archive.unlink(), "can't be fetched"),
        (lambda r: r.publish(member="README"), "does not hold nats-server"),
        (lambda r: r.publish(version="2.9.0"), "too old"),
    ],
)
def test_a_bad_release_installs_nothing(releases, spoil, cause):
    releases.publish()
    spoil(releases)
    done = releases.run()
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not any(releases.tools.iterdir())
