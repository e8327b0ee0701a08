"""Ports that stay free until they are used.

They lie below the range that the system hands out by itself. A process takes them from blocks
that it has claimed by holding each block's first port, so no two test processes get the same.
"""

import random
import socket
import threading

_BLOCK = 100
_FIRST, _LAST = 12_000, 32_000

_lock = threading.Lock()
_claims = []
_left = range(0)


def free_port():
    return free_ports(1)[0]


def free_ports(count):
    """Consecutive."""
    global _left
    assert 0 < count < _BLOCK
    with _lock:
        while True:
            if len(_left) < count:
                _left = _claim_block()
            ports, _left = _left[:count], _left[count:]
            if all(map(_is_free, ports)):
                return list(ports)


def _claim_block():
    firsts = range(_FIRST, _LAST, _BLOCK)
    for first in random.SystemRandom().sample(firsts, len(firsts)):
        if claim := _bind(first):
            _claims.append(claim)
            return range(first + 1, first + _BLOCK)
    raise RuntimeError("every block of test ports is taken")


def _is_free(port):
    if probe := _bind(port):
        probe.close()
    return probe is not None


def _bind(port):
    bound = socket.socket()
    try:
        bound.bind(("127.0.0.1", port))
    except OSError:
        bound.close()
        return None
    return bound
