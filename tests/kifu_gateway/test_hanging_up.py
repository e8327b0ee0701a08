import signal
import socket

from tests.support.api import HANDSHAKE, eventually
from tests.support.deployment import Deployment
from tests.support.programs import freeze

COUNT_SOCKETS = """
import gc, signal

def count(*_):
    kept = sum(type(found).__name__ == "WebSocketResponse" for found in gc.get_objects())
    print(f"{kept} sockets in memory", flush=True)

gc.collect = lambda *_: 0
gc.disable()
signal.signal(signal.SIGUSR1, count)
"""


def test_clients_that_gave_up_on_a_frozen_gateway_are_not_logged_as_its_failures(tmp_path):
    with Deployment(tmp_path) as kifu:
        freeze(kifu.process.pid)
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", kifu.ports[0])) as impatient:
                impatient.sendall(HANDSHAKE)
        kifu.process.send_signal(signal.SIGCONT)
        with kifu.stranger.socket() as patient:
            assert "done" in patient.ask(ping={})
        assert kifu.stop() == 0
    assert '"level": "error"' not in kifu.output


def test_a_socket_that_is_closed_or_cut_is_freed_without_the_garbage_collector(tmp_path):
    def holds(count):
        kifu.process.send_signal(signal.SIGUSR1)
        return kifu.output.endswith(f"\n{count} sockets in memory\n")

    (tmp_path / "sitecustomize.py").write_text(COUNT_SOCKETS)
    with Deployment(tmp_path, env={"PYTHONPATH": str(tmp_path)}) as kifu:
        with kifu.stranger.socket(), socket.create_connection(("127.0.0.1", kifu.ports[0])) as cut:
            cut.sendall(HANDSHAKE)
            assert b" 101 " in cut.recv(4096)
            eventually(lambda: holds(2))
        eventually(lambda: holds(0))
