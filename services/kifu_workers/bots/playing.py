"""Takes the turns of one game's bots, fairly between owners and within each clock."""

import asyncio
import math
import random
from dataclasses import dataclass
from typing import NamedTuple

import structlog
from prometheus_client import Counter, Gauge

from kifu._domain.summary import Summary
from kifu._errors import Code, Refusal
from kifu._links.replicas import Replicas
from kifu._runtime.fair_queue import FairQueue
from kifu._runtime.retry import pause_before
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu.rules import Game
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Answer, Call
from kifu.v1.match_pb2 import Match
from kifu_workers import calls
from kifu_workers.bots.pool import BotFailed, Pool
from kifu_workers.roster import Roster

# Bots must leave room at a game's service for people, and one owner's for the others'.
_CALLS_AT_ONCE, _CALLS_FOR_ONE_OWNER = 32, 4
_MOST_THOUGHTS = 3
# The share of the time left that one level of bot may take: of a move's limit, and of a bank.
_SHARE_OF_A_MOVE, _SHARE_OF_A_BANK = 0.4, 0.06
_OVER = ("command_id_reused", "match_over", "out_of_turn", "not_seated")
_PASSING = ("stale_version", "paused")

_MOVES = Counter("kifu_bot_moves", "Moves that bots have made.", ["game"])
_FAULTS = Counter("kifu_bot_faults", "Turns on which a bot failed and moved at random.", ["game"])
_HURRIED = Counter("kifu_bot_hurries", "Times that the clock made a weaker bot move.", ["game"])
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


def _owner(match: Summary) -> str:
    """Whom the match's bots work for: its first person, or else whoever created it."""
    return next((seat.player_id for seat in match.seats if not seat.bot), match.terms.creator.id)


def _seconds_to_spare(match: Summary, seat: int) -> float | None:
    """How long one level of bot may take over a turn, from now. None without a clock."""
    turn = match.turn_of(seat)
    if turn is None or not turn.deadline_ms:
        return None
    seconds = _SHARE_OF_A_MOVE * (turn.deadline_ms - steady_ms()) / 1000
    if match.terms.bank_seconds:
        affordable = _SHARE_OF_A_BANK * match.seats[seat].bank_ms / 1000
        seconds = min(seconds, affordable + _SHARE_OF_A_MOVE * match.terms.increment_seconds)
    return max(0, seconds)


@dataclass(slots=True)
class _Effort:
    """What has been tried for one turn: the move chosen at a version, and why it was refused."""

    match_id: str
    turn: _Turn
    owner: str
    due_ms: float
    pools: list[Pool]
    """The bots that may still be asked, strongest first."""
    thoughts: int = 0
    version: int = 0
    move: bytes = b""
    refusal: Refusal | None = None


_Choice = tuple[Match, bytes] | None
"""A move and the match that it is for, or None if the seat has no move to make just now."""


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
            for level in sorted(game.bots if game else (), reverse=True)
        }
        self._calls = FairQueue(_CALLS_AT_ONCE, _CALLS_FOR_ONE_OWNER)
        self._taken: set[tuple[str, int, int]] = set()
        self._moves, self._faults = _MOVES.labels(roster.game), _FAULTS.labels(roster.game)
        self._hurried = _HURRIED.labels(roster.game)
        self._tasks = Tasks()
        self._tasks.every(10, self._end_idle)
        roster.listeners.append(self._changed)

    def _changed(self, match_id: str, match: Summary | None) -> None:
        for turn in _turns_of_bots(match):
            if match and (key := (match_id, turn.seat, turn.since)) not in self._taken:
                self._taken.add(key)
                pools = [pool for level, pool in self._pools.items() if level <= turn.bot]
                due_ms = min(filter(None, (t.deadline_ms for t in match.turns)), default=math.inf)
                self._tasks.spawn(self._take(_Effort(match_id, turn, _owner(match), due_ms, pools)))

    def _waiting_match(self, effort: _Effort) -> Summary | None:
        """The match, as long as it waits for this turn."""
        match = self._roster.matches.get(effort.match_id)
        return match if effort.turn in _turns_of_bots(match) else None

    async def _take(self, effort: _Effort) -> None:
        failures = 0
        _WAITING.inc()
        try:
            while self._waiting_match(effort):
                passing = True
                try:
                    if choice := await self._choose(effort):
                        await self._send(effort, *choice)
                        return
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
            self._taken.discard((effort.match_id, effort.turn.seat, effort.turn.since))

    async def _choose(self, effort: _Effort) -> _Choice:
        """By the strongest bot that answers in the time that can be spared, or else at random."""
        while effort.pools and effort.thoughts < _MOST_THOUGHTS:
            if (match := self._waiting_match(effort)) is None:
                return None
            seconds = _seconds_to_spare(match, effort.turn.seat)
            # A bot that is too late thinks on, since stopping it would cost its process.
            thinking = self._tasks.spawn(self._ask_bot(effort, effort.pools[0], seconds))
            await asyncio.wait([thinking], timeout=seconds)
            if thinking.done():
                if isinstance(answer := thinking.result(), Refusal):
                    raise answer
                if not isinstance(answer, TimeoutError):
                    return answer
            self._hurried.inc()
            effort.pools = effort.pools[1:]
        seen = await self._look(effort)
        return seen and (seen, _at_random(seen))

    async def _ask_bot(
        self, effort: _Effort, pool: Pool, seconds: float | None
    ) -> _Choice | Refusal | TimeoutError:
        """Gives its errors, since nobody may be waiting for them any more."""
        try:
            async with pool.queue.turn(effort.owner, effort.due_ms, seconds and seconds / 2):
                # The look comes after the wait, so that the view is fresh and few are held at once.
                seen = await self._look(effort)
                return seen and (seen, await self._think(effort, pool, seen))
        except (Refusal, TimeoutError) as error:
            return error

    async def _look(self, effort: _Effort) -> Match | None:
        """The match as the seat sees it, if the seat has a move to make."""
        if (match := self._waiting_match(effort)) is None:
            return None
        known = 0 if effort.refusal else match.version
        call = calls.look(calls.bot_at(effort.turn.seat), effort.match_id, known)
        seen = (await self._ask(effort, call)).match
        return seen if seen.legal_moves else None

    async def _think(self, effort: _Effort, pool: Pool, match: Match) -> bytes:
        refusal, effort.refusal = effort.refusal, None
        if match.version != effort.version:
            try:
                move = await pool.think(effort.turn.seat, match)
            except BotFailed as error:
                return self._give_up(effort, match, str(error))
            effort.version, effort.move = match.version, move
            effort.thoughts += 1
        elif refusal:
            return self._give_up(effort, match, f"its move was refused: {refusal}")
        return effort.move

    def _give_up(self, effort: _Effort, match: Match, cause: str) -> bytes:
        log.warning("bot_failed", match_id=effort.match_id, seat=effort.turn.seat, cause=cause)
        self._faults.inc()
        effort.pools = []
        return _at_random(match)

    async def _send(self, effort: _Effort, match: Match, move: bytes) -> None:
        # While several seats act, each one's move would make the others' stale.
        version = match.version if len(match.to_act) == 1 else None
        caller, command_id = calls.bot_at(effort.turn.seat), f"turn-{effort.turn.since}"
        call = calls.submit(caller, effort.match_id, command_id, Command(move=move), version)
        await self._ask(effort, call)
        self._moves.inc()

    async def _ask(self, effort: _Effort, call: Call) -> Answer:
        async with self._calls.turn(effort.owner, effort.due_ms):
            return await self._replicas.ask(call)

    async def _end_idle(self) -> None:
        for pool in self._pools.values():
            await pool.end_idle()

    async def stop(self) -> None:
        await self._tasks.stop()
        for pool in self._pools.values():
            await pool.end_idle(0)


def _at_random(match: Match) -> bytes:
    return random.choice(match.legal_moves).value
