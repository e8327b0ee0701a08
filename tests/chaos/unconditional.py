"""The `kifu` command with the append's condition taken off, to show that the checker can fail."""

from kifu._eventstore.nats_link import NatsLink
from kifu_cli.main import run

_send = NatsLink.send


async def _send_without_headers(link, subject, data, _, parts=None):
    return await _send(link, subject, data, None, parts)


if __name__ == "__main__":
    NatsLink.send = _send_without_headers
    run()
