"""Three NATS nodes, PostgreSQL, S3 and two of every service, with a proxy on each link."""

import asyncio
import json
import os
import socket
import sys
from contextlib import AsyncExitStack, suppress
from functools import partial
from unittest.mock import patch

import aiohttp
import psycopg

from kifu._accounts import accounts_database, server_keys
from kifu._eventstore import StoreUnavailable
from kifu._eventstore.jetstream import STREAM_PREFIX
from kifu._eventstore.layout import stored_name
from kifu._eventstore.nats_link import NatsLink
from kifu._keyring import NATS_READER, KeyRing
from kifu._partitions import Partition, partitions_of
from kifu_cli.nats_server import nats_config
from tests.chaos.programs import Program
from tests.chaos.switchboard import CHECKOUT, Switchboard
from tests.support.deployment import environment, kifu
from tests.support.nats import Nats, greets, nats_program
from tests.support.ports import free_port
from tests.support.postgres import LocalPostgres
from tests.support.s3 import BUCKET, LocalS3

NODES = ("nats-0", "nats-1", "nats-2")
POSTGRES = "postgres"
S3 = "s3"
PLAYERS = "players"
RECEIVER = "receiver"
WITNESS = "witness"
ARCHIVE_URL = f"s3://{BUCKET}/chaos"

_DATABASES = ("accounts_db", "projection_db", "catalogue_db")
_TRIMMED_AFTER_SECONDS = 3
_START_SECONDS = 200


def copies(service):
    return f"{service}-0", f"{service}-1"


class _PostgresFolder(LocalPostgres):
    """Makes the data folder, and leaves the running to a `Program`."""

    def start(self):
        options = ["-D", "data", "-F", "-k", "", "-h", "127.0.0.1", "-p", str(self.port)]
        self.command, self.popen = [self._programs / "postgres", *options], self._as


class Cluster:
    """Runs within `async with`. `module` runs the games' services. With no games, only stores."""

    def __init__(self, folder, games, module="kifu_cli", partitions=1):
        self.folder, self.games, self._module = folder, games, module
        self._partitions = partitions
        self.witnessed = folder / "witnessed.json"
        self.ring = KeyRing.new()
        self.programs = {}
        self._node_ports = {node: free_port() for node in NODES}
        self.nats = Nats([f"nats://127.0.0.1:{p}" for p in self._node_ports.values()], self.ring)
        """Reached directly, as `database_url` is, so that no fault cuts the checker off."""

    async def __aenter__(self):
        async with AsyncExitStack() as stack, asyncio.timeout(_START_SECONDS):
            self.switchboard = stack.enter_context(Switchboard())
            self._postgres = stack.enter_context(_PostgresFolder())
            self.database_url = self._postgres.url
            self._http = await stack.enter_async_context(aiohttp.ClientSession())
            stack.callback(self._kill_all)
            self._nowhere = stack.enter_context(socket.socket())
            self._add_stores()
            await self._start([*NODES, POSTGRES])
            self._asking = []
            for url in self.nats.urls:
                link = NatsLink([url], NATS_READER, self.ring.nats_passwords[NATS_READER], None, 60)
                await link.open()
                stack.push_async_callback(link.close)
                self._asking.append(link)
            if self.games:
                self._add_s3(stack)
                await self._start([S3])
                await self._start(self._add_services())
                await self._add_witness()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def _kill_all(self):
        for program in self.programs.values():
            program.kill()

    def mend(self):
        """Undoes whatever faults are in force."""
        self.switchboard.switch("heal", self.switchboard.links)
        for program in self.programs.values():
            program.thaw() if program.running else program.start()

    async def _start(self, names):
        for name in names:
            self.programs[name].start()
        await asyncio.gather(*(self.programs[name].ready() for name in names))

    def _add(self, name, command, answers, **popen):
        self.programs[name] = Program(name, command, self.folder, answers, **popen)

    def _add_stores(self):
        connect = self.switchboard.connect
        route_ports = {node: free_port() for node in NODES}
        # Nodes dial the addresses that they hear of from each other, which would bypass the
        # proxies. So each gives out a port that we hold and never listen on.
        self._nowhere.bind(("127.0.0.1", 0))
        for node, port in self._node_ports.items():
            routes = [connect(node, peer, route_ports[peer]) for peer in NODES if peer != node]
            text = nats_config(
                store=self.folder / node,
                port=port,
                ring=self.ring,
                name=node,
                cluster_port=route_ports[node],
                routes=routes,
            )
            config = json.loads(text)
            config["cluster"]["advertise"] = "{}:{}".format(*self._nowhere.getsockname())
            (file := self.folder / f"{node}.conf").write_text(json.dumps(config))
            answers = partial(asyncio.to_thread, greets, "127.0.0.1", port)
            self._add(node, [nats_program(), "--config", file], answers)
        self._add(POSTGRES, self._postgres.command, self._postgres_answers, **self._postgres.popen)

    def _add_s3(self, stack):
        self.s3 = s3 = LocalS3(self.folder / S3)
        stack.callback(s3.kill)
        stack.enter_context(patch.dict(os.environ, s3.variables()))
        self._add(S3, s3.command, partial(asyncio.to_thread, s3.answers), **s3.popen)

    async def _add_witness(self):
        """It looks at the ledgers all through the run, and ends only at a fork or a rollback."""
        command = [sys.executable, "-m", "kifu_cli", *self._witnessing, "--every", "2"]
        self._add(WITNESS, command, partial(asyncio.to_thread, self.witnessed.exists))
        await self._start([WITNESS])

    async def witness(self):
        """One last look."""
        self.programs[WITNESS].kill()
        return await self.operate(*self._witnessing)

    async def operate(self, *arguments):
        """An operator's command, which no fault cuts off. Gives its exit code and its output."""
        env = environment(data=self.folder, nats_url=",".join(self.nats.urls))
        env |= environment(archive_url=ARCHIVE_URL, **dict.fromkeys(_DATABASES, self.database_url))
        done = await asyncio.to_thread(kifu, *arguments, env=env)
        return done.returncode, done.stdout + done.stderr * bool(done.returncode)

    def _add_services(self):
        """Each copy has its own proxies, and so its own idea of which replica has which match."""
        self.ring.save(self.folder / "keys.json")
        services = [*self.games, "projection", "gateway", "workers", "sequencer", "archiver"]
        service_of = {name: service for service in services for name in copies(service)}
        ports = {name: free_port() for name in service_of}
        grpc_ports = {name: free_port() for name in service_of}
        for name, service in service_of.items():
            connect = partial(self.switchboard.connect, name)

            def both(called, connect=connect):
                return ",".join(connect(copy, grpc_ports[copy]) for copy in copies(called))

            settings = {"port": ports[name], "grpc_port": grpc_ports[name], "nats_replicas": 3}
            settings |= {"data": self.folder, "rate_limit": 0, "webhook_retry_seconds": 0.5}
            direct = f"127.0.0.1:{self._postgres.port}"
            url = self.database_url.replace(direct, connect(POSTGRES, self._postgres.port))
            settings |= dict.fromkeys(_DATABASES, url)
            s3 = {}
            if service == "gateway":
                settings["sequencer"] = both("sequencer")
            else:
                nodes = (f"nats://{connect(*node)}" for node in self._node_ports.items())
                settings["nats_url"] = ",".join(nodes)
                settings |= {"partitions": self._partitions, "archive_url": ARCHIVE_URL}
                settings["archive_after_seconds"] = _TRIMMED_AFTER_SECONDS
                s3 = self.s3.variables(connect(S3, self.s3.port))
            if service in ("gateway", "workers"):
                settings["games"] = " ".join(f"{game}={both(game)}" for game in self.games)
                settings["projection"] = both("projection")
            module = self._module if service in self.games else "kifu_cli"
            command = [sys.executable, "-m", module, "service", service]
            answers = partial(self._service_answers, ports[name])
            self._add(name, command, answers, env=environment(**settings) | s3, cwd=CHECKOUT)
        self.gateways = [self.switchboard.connect(PLAYERS, g, ports[g]) for g in copies("gateway")]
        direct = ",".join(f"http://127.0.0.1:{ports[name]}" for name in copies("gateway"))
        self._witnessing = ["witness", "--server", direct, "--state", self.witnessed]
        return list(service_of)

    async def _postgres_answers(self):
        with suppress(psycopg.OperationalError):
            connection = await asyncio.to_thread(psycopg.connect, self.database_url)
            connection.close()
            return True
        return False

    async def _service_answers(self, port):
        with suppress(aiohttp.ClientError, TimeoutError):
            url = f"http://127.0.0.1:{port}/readyz"
            async with asyncio.timeout(5), self._http.get(url) as answer:
                return answer.status == 200
        return False

    def server_key(self):
        accounts = accounts_database(self.database_url)
        try:
            with accounts.transaction(writes=True) as db:
                return server_keys.make(db, "chaos", sorted(server_keys.HOST_SCOPES))[1]
        finally:
            accounts.close()

    async def _stream(self, link, name):
        """What one node knows of who leads a stream and who follows."""
        with suppress(StoreUnavailable, ValueError):
            answer = await link.ask(f"$JS.API.STREAM.INFO.{name}", b"{}")
            return json.loads(answer).get("cluster", {})
        return {}

    async def leader(self, game):
        """Of the game's first partition."""
        stream = STREAM_PREFIX + stored_name(Partition(game, 0, self._partitions))
        while not (name := (await self._stream(self._asking[0], stream)).get("leader")):
            await asyncio.sleep(0.1)
        return name

    async def ready(self, name):
        """A node is ready once every stream has three current copies, so that another may fail."""
        await self.programs[name].ready()
        if name in NODES:
            logs = (one for game in self.games for one in partitions_of(game, self._partitions))
            streams = [STREAM_PREFIX + stored_name(one) for one in logs]
            for stream in streams + [f"kifu-ledger_{game}" for game in self.games]:
                while not _is_whole(await self._stream(self._asking[NODES.index(name)], stream)):
                    await asyncio.sleep(0.1)


def _is_whole(stream):
    followers = stream.get("replicas", ())
    heard = [one for one in followers if one["current"] and 0 < one["active"] < 1.5e9]
    return bool(stream.get("leader")) and len(heard) == len(NODES) - 1
