"""Starts and stops the work on each partition, as this copy's share of them changes."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from prometheus_client import Gauge

from kifu._accounts.tables import leases
from kifu._errors import SetupError
from kifu._eventstore import EventStore
from kifu._eventstore.new_games import pauses
from kifu._leases import Leases
from kifu._links.projection import Queries
from kifu._notices.reading import NoticeReader
from kifu._partitions import Partition, partitions_of
from kifu._runtime.tasks import Tasks
from kifu._sql import Database, DatabaseUnavailable
from kifu_workers.chores import repeat
from kifu_workers.partition_roster import PartitionRoster
from kifu_workers.roster import Roster
from kifu_workers.webhooks.collecting import Collector
from kifu_workers.webhooks.voidings import VoidingCollector

_LAG = Gauge(
    "kifu_workers_lag_entries", "Entries that the workers have yet to read.", ["game", "partition"]
)


class Sharing:
    def __init__(
        self,
        holder: str,
        rosters: Sequence[Roster],
        store: EventStore,
        queries: Queries,
        accounts: Database,
        on_deliveries: Callable[[], None],
    ) -> None:
        self.accounts_opened = asyncio.Event()
        """Until it is set, this copy serves every partition, and collects no notices."""
        self.trouble = ""
        self._leases = Leases(accounts, leases, holder)
        self._rosters = rosters
        self._store = store
        self._queries = queries
        self._accounts = accounts
        self._reader = NoticeReader(store)
        self._on_deliveries = on_deliveries
        self._work: dict[Partition, Tasks] = {}

    async def run(self) -> None:
        async with pauses(self._store) as pause:

            async def review() -> None:
                await self._review()
                await pause(self._leases.pause_seconds)

            await repeat(0, review)

    async def _review(self) -> None:
        try:
            count = await self._store.partition_count()
        except SetupError as error:
            self.trouble = str(error)
            return
        if self.accounts_opened.is_set() and not self._cut_off():
            with suppress(DatabaseUnavailable):
                await self._leases.renew([roster.game for roster in self._rosters])
        for roster in self._rosters:
            roster.partitions = partitions_of(roster.game, count)
            own = self._leases.own(roster.partitions)
            for partition in roster.served.keys() - own:
                await self._leave(roster, partition)
            for partition in own:
                if partition not in roster.served:
                    self._serve(roster, partition)

    def _cut_off(self) -> bool:
        """From the log. Such a copy lets its lease lapse."""
        served = [one for roster in self._rosters for one in roster.served.values()]
        return bool(served) and not any(one.progress.reachable for one in served)

    def _serve(self, roster: Roster, partition: Partition) -> None:
        one = PartitionRoster(partition, self._store, self._queries, roster.tell)
        roster.served[partition] = one
        _LAG.labels(partition.game, partition.number).set_function(lambda: one.progress.behind)
        tasks = self._work[partition] = Tasks()
        tasks.spawn(one.run())
        tasks.spawn(
            self._collect(Collector(one, self._reader, self._accounts, self._on_deliveries))
        )
        if partition.number == 0:
            game, on_news = partition.game, self._on_deliveries
            tasks.spawn(
                self._collect(VoidingCollector(game, self._reader, self._accounts, on_news))
            )

    async def _collect(self, collector: Collector | VoidingCollector) -> None:
        await self.accounts_opened.wait()
        await collector.run()

    async def _leave(self, roster: Roster, partition: Partition) -> None:
        await self._work[partition].stop()
        del self._work[partition]
        _LAG.remove(partition.game, partition.number)
        roster.served.pop(partition).forget_all()

    async def stop(self) -> None:
        """Call it once `run` has ended."""
        for roster in self._rosters:
            for partition in list(roster.served):
                await self._leave(roster, partition)
        if self.accounts_opened.is_set():
            with suppress(DatabaseUnavailable):
                await self._leases.give_up()
