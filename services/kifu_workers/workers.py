"""Puts the workers together, starts them and stops them."""

from collections.abc import Mapping

from prometheus_client import Gauge

from kifu._games import installed_games
from kifu._keyring import KeyFile
from kifu._links.projection import Queries
from kifu._links.replicas import Replicas
from kifu._log import Log
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu_workers.bots.playing import Bots
from kifu_workers.roster import Roster

_LAG = Gauge("kifu_workers_lag_entries", "Entries that the workers have yet to read.", ["game"])


class Workers:
    def __init__(
        self,
        settings: Settings,
        keys: KeyFile,
        entries: Log,
        games: Mapping[str, Replicas],
        queries: Queries,
    ) -> None:
        self._tasks = Tasks()
        self._rosters = [Roster(game, entries, queries, settings) for game in games]
        installed = installed_games()
        self._bots = [
            Bots(roster, games[roster.game], installed.get(roster.game), settings)
            for roster in self._rosters
        ]

    async def start(self) -> None:
        for roster in self._rosters:
            self._tasks.spawn(roster.run())

    def unready(self) -> str:
        return " ".join(filter(None, (roster.unready() for roster in self._rosters)))

    async def stop(self) -> None:
        await self._tasks.stop()
        for bots in self._bots:
            await bots.stop()
