"""The gateway's HTTP port."""

import asyncio
import logging
from collections.abc import Callable, Iterable

from aiohttp import web
from aiohttp.typedefs import Handler

from kifu._errors import Code, Refusal
from kifu._runtime.listening import Endpoint, listen
from kifu._runtime.tls import server_tls
from kifu_gateway.api import refusal_for
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.connections import Connections
from kifu_gateway.transports.rest import error_response

# aiohttp logs a request that it can't parse with the offending line, which may hold a token.
_QUIET = logging.Logger("kifu.http", logging.CRITICAL)


class WebServer:
    def __init__(
        self,
        endpoint: Endpoint,
        bounds: Bounds,
        cors_origins: Iterable[str],
        routes: Iterable[web.AbstractRouteDef],
        missing_page: Callable[[web.Request], web.Response | None],
    ) -> None:
        self._missing_page = missing_page
        self.connections = Connections(bounds)
        self._origins = frozenset(origin.rstrip("/") for origin in cors_origins)
        self._tls = server_tls(endpoint)
        self._socket = listen(endpoint.host, endpoint.port)
        self.port: int = self._socket.getsockname()[1]
        self._silence_seconds = bounds.silence_seconds
        self._server: asyncio.Server | None = None

        @web.middleware
        async def around(request: web.Request, handler: Handler) -> web.StreamResponse:
            with self.connections.serving(request):
                response = await self._respond(request, handler)
            if not response.prepared:
                response.headers["X-Content-Type-Options"] = "nosniff"
                if self._origins:
                    self._allow_origin(request, response)
            return response

        app = web.Application(middlewares=[around], client_max_size=bounds.max_body_bytes)
        app.add_routes(routes)
        self._runner = web.AppRunner(
            app,
            access_log=None,
            logger=_QUIET,
            auto_decompress=False,
            shutdown_timeout=3,
            lingering_time=2,
            # Idle connections are ended by `Connections`.
            keepalive_timeout=2 * bounds.keep_alive_seconds,
            max_field_size=16384,
        )

    async def start(self) -> None:
        await self._runner.setup()
        protocol = self._runner.server
        assert protocol is not None
        self._server = await asyncio.get_running_loop().create_server(
            lambda: self.connections.guard(protocol()),
            sock=self._socket,
            backlog=2048,
            ssl=self._tls,
            ssl_handshake_timeout=self._silence_seconds if self._tls else None,
        )

    def stop_listening(self) -> None:
        if self._server:
            self._server.close()
        else:
            self._socket.close()

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _respond(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPNotFound:
            if (page := self._missing_page(request)) is not None:
                return page
            message = "There is no such route. /openapi.json lists them."
            return error_response(request, Refusal(Code.NOT_FOUND, "no_such_route", message))
        except web.HTTPMethodNotAllowed as error:
            allowed = ", ".join(sorted(error.allowed_methods))
            if self._origins and request.method == "OPTIONS" and "Origin" in request.headers:
                return _preflight(allowed)
            refusal = Refusal(Code.UNIMPLEMENTED, "wrong_method", f"This route takes {allowed}.")
            response = error_response(request, refusal)
            response.headers["Allow"] = allowed
            return response
        except Exception as error:
            return error_response(request, refusal_for(error))

    def _allow_origin(self, request: web.Request, response: web.StreamResponse) -> None:
        origin = request.headers.get("Origin", "")
        response.headers.add("Vary", "Origin")
        if origin in self._origins or "*" in self._origins:
            allowed = origin if origin in self._origins else "*"
            response.headers["Access-Control-Allow-Origin"] = allowed
            response.headers["Access-Control-Expose-Headers"] = "Retry-After, ETag"


def _preflight(methods: str) -> web.Response:
    headers = {
        "Access-Control-Allow-Methods": methods,
        "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match",
        "Access-Control-Max-Age": "600",
    }
    return web.Response(status=204, headers=headers)
