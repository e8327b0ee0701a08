"""/healthz, /readyz and /metrics, which every process answers alike."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from kifu._runtime.listening import Endpoint, listen
from kifu._runtime.tls import server_tls

Unready = Callable[[], str]
"""Says why a part can't do its job, or gives "" if it can."""


def status_routes(unready: Unready) -> list[web.RouteDef]:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        why = unready()
        return web.Response(text=f"{why or 'ready'}\n", status=503 if why else 200)

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/healthz", healthz), web.get("/readyz", readyz), web.get("/metrics", metrics)]


@asynccontextmanager
async def status_server(endpoint: Endpoint, unready: Unready) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(status_routes(unready))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        tls = server_tls(endpoint)
        await web.SockSite(runner, listen(endpoint.host, endpoint.port), ssl_context=tls).start()
        yield
    finally:
        await runner.cleanup()
