"""Pairs waiting requests, and then opens each pairing's match with its seats reserved."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import structlog

from kifu._accounts import match_requests
from kifu._accounts.match_requests import Request, State
from kifu._errors import Code, Refusal
from kifu._ids import make_match_id
from kifu._links.replicas import Replicas
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu._sql import Database, DatabaseUnavailable
from kifu.v1.entry_pb2 import Command
from kifu.v1.table_pb2 import Clock
from kifu_workers import calls
from kifu_workers.matchmaking.pairing import pairings

PAUSE_SECONDS = 0.25

_OPENED_AT_ONCE = 32

log = structlog.get_logger()


class Matchmaker:
    def __init__(
        self,
        accounts: Database,
        games: Mapping[str, Replicas],
        id_key: bytes,
        *,
        request_seconds: float,
        pairing_seconds: int,
    ) -> None:
        self._patience_ms = int(request_seconds * 1000)
        self._pairing_seconds = pairing_seconds
        self._accounts = accounts
        self._games = games
        self._id_key = id_key
        self._opening: set[str] = set()
        self._room = {game: asyncio.Semaphore(_OPENED_AT_ONCE) for game in games}
        self._tasks = Tasks()

    async def pair(self) -> None:
        requests, now = await self._accounts.read(match_requests.unsettled), steady_ms()
        oldest_ms = now - self._patience_ms
        if any(one.state == "waiting" and one.created_ms < oldest_ms for one in requests):
            await self._accounts.write(partial(match_requests.cancel_older, time_ms=oldest_ms))
        waiting, paired = [], defaultdict(list)
        for one in requests:
            if one.game not in self._games or self._games[one.game].unready():
                continue
            if one.state == "paired":
                paired[one.match_id].append(one)
            elif one.created_ms >= oldest_ms:
                waiting.append(one)
        for match_id, pairing in paired.items():
            self._open_soon(match_id, pairing)
        for pairing in pairings(waiting, now):
            facts = " ".join(sorted(f"{one.request_id}:{one.created_ms}" for one in pairing))
            match_id = make_match_id(self._id_key, pairing[0].game, "matchmaking", facts)
            ids = [one.request_id for one in pairing]
            pair = partial(match_requests.pair, request_ids=ids, match_id=match_id)
            if await self._accounts.write(pair):
                self._open_soon(match_id, pairing)

    def _open_soon(self, match_id: str, pairing: Sequence[Request]) -> None:
        if match_id not in self._opening:
            self._opening.add(match_id)
            self._tasks.spawn(self._open(match_id, pairing))

    async def _open(self, match_id: str, pairing: Sequence[Request]) -> None:
        """Opens a pairing's match. In an outage its requests stay paired, for a later round."""
        try:
            async with self._room[pairing[0].game]:
                if state := await self._create(match_id, pairing):
                    await self._accounts.write(
                        lambda connection: match_requests.conclude(connection, match_id, state)
                    )
        except DatabaseUnavailable:
            return
        finally:
            self._opening.discard(match_id)

    async def _create(self, match_id: str, pairing: Sequence[Request]) -> State | None:
        terms = pairing[0].terms
        if len(pairing) < terms.seat_count:
            # A player has left. Nobody has been told of the match, so the others can wait again.
            return "waiting"
        # A request's id is a keyed hash, so nobody can choose a seat by it.
        seats = enumerate(sorted(pairing, key=lambda one: one.request_id))
        create = Command.Create(
            seat_count=terms.seat_count,
            rated=terms.rated,
            clock=Clock(
                move_seconds=terms.move_seconds,
                bank_seconds=terms.bank_seconds,
                increment_seconds=terms.increment_seconds,
            ),
            join_within_seconds=max(self._pairing_seconds, terms.move_seconds),
            reserved=[Command.Reservation(seat=n, player_id=one.player_id) for n, one in seats],
        )
        call = calls.submit(calls.SYSTEM, match_id, "matchmaking", Command(create=create))
        try:
            await self._games[terms.game].ask(call)
        except Refusal as refusal:
            if refusal.code is Code.UNAVAILABLE:
                return None
            if refusal.reason == "command_id_reused":
                return "matched"  # By a copy with another setting.
            log.error("pairing_refused", match_id=match_id, cause=str(refusal))
            return "cancelled"
        return "matched"

    async def prune(self) -> None:
        expired_ms = steady_ms() - self._patience_ms
        await self._accounts.write(partial(match_requests.prune, expired_ms=expired_ms))

    async def stop(self) -> None:
        await self._tasks.stop()
