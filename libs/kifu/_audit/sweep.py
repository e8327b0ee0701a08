"""Reads a partition once, in order, and hands out its matches whole, in bounded memory."""

import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import closing
from typing import NamedTuple

from kifu._domain.entry import BrokenHistory, decode, is_signed
from kifu._errors import Refusal
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._runtime.retry import attempts

_PAGE = 2000
_BYTES_AROUND_AN_ENTRY = 48


class Gathered(NamedTuple):
    match_id: str
    stored: list[bytes]
    again: bool = False
    """The match was handed out before, and entries came after its end."""


class Sweep:
    """Goes up to `end`, so that on a live log it sees one moment's history."""

    def __init__(
        self,
        store: EventStore,
        partition: Partition,
        end: int,
        *,
        held_bytes: int = 32 * 1024 * 1024,
        doubt_seconds: float = 3,
        on_page: Callable[[list[LogEntry], int], object] | None = None,
    ) -> None:
        """Past `held_bytes` of unfinished matches, the oldest are dropped, and loaded later.

        `on_page` is given each page of entries, in order, and the position that it reaches.
        """
        self.entries = 0
        self.gaps: list[tuple[int, int]] = []
        """The first and last of each run of positions that the log lacks."""
        self.second_starts: list[str] = []
        """Matches whose create landed again once they had been trimmed. Every reader ignores it."""
        self._store = store
        self._partition = partition
        self._end = end
        self._room = held_bytes
        self._doubt_seconds = doubt_seconds
        self._on_page = on_page
        self._held: dict[str, list[bytes]] = {}

    async def matches(self) -> AsyncGenerator[Gathered, None]:
        """Those that ended, in the order of ending, and then the rest."""
        # SQLite keeps a database with no name in a temporary file, behind a small cache.
        with closing(sqlite3.connect("")) as seen:
            seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID")
            held = self._held
            async for page in self._pages():
                for entry in list(page):
                    match_id, _, data = entry
                    if (stored := held.get(match_id)) is None and _is_new(seen, match_id):
                        stored = held[match_id] = []
                    if stored is None:
                        if is_signed(data) and _change(seen, match_id, "dropped", "done"):
                            yield Gathered(match_id, await self._load(match_id, data))
                        elif _is_first(data) and await self._store.second_starts([entry]):
                            self.second_starts.append(match_id)
                            page.remove(entry)
                        else:
                            _change(seen, match_id, "done", "again")
                        continue
                    stored.append(data)
                    self._room -= len(data) + _BYTES_AROUND_AN_ENTRY
                    if is_signed(data):
                        yield Gathered(match_id, self._release(match_id))
                while self._room < 0:
                    self._release(oldest := next(iter(held)))
                    _change(seen, oldest, "done", "dropped")
            while held:
                yield Gathered(*held.popitem())
            for match_id, state in seen.execute("SELECT * FROM seen WHERE state != 'done'"):
                yield Gathered(match_id, await self._load(match_id), state == "again")

    def _release(self, match_id: str) -> list[bytes]:
        stored = self._held.pop(match_id)
        self._room += sum(map(len, stored)) + len(stored) * _BYTES_AROUND_AN_ENTRY
        return stored

    async def _load(self, match_id: str, last: bytes | None = None) -> list[bytes]:
        try:
            loaded = await self._store.load(match_id)
        except Refusal:
            return []
        stored = [entry.data for entry in loaded if entry.position <= self._end]
        return stored[: stored.index(last) + 1] if last in stored else stored

    async def _pages(self) -> AsyncIterator[list[LogEntry]]:
        position = 0
        while position < self._end:
            # For a moment, a replica that trails looks like a log that has lost its end.
            async for _ in attempts(self._doubt_seconds):
                limit = min(_PAGE, self._end - position)
                if page := await self._store.read(self._partition, position, limit):
                    break
            page = [entry for entry in page if entry.position <= self._end]
            if page:
                # A trim can cut into a page, so a gap counts only at the start of one.
                first = page[0].position
                page = [entry for n, entry in enumerate(page, first) if entry.position == n]
                if first != position + 1:
                    self.gaps.append((position + 1, first - 1))
                position = page[-1].position
            else:
                self.gaps.append((position + 1, self._end))
                position = self._end
            self.entries += len(page)
            yield page
            if self._on_page:
                self._on_page(page, position)


def _is_first(data: bytes) -> bool:
    try:
        return decode(data).body.version == 1
    except BrokenHistory:
        return False


def _is_new(seen: sqlite3.Connection, match_id: str) -> bool:
    return seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 'done')", [match_id]).rowcount > 0


def _change(seen: sqlite3.Connection, match_id: str, old: str, new: str) -> bool:
    query = "UPDATE seen SET state = ? WHERE id = ? AND state = ?"
    return seen.execute(query, [new, match_id, old]).rowcount > 0
