"""A real PostgreSQL: in a container where Docker answers, otherwise the local programs."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.api import eventually
from tests.support.ports import free_port
from tests.support.programs import docker_answers, missing
from tests.support.suites import heavy_only

IMAGE = "postgres:17.6-alpine"


def _programs():
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    # Debian keeps them off PATH.
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    if newest := max(installed, key=lambda path: float(path.parts[-3]), default=None):
        return newest.parent
    return missing("PostgreSQL is not installed, and no Docker engine answers")


class LocalPostgres:
    """A server of its own, which runs within `with`. It skips syncs, so it is not for timing."""

    def __init__(self):
        heavy_only("PostgreSQL")
        self.port = free_port()
        self._password = secrets.token_hex(8)
        self.url = f"postgresql://kifu:{self._password}@127.0.0.1:{self.port}/postgres"
        self._programs = _programs()
        self.process = None

    def __enter__(self):
        # It won't run as root, and another user can't reach into pytest's folders.
        self.folder = Path(tempfile.mkdtemp(prefix="kifu-postgres-"))
        self._as = {"cwd": self.folder}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        try:
            (self.folder / "password").write_text(self._password)
            (self.folder / "password").chmod(0o644)
            options = "-D data -U kifu --pwfile password -A password -E UTF8 --no-locale --no-sync"
            command = [self._programs / "initdb", *options.split()]
            made = subprocess.run(command, capture_output=True, text=True, **self._as)
            assert made.returncode == 0, made.stderr
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-F", "-k", "", "-h", "127.0.0.1"]
        with (self.folder / "postgres.log").open("ab") as output:
            self.process = subprocess.Popen(
                [*command, "-p", str(self.port)], stdout=output, stderr=output, **self._as
            )
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "postgres.log").read_text()
        try:
            psycopg.connect(self.url, connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self):
        """As in a crash: no checkpoint, and every connection is cut."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()


@contextmanager
def running_postgres():
    """Gives the URL of the server's first database."""
    if not docker_answers():
        with LocalPostgres() as server:
            yield server.url
        return

    from testcontainers.community.postgres import PostgresContainer

    with PostgresContainer(IMAGE, driver=None) as container:
        yield container.get_connection_url()


@contextmanager
def fresh_database(server_url):
    """Gives the URL of a new, empty database."""
    name = f"test_{secrets.token_hex(8)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{server_url.rpartition('/')[0]}/{name}"
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
