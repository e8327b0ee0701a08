"""Proposes one game's extensions, time-outs and expiries.

Its time is the stored heartbeat's, never the wall clock's. So whenever a deadline seems to have
passed, every outage before it is known, and is made good first.
"""

import asyncio
from bisect import bisect_right

import structlog
from prometheus_client import Counter

from kifu._accounts.heartbeats import Outage
from kifu._domain.summary import Summary
from kifu._errors import Code, Refusal
from kifu._links.replicas import Replicas
from kifu._runtime.tasks import Tasks
from kifu._time import now_ms
from kifu.v1.entry_pb2 import Command
from kifu_workers import calls
from kifu_workers.clocks.alarms import Alarms
from kifu_workers.roster import Roster

_CALLS_AT_ONCE = 16
_RETRY_MS = 500
_RETRY_BROKEN_MS = 60_000

_TIME_OUTS = Counter("kifu_time_outs", "Time-outs that were proposed here and accepted.")

log = structlog.get_logger()


class Timekeeper:
    def __init__(self, roster: Roster, replicas: Replicas) -> None:
        self.game = roster.game
        self.last_outage_end_ms = 0
        self.playable_ms = 0
        """When the game was last seen to be playable."""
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

    async def probe(self) -> None:
        """Health takes seconds to notice a fault, so while clocks run it also reads a match."""
        asked_ms = now_ms()
        if self._replicas.unready() or not self._roster.progress.reachable:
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
        if outages:
            self._outages, self.last_outage_end_ms = outages, outages[-1].end_ms
            for match_id, match in self._roster.matches.items():
                self._changed(match_id, match)
        for match_id in self._alarms.ringing(beat_ms):
            if match_id in self._busy or not (known := self._roster.matches.get(match_id)):
                continue
            if self._owed(known) or _due_ms(known) <= beat_ms:
                self._busy.add(match_id)
                self._queue.put_nowait(match_id)
            else:
                self._alarms.set(match_id, _due_ms(known))

    def _changed(self, match_id: str, match: Summary | None) -> None:
        if match is None:
            self._alarms.remove(match_id)
        elif _has_clock(match):
            self._clocked_match = match_id
            self._alarms.set(match_id, 0 if self._owed(match) else _due_ms(match))
        else:
            self._alarms.set(match_id, match.expires_ms)

    def _owed(self, match: Summary) -> list[Outage]:
        """The outages that may have taken time from a turn. The game's service judges."""
        if not _has_clock(match):
            return []
        since_ms = min(turn.running_since_ms for turn in match.turns)
        return self._outages[bisect_right(self._outages, since_ms, key=lambda one: one.end_ms) :]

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
                due_ms = _due_ms(match) if settled else 0
                self._alarms.set(match_id, max(due_ms, self._beat_ms + pause_ms))

    async def _settle(self, match_id: str, match: Summary) -> None:
        beat_ms = self._beat_ms
        for start_ms, end_ms in self._owed(match):
            extend = Command.ExtendClock(outage_start_ms=start_ms, outage_end_ms=end_ms)
            await self._propose(
                match_id, f"extend-{start_ms}-{end_ms}", Command(extend_clock=extend)
            )
        if any(0 < turn.deadline_ms <= min(beat_ms, match.expires_ms) for turn in match.turns):
            await self._call_time(match_id, beat_ms)
        if match.expires_ms <= beat_ms:
            await self._propose(match_id, "expire", Command(expire=Command.Expire()))

    async def _call_time(self, match_id: str, beat_ms: int) -> None:
        """By the deadlines as they are now: the roster has not seen the extensions yet."""
        match = (await self._replicas.ask(calls.look(calls.SYSTEM, match_id))).match
        deadlines = [(match.seats[seat].deadline.ToMilliseconds(), seat) for seat in match.to_act]
        for deadline_ms, seat in sorted(deadlines):
            if deadline_ms > beat_ms:
                return
            command_id = f"time-out-{seat}-{deadline_ms}"
            command = Command(time_out=Command.TimeOut(seat=seat))
            if await self._propose(match_id, command_id, command, match.version):
                _TIME_OUTS.inc()

    async def _propose(
        self, match_id: str, command_id: str, command: Command, version: int | None = None
    ) -> bool:
        try:
            await self._replicas.ask(
                calls.submit(calls.SYSTEM, match_id, command_id, command, version)
            )
        except Refusal as refusal:
            if refusal.reason not in ("not_due", "match_over"):
                raise
            return False
        return True

    async def stop(self) -> None:
        await self._tasks.stop()


def _has_clock(match: Summary) -> bool:
    return bool(match.turns and match.turns[0].deadline_ms)


def _due_ms(match: Summary) -> int:
    return min([match.expires_ms, *[turn.deadline_ms for turn in match.turns if turn.deadline_ms]])
