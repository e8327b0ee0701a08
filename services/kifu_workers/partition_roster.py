"""The summaries of one partition's unfinished matches, kept in step with the log."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import aclosing

import structlog

from kifu._domain.entry import BrokenHistory, UnknownVersion, decode, is_signed
from kifu._domain.fold import fold_summary
from kifu._domain.summary import Summary, decode_summary
from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.follow import HistoryLost, Progress, follow
from kifu._links.projection import Queries
from kifu._runtime.retry import attempts
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest

_PAGE = 1000
_RECENT_ENTRIES = 5000
_UNREAD = -1

Matches = dict[str, Summary]

log = structlog.get_logger()


class PartitionRoster:
    def __init__(
        self,
        partition: Partition,
        store: EventStore,
        queries: Queries,
        on_change: Callable[[str, Summary | None], None],
    ) -> None:
        self.partition = partition
        self.matches: Matches = {}
        self.progress = Progress()
        self._on_change = on_change
        self._store = store
        self._queries = queries
        self._trouble = "Its log has not been read yet."
        self._folded = _UNREAD
        self._advanced = asyncio.Condition()

    def unready(self) -> str:
        if self._trouble or self.progress.reachable:
            return self._trouble and f"{self.partition}: {self._trouble}"
        return f"{self.partition}: The log does not answer."

    async def run(self) -> None:
        """Follows from the log's end at once, so that play never waits for the projection."""
        async for _ in attempts():
            try:
                end = self.progress.position = await self._store.last_position(self.partition)
            except StoreUnavailable:
                continue
            await self._advance(end)
            self._trouble = "The projection has not listed its unfinished matches yet."
            batches = follow(self._store, self.partition, end, limit=_PAGE, progress=self.progress)
            recalling = asyncio.create_task(self._recall())
            try:
                async with aclosing(batches):
                    async for batch in batches:
                        for match_id in await self._fold(self.matches, batch):
                            self._tell(match_id)
                        await self._advance(batch[-1].position)
            except HistoryLost as error:
                log.error("history_lost", partition=str(self.partition), cause=str(error))
            except Exception:
                log.exception("following_failed", partition=str(self.partition))
            finally:
                recalling.cancel()
            self._trouble = "Its log must be read anew."
            self.forget_all()

    def forget_all(self) -> None:
        while self.matches:
            self._tell(self.matches.popitem()[0])

    async def _advance(self, position: int) -> None:
        async with self._advanced:
            self._folded = position
            self._advanced.notify_all()

    async def other_than(self, position: int | None) -> int:
        """Waits until it has folded up to another position than this, and gives that."""
        async with self._advanced:
            await self._advanced.wait_for(lambda: self._folded not in (_UNREAD, position))
            return self._folded

    async def catch_up(self, seconds: float) -> bool:
        """Wait until `matches` has all that is in the log now. False if it can't, in that time."""
        if self.unready():
            return False
        try:
            async with asyncio.timeout(seconds):
                end = await self._store.last_position(self.partition)
                async with self._advanced:
                    return await self._advanced.wait_for(lambda: self._folded >= end)
        except (TimeoutError, StoreUnavailable):
            return False

    def _tell(self, match_id: str) -> None:
        self._on_change(match_id, self.matches.get(match_id))

    async def _recall(self) -> None:
        """Adds the matches from before the start, or without the projection the recent ones."""
        has_recent = False
        async for _ in attempts(first=0.1):
            try:
                try:
                    await self._merge(*await self._listed())
                except Refusal:
                    if not has_recent:
                        await self._merge({}, max(0, self.progress.position - _RECENT_ENTRIES))
                        has_recent = True
                    continue
            except StoreUnavailable:
                continue
            self._trouble = ""
            return

    async def _listed(self) -> tuple[Matches, int]:
        """The projection's unfinished matches, and the position that they account for."""
        game, number, count = self.partition
        request = ListUnfinishedRequest(game=game, partition=number, partitions=count)
        position = None
        matches: Matches = {}
        while True:
            page = await self._queries.list_unfinished(request)
            position = page.position if position is None else position
            matches |= {m.match_id: decode_summary(m.summary) for m in page.matches if m.summary}
            # A projection of the first release gives no summaries.
            await self._load(matches, [m.match_id for m in page.matches if not m.summary])
            if not page.next_page_token:
                return matches, position
            request.page_token = page.next_page_token

    async def _merge(self, older: Matches, position: int) -> None:
        """Brings `older` level with the follower first, or a match that has ended would return."""
        while position < self.progress.position:
            # A replica of the log may trail for a moment.
            async for _ in attempts():
                if batch := await self._store.read(self.partition, position, _PAGE):
                    break
            await self._fold(older, batch)
            position = batch[-1].position
        for match_id, match in older.items():
            _keep(self.matches, match)
            self._tell(match_id)

    async def _fold(self, matches: Matches, batch: Sequence[LogEntry]) -> Collection[str]:
        """Gives the ids of the batch's matches. One that is met after its start is loaded."""
        strangers: set[str] = set()
        for match_id, _, data in batch:
            if match_id not in matches and is_signed(data):
                strangers.discard(match_id)
            elif not _fold_entry(matches, match_id, data):
                strangers.add(match_id)
        await self._load(matches, strangers)
        return {match_id: None for match_id, _, _ in batch}

    async def _load(self, matches: Matches, match_ids: Collection[str]) -> None:
        async def load(match_id: str) -> None:
            async for _ in attempts():
                try:
                    history = await self._store.load(match_id)
                    break
                except StoreUnavailable:
                    continue
                except Refusal:
                    return
            loaded: Matches = {}
            if all(_fold_entry(loaded, match_id, stored.data) for stored in history) and loaded:
                _keep(matches, loaded[match_id])

        if match_ids:
            await asyncio.gather(*map(load, match_ids))


def _fold_entry(matches: Matches, match_id: str, data: bytes) -> bool:
    """False if the entry can't be folded until those before it are."""
    before = matches.get(match_id)
    try:
        entry = decode(data, match_id)
        if (lacking := entry.body.version - (before.version if before else 0)) != 1:
            return lacking < 1
        matches[match_id] = match = fold_summary(before, entry)
        if match.ended:
            del matches[match_id]
    except (BrokenHistory, UnknownVersion) as error:
        log.error("entry_unreadable", match_id=match_id, cause=str(error))
        matches.pop(match_id, None)
    return True


def _keep(matches: Matches, match: Summary) -> None:
    known = matches.get(match.terms.match_id)
    if known is None or known.version < match.version:
        matches[match.terms.match_id] = match
