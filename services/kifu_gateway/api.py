"""The one way into every operation: rate, permission, the work itself, and its metrics."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from prometheus_client import Counter

from kifu._errors import Refusal, internal, not_allowed, unavailable
from kifu._runtime.metrics import Latencies, Timings
from kifu._sql import DatabaseUnavailable
from kifu_gateway.identity import Identity, spectator, unauthenticated
from kifu_gateway.operations.commands import MatchCommands
from kifu_gateway.operations.creating import MatchCreation
from kifu_gateway.operations.games import GameOperations
from kifu_gateway.operations.lists import ListOperations
from kifu_gateway.operations.matchmaking import Matchmaking
from kifu_gateway.operations.players import PlayerOperations
from kifu_gateway.operations.reads import MatchReads
from kifu_gateway.operations.webhooks import WebhookOperations
from kifu_gateway.parts import Parts
from kifu_gateway.routes import ROUTES, Route

_GROUPS = (
    GameOperations,
    PlayerOperations,
    MatchCreation,
    MatchCommands,
    MatchReads,
    ListOperations,
    Matchmaking,
    WebhookOperations,
)

_SECONDS = Latencies("kifu_request_seconds", "Requests that succeeded.", "method")
_FAILURES = Counter("kifu_request_failures", "Requests refused, by gRPC status.", ["code"])

log = structlog.get_logger()


class Api:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._operations: dict[Route, tuple[Callable[..., Awaitable[Any]], Timings]] = {
            route: (getattr(group, route.operation), _SECONDS.of[route.name])
            for group in [kind(parts) for kind in _GROUPS]
            for route in ROUTES.values()
            if hasattr(group, route.operation)
        }

    async def identify(self, authorization: str, address: str) -> Identity:
        """From an Authorization header's value. A bad token counts against its address."""
        if not authorization:
            return spectator(address)
        scheme, _, token = authorization.partition(" ")
        try:
            if scheme.lower() != "bearer":
                raise unauthenticated("bad_token", "Sign in with `Authorization: Bearer TOKEN`.")
            return (await self.parts.sign_in.identify(token.strip()))._replace(address=address)
        except Exception:
            self.parts.limits.spend(spectator(address))
            raise

    def admit(self, route: Route, who: Identity) -> None:
        """Comes before the request is parsed, so that a refused one costs little."""
        self.parts.limits.spend(who)
        if route.anyone or (route.players and who.player_id) or route.scopes & who.scopes:
            return
        wanted = ["a player's token"] if route.players else []
        wanted += [f"a server key with the scope `{scope}`" for scope in sorted(route.scopes)]
        message = f"This needs {' or '.join(wanted)}."
        raise not_allowed(message) if who.signed_in else unauthenticated("no_token", message)

    async def call(self, route: Route, who: Identity, request: Any) -> Any:
        operation, seconds = self._operations[route]
        began = time.perf_counter()
        response = await operation(who, request)
        seconds.observe(time.perf_counter() - began)
        return response


def refusal_for(error: Exception) -> Refusal:
    """What a caller is told of any failure. Each transport calls this once for it."""
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, DatabaseUnavailable):
        log.warning("database_unavailable", cause=str(error))
        refusal = unavailable("The accounts can't be reached.")
    else:
        log.error("request_failed", exc_info=error)
        refusal = internal()
    _FAILURES.labels(refusal.code.name).inc()
    return refusal
