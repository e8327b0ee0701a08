"""Stores when each game was last playable, and tells its timekeeper what the store then says."""

import asyncio
from collections.abc import Sequence
from functools import partial

import structlog
from prometheus_client import Counter
from sqlalchemy import Connection

from kifu._accounts import heartbeats
from kifu._accounts.heartbeats import Beat, Outage
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu._sql import Database
from kifu_workers.clocks.timekeeper import Timekeeper

_OUTAGES = Counter("kifu_outages", "Outages that were found here, counted once for each game.")

log = structlog.get_logger()


class Heartbeat:
    def __init__(
        self, keepers: Sequence[Timekeeper], accounts: Database, settings: Settings
    ) -> None:
        self.pause_seconds = heartbeats.pause_seconds(settings)
        self._keepers = {keeper.game: keeper for keeper in keepers}
        self._accounts = accounts
        self._gap_ms = int(settings.outage_seconds * 1000)
        self._probes: dict[str, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    async def beat(self) -> None:
        # A game whose service hangs must not stop the other games' clocks.
        for game, keeper in self._keepers.items():
            if game not in self._probes or self._probes[game].done():
                self._probes[game] = self._tasks.spawn(keeper.probe())
        await self._tasks.finish(self.pause_seconds)
        playable = {g: k.playable_ms for g, k in self._keepers.items() if k.playable_ms}
        known = {game: keeper.last_outage_end_ms for game, keeper in self._keepers.items()}
        for game, beat, outages in await self._accounts.write(
            partial(self._store, playable, known)
        ):
            if beat.found:
                _OUTAGES.inc()
                log.warning(
                    "outage", game=game, seconds=(beat.beat_ms - beat.found.start_ms) / 1000
                )
            self._keepers[game].advance(beat.beat_ms, outages)

    def _store(
        self, playable: dict[str, int], known: dict[str, int], connection: Connection
    ) -> list[tuple[str, Beat, list[Outage] | None]]:
        stored = []
        for game, beat in heartbeats.beat(connection, playable, self._gap_ms).items():
            is_new = beat.last_outage_end_ms != known[game]
            stored.append((game, beat, heartbeats.outages_of(connection, game) if is_new else None))
        return stored

    async def stop(self) -> None:
        await self._tasks.stop()
