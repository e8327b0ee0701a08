"""One copy of the projection: a follower for each partition and ledger it holds, and queries."""

import asyncio
from contextlib import suppress

import structlog
from sqlalchemy import Connection, exc

from kifu._errors import SetupError
from kifu._eventstore import EventStore, Partition, StoreUnavailable
from kifu._eventstore.contract import LEDGER, LOG
from kifu._eventstore.new_games import pauses
from kifu._leases import Leases
from kifu._partitions import partitions_of
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu._sql import DatabaseUnavailable
from kifu_projection.follower import Follower
from kifu_projection.generations import Checkpoint, check_count, live_checkpoints
from kifu_projection.queries import Queries
from kifu_projection.sources import sources_of
from kifu_projection.storage import migrate, open_database
from kifu_projection.tables import leases

_RETRY_SECONDS = 1
_SILENCE_SECONDS = 3
# A lone copy looks for others this many times for each whole survey.
_ROUNDS_ALONE = 3
_NOT_STARTED = "The projection has not started."

logger = structlog.get_logger()


class Projection:
    def __init__(self, settings: Settings, store: EventStore) -> None:
        self._store = store
        self._database = open_database(settings.projection_url)
        self.queries = Queries(self._database, store, settings.max_page_rows)
        self._leases = Leases(self._database, leases, settings.lease_holder)
        self._followers: dict[tuple[EventStore, Partition], Follower] = {}
        """By source and partition."""
        self._games: set[str] = set()
        self._migrated = self._surveyed = False
        self._trouble = _NOT_STARTED
        self._watching: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Returns even if the database is down, and keeps trying it. Raises `SetupError`."""
        try:
            await self._migrate()
        except DatabaseUnavailable as error:
            self._set_trouble(str(error))
        self._watching = asyncio.create_task(self._watch())

    async def catch_up(self, seconds: float) -> None:
        """Wait for what the logs and ledgers held at the start, but not for trouble to pass."""
        async for _ in attempts(seconds, first=0.005, longest=0.05):
            busy = any(follower.catching_up for follower in self._followers.values())
            if self._trouble != _NOT_STARTED and (self._trouble or not busy):
                return

    async def stop(self) -> None:
        """The log stays open: it is the caller's."""
        if self._watching:
            self._watching.cancel()
            await asyncio.wait([self._watching])
        await asyncio.gather(*(follower.stop() for follower in self._followers.values()))
        self._followers.clear()
        if self._migrated:
            self._migrated = False
            with suppress(DatabaseUnavailable, exc.DatabaseError):
                await self._leases.give_up()
        self._database.close()
        self._trouble = "The projection has stopped."

    def unready(self) -> str:
        """Why the read models can't be trusted to be current, or nothing if they can."""
        reasons = (follower.unready() for follower in self._followers.values())
        return self._trouble or next(filter(None, reasons), "")

    async def _migrate(self) -> None:
        if not self._migrated:
            await asyncio.to_thread(migrate, self._database)
            self._migrated = True

    async def _watch(self) -> None:
        async with pauses(self._store) as pause:
            while True:
                await self._try_survey()
                for left in reversed(range(_ROUNDS_ALONE)):
                    seconds = self._leases.pause_seconds
                    news = await pause(min(seconds, _RETRY_SECONDS) if self._trouble else seconds)
                    if news or self._trouble or not left or not await self._still_alone():
                        break

    async def _still_alone(self) -> bool:
        with suppress(DatabaseUnavailable, exc.DatabaseError):
            if self._leases.alone:
                await self._leases.renew(self._games)
                return self._leases.alone
        return False

    async def _try_survey(self) -> None:
        silence = "The projection's database or the log does not answer."
        alarm = asyncio.get_running_loop().call_later(_SILENCE_SECONDS, self._set_trouble, silence)
        try:
            await self._survey()
            self._surveyed = True
            self._set_trouble("")
        except StoreUnavailable as error:
            self._set_trouble(str(error))
        except Exception as error:
            foreseen = isinstance(error, DatabaseUnavailable | SetupError)
            cause = str(error) if foreseen else "The read models can't be read. See the log."
            self._set_trouble(cause, traceback=not foreseen)
            # The database that comes back may be an empty one.
            self._migrated = False
        finally:
            alarm.cancel()

    async def _survey(self) -> None:
        """Follow this copy's share, and notice tables changed under an idle follower.

        The log is asked first, so a copy that is cut off from it lets its lease lapse.
        """
        games, count = {*await self._store.games()}, await self._store.partition_count()
        await self._migrate()
        known = {key: follower.checkpoint for key, follower in self._followers.items()}
        stored = await self._database.read(_checkpoints)
        check_count(stored[LOG], count)
        games.update(partition.game for some in stored.values() for partition in some)
        count = count or max((partition.of for partition in stored[LOG]), default=1)
        self._games = games
        await self._leases.renew(games)
        for (source, partition), had in known.items():
            follower = self._followers[source, partition]
            now = stored[source.noun].get(partition, Checkpoint(0))
            if had and (now.generation != had.generation or now.position < had.position):
                follower.restart()
            follower.note_position(now.position)
        own = [one for game in games for one in self._leases.own(partitions_of(game, count))]
        await self._follow(own)

    async def _follow(self, partitions: list[Partition]) -> None:
        """A game's ledger goes with its first partition, even before the ledger is begun."""
        logs, ledgers = sources_of(self._store)
        wanted = {(logs, partition) for partition in partitions}
        wanted |= {(ledgers, Partition(one.game)) for one in partitions if one.number == 0}
        for key in self._followers.keys() - wanted:
            await self._followers.pop(key).stop()
        for key in sorted(wanted - self._followers.keys(), key=lambda key: key[1]):
            self._followers[key] = Follower(self._database, *key, new=self._surveyed)

    def _set_trouble(self, trouble: str, *, traceback: bool = False) -> None:
        if trouble and trouble != self._trouble:
            logger.error("projection_stalled", cause=trouble, exc_info=traceback)
        self._trouble = trouble


def _checkpoints(connection: Connection) -> dict[str, dict[Partition, Checkpoint]]:
    return {source: live_checkpoints(connection, source) for source in (LOG, LEDGER)}
