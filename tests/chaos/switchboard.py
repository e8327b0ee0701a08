"""The proxies on every link. They have a process of their own, so as not to wait for the players.

It reads one request a line, answers each with a line, and exits when its input ends.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.proxy import Proxy

CHECKOUT = Path(__file__).resolve().parents[2]


class Link(NamedTuple):
    caller: str
    called: str
    port: int


class Switchboard:
    def __enter__(self):
        self.links = []
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=CHECKOUT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def connect(self, caller, called, port):
        """The address at which `caller` reaches that port of `called`."""
        self.links.append(link := Link(caller, called, self._ask("open", [port])[0]))
        return f"127.0.0.1:{link.port}"

    def switch(self, how, links):
        """`how` is a method of `Proxy`: cut, black_hole or heal."""
        self._ask(how, [link.port for link in links])

    def _ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def _serve():
    proxies = {}
    for line in sys.stdin:
        how, ports = json.loads(line)
        if how == "open":
            opened = {proxy.port: proxy.__enter__() for proxy in map(Proxy, ports)}
            proxies |= opened
            ports = list(opened)
        else:
            for port in ports:
                getattr(proxies[port], how)()
        print(json.dumps(ports), flush=True)


if __name__ == "__main__":
    _serve()
