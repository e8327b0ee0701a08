"""The servers under test, and one run of the load generator against one."""

import asyncio
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import jwt
import psutil

from kifu._eventstore import Partition
from kifu._ids import new_player_id
from kifu._keyring import KeyFile
from kifu_cli.deployment import locate, reach
from tests.support.deployment import Deployment
from tests.support.ports import free_port

PEERS = Path(__file__).parent / "peers"
UP_PARTS = ("gateway-0", "bossa-0", "nats", "projection", "workers", "sequencer")
NODE_ENV = os.environ | {"NODE_ENV": "production"}


def install_peers():
    if not shutil.which("npm"):
        raise SystemExit("The benchmark needs Node.js 20 or newer, with npm.")
    installed, lock = PEERS / "node_modules" / ".package-lock.json", PEERS / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        _npm("ci", "--no-audit", "--no-fund", "--ignore-scripts")


def _npm(*arguments):
    done = subprocess.run(["npm", *arguments], cwd=PEERS, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"npm {' '.join(arguments)} failed:\n{done.stderr}")


@contextlib.contextmanager
def node(script, *arguments, plan=None):
    # At a fixed rate, a generator's own garbage collections would count as the server's latency.
    # Flat out, so much fresh memory would only take CPU from the server.
    own_memory = ["--min-semi-space-size=256", "--max-semi-space-size=256"]
    flags = ["--expose-gc", *(own_memory if plan.get("rate") else [])] if plan else []
    command = ["node", *flags, PEERS / script, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=NODE_ENV, text=True, **pipes) as process:
        try:
            process.stdin.write(json.dumps(plan))
            process.stdin.close()
            yield process
        finally:
            process.kill()


def expect(process, word):
    if not any(line.strip() == word for line in process.stdout):
        raise RuntimeError(f"{process.args} ended before it said {word!r}")


class Server:
    def cpu_seconds(self):
        return self._by_part(lambda process: sum(process.cpu_times()[:2]))

    def memory(self):
        """Pages that its processes share are counted once, where the system can tell."""

        def size(process):
            info = process.memory_full_info()
            return getattr(info, "pss", info.rss)

        return self._by_part(size)

    def _by_part(self, measure):
        names, totals = self.names(), Counter()
        for process in self.processes():
            totals[names.get(process.pid, "other")] += measure(process)
        return totals

    def names(self):
        return {}

    def check(self, reached):
        """Most peers keep no log to check."""


@dataclass
class Peer(Server):
    client: str
    script: str
    with_files: bool = False

    @contextlib.contextmanager
    def running(self):
        self.port = free_port()
        with tempfile.TemporaryDirectory() as self.folder:
            arguments = [self.port, self.folder][: 1 + self.with_files]
            with node(f"servers/{self.script}", *arguments) as self._process:
                expect(self._process, "ready")
                yield self

    def processes(self):
        return [psutil.Process(self._process.pid)]

    def plan(self, players):
        return {"client": self.client, "port": self.port}


class DurableColyseus(Peer):
    def running(self):
        if not (PEERS / "node_modules/better-sqlite3/build/Release/better_sqlite3.node").exists():
            _npm("rebuild", "better-sqlite3")
        return super().running()

    def check(self, reached):
        """After `kill -9`, its store must hold every move that was counted."""
        self._process.kill()
        self._process.wait()
        with contextlib.closing(sqlite3.connect(Path(self.folder, "history.db"))) as history:
            stored = history.execute("SELECT room, count(*) FROM entries GROUP BY room")
            _check_stored(dict(stored), reached)


def _check_stored(stored, reached):
    if lost := [match for match, version in reached.items() if stored.get(match, 0) < version]:
        raise RuntimeError(f"Moves of {len(lost)} matches are not in the log: {lost[0]}, ...")


@dataclass
class Kifu(Server):
    """As shipped, but for rate limits, which a load generator would trip."""

    mode: str
    json: bool = False
    settings: dict = field(default_factory=dict)

    @contextlib.contextmanager
    def running(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            Deployment(Path(folder), self.mode, **self.settings) as self.deployment,
        ):
            yield self

    def processes(self):
        return self.deployment.processes()

    def names(self):
        parts = UP_PARTS if self.mode == "up" else ()
        return {self.deployment.pid(name): name for name in parts}

    def plan(self, players):
        """Signing up is no part of the work, so tokens are made from the key ring."""
        keys = KeyFile(self.deployment.data / "keys.json", "gateway").ring.current()
        claims, key = {"iss": "kifu", "exp": int(time.time()) + 3600}, bytes.fromhex(keys.token)
        tokens = [
            jwt.encode(claims | {"sub": new_player_id()}, key, "HS256", {"kid": keys.id})
            for _ in range(players)
        ]
        port = self.deployment.ports[0]
        return {"client": "kifu", "port": port, "tokens": tokens, "json": self.json}

    def check(self, reached):
        """After `kill -9`, the log must pass its audit and hold every move that was counted."""
        self.deployment.kill()
        audit = self.deployment.operate("audit")
        if audit.returncode:
            raise RuntimeError(f"The audit failed:\n{audit.stdout}{audit.stderr}")
        _check_stored(asyncio.run(self._entries_by_match()), reached)

    async def _entries_by_match(self):
        counts, position = {}, 0
        async with reach(locate(self.deployment.data)) as deployment:
            while page := await deployment.store.read(Partition("bossa"), position, 5000):
                position = page[-1].position
                for stored in page:
                    counts[stored.match_id] = counts.get(stored.match_id, 0) + 1
        return counts


SYSTEMS = {
    "kifu serve": Kifu("serve"),
    "kifu up": Kifu("up"),
    "kifu serve, JSON": Kifu("serve", json=True),
    "boardgame.io, memory": Peer("boardgame.io", "boardgame-io.js"),
    "boardgame.io, files": Peer("boardgame.io", "boardgame-io.js", with_files=True),
    "Colyseus": Peer("colyseus", "colyseus.js"),
    "Colyseus, with a store": DurableColyseus("colyseus", "colyseus.js", with_files=True),
}


def play(
    server,
    *,
    seconds,
    warm_up,
    windows=1,
    tables=100,
    rate=0,
    players=None,
    retries=False,
    more=None,
):
    """The figures of each window, and the version that each match reached.

    `rate` is in moves a second, and 0 is flat out. `more` is added to the generator's plan.
    """
    plan = server.plan(players or 2 * tables) | {"tables": tables, "rate": rate, "retries": retries}
    plan |= {"seconds": seconds, "warmUp": warm_up, "windows": windows} | (more or {})
    figures = []
    with node("load.js", plan=plan) as load:
        for _ in range(windows):
            expect(load, "begin")
            before = server.cpu_seconds()
            result = json.loads(load.stdout.readline())
            figures.append(_figures(result, server.cpu_seconds() - before, server.memory()))
        return figures, json.loads(load.stdout.readline())


def _figures(result, cpu, memory):
    moves, seconds = result["moves"], result["seconds"]
    return {
        "moves/s": moves / seconds,
        "entries/s": (moves + 3 * result["matches"]) / seconds,
        "matches/s": result["matches"] / seconds,
        "CPU µs/move": cpu.total() / moves * 1e6,
        **{name: cpu[name] / moves * 1e6 for name in (*UP_PARTS, "other")},
        "generator µs/move": result["ownCpuSeconds"] / moves * 1e6,
        "generator pause ms": result["ownPause"],
        "p50 ms": result["p50"],
        "p99 ms": result["p99"],
        "refusals/s": result["refusals"] / seconds,
        "refusal p50 ms": result.get("refusalP50", 0),
        "memory MB": memory.total() / 1e6,
        "nats MB": memory["nats"] / 1e6,
    }
