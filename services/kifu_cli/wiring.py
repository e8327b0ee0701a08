"""The one place where the parts are joined: all in one process, or each by itself."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import structlog
from google.protobuf.descriptor import ServiceDescriptor

from kifu._eventstore import EventStore
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.opening import open_event_store
from kifu._game_service.server import GAME_SERVICE, GameServicer
from kifu._game_service.service import GameService
from kifu._games import installed_games, load_game
from kifu._keyring import ARCHIVER, GAME_PREFIX, SEQUENCER, KeyFile, service_of
from kifu._links.local import LocalLink
from kifu._links.projection import PROJECTION_SERVICE, Queries
from kifu._links.remote import RemoteLink
from kifu._links.replicas import Replicas
from kifu._links.sequencer import SEQUENCER_SERVICE, Voider
from kifu._links.unary import RemoteService
from kifu._runtime.discovery import lone_and_local
from kifu._runtime.listening import Endpoint
from kifu._runtime.rpc import RpcServer, internal_server
from kifu._runtime.status import Unready, status_server
from kifu.rules import Game
from kifu_cli.lifetime import Process

if TYPE_CHECKING:
    from kifu_gateway.gateway import Gateway
    from kifu_projection import Projection
    from kifu_sequencer import Sequencer
    from kifu_workers.archiving import ArchiveWorker
    from kifu_workers.workers import Workers

PLATFORM_SERVICES = ("gateway", "projection", "workers", SEQUENCER, ARCHIVER)
_CATCH_UP_SECONDS = 5

log = structlog.get_logger()


async def start_everything(process: Process) -> "Gateway":
    """The other services are called directly, with no gRPC in between."""
    settings = process.settings
    keys = _keys(process, "gateway")
    store = await _event_store(process, KeyFile(settings.key_path, "whole"))
    games = _remote_games(process, keys)
    for game in installed_games().values():
        if game.id not in games:
            service = await _game(process, game, store)
            games[game.id] = Replicas.of(game.id, LocalLink(service))
    # On NATS, the ledgers take a login of their own.
    own = await _event_store(process, _keys(process, SEQUENCER)) if settings.nats_url else store
    sequencer = await _sequencer(process, own)
    await sequencer.catch_up(_CATCH_UP_SECONDS)
    projection = await _projection(process, store)
    await _workers(process, store, games, projection.queries)
    if settings.archive_url:
        own = await _event_store(process, _keys(process, ARCHIVER)) if settings.nats_url else store
        _archiver(process, own)
    await projection.catch_up(_CATCH_UP_SECONDS)
    return await _gateway(process, keys, games, projection.queries, sequencer)


async def start_service(process: Process, name: str) -> None:
    """`name` is one of the platform's services, or a game's id, with or without `game.`."""
    game = None if name in PLATFORM_SERVICES else load_game(name.removeprefix(GAME_PREFIX))
    settings, keys = process.settings, _keys(process, service_of(game.id) if game else name)
    credential = keys.ring.service_credential
    if name == "gateway":
        games, queries = _remote_games(process, keys), await _remote_queries(process, keys)
        voider = await _remote(process, keys, SEQUENCER_SERVICE, settings.sequencer)
        gateway = await _gateway(process, keys, games, queries, voider)
        log.info("serving", port=gateway.web.port, grpc_port=gateway.rpc.port)
        return
    store = await _event_store(process, keys)
    http = Endpoint(settings.host, settings.port, settings.tls_cert, settings.tls_key)
    grpc = http._replace(port=settings.grpc_port)
    if game:
        service = await _game(process, game, store)
        servicer, unready = GameServicer(service), service.unready
        await _serve(process, internal_server(grpc, GAME_SERVICE, servicer, credential), unready)
        process.stack.push_async_callback(servicer.drain)
    elif name == "projection":
        projection = await _projection(process, store)
        unready = projection.unready
        server = internal_server(grpc, PROJECTION_SERVICE, projection.queries, credential)
        await _serve(process, server, unready)
    elif name == SEQUENCER:
        sequencer = await _sequencer(process, store)
        unready = sequencer.unready
        server = internal_server(grpc, SEQUENCER_SERVICE, sequencer, credential)
        await _serve(process, server, unready)
    elif name == ARCHIVER:
        unready = _archiver(process, store).unready
    else:
        games, queries = _remote_games(process, keys), await _remote_queries(process, keys)
        unready = (await _workers(process, store, games, queries)).unready
    status = status_server(http, lambda: process.stopping() or unready())
    await process.stack.enter_async_context(status)


def _keys(process: Process, service: str) -> KeyFile:
    return KeyFile(process.settings.key_path, service)


async def _event_store(process: Process, keys: KeyFile) -> TieredEventStore:
    store = await open_event_store(process.settings, keys.ring)
    process.stack.push_async_callback(store.close)
    return store


async def _game(process: Process, game: Game, store: EventStore) -> GameService:
    service = GameService(game, store, _keys(process, service_of(game.id)), process.settings)
    process.stack.push_async_callback(service.stop)
    await service.start()
    return service


async def _projection(process: Process, store: EventStore) -> "Projection":
    from kifu_projection import Projection

    projection = Projection(process.settings, store)
    process.stack.push_async_callback(projection.stop)
    await projection.start()
    return projection


async def _sequencer(process: Process, store: EventStore) -> "Sequencer":
    from kifu_sequencer import Sequencer

    sequencer = Sequencer(store, _keys(process, SEQUENCER))
    process.stack.push_async_callback(sequencer.stop)
    await sequencer.start()
    return sequencer


def _archiver(process: Process, store: TieredEventStore) -> "ArchiveWorker":
    from kifu_workers.archiving import ArchiveWorker

    worker = ArchiveWorker(store, process.settings.archive_after_seconds)
    process.stack.push_async_callback(worker.stop)
    worker.start()
    return worker


async def _workers(
    process: Process, store: EventStore, games: Mapping[str, Replicas], queries: Queries
) -> "Workers":
    from kifu_workers.workers import Workers

    workers = Workers(process.settings, _keys(process, "workers"), store, games, queries)
    process.stack.push_async_callback(workers.stop)
    await workers.start()
    return workers


async def _gateway(
    process: Process, keys: KeyFile, games: Mapping[str, Replicas], queries: Queries, voider: Voider
) -> "Gateway":
    from kifu_gateway.gateway import Gateway

    gateway = Gateway(process.settings, keys, games, queries, voider, process.stopping)
    process.stack.push_async_callback(gateway.stop)
    await gateway.start()
    process.report_health(gateway.rpc, gateway.unready)
    return gateway


async def _serve(process: Process, server: RpcServer, unready: Unready) -> None:
    process.stack.push_async_callback(server.stop)
    await server.start()
    process.report_health(server, unready)
    await server.set_serving(not unready())
    log.info("serving", port=process.settings.port, grpc_port=server.port)


def _remote_games(process: Process, keys: KeyFile) -> dict[str, Replicas]:
    settings = process.settings
    connect = partial(
        RemoteLink,
        credential=keys.ring.service_credential,
        tls_ca=settings.tls_ca,
        max_pending_calls=settings.max_pending_calls,
        log_seconds=settings.log_seconds,
    )
    games = {}
    for game, sources in settings.games.items():
        games[game] = Replicas.found_at(
            game, sources, partial(connect, lone=lone_and_local(sources))
        )
        process.stack.push_async_callback(games[game].close)
    return games


async def _remote_queries(process: Process, keys: KeyFile) -> Queries:
    queries: Queries = await _remote(process, keys, PROJECTION_SERVICE, process.settings.projection)
    return queries


async def _remote(
    process: Process, keys: KeyFile, service: ServiceDescriptor, sources: Sequence[str]
) -> Any:
    remote = RemoteService(service, sources, keys.ring.service_credential, process.settings.tls_ca)
    process.stack.push_async_callback(remote.close)
    await remote.start()
    return remote
