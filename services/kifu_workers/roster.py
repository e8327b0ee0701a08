"""One game's unfinished matches and whom each waits for, kept in step with the log."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import structlog
from google.protobuf.message import DecodeError

from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, StoreUnavailable
from kifu._eventstore.follow import HistoryLost, Progress, follow
from kifu._links.projection import Queries
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu.v1 import entry_pb2 as pb
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest

_PAGE = 1000
_RECENT_ENTRIES = 5000

log = structlog.get_logger()


class Turn(NamedTuple):
    seat: int
    bot: int
    since: int
    deadline_ms: int
    running_since_ms: int


class Patience(NamedTuple):
    open_seconds: int
    idle_seconds: int


class Unfinished(NamedTuple):
    """Plain values, since a parsed message holds on to its arena."""

    version: int
    time_ms: int
    turns: tuple[Turn, ...]
    """Those of bots, and those with a deadline."""
    started: bool
    patience: Patience


Matches = dict[str, Unfinished]
Listener = Callable[[str, Unfinished | None], None]
"""Is told of a match that has changed; with None if it has ended."""


class Roster:
    def __init__(
        self, game: str, entries: EventStore, queries: Queries, settings: Settings
    ) -> None:
        self.game = game
        self.matches: Matches = {}
        self.listeners: list[Listener] = []
        self.progress = Progress()
        self._log = entries
        self._queries = queries
        self._usual = Patience(settings.open_seconds, settings.idle_seconds)
        self._trouble = "Its log has not been read yet."

    def unready(self) -> str:
        if self._trouble or self.progress.reachable:
            return self._trouble and f"{self.game}: {self._trouble}"
        return f"{self.game}: The log does not answer."

    async def run(self) -> None:
        """Follows from the log's end at once, so that play never waits for the projection."""
        async for _ in attempts():
            try:
                end = self.progress.position = await self._log.last_position(self.game)
            except StoreUnavailable:
                continue
            self._trouble = "The projection has not listed its unfinished matches yet."
            recalling = asyncio.create_task(self._recall())
            try:
                async for batch in follow(
                    self._log, self.game, end, limit=_PAGE, progress=self.progress
                ):
                    for match_id in self._fold(self.matches, batch):
                        self._tell(match_id)
            except HistoryLost as error:
                log.error("history_lost", game=self.game, cause=str(error))
            except Exception:
                log.exception("following_failed", game=self.game)
            finally:
                recalling.cancel()
            self._trouble = "Its log must be read anew."
            while self.matches:
                self._tell(self.matches.popitem()[0])

    def _tell(self, match_id: str) -> None:
        match = self.matches.get(match_id)
        for listener in self.listeners:
            listener(match_id, match)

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
        request, matches, position = ListUnfinishedRequest(game=self.game), {}, None
        while True:
            page = await self._queries.list_unfinished(request)
            position = page.position if position is None else position
            for one in page.matches:
                patience = self._patience(one.open_seconds, one.idle_seconds)
                matches[one.match_id] = Unfinished(
                    one.version, one.time_ms, _turns(one.turns), bool(one.turns), patience
                )
            if not page.next_page_token:
                return matches, position
            request.page_token = page.next_page_token

    async def _merge(self, older: Matches, position: int) -> None:
        """Brings `older` level with the follower first, or a match that has ended would return."""
        while position < self.progress.position:
            if batch := await self._log.read(self.game, position, _PAGE):
                self._fold(older, batch)
                position = batch[-1].position
            else:
                await asyncio.sleep(0.1)
        for match_id, match in older.items():
            known = self.matches.get(match_id)
            if known and known.version > match.version:
                match = known._replace(patience=match.patience)
            self.matches[match_id] = match
            self._tell(match_id)

    def _fold(self, matches: Matches, batch: Sequence[LogEntry]) -> Iterable[str]:
        """Gives the matches that changed. Only each one's first and last entries are parsed."""
        last: dict[str, bytes] = {}
        for match_id, _, data in batch:
            if match_id not in matches and match_id not in last:
                self._fold_entry(matches, match_id, data)
            last[match_id] = data
        for match_id, data in last.items():
            self._fold_entry(matches, match_id, data)
        return last

    def _fold_entry(self, matches: Matches, match_id: str, data: bytes) -> None:
        try:
            stored = pb.StoredEntry.FromString(data)
            body = pb.EntryBody.FromString(stored.body)
        except DecodeError:
            log.error("entry_unreadable", match_id=match_id)
            return
        if stored.signature:
            matches.pop(match_id, None)
            return
        version, turns = body.version, body.turns
        if known := matches.get(match_id):
            if known.version >= version:
                return
            patience = known.patience
        elif version == 1:
            limits = body.header.limits
            patience = self._patience(limits.open_seconds, limits.idle_seconds)
        else:
            patience = self._usual
        matches[match_id] = Unfinished(version, body.time_ms, _turns(turns), bool(turns), patience)

    def _patience(self, *seconds: int) -> Patience:
        return self._usual if seconds == self._usual else Patience(*seconds)


def _turns(turns: Iterable[pb.Turn]) -> tuple[Turn, ...]:
    return tuple(
        [
            Turn(turn.seat, turn.bot, turn.since, turn.deadline_ms, turn.running_since_ms)
            for turn in turns
            if turn.bot or turn.deadline_ms
        ]
    )
