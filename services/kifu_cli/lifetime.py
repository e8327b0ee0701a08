"""A server process's life: start its parts, serve until a signal comes, stop them in reverse."""

import asyncio
import resource
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

import structlog

from kifu._runtime.logs import configure_logs
from kifu._runtime.rpc import RpcServer
from kifu._runtime.settings import Settings
from kifu._runtime.status import Unready
from kifu._runtime.tasks import Tasks
from kifu._runtime.tracing import start_tracing, stop_tracing
from kifu_cli.garbage import collect_garbage

log = structlog.get_logger()


class Process:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stack = AsyncExitStack()
        self.tasks = Tasks()
        self._stop = asyncio.Event()
        self._health: list[tuple[RpcServer, Unready]] = []

    def stopping(self) -> str:
        return "It is stopping." if self._stop.is_set() else ""

    def report_health(self, server: RpcServer, unready: Unready) -> None:
        self._health.append((server, unready))

    async def _update_health(self) -> None:
        for server, unready in self._health:
            await server.set_serving(not (self.stopping() or unready()))

    async def live(self, start: Callable[["Process"], Awaitable[None]]) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN or number != signal.SIGHUP:
                loop.add_signal_handler(number, self._stop.set)
        async with self.stack:
            starting = asyncio.ensure_future(start(self))
            stopped = asyncio.ensure_future(self._stop.wait())
            await asyncio.wait([starting, stopped], return_when=asyncio.FIRST_COMPLETED)
            if not starting.done():
                starting.cancel()
                await asyncio.wait([starting])
                return
            starting.result()
            collect_garbage(self.tasks)
            await self._update_health()
            self.tasks.every(1, self._update_health)
            await stopped
            log.info("stopping")
            await self.tasks.stop()
            await self._update_health()
            await asyncio.sleep(self.settings.drain_seconds)


def run_process(
    settings: Settings, service: str, start: Callable[[Process], Awaitable[None]]
) -> None:
    configure_logs(service, settings.log_level, settings.log_format)
    start_tracing(service, settings.otlp_endpoint, settings.trace_ratio)
    _allow_many_sockets()
    try:
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(Process(settings).live(start))
    finally:
        stop_tracing()


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
