"""The gateway's composition root: gives each part what it uses, starts them and stops them."""

import asyncio
import math
import time
from collections.abc import Mapping
from functools import partial

import structlog
from aiohttp import web
from prometheus_client import Gauge

from kifu._accounts import accounts_database
from kifu._accounts.heartbeats import Heartbeats
from kifu._accounts.opening import prepare_accounts
from kifu._keyring import KeyFile
from kifu._links.link import Link
from kifu._links.nudges import Nudges
from kifu._links.projection import Queries
from kifu._links.replicas import Replicas
from kifu._links.sequencer import Voider
from kifu._runtime.listening import Endpoint
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu._runtime.status import Unready, status_routes
from kifu._runtime.tasks import Tasks
from kifu._sql import Database, DatabaseUnavailable
from kifu_gateway.addresses import Proxies
from kifu_gateway.api import Api
from kifu_gateway.authentication.authenticator import Authenticator
from kifu_gateway.authentication.host_keys import HostKeys, Issuer
from kifu_gateway.authentication.host_tokens import HostTokens
from kifu_gateway.catalogue import Catalogue, KnownGame
from kifu_gateway.heartbeat import keep_beating
from kifu_gateway.invitations import Invitations
from kifu_gateway.limits import Limits, Quota, Rate
from kifu_gateway.live.hub import Hub
from kifu_gateway.live.session import SessionNeeds
from kifu_gateway.live.sessions import Sessions
from kifu_gateway.open_matches import OpenMatches
from kifu_gateway.openapi.document import openapi_route
from kifu_gateway.operations.commands import MatchCommands
from kifu_gateway.operations.creating import MatchCreation
from kifu_gateway.operations.documents import DocumentOperations
from kifu_gateway.operations.feed import FeedOperations
from kifu_gateway.operations.games import GameOperations
from kifu_gateway.operations.ledgers import LedgerOperations
from kifu_gateway.operations.lists import ListOperations
from kifu_gateway.operations.match_calls import MatchCalls
from kifu_gateway.operations.matchmaking import Matchmaking
from kifu_gateway.operations.players import PlayerOperations
from kifu_gateway.operations.reads import MatchReads
from kifu_gateway.operations.rematches import Rematches
from kifu_gateway.operations.webhooks import WebhookOperations
from kifu_gateway.pages import Pages
from kifu_gateway.shares import Shares
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.rest import rest_routes
from kifu_gateway.transports.rpc import public_server
from kifu_gateway.transports.web_server import WebServer
from kifu_gateway.transports.websocket import LiveEndpoint
from kifu_gateway.waiting import Waiting

_START_SECONDS = 30

_GAME_UP = Gauge("kifu_game_up", "Whether this gateway has a ready replica of a game.", ["game"])

log = structlog.get_logger()


class Gateway:
    def __init__(
        self,
        settings: Settings,
        keys: KeyFile,
        games: Mapping[str, Replicas],
        queries: Queries,
        sequencer: Voider,
        stopping: Unready,
    ) -> None:
        """Takes its ports at once. `stopping` says so once the process has been asked to stop."""
        self._tasks = tasks = Tasks()
        self._stopping = stopping
        self._waits_for_all_until = time.monotonic() + _START_SECONDS
        self._keys = keys
        self._accounts = accounts = accounts_database(settings.accounts_url)
        self._heartbeats = Heartbeats(accounts, settings.outage_seconds)
        self._games = catalogue = Catalogue(games, tasks)
        self._authenticator = authenticator = _authenticator(settings, keys, accounts, tasks)
        self._limits = limits = _limits(settings)
        self._shares = shares = Shares(settings.cpu_share if settings.rate_limit else 0, tasks)
        id_key, page_rows = keys.ring.id_key, settings.max_page_rows
        invitations, watches = Invitations(id_key), Quota(_cap(settings, "max_watches"), "watches")
        self._hub = hub = Hub(catalogue, invitations, watches, shares, tasks)
        self._waiting = waiting = Waiting(watches)
        for game in catalogue:
            game.replicas.on_push = hub.deliver
            game.replicas.on_change = partial(self._link_changed, game)
            _GAME_UP.labels(game.id).set_function(partial(_is_up, game))

        open_matches = OpenMatches(catalogue, _cap(settings, "max_open_matches"))
        calls = MatchCalls(catalogue, invitations, open_matches, accounts)
        anyone_rates = settings.rated_by == "anyone"
        self._nudges = nudges = Nudges(games)
        operations = [
            GameOperations(catalogue, queries),
            DocumentOperations(limits.bytes_parsed),
            PlayerOperations(
                accounts,
                authenticator,
                limits.guests,
                nudges,
                guests_allowed=settings.guests,
                max_name_characters=settings.max_name_characters,
            ),
            MatchCreation(
                calls, catalogue, open_matches, accounts, id_key, players_may_rate=anyone_rates
            ),
            MatchCommands(calls, catalogue, accounts),
            Rematches(
                calls,
                accounts,
                id_key,
                pairing_seconds=settings.pairing_seconds,
                may_be_rated=anyone_rates,
            ),
            MatchReads(calls, hub, waiting, shares, accounts, page_rows),
            ListOperations(queries, catalogue, accounts, page_rows),
            FeedOperations(queries, catalogue, accounts, waiting, page_rows),
            LedgerOperations(
                calls,
                catalogue,
                queries,
                sequencer,
                accounts,
                max_page_rows=page_rows,
                max_text_characters=settings.max_text_characters,
            ),
            Matchmaking(catalogue, queries, accounts, waiting, nudges, tasks, id_key),
            WebhookOperations(accounts, catalogue, nudges, id_key, page_rows),
        ]
        strangers = settings.spectators == "anyone"
        api = Api(operations, authenticator, limits, shares, strangers=strangers)
        proxies = Proxies(settings.trusted_proxies)

        self._sessions = sessions = Sessions()
        # More than one game's link takes, so that one stalled game leaves room for the others.
        max_requests = 4 * settings.max_pending_calls
        needs = SessionNeeds(api, authenticator, limits, hub, sessions.requests, max_requests)
        bounds = Bounds(
            settings.max_body_bytes,
            settings.max_depth,
            settings.max_backlog_bytes,
            settings.max_connections,
            settings.silence_seconds,
            settings.keep_alive_seconds or 6 * settings.silence_seconds,
        )
        pages = Pages(catalogue, settings.embed_origins)
        routes = [
            *rest_routes(api, catalogue, proxies, bounds),
            web.get("/v1/live", LiveEndpoint(needs, sessions, catalogue, proxies, bounds).handle),
            *status_routes(self.unready),
            openapi_route(catalogue),
            *pages.routes(),
        ]
        http = Endpoint(
            settings.host, settings.port, settings.public_tls_cert, settings.public_tls_key
        )
        self.web = WebServer(http, bounds, settings.cors_origins, routes, pages.missing)
        grpc = http._replace(port=settings.grpc_port)
        self.rpc = public_server(grpc, needs, sessions, catalogue, proxies, bounds)

    async def start(self) -> None:
        """Running matches need no accounts, so it starts even while those are down."""
        tasks = self._tasks
        self._authenticator.start()
        if not await self._open_accounts():
            tasks.spawn(self._keep_opening_accounts())
        await self._games.start()
        tasks.every(1, self._sessions.check)
        tasks.every(1, self.web.connections.drop_silent)
        tasks.every(10, self._limits.forget_idle)
        tasks.every(10, self._shares.forget_idle)
        await self.rpc.start()
        await self.web.start()

    async def _open_accounts(self) -> bool:
        try:
            await asyncio.to_thread(prepare_accounts, self._accounts, self._keys.ring)
        except DatabaseUnavailable as error:
            log.warning("database_unavailable", cause=str(error))
            return False
        await self._authenticator.fetch_revocations()
        self._tasks.every(1, self._authenticator.fetch_revocations)
        self._tasks.spawn(keep_beating(self._heartbeats, self._nudges, self.unready))
        return True

    async def _keep_opening_accounts(self) -> None:
        async for _ in attempts(first=0.2, longest=2):
            if await self._open_accounts():
                return

    def _link_changed(self, game: KnownGame, link: Link) -> None:
        game.meet(link)
        self._hub.routes_changed(game)

    def unready(self) -> str:
        """At first it waits for every game. Later, one game's outage must not take out the rest."""
        causes, games = self._games.unready(), len(list(self._games))
        if not causes:
            self._waits_for_all_until = 0
        elif len(causes) == games or time.monotonic() < self._waits_for_all_until:
            return self._stopping() or " ".join(causes)
        return self._stopping() or ("" if games else "No game is set in KIFU_GAMES.")

    async def stop(self) -> None:
        self.web.stop_listening()
        self._waiting.stop()
        await self._sessions.stop()
        await asyncio.gather(self.web.stop(), self.rpc.stop())
        await self._tasks.stop()
        self._accounts.close()


def host_issuer(settings: Settings) -> Issuer:
    return Issuer(
        settings.jwt_issuer,
        settings.jwt_audience,
        settings.jwt_audience_claim,
        settings.jwt_name_claim,
        settings.jwt_algorithms,
        settings.jwks_url,
        settings.jwt_public_key,
        settings.jwks_seconds,
    )


def _authenticator(
    settings: Settings, keys: KeyFile, accounts: Database, tasks: Tasks
) -> Authenticator:
    host = None
    if (issuer := host_issuer(settings)).configured:
        host_keys = HostKeys(issuer, tasks)
        host = HostTokens(host_keys, accounts, keys.ring.id_key, settings.max_name_characters)
    return Authenticator(
        keys,
        accounts,
        host,
        guest_token_seconds=settings.guest_token_seconds,
        host_token_seconds=settings.host_token_seconds,
    )


def _limits(settings: Settings) -> Limits:
    on, guests = bool(settings.rate_limit), settings.guests_per_minute
    return Limits(
        people=Rate(settings.rate_limit, settings.rate_burst, "requests"),
        server_keys=Rate(on * settings.key_rate_limit, settings.key_rate_limit, "requests"),
        guests=Rate(on * guests / 60, guests, "new guests from this address"),
        bytes_parsed=Rate(on * 32 * 1024, 3 * 1024 * 1024, "files to parse"),
        sockets=Quota(_cap(settings, "max_sockets"), "sockets"),
    )


def _cap(settings: Settings, name: str) -> float:
    """A limit on what one caller holds. With rates turned off, it holds only if it was set."""
    applies = settings.rate_limit or name in settings.model_fields_set
    return getattr(settings, name) if applies else math.inf


def _is_up(game: KnownGame) -> bool:
    return not game.replicas.unready()
