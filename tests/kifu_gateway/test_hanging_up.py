import signal
import socket

from tests.support.api import HANDSHAKE
from tests.support.deployment import Deployment
from tests.support.programs import freeze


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
