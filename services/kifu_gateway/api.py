"""The one way into every operation: rate, permission, the work itself, and its metrics."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

import structlog
from prometheus_client import Counter, Histogram

from kifu._errors import Refusal, internal, not_allowed, unavailable
from kifu._sql import DatabaseUnavailable
from kifu_gateway.authentication.authenticator import Authenticator
from kifu_gateway.identity import Identity, spectator, unauthenticated
from kifu_gateway.limits import Limits
from kifu_gateway.routes import ROUTES, Route
from kifu_gateway.shares import Shares, Work

T = TypeVar("T")

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15)
_SECONDS = Histogram(
    "kifu_request_seconds", "Requests that succeeded.", ["method"], buckets=_BUCKETS
)
_FAILURES = Counter("kifu_request_failures", "Requests refused, by gRPC status.", ["code"])

# What a caller without a token may ask even where KIFU_SPECTATORS is signed_in.
_ALWAYS_OPEN = frozenset(
    {"ListGames", "GetGame", "ListKeys", "CreatePlayer", "GetLedger", "GetConsistency"}
)

log = structlog.get_logger()


class Api:
    def __init__(
        self,
        groups: Sequence[object],
        authenticator: Authenticator,
        limits: Limits,
        shares: Shares,
        *,
        strangers: bool,
    ) -> None:
        """Each route is served by the method of its name in one of the `groups`.

        `strangers` is whether a caller without a token may be a spectator.
        """
        self._strangers = strangers
        self._authenticator = authenticator
        self._limits = limits
        self.shares = shares
        self._operations: dict[Route, tuple[Callable[..., Awaitable[Any]], Histogram]] = {
            route: (getattr(group, route.operation), _SECONDS.labels(route.name))
            for group in groups
            for route in ROUTES.values()
            if hasattr(group, route.operation)
        }

    async def identify(self, authorization: str, address: str) -> Identity:
        """From an Authorization header's value. A bad token counts against its address."""
        if not authorization:
            return spectator(address)
        try:
            return (await self._authenticator.identify(authorization))._replace(address=address)
        except Exception:
            self._limits.spend(spectator(address))
            raise

    def admit(self, route: Route, who: Identity) -> None:
        """Comes before the request is parsed, so that a refused one costs little."""
        self._limits.spend(who)
        if account := self.shares.account(who, commands=route.is_command):
            account.check()
        if route.anyone and route.name not in _ALWAYS_OPEN:
            self.admit_spectator(who)
        if route.anyone or (route.players and who.player_id) or route.scopes & who.scopes:
            return
        wanted = ["a player's token"] if route.players else []
        wanted += [f"a server key with the scope `{scope}`" for scope in sorted(route.scopes)]
        message = f"This needs {' or '.join(wanted)}."
        raise not_allowed(message) if who.signed_in else unauthenticated("no_token", message)

    def admit_spectator(self, who: Identity) -> None:
        if not (self._strangers or who.signed_in):
            raise unauthenticated("no_token", "Only those who have signed in may look here.")

    def charged(self, route: Route, who: Identity, work: Work[T]) -> Work[T]:
        """Put it around all that an admitted request takes, from parsing it to encoding."""
        return self.shares.pay_for(who, work, commands=route.is_command)

    async def call(self, route: Route, who: Identity, request: Any) -> Any:
        operation, seconds = self._operations[route]
        began = time.perf_counter()
        if route.is_command or route.may_wait:
            response = await operation(who, request)
        else:
            response = await self.shares.in_turn(who, lambda: operation(who, request))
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
