"""The matches in memory. Any of them can be dropped at any time: the log has the truth."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from functools import partial

from kifu._domain.entry import DecodedEntry, decode, open_envelope
from kifu._domain.fold import fold_match
from kifu._domain.proof import entry_hash
from kifu._domain.state import MatchState
from kifu._errors import Refusal
from kifu._game_service.rendering import Heading, MatchRenderer
from kifu._runtime.effort import aside
from kifu.rules import Game

_ENDED_SECONDS = 5
_FOLDED_AT_ONCE = 16
_MILESTONE = 128


def command_key(role: int, actor_id: str, command_id: str) -> str:
    return f"{role} {actor_id} {command_id}"


class CachedMatch:
    """One match's entries, and the state after the last. Hold `lock` to add any."""

    __slots__ = (
        *("_heading", "_past", "_replaying", "commands", "fault", "known_position", "lock"),
        *("match", "match_id", "position", "seed", "size", "stored", "used_at"),
    )

    def __init__(self, match_id: str) -> None:
        self.match_id = match_id
        self.lock = asyncio.Lock()
        self._replaying: asyncio.Lock | None = None
        self.used_at = 0.0
        self.known_position = 0
        """The latest position at which the log is known to have an entry of this match."""
        self.clear()

    def clear(self) -> None:
        self.match: MatchState | None = None
        self.stored: list[bytes] = []
        self.commands: dict[str, int] = {}
        """The version that each command made, by its `command_key`."""
        self.position = 0
        self.size = 0
        self.seed = b""
        self.fault: Refusal | None = None
        """Why the match is set aside."""
        self._past: tuple[MatchState, ...] = ()
        """The last past version that was asked for, and milestones on the way to any."""
        self._heading = Heading()

    def add(self, match: MatchState, entry: DecodedEntry, data: bytes, position: int) -> None:
        self.match, self.position = match, position
        self.stored.append(data)
        self.size += len(data)
        actor = entry.body.actor
        self.commands[command_key(actor.role, actor.id, entry.body.command_id)] = match.version

    def entry(self, version: int) -> DecodedEntry:
        return decode(self.stored[version - 1])

    def hash_at(self, version: int) -> bytes:
        return entry_hash(open_envelope(self.stored[version - 1]).body) if version else b""

    def renderer(self, match: MatchState) -> MatchRenderer:
        """For any version of this match."""
        return MatchRenderer(match, self._heading)

    async def state_at(self, version: int) -> MatchState:
        """The match at a version. It goes on from the nearest earlier one that is at hand."""
        latest, stored = self.match, self.stored
        assert latest is not None
        if version == latest.version:
            return latest
        self._replaying = self._replaying or asyncio.Lock()
        async with self._replaying:
            past = self._past if stored is self.stored else ()
            earlier = (one for one in past if one.version <= version)
            start = max(earlier, key=lambda one: one.version, default=None)
            if start and start.version == version:
                return start
            entries = stored[start.version if start else 0 : version]
            replay = partial(_replay, latest.game, start, entries)
            reached = await aside(replay) if len(entries) > _FOLDED_AT_ONCE else replay()
            if stored is self.stored:
                self._past = (*(one for one in past if one.version % _MILESTONE == 0), *reached)
            return reached[-1]


def _replay(game: Game, match: MatchState | None, stored: Sequence[bytes]) -> list[MatchState]:
    """The milestones that the entries pass, and last the match after them all."""
    reached = []
    for count, data in enumerate(stored, 1):
        match = fold_match(game, match, decode(data))
        if match.version % _MILESTONE == 0 or count == len(stored):
            reached.append(match)
    return reached


async def let_others_run(entries_folded: int) -> None:
    if entries_folded % _FOLDED_AT_ONCE == 0:
        await asyncio.sleep(0)


class Cache:
    """Bounded by count, size and idle time; the least recently used go first."""

    def __init__(self, most_matches: int, most_bytes: int, idle_seconds: float) -> None:
        self._most_matches = most_matches
        self._most_bytes = most_bytes
        self._idle_seconds = idle_seconds
        self._matches: OrderedDict[str, CachedMatch] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._size = 0
        self._ended: deque[CachedMatch] = deque()

    def __len__(self) -> int:
        return len(self._matches)

    def __iter__(self) -> Iterator[CachedMatch]:
        return iter(self._matches.values())

    def peek(self, match_id: str) -> CachedMatch | None:
        return self._matches.get(match_id)

    def use(self, match_id: str) -> CachedMatch:
        """The match's place in memory, which is empty if it has not been loaded."""
        if (cached := self._matches.get(match_id)) is None:
            cached = self._matches[match_id] = CachedMatch(match_id)
        else:
            self._matches.move_to_end(match_id)
        cached.used_at = time.monotonic()
        return cached

    def grew(self, cached: CachedMatch) -> None:
        match_id = cached.match_id
        if self._matches.get(match_id) is not cached:
            return
        self._size += cached.size - self._sizes.get(match_id, 0)
        self._sizes[match_id] = cached.size
        if cached.match and cached.match.ended:
            self._ended.append(cached)
        while len(self._matches) > self._most_matches or self._size > self._most_bytes:
            self.drop(next(iter(self._matches.values())))

    def drop(self, cached: CachedMatch) -> None:
        if self._matches.get(cached.match_id) is cached:
            del self._matches[cached.match_id]
            self._size -= self._sizes.pop(cached.match_id, 0)

    def drop_idle(self) -> None:
        now = time.monotonic()
        while self._matches:
            oldest = next(iter(self._matches.values()))
            if now - oldest.used_at < self._idle_seconds:
                break
            self.drop(oldest)
        for _ in range(len(self._ended)):
            ended = self._ended.popleft()
            if now - ended.used_at >= _ENDED_SECONDS:
                self.drop(ended)
            elif self._matches.get(ended.match_id) is ended:
                self._ended.append(ended)
