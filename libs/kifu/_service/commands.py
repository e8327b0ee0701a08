"""The one path of a command: look for a repeat, decide, append, answer."""

import asyncio
import os
import time

import structlog

from kifu._errors import Code, Refusal, unavailable
from kifu._ids import check_command_id
from kifu._keyring import KeyFile
from kifu._match import lifecycle
from kifu._match.draft import Decision, Proposal
from kifu._match.proof import commitment, match_seed
from kifu._match.sealing import limits_of, seal
from kifu._match.sight import add_events, match_for
from kifu._match.state import Actor, MatchState
from kifu._runtime.retry import pause_before
from kifu._runtime.settings import Settings
from kifu._service.cache import Cached, command_key
from kifu._service.metrics import GameMetrics
from kifu._service.store import Store, shown_to
from kifu._time import now_ms
from kifu.v1.entry_pb2 import EntryBody, Header
from kifu.v1.game_service_pb2 import Answer, Caller, Submit

log = structlog.get_logger()


class Commands:
    def __init__(self, store: Store, keys: KeyFile, settings: Settings, metrics: GameMetrics):
        self._store = store
        self._game = store.game
        self._keys = keys
        self._limits = limits_of(settings)
        self._seconds = settings.log_seconds
        self._metrics = metrics

    async def submit(self, match_id: str, caller: Caller, submit: Submit, answer: Answer) -> None:
        actor, command_id = Actor(caller.role, caller.id), check_command_id(submit.command_id)
        expected = submit.expected_version if submit.HasField("expected_version") else None
        kind = submit.command.WhichOneof("kind") or ""
        cached = self._store.use(match_id)
        if expected and (cached.match is None or cached.match.version < expected):
            cached, _ = await self._store.read(match_id, caller, known=expected, enough=expected)
        async with cached.lock:
            made = await self._apply(cached, caller, actor, submit, kind, expected)
        if isinstance(made, Decision):
            match, body = made.match, made.body
            self._report(match, kind, command_id)
        else:
            body, _ = cached.entry(made)
            match = await cached.state_at(made)
        self._answer(match, body, actor, kind, answer)

    async def _apply(
        self,
        cached: Cached,
        caller: Caller,
        actor: Actor,
        submit: Submit,
        kind: str,
        expected: int | None,
    ) -> Decision | int:
        """The entry that was appended, or the version that the same command made before."""
        key = command_key(*actor, submit.command_id)
        deadline, conflicts = time.monotonic() + self._seconds, 0
        confirmed = False
        while True:
            if version := cached.commands.get(key):
                if cached.entry(version)[0].command == submit.command:
                    return version
                message = "That commandId was used for another command. Choose a new one."
                raise Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
            try:
                if cached.match is None and kind == "create" and not cached.fault:
                    decision = self._create(cached, actor, submit)
                else:
                    match = shown_to(cached, caller)
                    seed = cached.seed or self._seed(cached, match)
                    decision = lifecycle.decide(match, _proposal(actor, submit, seed, expected))
            except Refusal:
                # Memory may be behind the log, so only the log's tail may refuse.
                if confirmed or not await self._store.catch_up(cached):
                    raise
                confirmed = True
                continue
            if await self._store.append(
                cached, decision, seal(decision, self._keys.ring.current())
            ):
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

    def _create(self, cached: Cached, actor: Actor, submit: Submit) -> Decision:
        keys, nonce = self._keys.ring.current(), os.urandom(16)
        seed = match_seed(bytes.fromhex(keys.seed), cached.match_id, nonce)
        house = Header(
            rules_version=self._game.latest_rules.version,
            limits=self._limits,
            key_id=keys.id,
            nonce=nonce,
        )
        return lifecycle.create(self._game, cached.match_id, _proposal(actor, submit, seed), house)

    def _seed(self, cached: Cached, match: MatchState) -> bytes:
        terms = match.terms
        keys = self._keys.generation(terms.key_id)
        seed = match_seed(bytes.fromhex(keys.seed), terms.match_id, terms.nonce) if keys else b""
        if commitment(seed) != terms.commitment:
            log.error("seed_key_missing", match_id=terms.match_id, key_id=terms.key_id)
            raise unavailable("This server lacks the key of this match's seed.", "key_missing")
        cached.seed = seed
        return seed

    def _report(self, match: MatchState, kind: str, command_id: str) -> None:
        self._metrics.appended(kind)
        match_id = match.terms.match_id
        if match.outcome:
            reason = match.outcome.reason
            log.info("match_ended", match_id=match_id, command_id=command_id, reason=reason)
        elif kind == "create":
            log.info("match_created", match_id=match_id, command_id=command_id)
        else:
            log.debug(kind, match_id=match_id, command_id=command_id, version=match.version)

    def _answer(
        self, match: MatchState, body: EntryBody, actor: Actor, kind: str, answer: Answer
    ) -> None:
        if kind == "move":
            moved = answer.moved
            moved.version, moved.hash = match.version, match.hash.hex()
            add_events(moved.events, self._game, body, body.seat)
        else:
            seat = match.seat_of(actor)
            answer.match.CopyFrom(match_for(match, seat, options=True, legal_moves=True))


def _proposal(actor: Actor, submit: Submit, seed: bytes, expected: int | None = None) -> Proposal:
    salt = os.urandom(16)
    return Proposal(actor, submit.command_id, submit.command, now_ms(), salt, seed, expected)
