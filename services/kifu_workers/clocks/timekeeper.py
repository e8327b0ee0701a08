"""Proposes one game's starts, extensions, time-outs and expiries.

Its time is the stored heartbeat's, never the wall clock's. So whenever a deadline seems to have
passed, every outage before it is known, and is made good first.
"""

import asyncio
from bisect import bisect_right
from collections.abc import Callable

import structlog
from prometheus_client import Counter

from kifu._accounts.heartbeats import Outage
from kifu._domain.clock import MOST_SKEW_MS
from kifu._domain.entry import Turn
from kifu._domain.summary import Summary
from kifu._errors import Code, Refusal
from kifu._links.replicas import Replicas
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu.v1.entry_pb2 import Command
from kifu_workers import calls
from kifu_workers.clocks.alarms import Alarms
from kifu_workers.roster import Roster

_CALLS_AT_ONCE = 128
_RETRY_MS = 500
_SOON_MS = 5000
_RETRY_BROKEN_MS = 60_000

_TIME_OUTS = Counter("kifu_time_outs", "Time-outs that were proposed here and accepted.")

log = structlog.get_logger()


class Timekeeper:
    def __init__(self, roster: Roster, replicas: Replicas) -> None:
        self.game = roster.game
        self.last_outage_end_ms = 0
        self.playable_ms = 0
        """When the game was last seen to be playable."""
        self.on_clock: Callable[[], None] = lambda: None
        """Called when a clock starts, and none was running."""
        self._roster = roster
        self._replicas = replicas
        self._beat_ms = 0
        self._outages: list[Outage] = []
        self._alarms = Alarms()
        self._busy: set[str] = set()
        self._queue: asyncio.Queue[str] = asyncio.Queue()
        self._clocked_match = ""
        self._tasks = Tasks()
        for _ in range(_CALLS_AT_ONCE):
            self._tasks.spawn(self._work())
        roster.listeners.append(self._changed)

    @property
    def is_timing(self) -> bool:
        """Whether a clock runs, or something else is about to fall due."""
        soon = self._alarms.rings_by(steady_ms() + _SOON_MS)
        return bool(self._clocked_match or self._busy) or soon

    async def probe(self) -> None:
        """Health takes seconds to notice a fault, so while clocks run it also reads a match."""
        asked_ms = steady_ms()
        if self._replicas.unready() or not self._roster.reachable:
            return
        if match_id := self._clocked_match:
            try:
                await self._replicas.ask(calls.look(calls.SYSTEM, match_id))
            except Refusal as refusal:
                if refusal.code is Code.UNAVAILABLE:
                    return
            if match_id not in self._roster.matches:
                clocked = (one for one, match in self._roster.matches.items() if _has_clock(match))
                self._clocked_match = next(clocked, "")
        self.playable_ms = asked_ms

    def advance(self, beat_ms: int, outages: list[Outage] | None) -> None:
        """`outages` are all of the game's, or None if there is no new one."""
        self._beat_ms = beat_ms
        if outages is not None:
            self._outages = outages
            self.last_outage_end_ms = outages[-1].end_ms if outages else 0
            for match_id, match in self._roster.matches.items():
                self._changed(match_id, match)
        for match_id in self._alarms.ringing(beat_ms):
            if match_id in self._busy or not (known := self._roster.matches.get(match_id)):
                continue
            if self._is_owed(known) or self._due_ms(known) <= beat_ms:
                self._busy.add(match_id)
                self._queue.put_nowait(match_id)
            else:
                self._alarms.set(match_id, self._due_ms(known))

    def _changed(self, match_id: str, match: Summary | None) -> None:
        if match is None:
            self._alarms.remove(match_id)
        elif _has_clock(match):
            if not self._clocked_match:
                self.on_clock()
            self._clocked_match = match_id
            self._alarms.set(match_id, 0 if self._is_owed(match) else self._due_ms(match))
        elif match.started:
            self._alarms.set(match_id, match.expires_ms)
        else:
            self._alarms.set(match_id, self._due_ms(match))

    def _outages_since(self, time_ms: int) -> list[Outage]:
        return self._outages[bisect_right(self._outages, time_ms, key=lambda one: one.end_ms) :]

    def _owed(self, match: Summary) -> list[Outage]:
        """The outages that may have taken time from a seat. The game's service judges."""
        if not _has_clock(match):
            return []
        since = [turn.running_since_ms for turn in match.turns] or [match.join_running_since_ms]
        since += [one.from_ms for s in match.seats for one in s.recent if one.from_ms < one.to_ms]
        return self._outages_since(min(since))

    def _is_owed(self, match: Summary) -> bool:
        return bool(self._owed(match)) or _is_ahead(match)

    def _expiry_ms(self, match: Summary) -> int:
        """A match does not lie idle during an outage. The time to join is extended by an entry."""
        if _waits_for_joining(match):
            return match.expires_ms
        since_ms = match.time_ms
        lost = (end - max(start, since_ms) for start, end in self._outages_since(since_ms))
        return match.expires_ms + sum(lost)

    def _due_ms(self, match: Summary) -> int:
        if not match.started and match.full:
            return match.terms.starts_at_ms
        deadlines = [turn.deadline_ms for turn in match.turns if turn.deadline_ms]
        return min([self._expiry_ms(match), *deadlines])

    async def _work(self) -> None:
        while True:
            match_id = await self._queue.get()
            outages, pause_ms, settled = self._outages, _RETRY_MS, False
            try:
                if match := self._roster.matches.get(match_id):
                    await self._settle(match_id, match)
                settled = outages is self._outages
            except Refusal as refusal:
                if refusal.code is not Code.UNAVAILABLE:
                    log.error("clock_refused", match_id=match_id, cause=str(refusal))
                    pause_ms = _RETRY_BROKEN_MS
            self._busy.discard(match_id)
            self._alarms.remove(match_id)
            if match := self._roster.matches.get(match_id):
                due_ms = self._due_ms(match) if settled else 0
                self._alarms.set(match_id, max(due_ms, self._beat_ms + pause_ms))

    async def _settle(self, match_id: str, match: Summary) -> None:
        beat_ms, made = self._beat_ms, 0
        for start_ms, end_ms in self._owed(match):
            extend = Command.ExtendClock(outage_start_ms=start_ms, outage_end_ms=end_ms)
            command_id = f"extend-{start_ms}-{end_ms}"
            made = max(
                made, await self._propose(match_id, command_id, Command(extend_clock=extend))
            )
        if _is_ahead(match):
            # Any entry puts the match on the present time, and this one does nothing else.
            nothing = Command(extend_clock=Command.ExtendClock())
            made = max(made, await self._propose(match_id, f"step-{match.version}", nothing))
        if made > match.version:
            return  # The deadlines have moved, and the roster is about to tell of it.
        expiry_ms = self._expiry_ms(match)
        if not match.started and match.full:
            if match.terms.starts_at_ms <= beat_ms:
                await self._propose(match_id, "start", Command(start=Command.Start()))
            return
        if late := [t for t in match.turns if 0 < t.deadline_ms <= min(beat_ms, expiry_ms)]:
            await self._call_time(match, late, beat_ms)
        if expiry_ms <= beat_ms:
            await self._propose(match_id, "expire", Command(expire=Command.Expire()))

    async def _call_time(self, match: Summary, late: list[Turn], beat_ms: int) -> None:
        """Lifecycle 2 judges them all at the first call, and lifecycle 1 one by one."""
        for turn in sorted(late, key=lambda turn: turn.deadline_ms):
            command_id = f"time-out-{turn.seat}-{turn.deadline_ms}"
            command = Command(time_out=Command.TimeOut(seat=turn.seat, as_of_ms=beat_ms))
            if await self._propose(match.terms.match_id, command_id, command, match.version):
                _TIME_OUTS.inc()

    async def _propose(
        self, match_id: str, command_id: str, command: Command, version: int | None = None
    ) -> int:
        """Gives the version that the command made, now or earlier, or 0 if it was not due."""
        call = calls.submit(calls.SYSTEM, match_id, command_id, command, version)
        try:
            match = (await self._replicas.ask(call)).match
            made, over = match.version, match.HasField("outcome")
        except Refusal as refusal:
            if refusal.reason not in ("not_due", "match_over", "command_id_reused"):
                raise
            made, over = 0, refusal.reason == "match_over"
        if over:
            # No ending follows a second start (see `EventStore.second_starts`), so none is awaited.
            self._roster.tell(match_id, None)
        return made

    async def stop(self) -> None:
        await self._tasks.stop()


def _waits_for_joining(match: Summary) -> bool:
    return bool(match.join_by_ms) and not match.started and not match.full


def _has_clock(match: Summary) -> bool:
    return match.terms.has_clock if match.started else _waits_for_joining(match)


def _is_ahead(match: Summary) -> bool:
    """Whether the clock was set back since the last entry. Lifecycle 1 can only wait that out."""
    stepped = match.time_ms > steady_ms() + MOST_SKEW_MS
    return stepped and _has_clock(match) and match.terms.lifecycle > 1
