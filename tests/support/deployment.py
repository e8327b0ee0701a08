"""`kifu serve` and `kifu up` as real processes."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import httpx
import psutil

from tests.support.api import Caller, Table, eventually, http_client, ok
from tests.support.ports import free_ports

KIFU = [sys.executable, "-m", "kifu_cli"]


def environment(**settings):
    """Ours, with no KIFU_* variable but these: `rate_limit=5` sets KIFU_RATE_LIMIT."""
    kept = {k: v for k, v in os.environ.items() if k == "KIFU_NATS_SERVER" or k[:5] != "KIFU_"}
    return kept | {f"KIFU_{name.upper()}": str(value) for name, value in settings.items()}


def kifu(*arguments, env=None, **more):
    """Run a command to its end."""
    command = [*KIFU, *map(str, arguments)]
    env = env or environment()
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=240, **more)


class Deployment:
    """Use it in a `with`. `settings` are as for `environment`; rate limits are off by default."""

    def __init__(self, folder, mode="serve", *, replicas=1, env=None, **settings):
        self.folder, self.mode, self.replicas = folder, mode, replicas
        self.data = folder / "data"
        self.output_file = folder / "output.log"
        ports = free_ports(2 * replicas)
        self.ports, self.grpc_ports = ports[:replicas], ports[replicas:]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.url, self.grpc_address = self.urls[0], f"127.0.0.1:{self.grpc_ports[0]}"
        self.env = environment(**{"rate_limit": 0, **settings}) | (env or {})
        self.http = http_client()
        self.stranger = Caller(self.http, self.url)
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    def start(self):
        flags = ["--port", self.ports[0], "--grpc-port", self.grpc_ports[0], "--data", self.data]
        if self.mode == "up":
            flags += ["--replicas", self.replicas]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.output_file.touch()
        readies = self.output.count("Kifu is ready")
        with self.output_file.open("ab") as output:
            command = [*KIFU, self.mode, *map(str, flags)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=self.env)

        def ready():
            assert self.process.poll() is None, self.output
            return self.output.count("Kifu is ready") > readies

        eventually(ready, 180)
        return self

    @property
    def output(self):
        return self.output_file.read_text(errors="replace")

    def processes(self):
        if self.process is None or self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def stop(self):
        """As Ctrl-C does. Gives the exit code."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    def kill(self):
        """`kill -9` of everything."""
        processes = self.processes()
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if self.process:
            self.process.wait(60)
        eventually(lambda: not any(map(is_alive, processes)))

    def pid(self, name):
        return int((self.data / "run" / f"{name}.pid").read_text())

    def service_ports(self, name):
        """Its `port` and its `grpc_port`."""
        return json.loads((self.data / "run" / "addresses.json").read_text())["ports"][name]

    def restart(self, name, number=signal.SIGKILL):
        """End one process of `kifu up`, and wait until another has taken its place."""
        pid = self.pid(name)
        os.kill(pid, number)
        self.wait_for_another(name, pid)

    def wait_for_another(self, name, pid):
        eventually(lambda: self.pid(name) != pid)
        if name != "nats":
            eventually(lambda: self.is_ready(self.service_ports(name)["port"]))

    def is_ready(self, port=None):
        try:
            return self.http.get(f"http://127.0.0.1:{port or self.ports[0]}/readyz").is_success
        except httpx.TransportError:
            return False

    def operate(self, *arguments):
        """An operator's command on this data folder."""
        return kifu(*arguments, "--data", self.data, env=self.env)

    def guest(self, name="Guest"):
        session = ok(self.stranger.post("/v1/players", name=name))
        return Caller(self.http, self.url, session["token"], session["playerId"])

    def server_key(self, *scopes):
        """With all of a host's scopes by default."""
        made = self.operate("keys", "create", "--json", *(f"--scope={scope}" for scope in scopes))
        assert made.returncode == 0, made.stderr
        key = json.loads(made.stdout)
        return Caller(self.http, self.url, key["key"], key["keyId"])

    def table(self, game, players=2, **terms):
        return Table([self.guest(f"Guest {n}") for n in range(players)], game, **terms)


def is_alive(process):
    try:
        # A process is a zombie once its main thread has ended, which may not be its last.
        gone = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not gone
    except psutil.NoSuchProcess:
        return False
