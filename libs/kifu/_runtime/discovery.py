"""Finds a service's replicas: each address of each name, looked up again and again."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import structlog

from kifu import _textfile
from kifu._errors import SetupError
from kifu._runtime.listening import LOOPBACK, host_and_port

LOOKUP_SECONDS = 2.0
_FILE = "file:"

log = structlog.get_logger()


def lone_and_local(addresses: Sequence[str]) -> bool:
    """Whether a service is one process on this machine, as under `kifu up`.

    Such a one is seldom pinged, since pings are most of an idle process's work. No network can
    lose it unnoticed, and if it freezes, calls run out of time and there is no other to turn to.
    """
    return len(addresses) == 1 and addresses[0].removeprefix("nats://").startswith(f"{LOOPBACK}:")


class Discovery:
    """Each source is `HOST:PORT`, or `file:PATH` for a file that lists such, which may change."""

    def __init__(self, sources: Sequence[str]) -> None:
        for source in sources:
            if not source.startswith(_FILE):
                _split(source)
        self._found: dict[str, dict[str, str]] = {source: {} for source in sources}
        self._failing: set[str] = set()

    async def look(self) -> dict[str, str]:
        """Each address, with the name that led to it. A failed lookup keeps its last answer."""
        for source in self._found:
            try:
                self._found[source] = await _resolve(source)
                self._failing.discard(source)
            except (OSError, ValueError, SetupError) as error:
                if source not in self._failing:
                    log.warning("lookup_failed", source=source, cause=str(error))
                self._failing.add(source)
        return {address: name for one in self._found.values() for address, name in one.items()}


async def _resolve(source: str) -> dict[str, str]:
    listed = [source]
    if source.startswith(_FILE):
        text = _textfile.decode(Path(source.removeprefix(_FILE)).read_bytes())
        listed = text.replace(",", " ").split()
    found: dict[str, str] = {}
    for host, port in map(_split, listed):
        with suppress(ValueError):
            found[host_and_port(str(ip_address(host)), port)] = host
            continue
        answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        # A replica with both kinds of address would otherwise get two shares of the matches.
        answers = [answer for answer in answers if answer[0] == socket.AF_INET] or answers
        found |= {host_and_port(str(answer[4][0]), port): host for answer in answers}
    return found


def _split(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise SetupError(f"The address {address!r} should look like HOST:PORT or file:PATH.")
    return host.strip("[]"), int(port)
