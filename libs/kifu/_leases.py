"""How the copies of a service share partitions: each holds a lease in SQL, and renews it.

Every copy works out the same shares from the same leases. For a moment two can serve one
partition, so whatever a holder writes must be conditional on what it has read.
"""

import asyncio
import time
from collections.abc import Awaitable, Collection, Sequence

from sqlalchemy import BigInteger, Column, Connection, MetaData, Table, Text, select

from kifu._partitions import Partition, share_out
from kifu._sql import Database, DatabaseUnavailable, upsert

_RENEW_SECONDS = 1.0
# A lease lapses when another copy has seen it unchanged this often. So no clocks are compared, and
# an outage of the database ends none.
_ROUNDS = 3
_PATIENCE_SECONDS = 3


def lease_table(name: str, metadata: MetaData) -> Table:
    return Table(
        name,
        metadata,
        Column("holder", Text, primary_key=True),
        # With spaces between them.
        Column("games", Text, nullable=False),
        Column("renewals", BigInteger, nullable=False),
    )


class Leases:
    def __init__(self, database: Database, table: Table, holder: str) -> None:
        """A copy that starts again as the same `holder` has its partitions back at once."""
        self._database = database
        self._table = table
        self._holder = holder
        self._all = select(table)
        self._others: dict[str, list[str]] = {}
        """The games of each."""
        self._seen: dict[str, tuple[int, int]] = {}
        """The renewals of each, and for how many rounds they have been the same."""
        self._round_began = 0.0
        self._failures = 0
        self._shares: dict[tuple[Partition, ...], list[Partition]] = {}

    @property
    def alone(self) -> bool:
        """As far as the last `renew` found."""
        return not (self._others or self._failures)

    @property
    def pause_seconds(self) -> float:
        """Until the next `renew`. A lone copy need only notice a newcomer before it would lapse."""
        return _RENEW_SECONDS * (_ROUNDS - 0.5 if self.alone else 1)

    def own(self, partitions: Sequence[Partition]) -> list[Partition]:
        """This copy's share of all of one game's partitions."""
        if not (partitions and self._others):
            return list(partitions)
        if (key := tuple(partitions)) not in self._shares:
            rivals = [one for one, games in self._others.items() if key[0].game in games]
            holders = share_out([str(one) for one in key], [self._holder, *rivals])
            self._shares[key] = [one for one in key if holders[str(one)] == self._holder]
        return self._shares[key]

    async def renew(self, games: Collection[str]) -> None:
        """A copy that keeps failing to goes on as if it were alone."""
        try:
            await _in_time(self._renew(" ".join(sorted(games))))
            self._failures = 0
        except DatabaseUnavailable:
            self._failures += 1
            if self._failures >= _ROUNDS:
                self._others = {}
            raise

    async def _renew(self, games: str) -> None:
        table, holder = self._table, self._holder

        def read(connection: Connection) -> dict[str, tuple[str, int]]:
            return {row[0]: (row[1], row[2]) for row in connection.execute(self._all)}

        def write(connection: Connection) -> None:
            lease = upsert(connection, table).values(holder=holder, games=games, renewals=0)
            changes = {"games": games, "renewals": table.c.renewals + 1}
            connection.execute(lease.on_conflict_do_update(index_elements=["holder"], set_=changes))

        leases = await self._database.read(read)
        own = leases.pop(holder, None)
        # A copy that is alone has nobody to show that it lives, and writes nothing.
        if leases or own is None or own[0] != games:
            await self._database.write(write)
        before, self._seen = self._seen, {}
        now = time.monotonic()
        # News can prompt a renewal at any time. One that comes early is not another round.
        if new_round := now - self._round_began >= 0.9 * _RENEW_SECONDS:
            self._round_began = now
        for other, (_, renewals) in list(leases.items()):
            had, rounds = before.get(other, (None, 0))
            self._seen[other] = renewals, (rounds := rounds + new_round if had == renewals else 0)
            if rounds >= _ROUNDS:
                await self._end(other, renewals=renewals)
                del leases[other], self._seen[other]
        if (others := {other: lease[0].split() for other, lease in leases.items()}) != self._others:
            self._others, self._shares = others, {}

    async def give_up(self) -> None:
        """The others take over within a round."""
        await _in_time(self._end(self._holder))

    async def _end(self, holder: str, **unchanged: int) -> None:
        ending = self._table.delete().filter_by(holder=holder, **unchanged)
        await self._database.write(lambda connection: connection.execute(ending))


async def _in_time(work: Awaitable[None]) -> None:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await work
    except TimeoutError:
        raise DatabaseUnavailable("The database of the leases does not answer.") from None
