"""Containers as plain processes, each with a loopback address of its own and its real ports.

Only two things are changed in a command, an environment or NATS's settings: a host name becomes
an address, and a mount point becomes a folder.
"""

import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.deploy.validators import ROOT, dockerfile
from tests.support.api import Caller, Table, eventually, http_client, ok
from tests.support.deployment import is_alive
from tests.support.nats import nats_program
from tests.support.postgres import LocalPostgres
from tests.support.programs import missing

PLATFORM = ("gateway", "projection", "workers", "sequencer", "archiver")

_IMAGE = dict(dockerfile())
_IMAGE_ENV = dict(pair.split("=") for pair in _IMAGE["ENV"].split() if pair[:5] != "PATH=")


@dataclass
class Container:
    command: list[str]
    env: dict[str, str]
    mounts: dict[str, Path]
    health: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, image, arguments, env, mounts, health=()):
        if image != "kifu:local":
            return cls(list(arguments), env, mounts, list(health))
        command = json.loads(_IMAGE["ENTRYPOINT"]) + list(arguments)
        probe = {"/opt/ready.py": ROOT / "deploy" / "ready.py"}
        return cls(command, _IMAGE_ENV | env, mounts | probe, list(health))

    def changed(self, mounts=None, **env):
        return replace(self, env=self.env | env, mounts=self.mounts | (mounts or {}))


class Machine:
    """Use it in a `with`. A container's name is its host name."""

    def __init__(self, folder):
        self.folder = folder
        self.containers, self.processes = {}, {}
        self.http, self.scheme, self.postgres = http_client(), "http", None
        self.home = folder / "home"
        self.home.mkdir()
        chance = random.SystemRandom()
        network = f"127.{chance.randrange(1, 255)}.{chance.randrange(256)}"
        self.addresses = [f"{network}.{n}" for n in range(1, 31)]
        self._hosts = {}
        self._stack = ExitStack()
        try:
            socket.create_server((self.addresses[0], 0)).close()
        except OSError:
            missing("127.0.0.1 is this system's only loopback address")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in self.processes:
            self.kill(name)
        self.http.close()
        self._stack.close()

    def address(self, name):
        return self._hosts.setdefault(name, self.addresses[len(self._hosts)])

    def _mapped(self, text, name, container, *, hosts=True):
        def host(found):
            known = hosts and found[0] in self.containers
            return self.address(found[0]) if known else found[0]

        text = re.sub(r"127\.0\.0\.1(?=:8222)|0\.0\.0\.0", self.address(name), text)
        text = re.sub(r"[a-z][\w.-]*(?=:\d)", host, text)
        if self.postgres:
            text = re.sub(r"(@|//)postgres/", rf"\g<1>127.0.0.1:{self.postgres.port}/", text)
        points = "|".join(map(re.escape, sorted(container.mounts, key=len, reverse=True)))
        return re.sub(
            rf"(?:(?<![\w/])|(?<=sqlite:///))({points})(?![\w-])",
            lambda m: str(container.mounts[m[0]]),
            text,
        )

    def _invocation(self, name, container, command, hosts=True):
        programs = {"kifu": Path(sys.executable).with_name("kifu"), "python": sys.executable}
        program = nats_program() if command[0] == "nats-server" else programs[command[0]]
        arguments = [self._mapped(word, name, container) for word in command[1:]]
        if command[0] == "nats-server":
            config = Path(arguments[arguments.index("--config") + 1])
            mapped = self.folder / f"{name}.conf"
            mapped.write_text(self._mapped(config.read_text(), name, container))
            arguments[arguments.index(str(config))] = mapped
        env = {k: self._mapped(v, name, container, hosts=hosts) for k, v in container.env.items()}
        return {"args": [program, *arguments], "env": env, "cwd": self.home}

    def run(self, container, command=None, name="one-off", **more):
        """To its end."""
        invocation = self._invocation(name, container, command or container.command)
        return subprocess.run(**invocation, capture_output=True, timeout=240, **more)

    def start(self, name, container=None, *, hosts=True):
        """`hosts=False` leaves the host names in its environment as they are."""
        container = self.containers[name] = container or self.containers[name]
        invocation = self._invocation(name, container, container.command, hosts)
        with (self.folder / f"{name}.log").open("ab") as output:
            self.processes[name] = subprocess.Popen(**invocation, stdout=output, stderr=output)

    def start_postgres(self, container):
        """Stands in for the image's entry point: it takes the `-c` options, and runs the SQL."""
        self.postgres = server = self._stack.enter_context(LocalPostgres())
        scripts = container.mounts["/docker-entrypoint-initdb.d"]
        password = Path(
            self._mapped(container.env["POSTGRES_PASSWORD_FILE"], "postgres", container)
        )
        assert password.read_text()
        with psycopg.connect(server.url, autocommit=True) as connection:
            for script in scripts.glob("*.sql"):
                for statement in script.read_text().splitlines():
                    connection.execute(statement)
            for option in container.command[1::2]:
                setting, value = self._mapped(option, "postgres", container).split("=")
                if setting.endswith("_file"):
                    value = shutil.copy(value, server.folder)
                    os.chown(value, server.folder.stat().st_uid, -1)
                    Path(value).chmod(0o600)
                connection.execute(f"ALTER SYSTEM SET {setting} = '{value}'")
            connection.execute("SELECT pg_reload_conf()")

    def kill(self, name):
        if (process := self.processes[name]).poll() is None:
            children = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            process.wait()
            for child in filter(is_alive, children):
                child.kill()

    def output(self, name):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def get(self, name, path, port=8080, scheme=None):
        """None if nothing answers."""
        assert self.processes[name].poll() is None, self.output(name)
        try:
            return self.http.get(f"{scheme or self.scheme}://{self.address(name)}:{port}{path}")
        except httpx.TransportError:
            return None

    def wait_for(self, name, path, port=8080, scheme=None):
        eventually(lambda: (got := self.get(name, path, port, scheme)) and got.is_success, 180)

    def wait_until_ready(self, *names):
        for name in names:
            self.wait_for(name, "/readyz")

    def unready(self, name):
        """Why it says that it is not ready, or ""."""
        answer = self.get(name, "/readyz")
        return answer.text if answer and answer.status_code == 503 else ""

    def check_health(self, name):
        container = self.containers[name]
        return self.run(container, container.health, name, text=True)

    def caller(self, token="", gateway="gateway"):
        return Caller(self.http, f"{self.scheme}://{self.address(gateway)}:8080", token)

    def guest(self, gateway="gateway"):
        session = ok(self.caller(gateway=gateway).post("/v1/players", name="Guest"))
        url = self.caller(gateway=gateway).url
        return Caller(self.http, url, session["token"], session["playerId"])

    def table(self, game, gateway="gateway"):
        return Table([self.guest(gateway), self.guest(gateway)], game)
