"""Probes each game, records its heartbeat, and tells its timekeeper of any outage."""

import asyncio
from collections.abc import Sequence

import structlog
from prometheus_client import Counter, Gauge

from kifu._accounts.heartbeats import Heartbeats
from kifu._links.nudges import Nudges
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu._runtime.wakeup import Wakeup
from kifu._time import now_ms
from kifu.v1.game_service_pb2 import Nudge
from kifu_workers.clocks.timekeeper import Timekeeper

_OUTAGES = Counter("kifu_outages", "Outages that were found here, counted once for each game.")

Gauge(
    "kifu_clock_offset_seconds", "How far the system's clock has been stepped since the start."
).set_function(lambda: (now_ms() - steady_ms()) / 1000)

log = structlog.get_logger()


class Heartbeat:
    def __init__(
        self, keepers: Sequence[Timekeeper], heartbeats: Heartbeats, nudges: Nudges
    ) -> None:
        self._nudges = nudges
        self._news = Wakeup()
        for keeper in keepers:
            keeper.on_clock = self._news.wake
        self._keepers = {keeper.game: keeper for keeper in keepers}
        self._heartbeats = heartbeats
        self._probes: dict[str, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    async def beat(self) -> None:
        # A game whose service hangs must not stop the other games' clocks.
        for game, keeper in self._keepers.items():
            if game not in self._probes or self._probes[game].done():
                self._probes[game] = self._tasks.spawn(keeper.probe())
        await self._tasks.finish(self._heartbeats.pause_seconds)
        playable = {g: k.playable_ms for g, k in self._keepers.items() if k.playable_ms}
        known = {game: keeper.last_outage_end_ms for game, keeper in self._keepers.items()}
        for game, beat, outages in await self._heartbeats.record_games(playable, known):
            if beat.found:
                _OUTAGES.inc()
                log.warning(
                    "outage", game=game, seconds=(beat.beat_ms - beat.found.start_ms) / 1000
                )
            self._keepers[game].advance(beat.beat_ms, outages)

    async def pause(self) -> None:
        """Until the next beat is due. While clocks run, the gateways beat in between."""
        if any(keeper.is_timing for keeper in self._keepers.values()):
            await asyncio.sleep(half := self._heartbeats.pause_seconds / 2)
            self._nudges.send(Nudge.TOPIC_CLOCKS)
            await asyncio.sleep(half)
        else:
            await self._news.wait(self._heartbeats.idle_pause_seconds)

    async def stop(self) -> None:
        await self._tasks.stop()
