"""The one path of a command: load, decide, append, with repeats and retries around them."""

import os
import time
from collections.abc import Iterator

import structlog
from msgspec import Struct

from kifu._domain import lifecycle
from kifu._domain.draft import Decision, Proposal
from kifu._domain.lifecycle.creation import unusual_options
from kifu._domain.summary import Actor
from kifu._errors import Code, Refusal, unavailable
from kifu._eventstore import Conflict
from kifu._game_service.cache import CachedMatch, command_key
from kifu._game_service.metrics import GameMetrics
from kifu._game_service.rendering import EntryRenderer, MatchRenderer
from kifu._game_service.repository import Repository, visible_match
from kifu._game_service.showing import Showing
from kifu._game_service.signing import new_seed, receipt, seal, seed_of
from kifu._game_service.watchers import Watchers
from kifu._ids import check_command_id
from kifu._keyring import KeyFile
from kifu._runtime.steady_clock import steady_ms
from kifu.v1.entry_pb2 import Command, Header, Limits
from kifu.v1.game_service_pb2 import Answer, Caller, Submit
from kifu.v1.table_pb2 import ROLE_HOST

log = structlog.get_logger()


def _salts() -> Iterator[bytes]:
    """Random salts, fetched many at a time: each system call gives up the interpreter's lock."""
    while True:
        random = os.urandom(4096)
        for start in range(0, len(random), 16):
            yield random[start : start + 16]


_SALTS = _salts()


class _Request(Struct, frozen=True):
    caller: Caller
    actor: Actor
    command_id: str
    command: Command
    kind: str
    expected_version: int | None
    wants_receipt: bool

    def proposal(self, seed: bytes) -> Proposal:
        time_ms, salt = steady_ms(), next(_SALTS)
        return Proposal(
            self.actor, self.command_id, self.command, time_ms, salt, seed, self.expected_version
        )


class Commands:
    def __init__(
        self,
        repository: Repository,
        watchers: Watchers,
        showing: Showing,
        keys: KeyFile,
        metrics: GameMetrics,
        *,
        limits: Limits,
        retry_seconds: float,
        log_all: bool,
    ) -> None:
        """`limits` are for new matches. `retry_seconds` bounds the retries after conflicts."""
        self._repository = repository
        self._watchers = watchers
        self._showing = showing
        self._game = repository.game
        self._keys = keys
        self._metrics = metrics
        self._limits = limits
        self._retry_seconds = retry_seconds
        self._log_all = log_all

    async def submit(self, match_id: str, caller: Caller, submit: Submit, answer: Answer) -> None:
        """Fills in `answer`, or raises. A command that is refused has written nothing."""
        expected = submit.expected_version if submit.HasField("expected_version") else None
        command_id, command = check_command_id(submit.command_id), submit.command
        actor, kind = Actor(caller.role, caller.id), command.WhichOneof("kind") or ""
        request = _Request(caller, actor, command_id, command, kind, expected, submit.receipt)
        repository = self._repository

        cached = repository.use(match_id)
        if expected and (cached.match is None or cached.match.version < expected):
            cached, _ = await repository.read(match_id, caller, known=expected, enough=expected)
        async with cached.lock:
            deadline, conflicts, current = time.monotonic() + self._retry_seconds, 0, False
            while not (version := cached.commands.get(command_key(*actor, command_id))):
                try:
                    await self._execute(cached, request, answer)
                    return
                except Refusal:
                    # Memory may be behind the log, and only the match as the log has it may refuse.
                    if current or not await repository.catch_up(cached):
                        raise
                except Conflict:
                    if time.monotonic() > deadline:
                        raise unavailable("The match is too busy.") from None
                    conflicts += 1
                    await repository.catch_up_after_conflict(cached, conflicts)
                current = True
            await self._answer_repeat(cached, request, version, answer)

    async def _execute(self, cached: CachedMatch, request: _Request, answer: Answer) -> None:
        # Load.
        creates = request.kind == "create" and cached.match is None and not cached.fault
        match = None if creates else visible_match(cached, request.caller)

        # Decide. Views are built here too, since a game's code may fail in them.
        if match is None:
            decision = self._create(cached.match_id, request)
        else:
            cached.seed = cached.seed or seed_of(match.terms, self._keys)
            decision = lifecycle.decide(match, request.proposal(cached.seed))
        after = cached.renderer(decision.match)
        entry = EntryRenderer(self._game, decision.entry)
        after.build_views()
        if request.kind != "move":
            await self._show_match(answer, request, after)

        # Append.
        await self._repository.append(cached, decision, seal(decision, self._keys.ring))
        if request.kind == "move":
            self._show_move(answer, request, entry)
        self._watchers.push(after, entry)
        self._report(decision, request)

    def _create(self, match_id: str, request: _Request) -> Decision:
        keys = self._keys.ring.current()
        seed, nonce = new_seed(keys, match_id)
        preset = Header(
            lifecycle_version=lifecycle.latest().version,
            rules_version=self._game.latest_rules.version,
            limits=self._limits,
            key_id=keys.id,
            nonce=nonce,
        )
        unusual = unusual_options(self._game, request.command.create, preset)
        preset.unusual_options.extend(option.json_name for option in unusual)
        own_material = any(one.name in self._game.latest_rules.unrated_options for one in unusual)
        preset.rated = not (own_material and request.actor.role != ROLE_HOST)
        return lifecycle.create(self._game, match_id, request.proposal(seed), preset)

    async def _answer_repeat(
        self, cached: CachedMatch, request: _Request, version: int, answer: Answer
    ) -> None:
        """A command that has been accepted before gets the answer that it got then."""
        entry, match = cached.entry(version), await cached.state_at(version)
        stored_form = lifecycle.LIFECYCLES[match.terms.lifecycle].stored_form
        if entry.body.command != stored_form(request.command):
            message = "That commandId was used for another command. Choose a new one."
            raise Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
        if request.kind == "move":
            self._show_move(answer, request, EntryRenderer(self._game, entry))
        else:
            await self._show_match(answer, request, cached.renderer(match))

    def _show_move(self, answer: Answer, request: _Request, entry: EntryRenderer) -> None:
        answer.moved.MergeFromString(entry.move_result())
        if request.wants_receipt:
            answer.moved.receipt.CopyFrom(receipt(entry.decoded, self._keys.ring.current()))

    async def _show_match(self, answer: Answer, request: _Request, after: MatchRenderer) -> None:
        answer.ClearField("kind")  # An attempt that met a conflict has filled it in.
        seat, moves = after.match.seat_of(request.actor), after.match.is_mover(request.actor)
        await self._showing.fill_match(answer.match, after, seat, legal_moves=moves)

    def _report(self, decision: Decision, request: _Request) -> None:
        match, command_id = decision.match, request.command_id
        match_id = match.terms.match_id
        self._metrics.entries(request.kind).inc()
        if match.outcome:
            reason = match.outcome.reason
            log.info("match_ended", match_id=match_id, command_id=command_id, reason=reason)
        elif request.kind == "create":
            log.info("match_created", match_id=match_id, command_id=command_id)
        elif self._log_all:
            log.debug(request.kind, match_id=match_id, command_id=command_id, version=match.version)
