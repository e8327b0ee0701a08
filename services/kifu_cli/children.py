"""Child processes that never outlive the command that started them."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._runtime.listening import LOOPBACK
from kifu._runtime.settings import Settings
from kifu._runtime.steady_clock import steady_clock_environment
from kifu_cli.data_folder import DataFolder, write_private
from kifu_cli.nats_server import default_max_bytes, find_nats_server, nats_config

_PR_SET_PDEATHSIG = 1
_STOP_SECONDS = 10


class Child:
    def __init__(
        self, name: str, command: Sequence[str | Path], env: Mapping[str, str], lock: int
    ) -> None:
        """It holds the data folder's `lock` too, so the folder is in use as long as it lives."""
        self.name = name
        self._command = command
        self._env = {**os.environ, **steady_clock_environment(), **env}
        self._lock = lock
        self.process: subprocess.Popen[bytes] | None = None
        self.started_at = 0.0

    def start(self) -> int:
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
        # In a session of its own it does not hear Ctrl-C, and so can be stopped in order.
        self.process = subprocess.Popen(
            self._command,
            env=self._env,
            stdin=subprocess.DEVNULL,
            pass_fds=[self._lock],
            start_new_session=True,
            preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if prctl else None,
        )
        self.started_at = time.monotonic()
        return self.process.pid

    def reload(self) -> None:
        """Has nats-server read its settings and its certificate again."""
        if self.process:
            self.process.send_signal(signal.SIGHUP)

    @property
    def exit_code(self) -> int | None:
        return self.process.poll() if self.process else None


def stop_all(children: Iterable[Child], grace: float = 0) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
        process.send_signal(signal.SIGCONT)
    deadline = time.monotonic() + _STOP_SECONDS + grace
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def spare_ports(count: int, taken: Iterable[int] = ()) -> list[int]:
    """Free ports, below the range that outgoing connections use, so that they stay free."""
    ports: list[int] = []
    avoid = set(taken)
    while len(ports) < count:
        port = 2048 + int.from_bytes(os.urandom(2)) % 9000
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
        if port not in avoid:
            avoid.add(port)
            ports.append(port)
    return ports


def nats_child(
    folder: DataFolder, settings: Settings, ring: KeyRing, port: int, lock: int
) -> Child:
    program, config = find_nats_server(settings.nats_server), folder.run / "nats.conf"
    text = nats_config(
        store=folder.nats_store,
        port=port,
        ring=ring,
        max_entry_bytes=settings.max_entry_bytes,
        max_store_bytes=settings.nats_max_bytes or default_max_bytes(folder.nats_store),
        tls_cert=settings.tls_cert,
        tls_key=settings.tls_key,
    )
    write_private(config, text)
    return Child("nats", [program, "-c", config, "-l", folder.path / "nats.log"], {}, lock)


def wait_for_nats(child: Child, folder: DataFolder, port: int) -> None:
    """Waits until nats-server listens, which it does only once it has read its files."""
    while child.exit_code is None:
        try:
            socket.create_connection((LOOPBACK, port), timeout=1).close()
        except OSError:
            time.sleep(0.02)
        else:
            return
    raise SetupError(f"nats-server stopped as it started. {folder.path / 'nats.log'} says why.")
