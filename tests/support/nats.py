"""Real NATS servers, set up as Kifu ships them: one node or three, local or in a container."""

import json
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from kifu._errors import SetupError
from kifu._eventstore import StoreUnavailable
from kifu._eventstore.jetstream import STREAM_PREFIX, JetStreamEventStore
from kifu._eventstore.nats_link import NatsLink
from kifu._keyring import NATS_WRITER, KeyRing
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu_cli.nats_server import find_nats_server, nats_config
from tests.support.api import eventually
from tests.support.ports import free_port, free_ports
from tests.support.programs import docker_answers, freeze, missing
from tests.support.suites import heavy_only

IMAGE = "nats:2.15.1-alpine"


@cache
def nats_program():
    try:
        return find_nats_server(Settings().nats_server)
    except SetupError as error:
        missing(str(error))


class Nats:
    """Where a NATS is, and the ring that holds its logins."""

    def __init__(self, urls, ring):
        self.urls = urls
        self.url = urls[0]
        self.ring = ring

    async def open_event_store(self, user=NATS_WRITER, **options):
        """The caller closes it."""
        options = {"replicas": len(self.urls), "seconds": 60, **options}
        password = self.ring.all_nats_passwords[user]
        return await JetStreamEventStore.connect(self.urls, user=user, password=password, **options)

    async def ask(self, subject, request, user=NATS_WRITER):
        """One raw request to JetStream's API."""
        link = NatsLink(self.urls, user, self.ring.all_nats_passwords[user], None, 60)
        await link.open()
        try:
            return json.loads(await link.ask(subject, json.dumps(request).encode()))
        finally:
            await link.close()


class LocalNats(Nats):
    """A nats-server process, which runs within `with`. `options` go to `nats_config`."""

    def __init__(self, folder, ring=None, *, port=None, **options):
        self.port = port or free_port()
        super().__init__([f"nats://127.0.0.1:{self.port}"], ring or KeyRing.new())
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.store = self.folder / "store"
        self.output = self.folder / "nats.log"
        self.options = options
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self, *, synced=True, **popen):
        """Without `synced`, a large store is filled many times faster."""
        config = self.folder / "nats.conf"
        text = nats_config(store=self.store, port=self.port, ring=self.ring, **self.options)
        config.write_text(text if synced else text.replace('"always"', '"2m"'), encoding="utf-8")
        with self.output.open("ab") as output:
            command = [nats_program(), "--config", config]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **popen)
        eventually(self._greets)

    def _greets(self):
        assert self.process.poll() is None, self.output.read_text()
        return greets("127.0.0.1", self.port)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def pause(self):
        freeze(self.process.pid)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)


class NatsCluster(Nats):
    """Three local nodes, which run within `with`. The first `prepare` waits for their election."""

    def __init__(self, folder, ring=None, **options):
        heavy_only("a cluster")
        ring = ring or KeyRing.new()
        ports = free_ports(3)
        self.nodes = [
            LocalNats(
                Path(folder) / f"nats-{index}",
                ring,
                name=f"nats-{index}",
                cluster_port=port,
                routes=[f"127.0.0.1:{other}" for other in ports if other != port],
                **options,
            )
            for index, port in enumerate(ports)
        ]
        super().__init__([node.url for node in self.nodes], ring)

    def __enter__(self):
        try:
            for node in self.nodes:
                node.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.kill()

    async def leader(self, game):
        """The node that leads a game's stream."""
        async for _ in attempts(60):
            with suppress(StoreUnavailable):
                info = await self.ask(f"$JS.API.STREAM.INFO.{STREAM_PREFIX}{game}", {})
                if name := info.get("cluster", {}).get("leader"):
                    return next(node for node in self.nodes if node.options["name"] == name)
        raise AssertionError(f"the log of {game} has no leader")


def greets(host, port):
    try:
        with socket.create_connection((host, port), timeout=5) as connection:
            return connection.recv(4) == b"INFO"
    except OSError:
        return False


@contextmanager
def running_nats(folder):
    """An empty NATS: in a container where Docker answers, otherwise a local process."""
    if not docker_answers():
        with LocalNats(folder) as server:
            yield server
        return

    from testcontainers.community.nats import NatsContainer

    ring = KeyRing.new()
    config = folder / "nats.conf"
    config.write_text(nats_config(store=Path("/data"), port=4222, ring=ring, host="0.0.0.0"))
    container = NatsContainer(IMAGE).with_volume_mapping(str(config), "/etc/kifu-nats.conf")
    with container.with_command("--config /etc/kifu-nats.conf"):
        yield Nats([container.nats_uri()], ring)
