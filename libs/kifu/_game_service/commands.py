"""The one path of a command: look for a repeat, decide, append, answer."""

import asyncio
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

import structlog

from kifu._domain import lifecycle
from kifu._domain.draft import Decision, Proposal
from kifu._domain.proof import commitment, match_seed
from kifu._domain.sealing import limits_of, seal
from kifu._domain.sight import Sight, show_match
from kifu._domain.state import Actor, MatchState
from kifu._errors import Code, Refusal, unavailable
from kifu._game_service.cache import Cached, command_key
from kifu._game_service.followers import Followers
from kifu._game_service.metrics import GameMetrics
from kifu._game_service.store import Store, shown_to
from kifu._ids import check_command_id
from kifu._keyring import KeyFile
from kifu._runtime.retry import pause_before
from kifu._runtime.settings import Settings
from kifu._time import now_ms
from kifu.v1.entry_pb2 import Command, Header
from kifu.v1.game_service_pb2 import Answer, Caller, Submit

log = structlog.get_logger()


def _salts() -> Iterator[bytes]:
    """Many from one system call, which also gives up the interpreter's lock."""
    while True:
        random = os.urandom(4096)
        for start in range(0, len(random), 16):
            yield random[start : start + 16]


_SALTS = _salts()


class _Asked(NamedTuple):
    caller: Caller
    actor: Actor
    command_id: str
    command: Command
    kind: str
    expected_version: int | None

    def proposal(self, seed: bytes) -> Proposal:
        _, actor, command_id, command, _, expected = self
        return Proposal(actor, command_id, command, now_ms(), next(_SALTS), seed, expected)


class Commands:
    def __init__(
        self,
        store: Store,
        followers: Followers,
        keys: KeyFile,
        settings: Settings,
        metrics: GameMetrics,
    ) -> None:
        self._store = store
        self._followers = followers
        self._game = store.game
        self._keys = keys
        self._limits = limits_of(settings)
        self._seconds = settings.log_seconds
        self._debugging = settings.log_level == "debug"
        self._metrics = metrics

    async def submit(self, match_id: str, caller: Caller, submit: Submit, answer: Answer) -> None:
        expected = submit.expected_version if submit.HasField("expected_version") else None
        actor, command = Actor(caller.role, caller.id), submit.command
        kind = command.WhichOneof("kind") or ""
        asked = _Asked(caller, actor, check_command_id(submit.command_id), command, kind, expected)
        cached = self._store.use(match_id)
        if expected and (cached.match is None or cached.match.version < expected):
            cached, _ = await self._store.read(match_id, caller, known=expected, enough=expected)
        async with cached.lock:
            made = await self._apply(cached, asked)
        if isinstance(made, Decision):
            match = made.match
            sight = Sight(self._game, made.body, match.hash)
            self._followers.tell(match, sight)
            self._report(match, kind, asked.command_id)
        else:
            sight = Sight(self._game, *cached.entry(made))
            match = await cached.state_at(made)
        if kind == "move":
            answer.moved.MergeFromString(sight.move_result())
        else:
            show_match(answer.match, match, match.seat_of(actor), legal_moves=True)

    async def _apply(self, cached: Cached, asked: _Asked) -> Decision | int:
        """The entry that was appended, or the version that the same command made before."""
        key = command_key(*asked.actor, asked.command_id)
        deadline, conflicts = time.monotonic() + self._seconds, 0
        confirmed = False
        while True:
            if version := cached.commands.get(key):
                if cached.entry(version)[0].command == asked.command:
                    return version
                message = "That commandId was used for another command. Choose a new one."
                raise Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
            try:
                if cached.match is None and asked.kind == "create" and not cached.fault:
                    decision = self._create(cached, asked)
                else:
                    match = shown_to(cached, asked.caller)
                    seed = cached.seed or self._seed(cached, match)
                    decision = lifecycle.decide(match, asked.proposal(seed))
            except Refusal:
                # Memory may be behind the log, so only the log's tail may refuse.
                if confirmed or not await self._store.catch_up(cached):
                    raise
                confirmed = True
                continue
            if await self._store.append(cached, decision, seal(decision, self._keys.ring)):
                return decision
            conflicts += 1
            if time.monotonic() > deadline:
                raise unavailable("The match is too busy.")
            if not await self._store.catch_up(cached):
                # The rival write is still in flight, or the log has lost what memory has.
                await asyncio.sleep(pause_before(conflicts))
                cached.clear()
                await self._store.catch_up(cached)
            confirmed = True

    def _create(self, cached: Cached, asked: _Asked) -> Decision:
        keys, nonce = self._keys.ring.current(), os.urandom(16)
        seed = match_seed(bytes.fromhex(keys.seed), cached.match_id, nonce)
        house = Header(
            rules_version=self._game.latest_rules.version,
            limits=self._limits,
            key_id=keys.id,
            nonce=nonce,
        )
        return lifecycle.create(self._game, cached.match_id, asked.proposal(seed), house)

    def _seed(self, cached: Cached, match: MatchState) -> bytes:
        terms = match.terms
        keys = self._keys.version(terms.key_id)
        seed = match_seed(bytes.fromhex(keys.seed), terms.match_id, terms.nonce) if keys else b""
        if commitment(seed) != terms.commitment:
            log.error("seed_key_missing", match_id=terms.match_id, key_id=terms.key_id)
            raise unavailable("This server lacks the key of this match's seed.", "key_missing")
        cached.seed = seed
        return seed

    def _report(self, match: MatchState, kind: str, command_id: str) -> None:
        self._metrics.entries[kind] += 1
        match_id = match.terms.match_id
        if match.outcome:
            reason = match.outcome.reason
            log.info("match_ended", match_id=match_id, command_id=command_id, reason=reason)
        elif kind == "create":
            log.info("match_created", match_id=match_id, command_id=command_id)
        elif self._debugging:
            log.debug(kind, match_id=match_id, command_id=command_id, version=match.version)
