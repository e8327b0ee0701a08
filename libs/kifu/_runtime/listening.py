"""Ports and certificates, with one clear sentence for each thing that can be wrong with them."""

import errno
import socket
from pathlib import Path
from typing import NamedTuple

from kifu._errors import SetupError

LOOPBACK = "127.0.0.1"
_BACKLOG = 2048


class Endpoint(NamedTuple):
    """Where a server listens. A certificate turns TLS on."""

    host: str
    port: int
    tls_cert: Path | None
    tls_key: Path | None


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is already in use: stop what listens there, or give another {flag}."
            ) from None
        address = host_and_port(host, port)
        raise SetupError(f"Kifu can't listen on {address}: {error.strerror}.") from None


def check_port(host: str, port: int, flag: str = "--port") -> None:
    listen(host, port, flag).close()


def read_pem(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SetupError(f"The file {path} can't be read: {error.strerror}.") from None
