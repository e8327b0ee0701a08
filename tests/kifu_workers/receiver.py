"""A webhook's receiver on loopback, and a short match for it to hear of."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from standardwebhooks import Webhook

from tests.support.api import eventually, ok

SHORT = ["match.started", "turn.began", "match.ended"]


def short_match(site):
    table = site.table()
    ok(table.players[0].command(table.id, "resign"))
    return table.id


def types(notices):
    return [notice["type"] for notice in notices]


class Request(NamedTuple):
    headers: dict
    body: bytes
    status: int

    @property
    def notice(self):
        return json.loads(self.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Receiver:
    """`answer` is given each notice and the handler, and gives the status."""

    def __init__(self, answer=lambda notice, handler: 204):
        self.answer, self.requests, self.closing = answer, [], threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                with contextlib.suppress(ConnectionError):
                    if status := receiver.answer(json.loads(body), self):
                        receiver.requests.append(Request(dict(self.headers), body, status))
                        self.send_response(status)
                        self.send_header("Location", receiver.url)
                        self.end_headers()

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def register(self, host, **terms):
        self.host, self.webhook = host, ok(host.post("/v1/webhooks", url=self.url, **terms))
        self.path = f"/v1/webhooks/{self.webhook['webhookId']}"
        return self

    def deliveries(self, **query):
        return ok(self.host.get(f"{self.path}/deliveries", **query))["deliveries"]

    def taken(self, match_id):
        """A match's notices that were accepted, each checked by the specification's library."""
        check = Webhook(self.webhook["secret"]).verify
        notices = [check(one.body, one.headers) for one in list(self.requests) if one.status < 300]
        return [notice for notice in notices if notice["data"]["matchId"] == match_id]

    def until_the_end(self, match_id):
        eventually(lambda: any(one["type"] == "match.ended" for one in self.taken(match_id)))
        return self.taken(match_id)
