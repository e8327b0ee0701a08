"""Finds the nats-server program, and writes its settings."""

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kifu._errors import SetupError
from kifu._eventstore.nats_link import OLDEST_SERVER, too_old
from kifu._eventstore.nats_logins import (
    ARCHIVER_SUBJECTS,
    HEARD_SUBJECTS,
    READER_SUBJECTS,
    SEQUENCER_SUBJECTS,
    WRITER_SUBJECTS,
)
from kifu._keyring import ARCHIVER, NATS_READER, NATS_WRITER, SEQUENCER, KeyRing
from kifu._units import KIB, MIB

_PROGRAM = "nats-server"
_CHECKOUT = Path(__file__).resolve().parents[2]


def find_nats_server(named: Path | None) -> Path:
    """The program `named`, else the first of .tools/ (here, or in Kifu's checkout) and PATH."""
    if named:
        if not (found := shutil.which(named)):
            raise SetupError(f"KIFU_NATS_SERVER names {named}, which is not a program.")
    elif not (
        found := shutil.which(_PROGRAM, path=".tools")
        or shutil.which(_PROGRAM, path=_CHECKOUT / ".tools")
        or shutil.which(_PROGRAM)
    ):
        raise SetupError(
            "There is no nats-server in .tools/ or on PATH: run `make install`, or install"
            " {}.{} or newer and name it with KIFU_NATS_SERVER.".format(*OLDEST_SERVER)
        )
    program = Path(found).absolute()
    if (version := _version(program)) < OLDEST_SERVER:
        raise SetupError(too_old(f"at {program}", *version))
    return program


def _version(program: Path) -> tuple[int, int]:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    if not (found := re.search(rb"nats-server\D*(\d+)\.(\d+)", said)):
        raise SetupError(f"The program {program} is not a nats-server that runs here.")
    return int(found[1]), int(found[2])


def default_max_bytes(store: Path) -> int:
    """What a store holds, and nine tenths of what is free beside it.

    NATS's own default counts only what is free, so a restart can leave it over its limit.
    """
    held = sum(file.stat().st_size for file in store.rglob("*") if file.is_file())
    return max(MIB, held + shutil.disk_usage(store.parent).free * 9 // 10)


def nats_config(
    *,
    store: Path,
    port: int,
    ring: KeyRing,
    host: str = "127.0.0.1",
    name: str = "kifu",
    max_entry_bytes: int = 512 * KIB,
    max_store_bytes: int | None = None,
    cluster_name: str = "kifu",
    cluster_port: int | None = None,
    routes: Sequence[str] = (),
    tls_cert: Path | None = None,
    tls_key: Path | None = None,
    tls_ca: Path | None = None,
) -> str:
    """The text of a settings file. It holds passwords, so only its owner may read the file.

    A `cluster_port` makes this a node of a cluster: its `name` must then be its own, and `routes`
    are the nodes' cluster ports, as HOST:PORT. `tls_ca` is what nodes check each other against.
    A `name` such as $POD_NAME is taken from the server's environment.
    """
    if ring.nats_passwords.keys() != {NATS_WRITER, NATS_READER}:
        raise SetupError(f"NATS needs the whole key ring, not its {ring.part} part.")
    if bool(tls_cert) != bool(tls_key):
        raise SetupError("TLS needs both a certificate and its key: KIFU_TLS_CERT, KIFU_TLS_KEY.")
    jetstream: dict[str, object] = {"store_dir": store, "sync_interval": "always"}
    if max_store_bytes is not None:
        jetstream["max_file_store"] = max_store_bytes
    passwords = ring.all_nats_passwords
    rights = {
        NATS_WRITER: WRITER_SUBJECTS,
        NATS_READER: READER_SUBJECTS,
        SEQUENCER: SEQUENCER_SUBJECTS,
        ARCHIVER: ARCHIVER_SUBJECTS,
    }
    logins = [
        {
            "user": user,
            "password": passwords[user],
            "permissions": {"publish": {"allow": subjects}, "subscribe": {"allow": HEARD_SUBJECTS}},
        }
        for user, subjects in rights.items()
    ]
    config: dict[str, object] = {
        "server_name": name,
        "host": host,
        "port": port,
        "max_payload": max(MIB, 2 * max_entry_bytes),
        "jetstream": jetstream,
        "authorization": {"timeout": 10, "users": logins},
    }
    tls = {"cert_file": tls_cert, "key_file": tls_key, "timeout": 10}
    if tls_cert:
        config["tls"] = tls
    if cluster_port is not None:
        # Whoever joins as a node can write, so that takes the writer's password.
        password = ring.nats_passwords[NATS_WRITER]
        config["cluster"] = {
            "name": cluster_name,
            "host": host,
            "port": cluster_port,
            "authorization": {"user": "route", "password": password, "timeout": 10},
            "routes": [f"nats-route://route:{password}@{route}" for route in routes],
            **({"tls": tls | ({"ca_file": tls_ca} if tls_ca else {})} if tls_cert else {}),
        }
    # nats-server reads JSON, but not its \u escapes.
    text = json.dumps(config, indent=2, ensure_ascii=False, default=_absolute) + "\n"
    return text.replace(f'"{name}"', name, 1) if name.startswith("$") else text


def _absolute(path: Path) -> str:
    return str(path.absolute())
