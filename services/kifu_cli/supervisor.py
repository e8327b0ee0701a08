"""`kifu up`: nats-server and a process for each service, each restarted when it dies."""

import http.client
import os
import select
import signal
import ssl
import sys
import threading
import time
from collections.abc import Callable

import structlog

from kifu._errors import SetupError
from kifu._games import installed_games
from kifu._keyring import service_of
from kifu._runtime.listening import LOOPBACK, check_port
from kifu._runtime.retry import pause_before
from kifu._runtime.settings import Settings
from kifu._runtime.tls import Certificate
from kifu_cli.children import Child, nats_child, spare_ports, stop_all, wait_for_nats
from kifu_cli.data_folder import COPY_NAME, DataFolder
from kifu_cli.deployment import check_ring
from kifu_cli.nats_server import default_max_bytes, find_nats_server

_STEADY_SECONDS = 5
_ANYWHERE = {"0.0.0.0": LOOPBACK, "::": "::1"}

log = structlog.get_logger()


class Supervisor:
    def __init__(self, settings: Settings, replicas: int) -> None:
        self._settings = settings
        self._replicas = replicas
        self._folder = DataFolder(settings.data)
        self._stop = threading.Event()
        self._nats: list[Child] = []
        self._services: list[Child] = []
        self._gateways: list[Child] = []
        self.ports: dict[str, dict[str, int]] = {}
        """Each process's `port` and `grpc_port`."""

    def run(self, on_ready: Callable[[], None]) -> None:
        settings, folder = self._settings, self._folder
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN or number != signal.SIGHUP:
                signal.signal(number, lambda *_: self._stop.set())
        if not settings.nats_url:
            find_nats_server(settings.nats_server)
        with folder.locked() as lock:
            folder.expect("jetstream")
            try:
                self._start(lock)
                if self._wait_until_ready():
                    on_ready()
                    self._keep_alive()
            finally:
                stop_all(self._gateways, settings.drain_seconds)
                stop_all(self._services, settings.drain_seconds)
                stop_all(self._nats)

    def _start(self, lock: int) -> None:
        settings, folder, replicas = self._settings, self._folder, range(self._replicas)
        games = [game for game in installed_games() if game not in settings.games]
        inner = {f"{name}-{n}": name for name in map(service_of, games) for n in replicas}
        inner |= {name: name for name in ("projection", "workers", "sequencer")}
        inner |= {"archiver": "archiver"} if settings.archive_url else {}
        nats_port = self._choose_ports(list(inner))
        ring = folder.ring(settings)
        check_ring(settings, ring)
        if not settings.nats_url:
            most = settings.nats_max_bytes or default_max_bytes(folder.nats_store)
            settings = settings.model_copy(update={"nats_max_bytes": most})
            self._nats = [nats_child(folder, settings, ring, nats_port, lock)]
            settings = settings.model_copy(update={"nats_url": [f"nats://{LOOPBACK}:{nats_port}"]})

        def address(name: str) -> str:
            return f"{LOOPBACK}:{self.ports[name]['grpc_port']}"

        addresses = {game: [address(f"{service_of(game)}-{n}") for n in replicas] for game in games}
        shared = {
            "KIFU_DATA": str(folder.path),
            "KIFU_COPY_NAME": COPY_NAME,
            "KIFU_NATS_URL": ",".join(settings.nats_url),
            "KIFU_NATS_MAX_BYTES": str(settings.nats_max_bytes or ""),
            "KIFU_PROJECTION": address("projection"),
            "KIFU_SEQUENCER": address("sequencer"),
            "KIFU_GAMES": " ".join(
                f"{game}={','.join(found)}" for game, found in (addresses | settings.games).items()
            ),
        }

        def child(name: str, service: str, host: str) -> Child:
            ports = {f"KIFU_{key.upper()}": str(port) for key, port in self.ports[name].items()}
            command = [sys.executable, "-P", "-m", "kifu_cli", "service", service]
            return Child(name, command, shared | ports | {"KIFU_HOST": host}, lock)

        self._services = [child(name, service, LOOPBACK) for name, service in inner.items()]
        self._gateways = [child(f"gateway-{n}", "gateway", settings.host) for n in replicas]
        for nats in self._nats:
            self._launch(nats)
            wait_for_nats(nats, folder, nats_port)
        folder.announce(settings, ports=self.ports)
        for one in self._services + self._gateways:
            self._launch(one)

    def _choose_ports(self, inner: list[str]) -> int:
        """Gives the port for NATS."""
        settings, replicas = self._settings, range(self._replicas)
        firsts = {"port": settings.port, "grpc_port": settings.grpc_port}
        fixed = [first + n for first in firsts.values() if first for n in replicas]
        if len(set(fixed)) < len(fixed) or max(fixed, default=0) > 65535:
            raise SetupError(f"--port and --grpc-port each need {len(replicas)} ports in a row.")
        spare = spare_ports(1 + 2 * (len(inner) + len(replicas)), fixed)
        for n in replicas:
            ports = {key: first + n if first else spare.pop() for key, first in firsts.items()}
            for key, port in ports.items():
                check_port(settings.host, port, "--" + key.replace("_", "-"))
            self.ports[f"gateway-{n}"] = ports
        for name in inner:
            self.ports[name] = {"port": spare.pop(), "grpc_port": spare.pop()}
        return spare.pop()

    def _launch(self, child: Child) -> None:
        pid, path = child.start(), self._folder.run / f"{child.name}.pid"
        try:
            (draft := path.with_name(f".{path.name}")).write_text(f"{pid}\n")
            draft.replace(path)
        except OSError:  # A full disk must not stop the other services.
            path.unlink(missing_ok=True)

    def _wait_until_ready(self) -> bool:
        """A service that refuses to start has said why, and trying again would not help."""
        waiting = self._services + self._gateways
        while waiting and not self._stop.wait(0.1):
            for child in self._nats + self._services + self._gateways:
                if (code := child.exit_code) is not None and code > 0:
                    raise SetupError(f"The {child.name} service could not start.")
                if code is not None:
                    self._launch(child)
            waiting = [child for child in waiting if not self._is_ready(child)]
        return not waiting

    def _is_ready(self, child: Child) -> bool:
        settings, port = self._settings, self.ports[child.name]["port"]
        host, tls = LOOPBACK, settings.tls_cert
        if child in self._gateways:
            host, tls = _ANYWHERE.get(settings.host, settings.host), settings.public_tls_cert
        # Our own child on our own machine: only its answer matters, and nothing secret is sent.
        connection = (
            http.client.HTTPSConnection(host, port, timeout=1, context=_trusting())
            if tls
            else http.client.HTTPConnection(host, port, timeout=1)
        )
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    def _keep_alive(self) -> None:
        failures: dict[Child, int] = {}
        due: dict[Child, float] = {}
        cert, key = self._settings.tls_cert, self._settings.tls_key
        certificate = Certificate(cert, key) if cert else None
        served = certificate and certificate.pems()
        # Each signal, a child's end included, writes a byte to the pipe and so ends the wait.
        signalled, pipe = os.pipe()
        os.set_blocking(pipe, False)
        signal.set_wakeup_fd(pipe)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            if select.select([signalled], [], [], 0.05 if due else 1)[0]:
                os.read(signalled, 4096)
            if self._stop.is_set():
                return
            if certificate and (pems := certificate.pems()) != served:
                served = pems
                for nats in self._nats:
                    nats.reload()
            now = time.monotonic()
            for child in self._nats + self._services + self._gateways:
                if child.exit_code is None:
                    continue
                if child not in due:
                    log.warning("process_died", process=child.name, exit_code=child.exit_code)
                    steady = now - child.started_at > _STEADY_SECONDS
                    failures[child] = 1 if steady else failures.get(child, 0) + 1
                    due[child] = now + pause_before(failures[child], longest=5)
                elif now >= due[child]:
                    del due[child]
                    self._launch(child)


def _trusting() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
