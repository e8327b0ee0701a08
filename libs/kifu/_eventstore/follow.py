"""Follows a partition for ever: every position once, in order."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Mapping
from typing import TypeVar

import structlog
from prometheus_client import Counter

from kifu._errors import SetupError
from kifu._eventstore.bell import Bell
from kifu._eventstore.contract import (
    LOG,
    ArchiveUnavailable,
    EventStore,
    LogEntry,
    StoreUnavailable,
)
from kifu._partitions import Partition
from kifu._runtime.retry import pause_before

T = TypeVar("T")

# In entries a second. Past this rate a follower gathers for longer, up to `_MOST_STRETCH` times.
_BUSY_RATE = 400
_MOST_STRETCH = 5
_DOUBT_PAUSE_SECONDS = 0.09
_SILENCE_SECONDS = 2.0
# A timer may fire this much early.
_TIMER_SLACK_SECONDS = 0.01
# While a partition's end stays where it is, its entries are compared at one poll in so many.
_POLLS_TO_A_COMPARISON = 6

FOLLOWED = Counter("kifu_followed_entries", "Entries that this copy has followed.", ["game"])

logger = structlog.get_logger()


class HistoryLost(SetupError):
    """The log no longer holds what a follower needs. Waiting won't mend it."""


class PositionMissing(HistoryLost):
    """The log goes on past a position that it lacks."""


class LogRewound(HistoryLost):
    """The log has lost or replaced entries that the follower has had."""


class Progress:
    """What a follower knows of the log. Hand one to `follow`, and look at it from any task."""

    def __init__(self) -> None:
        self.position = 0
        """The last position that was handed out."""
        self.end = 0
        """The log's last position, as of the last poll."""
        self._answered = False
        self._asked_at: float | None = None
        self._bell: Bell | None = None

    @property
    def reachable(self) -> bool:
        """False until the log first answers, and while it fails or is silent for two seconds."""
        asked_at = self._asked_at
        return self._answered and (
            asked_at is None or time.monotonic() - asked_at < _SILENCE_SECONDS
        )

    @property
    def latest(self) -> int:
        """The last position that it has word of. It grows even while no batch is taken."""
        return max(self.end, self._bell.heard if self._bell else 0)

    @property
    def behind(self) -> int:
        return max(0, self.latest - self.position)

    async def _ask(self, question: Awaitable[T]) -> T:
        self._asked_at = time.monotonic()
        try:
            return await question
        except ArchiveUnavailable:
            # The log has answered, and only those who trail it that far must wait.
            self._asked_at, self._answered = None, True
            raise
        except StoreUnavailable:
            self._answered = False
            raise
        finally:
            if not self.reachable:
                self._answered = False
            self._asked_at = None


async def follow(
    store: EventStore,
    partition: Partition,
    after: int,
    *,
    limit: int = 1000,
    progress: Progress | None = None,
    doubt_seconds: float = 5,
    gather_seconds: float = 0.04,
) -> AsyncGenerator[list[LogEntry], None]:
    """Batches of 1 to `limit` entries past `after`. It waits out outages, and never ends.

    Once it has caught up it sleeps until the bell rings. Batches come at least `gather_seconds`
    apart, and more under load: a larger one costs less for each entry.

    Raises a `HistoryLost` once the log has looked wrong for `doubt_seconds`: for a moment, a
    replica that trails or a leader that was just replaced can look the same.
    """
    progress = progress or Progress()
    failures = 0
    doubted_at: float | None = None
    began = time.monotonic()
    async with store.bell(partition) as bell:
        follower = _Follower(store, partition, after, limit, progress, bell)
        while True:
            before, began = began, time.monotonic()
            try:
                batch = await follower.next_batch()
            except StoreUnavailable as error:
                if not failures:
                    logger.warning("log_unreachable", partition=str(partition), cause=str(error))
                failures += 1
                doubted_at = None
                await asyncio.sleep(pause_before(failures))
                continue
            except HistoryLost:
                doubted_at = doubted_at or time.monotonic()
                if time.monotonic() - doubted_at >= doubt_seconds:
                    raise
                await asyncio.sleep(_DOUBT_PAUSE_SECONDS)
                continue
            if failures:
                logger.info("log_reachable", partition=str(partition))
            failures, doubted_at = 0, None
            if not batch:
                await follower.rest()
                continue
            more_waiting = len(batch) == limit or progress.end > progress.position
            if store.noun == LOG:
                FOLLOWED.labels(partition.game).inc(len(batch))
            yield batch
            if not more_waiting:
                # A partition has a part of the game's entries, and gets a part of its batches.
                rate = partition.of**2 * len(batch) / max(began - before, gather_seconds)
                stretch = min(max(rate / _BUSY_RATE, 1), _MOST_STRETCH)
                await asyncio.sleep(began + stretch * gather_seconds - time.monotonic())
                # Past what was rung for, there may be more that nobody will ring for.
                if bell.heard == progress.position:
                    await follower.rest()


async def follow_all(
    store: EventStore, places: Mapping[Partition, Progress], *, limit: int, gather_seconds: float
) -> AsyncGenerator[dict[Partition, list[LogEntry]], None]:
    """As `follow`, from each place's `position`, with the batches that are ready given together."""
    sources = {
        one: follow(
            store, one, at.position, limit=limit, progress=at, gather_seconds=gather_seconds
        )
        for one, at in places.items()
    }
    asked = {asyncio.ensure_future(anext(source)): one for one, source in sources.items()}
    try:
        while True:
            ready, _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
            batches = {asked[task]: task.result() for task in ready}
            began = time.monotonic()
            yield batches
            for task in ready:
                one = asked.pop(task)
                asked[asyncio.ensure_future(anext(sources[one]))] = one
            if len(places) > 1 and not any(at.end > at.position for at in places.values()):
                await asyncio.sleep(began + gather_seconds - time.monotonic())
    finally:
        for task in asked:
            task.cancel()
        await asyncio.gather(*asked, return_exceptions=True)
        for source in sources.values():
            await source.aclose()


class _Follower:
    def __init__(
        self,
        store: EventStore,
        partition: Partition,
        after: int,
        limit: int,
        progress: Progress,
        bell: Bell,
    ) -> None:
        self._bell = progress._bell = bell
        self._quiet_polls = 0
        self._store = store
        self._partition = partition
        self._name = f"{store.noun} of {partition}"
        self._limit = limit
        self.progress = progress
        progress.position = after
        self._check_at = 0.0
        # An entry from before the last check, and the latest: the log must go on holding both.
        self._witness: LogEntry | None = None
        self._latest: LogEntry | None = None

    async def rest(self) -> None:
        """Until there should be more to read, or it is time to poll."""
        progress = self.progress
        if progress.behind:
            # The replica that answered trails.
            await asyncio.sleep(_DOUBT_PAUSE_SECONDS)
        else:
            await self._bell.wait(progress.position, self._check_at - time.monotonic())

    async def next_batch(self) -> list[LogEntry]:
        progress = self.progress
        after = progress.position
        due = time.monotonic() >= self._check_at - _TIMER_SLACK_SECONDS
        if due or self._bell.missed or not progress._answered:
            await self._poll()
            if not progress.behind:
                return []
        batch = await progress._ask(self._store.read(self._partition, after, self._limit))
        if not batch:
            return batch
        if batch[-1].position != after + len(batch):
            batch = [e for offset, e in enumerate(batch, 1) if e.position == after + offset]
            if not batch:
                raise PositionMissing(
                    f"The {self._name} lacks position {after + 1}, and has later ones."
                    " Restore it from a backup."
                )
        if self._quiet_polls:
            self._quiet_polls = 0
            soon = time.monotonic() + self._bell.poll_seconds(quiet=False)
            self._check_at = min(self._check_at, soon)
        self._latest = batch[-1]
        self._witness = self._witness or self._latest
        progress.position = self._latest.position
        progress.end = max(progress.end, progress.position)
        return batch

    async def _poll(self) -> None:
        """Finds the true end, and checks that the log still holds what has been read."""
        progress, bell = self.progress, self._bell
        trusted = progress._answered and self._check_at and not bell.missed
        self._check_at, bell.heard, bell.missed = 0, 0, False
        progress.end = await progress._ask(self._store.last_position(self._partition))
        progress._answered = True
        advice = "Was an older copy restored? Then rebuild what was made from it (`kifu rebuild`)."
        if progress.end < progress.position:
            raise LogRewound(
                f"The {self._name} ends at position {progress.end}, but has been read"
                f" up to {progress.position}. {advice}"
            )
        quiet = trusted and self._witness is self._latest and not progress.behind
        self._quiet_polls = self._quiet_polls + 1 if quiet else 0
        spared = self._quiet_polls % _POLLS_TO_A_COMPARISON
        for had in () if spared else {self._witness, self._latest}:
            if had is None:
                continue
            found = await progress._ask(self._store.hot.read(self._partition, had.position - 1, 1))
            if found and found[0].position == had.position and found[0] != had:
                raise LogRewound(
                    f"The {self._name} has changed at position {had.position}. {advice}"
                )
        progress._answered = True
        self._witness = self._latest
        self._check_at = time.monotonic() + bell.poll_seconds(quiet=bool(quiet))
