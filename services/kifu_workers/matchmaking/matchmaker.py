"""Pairs waiting requests, and then opens each pairing's match with its seats reserved."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import structlog

from kifu._accounts import match_requests
from kifu._accounts.match_requests import Request, State
from kifu._errors import Code, Refusal
from kifu._ids import make_match_id
from kifu._links.nudges import Nudges
from kifu._links.replicas import Replicas
from kifu._runtime.batches import Batches
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu._runtime.wakeup import Wakeup
from kifu._sql import Database, DatabaseUnavailable
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Nudge
from kifu.v1.table_pb2 import Clock
from kifu_workers import calls
from kifu_workers.matchmaking.pairing import one_of_each_full_pool, pairings

# A gateway's nudge brings a round. This is for those that are lost, and for other copies' crashes.
_POLL_SECONDS = 10
_AGAIN_SECONDS = 0.5
# Those who ask within this of a round are paired together, and so by skill.
_GATHER_SECONDS = 0.2
_IDS_AT_ONCE = 4000
_PAIRED_AT_ONCE = 200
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
        self._conclusions = Batches(self._conclude)
        self._new: set[str] = set()
        """Requests whose pools need a look."""
        self._all_at = 0.0
        self._news = Wakeup()
        self._nudges = Nudges(games)
        self._nudges.listen(Nudge.TOPIC_ASKED, self._asked)

    def _asked(self, request_ids: Sequence[str]) -> None:
        self._new.update(request_ids)
        self._news.wake()

    def _look_at_all(self, seconds: float) -> None:
        if (due := time.monotonic() + seconds) < self._all_at:
            self._all_at = due
            self._news.wake()

    async def pair(self) -> None:
        """One round, and then the wait for the next."""
        whole = time.monotonic() >= self._all_at
        ids = [self._new.pop() for _ in range(min(len(self._new), _IDS_AT_ONCE))]
        try:
            if whole:
                self._all_at = time.monotonic() + _POLL_SECONDS
                await self._pair(await self._accounts.read(match_requests.unsettled))
            elif ids:
                like = partial(match_requests.waiting_like, request_ids=ids)
                await self._pair(await self._accounts.read(like))
        except Exception:
            self._look_at_all(0)
            raise
        if whole or ids:
            await asyncio.sleep(_GATHER_SECONDS)
        left = self._all_at - time.monotonic()
        await self._news.wait(min(left, _AGAIN_SECONDS) if self._new else left)

    async def _pair(self, requests: Sequence[Request]) -> None:
        """`requests` are whole pools, oldest first."""
        now = steady_ms()
        oldest_ms = now - self._patience_ms
        if stale := [
            r.request_id for r in requests if r.state == "waiting" and r.created_ms < oldest_ms
        ]:
            await self._accounts.write(partial(match_requests.cancel_older, time_ms=oldest_ms))
            self._nudges.send(Nudge.TOPIC_SETTLED, stale)
        ready = {game for game, replicas in self._games.items() if not replicas.unready()}
        waiting: dict[str, Request] = {}
        paired = defaultdict(list)
        for one in requests:
            if one.game not in ready:
                if one.game in self._games:
                    self._look_at_all(_AGAIN_SECONDS)
            elif one.state == "paired":
                paired[one.match_id].append(one)
            elif one.created_ms >= oldest_ms:
                waiting[one.request_id] = one
        for match_id, pairing in paired.items():
            self._open_soon(match_id, pairing)
        found = list(pairings(waiting.values(), now))
        for start in range(0, len(found), _PAIRED_AT_ONCE):
            await self._claim(found[start : start + _PAIRED_AT_ONCE])
        for one in chain.from_iterable(found):
            del waiting[one.request_id]
        self._new.update(one.request_id for one in one_of_each_full_pool(waiting.values()))
        if first := next(iter(waiting.values()), None):
            self._look_at_all(max(1, (first.created_ms - oldest_ms) / 1000))

    async def _claim(self, found: Sequence[Sequence[Request]]) -> None:
        by_match = {}
        for pairing in found:
            facts = " ".join(sorted(f"{one.request_id}:{one.created_ms}" for one in pairing))
            by_match[make_match_id(self._id_key, pairing[0].game, "matchmaking", facts)] = pairing
        ids = {key: [one.request_id for one in pairing] for key, pairing in by_match.items()}
        for match_id in await self._accounts.write(lambda db: match_requests.pair(db, ids)):
            self._open_soon(match_id, by_match.pop(match_id))
        self._new.update(pairing[0].request_id for pairing in by_match.values())

    def _open_soon(self, match_id: str, pairing: Sequence[Request]) -> None:
        if match_id not in self._opening:
            self._opening.add(match_id)
            self._tasks.spawn(self._open(match_id, pairing))

    async def _open(self, match_id: str, pairing: Sequence[Request]) -> None:
        """Opens a pairing's match. In an outage its requests stay paired, for a later round."""
        state = None
        try:
            async with self._room[pairing[0].game]:
                created = await self._create(match_id, pairing)
            if created:
                await self._conclusions.ask([(r.request_id, match_id, created) for r in pairing])
                state = created
        except DatabaseUnavailable:
            return
        finally:
            self._opening.discard(match_id)
            if state in (None, "waiting"):
                self._look_at_all(_AGAIN_SECONDS)

    async def _conclude(self, each: list[list[tuple[str, str, State]]]) -> list[None]:
        fates = list(chain.from_iterable(each))
        await self._accounts.write(lambda db: match_requests.conclude(db, fates))
        self._nudges.send(Nudge.TOPIC_SETTLED, (request_id for request_id, _, _ in fates))
        return [None] * len(each)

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
