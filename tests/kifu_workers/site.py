"""All the real parts in this process, on a thread, so that a test can stop and copy each."""

import asyncio
import threading
from contextlib import ExitStack

from prometheus_client import REGISTRY

from kifu._accounts import accounts_database, server_keys
from kifu._errors import unavailable
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._game_service.service import GameService
from kifu._keyring import KeyFile, KeyRing
from kifu._links.local import LocalLink
from kifu._links.replicas import Replicas
from kifu._runtime.settings import Settings
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu_gateway.gateway import Gateway
from kifu_projection import Projection
from kifu_sequencer import Sequencer
from kifu_workers.workers import Workers
from tests.kifu_workers.dice import DICE, UNINSTALLED
from tests.support.api import Caller, Table, eventually, http_client, ok
from tests.support.ports import free_ports


def metric(name, **labels):
    return REGISTRY.get_sample_value(name, labels) or 0


class CuttableLink(LocalLink):
    """While it is cut it still claims to be healthy, as a service that has just failed does."""

    cut = False

    def send(self, call):
        if self.cut:
            raise unavailable("The link is cut.")
        return super().send(call)


class CuttableQueries:
    def __init__(self, queries):
        self._queries, self.cut = queries, False

    def __getattr__(self, name):
        if self.cut:
            raise unavailable("The projection is cut off.")
        return getattr(self._queries, name)


class Site:
    """`links` and `queries` are the workers' own, so cutting them leaves the gateway working."""

    def __init__(self, folder, **settings):
        port, grpc_port = free_ports(2)
        self.settings = Settings(
            data=folder, port=port, grpc_port=grpc_port, rate_limit=0, **settings
        )
        self.url, self.workers, self.gateway = f"http://127.0.0.1:{port}", [], None
        self._loop, self._stack = asyncio.new_event_loop(), ExitStack()

    def __enter__(self):
        KeyRing.new().save(self.settings.key_path)
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        self._stack.callback(self._loop.close)
        self._stack.callback(thread.join)
        self._stack.callback(self._loop.call_soon_threadsafe, self._loop.stop)
        self.http = self._stack.enter_context(http_client())
        self.accounts = accounts_database(self.settings.accounts_url)
        self._stack.callback(self.accounts.close)
        self.run(self._start())
        self._stack.callback(self.stop_gateway)
        self._stack.callback(self.stop_workers)
        self.start_gateway()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(120)

    def _keys(self, service):
        return KeyFile(self.settings.key_path, service)

    def _stop_later(self, stop):
        self._stack.callback(lambda: self.run(stop()))

    async def _start(self):
        self.log, self.services = (
            SqliteEventStore(self.settings.data / "log.db", partitions=self.settings.partitions),
            {},
        )
        self._stop_later(self.log.close)
        for game in (DICE, UNINSTALLED):
            self.services[game.id] = GameService(game, self.log, self._keys(game.id), self.settings)
            self._stop_later(self.services[game.id].stop)
            await self.services[game.id].start()
        self.sequencer = Sequencer(self.log, self._keys("sequencer"))
        self._stop_later(self.sequencer.stop)
        await self.sequencer.start()
        await self.sequencer.catch_up(60)
        self.projection = Projection(self.settings, self.log)
        self._stop_later(self.projection.stop)
        await self.projection.start()
        self.links = {game: CuttableLink(service) for game, service in self.services.items()}
        self.queries = CuttableQueries(self.projection.queries)

    def start_gateway(self):
        async def start():
            games = {g: Replicas.of(g, LocalLink(one)) for g, one in self.services.items()}
            keys, queries = self._keys("gateway"), self.projection.queries
            self.gateway = Gateway(self.settings, keys, games, queries, self.sequencer, lambda: "")
            await self.gateway.start()

        self.run(start())

    def stop_gateway(self):
        if self.gateway:
            self.run(self.gateway.stop())
        self.gateway = None

    def start_workers(self, copies=1, ready=True, sharing=False):
        """Without `sharing` the copies have one name, and so each does all of the work."""

        async def start():
            port = self.settings.port + sharing * len(self.workers)
            settings = self.settings.model_copy(update={"port": port})
            games = {game: Replicas.of(game, link) for game, link in self.links.items()}
            workers = Workers(settings, self._keys("workers"), self.log, games, self.queries)
            self.workers.append(workers)
            await workers.start()

        for _ in range(copies):
            self.run(start())
        eventually(lambda: not ready or not any(one.unready() for one in self.workers))
        return self

    def stop_workers(self):
        while self.workers:
            self.run(self.workers.pop().stop())

    def sql(self, work):
        with self.accounts.transaction(writes=True) as connection:
            return work(connection)

    def guest(self):
        session = ok(Caller(self.http, self.url).post("/v1/players", name="Guest"))
        return Caller(self.http, self.url, session["token"], session["playerId"])

    def host(self, *scopes):
        scopes = scopes or server_keys.HOST_SCOPES
        key_id, key = self.sql(lambda db: server_keys.make(db, "host", scopes))
        return Caller(self.http, self.url, key, key_id)

    def table(self, players=2, game="dice", **terms):
        guests = [self.guest() for _ in range(players)]
        return Table(guests, game, **{"seatCount": players, "options": {"dice": 1}, **terms})

    def history(self, match_id):
        """The bodies in the log itself."""
        entries = self.run(self.log.load(match_id))
        return [EntryBody.FromString(StoredEntry.FromString(one.data).body) for one in entries]

    def commands(self, match_id):
        return [body.command.WhichOneof("kind") for body in self.history(match_id)]

    def ending(self, match_id):
        """Waits for it, and gives its reason."""
        eventually(lambda: self.history(match_id)[-1].events[-1].lifecycle.HasField("match_ended"))
        return self.history(match_id)[-1].events[-1].lifecycle.match_ended.outcome.reason
