"""Takes the turns of one game's bots."""

import asyncio
import random
from dataclasses import dataclass
from typing import NamedTuple

import structlog
from prometheus_client import Counter, Gauge

from kifu._domain.summary import Summary
from kifu._errors import Code, Refusal
from kifu._links.replicas import Replicas
from kifu._runtime.retry import pause_before
from kifu._runtime.tasks import Tasks
from kifu.rules import Game, Level
from kifu.v1.entry_pb2 import Command
from kifu.v1.match_pb2 import Match
from kifu_workers import calls
from kifu_workers.bots.pool import BotFailed, Pool
from kifu_workers.roster import Roster

# Bots must leave room at a game's service for people.
_CALLS_AT_ONCE = 32
_MOST_THOUGHTS = 3
_OVER = ("command_id_reused", "match_over", "out_of_turn", "not_seated")
_PASSING = ("stale_version", "paused")

_MOVES = Counter("kifu_bot_moves", "Moves that bots have made.", ["game"])
_FAULTS = Counter("kifu_bot_faults", "Turns on which a bot failed and moved at random.", ["game"])
_WAITING = Gauge("kifu_bot_turns_waiting", "Turns of bots that have not been taken yet.")

log = structlog.get_logger()


class _Turn(NamedTuple):
    seat: int
    bot: int
    since: int


def _turns_of_bots(match: Summary | None) -> list[_Turn]:
    if match is None or match.paused_ms:
        return []
    seats = match.seats
    return [_Turn(t.seat, bot, t.since) for t in match.turns if (bot := seats[t.seat].bot_level)]


@dataclass(slots=True)
class _Effort:
    """What has been tried for one turn: the move chosen at a version, and why it was refused."""

    match_id: str
    turn: _Turn
    pool: Pool | None
    thoughts: int = 0
    version: int = 0
    move: bytes = b""
    refusal: Refusal | None = None


class Bots:
    def __init__(
        self,
        roster: Roster,
        replicas: Replicas,
        game: Game | None,
        *,
        processes: int,
        think_seconds: float,
    ) -> None:
        """Without the game's code, every bot is the random one."""
        self._roster = roster
        self._replicas = replicas
        # A pool for each level, so that a slow bot never keeps a quick one waiting.
        self._pools = {
            level: Pool(roster.game, level, processes, think_seconds)
            for level in (game.bots if game else ())
        }
        self._calls = asyncio.Semaphore(_CALLS_AT_ONCE)
        self._taken: set[tuple[str, int, int]] = set()
        self._moves, self._faults = _MOVES.labels(roster.game), _FAULTS.labels(roster.game)
        self._tasks = Tasks()
        self._tasks.every(10, self._end_idle)
        roster.listeners.append(self._changed)

    def _changed(self, match_id: str, match: Summary | None) -> None:
        for turn in _turns_of_bots(match):
            if (key := (match_id, turn.seat, turn.since)) not in self._taken:
                self._taken.add(key)
                self._tasks.spawn(self._take(match_id, turn))

    def _waits(self, match_id: str, turn: _Turn) -> bool:
        return turn in _turns_of_bots(self._roster.matches.get(match_id))

    async def _take(self, match_id: str, turn: _Turn) -> None:
        levels = [level for level in self._pools if level <= turn.bot]
        effort = _Effort(match_id, turn, self._pools[Level(max(levels))] if levels else None)
        failures = 0
        _WAITING.inc()
        try:
            while self._waits(match_id, turn):
                try:
                    if await self._try(effort):
                        return
                    passing = True
                except Refusal as refusal:
                    if refusal.reason in _OVER:
                        return
                    passing = refusal.code is Code.UNAVAILABLE or refusal.reason in _PASSING
                    if not passing:
                        effort.refusal = refusal
                failures += 1
                await asyncio.sleep(pause_before(failures, 0.01, 1 if passing else 60))
        finally:
            _WAITING.dec()
            self._taken.discard((match_id, turn.seat, turn.since))

    async def _try(self, effort: _Effort) -> bool:
        """False if the seat had no move to make just now."""
        match_id, turn = effort.match_id, effort.turn
        if effort.pool and effort.thoughts < _MOST_THOUGHTS:
            # The match is read once a process is free, so its view is fresh and few are in memory.
            async with effort.pool:
                if (match := await self._look(effort)) is None:
                    return False
                move = await self._think(effort, effort.pool, match)
        elif (match := await self._look(effort)) is None:
            return False
        else:
            move = _at_random(match)
        # While several seats act, each one's move would make the others' stale.
        version = match.version if len(match.to_act) == 1 else None
        caller, command = calls.bot_at(turn.seat), Command(move=move)
        async with self._calls:
            await self._replicas.ask(
                calls.submit(caller, match_id, f"turn-{turn.since}", command, version)
            )
        self._moves.inc()
        return True

    async def _look(self, effort: _Effort) -> Match | None:
        """None if the turn is over, or the match is paused."""
        match_id, turn = effort.match_id, effort.turn
        async with self._calls:
            if not self._waits(match_id, turn):
                return None
            known = 0 if effort.refusal else self._roster.matches[match_id].version
            call = calls.look(calls.bot_at(turn.seat), match_id, known)
            match = (await self._replicas.ask(call)).match
        return match if match.legal_moves else None

    async def _think(self, effort: _Effort, pool: Pool, match: Match) -> bytes:
        refusal, effort.refusal = effort.refusal, None
        if match.version != effort.version:
            effort.version = match.version
            try:
                effort.move = await pool.think(effort.turn.seat, match)
            except BotFailed as error:
                return self._give_up(effort, match, str(error))
            effort.thoughts += 1
        elif refusal:
            return self._give_up(effort, match, f"its move was refused: {refusal}")
        return effort.move

    def _give_up(self, effort: _Effort, match: Match, cause: str) -> bytes:
        log.warning("bot_failed", match_id=effort.match_id, seat=effort.turn.seat, cause=cause)
        self._faults.inc()
        effort.pool = None
        return _at_random(match)

    async def _end_idle(self) -> None:
        for pool in self._pools.values():
            await pool.end_idle()

    async def stop(self) -> None:
        await self._tasks.stop()
        for pool in self._pools.values():
            await pool.end_idle(0)


def _at_random(match: Match) -> bytes:
    return random.choice(match.legal_moves).value
