"""The matches in memory. Any of them can be dropped at any time: the log has the truth."""

import asyncio
import time
from collections import OrderedDict, deque

from kifu._domain.proof import entry_hash
from kifu._domain.state import MatchState, fold_entry
from kifu._errors import Refusal
from kifu._runtime.settings import Settings
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.table_pb2 import STATUS_ENDED

_ENDED_SECONDS = 5


def command_key(role: int, actor_id: str, command_id: str) -> str:
    return f"{role} {actor_id} {command_id}"


class Cached:
    """One match's entries, and the state after the last. Hold `lock` to add any."""

    __slots__ = (
        *("_past", "commands", "fault", "heard", "lock", "match", "match_id"),
        *("position", "seed", "size", "stored", "used_at"),
    )

    def __init__(self, match_id: str) -> None:
        self.match_id = match_id
        self.lock = asyncio.Lock()
        self.used_at = 0.0
        self.heard = 0
        """The latest position at which the match is known to have an entry."""
        self.clear()

    def clear(self) -> None:
        self.match: MatchState | None = None
        self.stored: list[bytes] = []
        self.commands: dict[str, int] = {}
        """The version that each command made."""
        self.position = 0
        self.size = 0
        self.seed = b""
        self.fault: Refusal | None = None
        """Why the match is set aside."""
        self._past: MatchState | None = None

    def add(self, match: MatchState, body: EntryBody, data: bytes, position: int) -> None:
        self.match, self.position = match, position
        self.stored.append(data)
        self.size += len(data)
        actor = body.actor
        self.commands[command_key(actor.role, actor.id, body.command_id)] = match.version

    def entry(self, version: int) -> tuple[EntryBody, bytes]:
        """A version's body and hash."""
        encoded = self._encoded(version)
        return EntryBody.FromString(encoded), entry_hash(encoded)

    def hash_at(self, version: int) -> bytes:
        return entry_hash(self._encoded(version)) if version else b""

    def _encoded(self, version: int) -> bytes:
        return StoredEntry.FromString(self.stored[version - 1]).body

    async def state_at(self, version: int) -> MatchState:
        """Goes on from the last one asked for, since a replay mostly steps forward."""
        latest, stored = self.match, self.stored
        assert latest is not None
        if version == latest.version:
            return latest
        match = self._past if self._past and self._past.version <= version else None
        for count, data in enumerate(stored[match.version if match else 0 : version], 1):
            encoded = StoredEntry.FromString(data).body
            match = fold_entry(latest.terms.game, match, EntryBody.FromString(encoded), encoded)
            await let_others_run(count)
        assert match is not None
        if stored is self.stored:
            self._past = match
        return match


async def let_others_run(entries_folded: int) -> None:
    if entries_folded % 64 == 0:
        await asyncio.sleep(0)


class Cache:
    """Bounded by count, size and idle time; the least recently used go first."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._matches: OrderedDict[str, Cached] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._size = 0
        self._ended: deque[Cached] = deque()

    def __len__(self) -> int:
        return len(self._matches)

    def peek(self, match_id: str) -> Cached | None:
        return self._matches.get(match_id)

    def use(self, match_id: str) -> Cached:
        """An empty one, if the match is not in memory."""
        if (cached := self._matches.get(match_id)) is None:
            cached = self._matches[match_id] = Cached(match_id)
        else:
            self._matches.move_to_end(match_id)
        cached.used_at = time.monotonic()
        return cached

    def grew(self, cached: Cached) -> None:
        match_id, settings = cached.match_id, self._settings
        if self._matches.get(match_id) is not cached:
            return
        self._size += cached.size - self._sizes.get(match_id, 0)
        self._sizes[match_id] = cached.size
        if cached.match and cached.match.status == STATUS_ENDED:
            self._ended.append(cached)
        while len(self._matches) > settings.cache_matches or self._size > settings.cache_bytes:
            self.drop(next(iter(self._matches.values())))

    def drop(self, cached: Cached) -> None:
        if self._matches.get(cached.match_id) is cached:
            del self._matches[cached.match_id]
            self._size -= self._sizes.pop(cached.match_id, 0)

    def drop_all(self) -> None:
        for cached in list(self._matches.values()):
            self.drop(cached)

    def drop_idle(self) -> None:
        now = time.monotonic()
        while self._matches:
            oldest = next(iter(self._matches.values()))
            if now - oldest.used_at < self._settings.cache_seconds:
                break
            self.drop(oldest)
        for _ in range(len(self._ended)):
            ended = self._ended.popleft()
            if now - ended.used_at >= _ENDED_SECONDS:
                self.drop(ended)
            elif self._matches.get(ended.match_id) is ended:
                self._ended.append(ended)
