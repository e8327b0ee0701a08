"""Puts the gateway together, starts it and stops it."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import structlog
from aiohttp import web
from prometheus_client import Gauge

from kifu._accounts import accounts_database, heartbeats
from kifu._accounts.opening import prepare_accounts
from kifu._keyring import KeyFile
from kifu._links.link import Link
from kifu._links.projection import Queries
from kifu._links.replicas import Replicas
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu._runtime.status import Unready, status_routes
from kifu._runtime.tasks import Tasks
from kifu._sql import DatabaseUnavailable
from kifu._time import now_ms
from kifu_gateway.addresses import Proxies
from kifu_gateway.api import Api
from kifu_gateway.catalogue import Catalogue, KnownGame
from kifu_gateway.invitations import Invitations
from kifu_gateway.limits import Limits
from kifu_gateway.live.hub import Hub
from kifu_gateway.live.sessions import Sessions
from kifu_gateway.open_matches import OpenMatches
from kifu_gateway.openapi.document import openapi_route
from kifu_gateway.pages import page_routes
from kifu_gateway.parts import Parts
from kifu_gateway.sign_in import SignIn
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
        stopping: Unready,
    ) -> None:
        """Takes its ports at once. `stopping` says so once the process has been asked to stop."""
        self._tasks = tasks = Tasks()
        self._stopping = stopping
        self._waits_for_all_until = time.monotonic() + _START_SECONDS
        accounts, catalogue = accounts_database(settings), Catalogue(games, tasks)
        limits, invitations = Limits(settings), Invitations(keys.ring.id_key)
        self._parts = Parts(
            settings,
            keys,
            accounts,
            queries,
            catalogue,
            SignIn(settings, keys, accounts, tasks),
            limits,
            invitations,
            OpenMatches(catalogue, limits.open_matches),
            Hub(catalogue, invitations, limits.watches, tasks),
            Waiting(limits.watches),
        )
        for game in catalogue:
            game.replicas.on_push = self._parts.hub.deliver
            game.replicas.on_change = partial(self._link_changed, game)
            _GAME_UP.labels(game.id).set_function(partial(_is_up, game))
        api, proxies = Api(self._parts), Proxies(settings.trusted_proxies)
        self._sessions = Sessions()
        routes = [
            *rest_routes(api, proxies),
            web.get("/v1/live", LiveEndpoint(api, self._sessions, proxies).handle),
            *status_routes(self.unready),
            openapi_route(catalogue),
            *page_routes(settings, catalogue),
        ]
        self.web = WebServer(settings, routes)
        self.rpc = public_server(api, self._sessions, proxies)

    async def start(self) -> None:
        """Running matches need no accounts, so it starts even while those are down."""
        parts, tasks = self._parts, self._tasks
        parts.sign_in.start()
        if not await self._open_accounts():
            tasks.spawn(self._keep_opening_accounts())
        await parts.games.start()
        tasks.every(1, self._sessions.check)
        tasks.every(1, self.web.connections.drop_silent)
        tasks.every(10, parts.limits.forget_idle)
        await self.rpc.start()
        await self.web.start()

    async def _open_accounts(self) -> bool:
        parts = self._parts
        try:
            await asyncio.to_thread(prepare_accounts, parts.accounts, parts.keys.ring)
        except DatabaseUnavailable as error:
            log.warning("database_unavailable", cause=str(error))
            return False
        await parts.sign_in.fetch_revocations()
        self._tasks.every(1, parts.sign_in.fetch_revocations)
        self._tasks.every(heartbeats.pause_seconds(parts.settings), self._beat)
        return True

    async def _beat(self) -> None:
        """While no gateway is ready nobody can move, so clocks run only as far as this says."""
        if not self.unready():
            with suppress(DatabaseUnavailable):
                await self._parts.accounts.write(partial(heartbeats.gateway_beat, time_ms=now_ms()))

    async def _keep_opening_accounts(self) -> None:
        async for _ in attempts(first=0.2, longest=2):
            if await self._open_accounts():
                return

    def _link_changed(self, game: KnownGame, link: Link) -> None:
        game.meet(link)
        self._parts.hub.routes_changed(game)

    def unready(self) -> str:
        """At first it waits for every game. Later, one game's outage must not take out the rest."""
        causes, games = self._parts.games.unready(), len(list(self._parts.games))
        if not causes:
            self._waits_for_all_until = 0
        elif len(causes) == games or time.monotonic() < self._waits_for_all_until:
            return self._stopping() or " ".join(causes)
        return self._stopping() or ("" if games else "No game is set in KIFU_GAMES.")

    async def stop(self) -> None:
        self.web.stop_listening()
        self._parts.waiting.stop()
        await self._sessions.stop()
        await asyncio.gather(self.web.stop(), self.rpc.stop())
        await self._tasks.stop()
        self._parts.accounts.close()


def _is_up(game: KnownGame) -> bool:
    return not game.replicas.unready()
