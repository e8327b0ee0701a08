"""An entry in the making, which folds each event into the next state as it is added."""

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from kifu._errors import too_large
from kifu._match.proof import chance_key
from kifu._match.state import Actor, MatchState, advance, evolve
from kifu.rules import Audience, Chance, Events, OneOf, Outcome, SeededChance, fold
from kifu.v1 import entry_pb2 as pb
from kifu.v1 import table_pb2
from kifu.v1.table_pb2 import STATUS_ENDED, STATUS_PLAYING

LIFECYCLE_EVENTS = OneOf(pb.LifecycleEvent)

DrawObserver = Callable[[int, int], None]
"""Is told the bound and the result of each draw on chance."""


class Proposal(NamedTuple):
    """A command, with all from outside that its entry depends on."""

    actor: Actor
    command_id: str
    command: pb.Command
    time_ms: int
    salt: bytes
    seed: bytes
    expected_version: int | None = None
    observer: DrawObserver | None = None


class Decision(NamedTuple):
    body: pb.EntryBody
    encoded: bytes
    match: MatchState


class BrokenRules(Exception):
    """A game's code broke its contract with the platform."""


class _EntryChance(Chance):
    """Keyed on first use, since many entries never draw."""

    def __init__(self, match: MatchState, proposal: Proposal) -> None:
        self._match = match
        self._proposal = proposal
        self.stream: SeededChance | None = None

    def below(self, bound: int) -> int:
        if self.stream is None:
            entropies = [place.entropy for place in self._match.places]
            key = chance_key(self._proposal.seed, entropies, self._match.chance_uses)
            self.stream = SeededChance(key)
        result = self.stream.below(bound)
        if self._proposal.observer:
            self._proposal.observer(bound, result)
        return result


def outcome_message(outcome: Outcome) -> table_pb2.Outcome:
    kind = table_pb2.Outcome.Kind.ValueType(outcome.kind.value)
    return table_pb2.Outcome(kind=kind, winners=outcome.winners, reason=outcome.reason)


class Draft:
    def __init__(self, match: MatchState, proposal: Proposal) -> None:
        self.proposal = proposal
        self.match = match.copy()
        self.rules = match.terms.rules
        self.time_ms = max(proposal.time_ms, match.time_ms)
        self.chance = _EntryChance(self.match, proposal)
        self.body = pb.EntryBody(
            match_id=match.terms.match_id,
            version=match.version + 1,
            time_ms=self.time_ms,
            command_id=proposal.command_id,
            command=proposal.command,
            salt=proposal.salt,
            previous_hash=match.hash,
        )
        self.body.actor.role, self.body.actor.id = proposal.actor

    def record(self, event: Message) -> None:
        """Add one of the lifecycle's events."""
        wrapped = self.body.events.add().lifecycle
        wrapped.CopyFrom(LIFECYCLE_EVENTS.wrap(event))  # type: ignore[arg-type]
        evolve(self.match, wrapped, self.body)

    def play(self, events: Events[Any]) -> None:
        """Add the game's events, and the end if they bring it."""
        self.match.table = fold(self.rules, self.match.table, events, self._add)
        if (outcome := self.rules.outcome(self.match.table)) is not None:
            self.end(outcome)

    def _add(self, table: Any, event: Message) -> None:
        added = self.body.events.add(game=self.match.terms.game.events.encode(event))
        if (audience := self.rules.event_audience(table, event)) is not None:
            self.restrict(added.audience, audience)

    def restrict(self, field: pb.Audience, audience: Audience) -> None:
        field.SetInParent()
        field.seats.extend(self._seats(audience, "an audience"))

    def end(self, outcome: Outcome) -> None:
        self._seats(outcome.winners, "the winners")
        self.record(
            pb.MatchEnded(
                outcome=outcome_message(outcome), seed=self.proposal.seed, seats=self.seats()
            )
        )

    def seats(self) -> list[table_pb2.Seat]:
        return [place.public() for place in self.match.places]

    def _seats(self, seats: Any, what: str) -> list[int]:
        ordered = sorted(set(seats))
        if ordered and not 0 <= ordered[0] <= ordered[-1] < len(self.match.places):
            raise BrokenRules(f"{what} has a seat that the table does not: {ordered}")
        return ordered

    def finish(self) -> Decision:
        match, body = self.match, self.body
        limits = match.terms.limits
        if match.status != STATUS_ENDED and (
            body.version >= limits.match_entries or match.size >= limits.match_bytes
        ):
            self.end(Outcome.no_result("too_long"))
        if match.status == STATUS_PLAYING:
            self._add_turns()
        body.used_chance = self.chance.stream is not None
        encoded = body.SerializeToString(deterministic=True)
        if len(encoded) > limits.entry_bytes:
            raise too_large(f"This command would make an entry of over {limits.entry_bytes} bytes.")
        advance(match, body, encoded)
        return Decision(body, encoded, match)

    def _add_turns(self) -> None:
        """A seat that is still waited for keeps its turn and its deadline. Others get new ones."""
        match, body = self.match, self.body
        if not (seats := self._seats(self.rules.to_act(match.table), "to_act")):
            raise BrokenRules("nobody is to act, and there is no outcome")
        allowed_ms = match.terms.move_seconds * 1000
        for seat in seats:
            place = match.places[seat]
            if place.resigned:
                raise BrokenRules(f"seat {seat} is to act, but has resigned")
            turn = body.turns.add(seat=seat, player_id=place.player_id, bot=place.bot)
            if kept := match.turn_of(seat):
                _, turn.since, turn.deadline_ms, turn.running_since_ms = kept
                continue
            turn.since = body.version
            if allowed_ms:
                turn.deadline_ms, turn.running_since_ms = self.time_ms + allowed_ms, self.time_ms

    def end_turn(self, seat: int) -> None:
        self.match.turns = tuple([turn for turn in self.match.turns if turn.seat != seat])
