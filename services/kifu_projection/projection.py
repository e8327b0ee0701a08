"""The projection as a whole: a follower for each game's log and ledger, and the queries."""

import asyncio
from functools import partial

import structlog

from kifu._errors import SetupError
from kifu._eventstore import EventStore, Partition, StoreUnavailable
from kifu._eventstore.contract import LOG
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu._sql import DatabaseUnavailable
from kifu_projection.follower import Follower
from kifu_projection.generations import Checkpoint, live_checkpoints
from kifu_projection.queries import Queries
from kifu_projection.sources import sources_of
from kifu_projection.storage import migrate, open_database

_SURVEY_SECONDS = 0.5
_SILENCE_SECONDS = 3
_NOT_STARTED = "The projection has not started."

logger = structlog.get_logger()


class Projection:
    def __init__(self, settings: Settings, store: EventStore) -> None:
        self._store = store
        self._database = open_database(settings.projection_url)
        self.queries = Queries(self._database, store, settings.max_page_rows)
        self._followers: dict[str, dict[str, Follower]] = {
            source.noun: {} for source in sources_of(store)
        }
        """By source, and then by game."""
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
            busy = any(follower.catching_up for follower in self._all_followers())
            if self._trouble != _NOT_STARTED and (self._trouble or not busy):
                return

    async def stop(self) -> None:
        """The log stays open: it is the caller's."""
        tasks = [follower.task for follower in self._all_followers()]
        if self._watching:
            tasks.append(self._watching)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._database.close()
        self._trouble = "The projection has stopped."

    def unready(self) -> str:
        """Why the read models can't be trusted to be current, or nothing if they can."""
        reasons = (follower.unready() for follower in self._all_followers())
        return self._trouble or next(filter(None, reasons), "")

    def _all_followers(self) -> list[Follower]:
        return [follower for some in self._followers.values() for follower in some.values()]

    async def _migrate(self) -> None:
        if not self._migrated:
            await asyncio.to_thread(migrate, self._database)
            self._migrated = True

    async def _watch(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            silence = "The projection's database or the log does not answer."
            alarm = loop.call_later(_SILENCE_SECONDS, self._set_trouble, silence)
            try:
                for source in sources_of(self._store):
                    await self._survey(source)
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
            await asyncio.sleep(_SURVEY_SECONDS)

    async def _survey(self, source: EventStore) -> None:
        """Find new games, measure the lag, and notice tables changed under an idle follower."""
        followers = self._followers[source.noun]
        ends = {game: await source.last_position(Partition(game)) for game in await source.games()}
        for game, follower in followers.items():
            follower.note_end(ends.get(game, 0))
        await self._migrate()
        known = {game: follower.checkpoint for game, follower in followers.items()}
        stored = await self._database.read(partial(live_checkpoints, source=source.noun))
        # A game's ledger is followed before it is begun, so that its ratings come at once.
        for game in {*ends, *stored, *self._followers[LOG]}:
            if game not in followers:
                followers[game] = Follower(self._database, source, game, new=self._surveyed)
        for game, had in known.items():
            now = stored.get(game, Checkpoint(0))
            if had and (now.generation != had.generation or now.position < had.position):
                followers[game].restart()
            followers[game].note_position(now.position)

    def _set_trouble(self, trouble: str, *, traceback: bool = False) -> None:
        if trouble and trouble != self._trouble:
            logger.error("projection_stalled", cause=trouble, exc_info=traceback)
        self._trouble = trouble
