"""An entry in the making, which folds each event into the next state as it is added."""

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from kifu._domain.proof import chance_key
from kifu._domain.state import Actor, MatchState, Turn, advance, evolve
from kifu._errors import too_large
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

    stream: SeededChance | None = None

    def __init__(self, match: MatchState, proposal: Proposal) -> None:
        self._match = match
        self._proposal = proposal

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
        self.match = match = match.copy()
        self.rules = match.terms.rules
        self.chance = _EntryChance(match, proposal)
        self.body = body = pb.EntryBody()
        self.time_ms = body.time_ms = max(proposal.time_ms, match.time_ms)
        body.match_id, body.version = match.terms.match_id, match.version + 1
        body.command_id, body.salt = proposal.command_id, proposal.salt
        body.previous_hash = match.hash
        body.command.CopyFrom(proposal.command)
        actor = body.actor
        actor.role, actor.id = proposal.actor
        self._events = body.events

    def record(self, event: Message) -> None:
        """Add one of the lifecycle's events."""
        wrapped = self._events.add().lifecycle
        wrapped.MergeFromString(LIFECYCLE_EVENTS.encode(event))
        evolve(self.match, wrapped, self.body)

    def play(self, events: Events[Any]) -> None:
        """Add the game's events, and the end if they bring it."""
        self.match.table = fold(self.rules, self.match.table, events, self._add)
        if (outcome := self.rules.outcome(self.match.table)) is not None:
            self.end(outcome)

    def _add(self, table: Any, event: Message) -> None:
        added = self._events.add()
        added.game = self.match.terms.game.events.encode(event)
        if (audience := self.rules.event_audience(table, event)) is not None:
            self.restrict(added.audience, audience)

    def restrict(self, field: pb.Audience, audience: Audience) -> None:
        field.SetInParent()
        field.seats.extend(self._seats(audience, "an audience"))

    def end(self, outcome: Outcome) -> None:
        self._seats(outcome.winners, "the winners")
        ended = pb.MatchEnded(outcome=outcome_message(outcome), seed=self.proposal.seed)
        self.match.add_seats(ended.seats)
        self.record(ended)

    def _seats(self, seats: Any, what: str) -> list[int]:
        ordered = sorted(set(seats))
        if ordered and not 0 <= ordered[0] <= ordered[-1] < len(self.match.places):
            raise BrokenRules(f"{what} has a seat that the table does not: {ordered}")
        return ordered

    def finish(self) -> Decision:
        match, body = self.match, self.body
        limits = match.terms.limits
        if match.status != STATUS_ENDED and (
            match.version + 1 >= limits.match_entries or match.size >= limits.match_bytes
        ):
            self.end(Outcome.no_result("too_long"))
        match.turns = self._add_turns() if match.status == STATUS_PLAYING else ()
        body.used_chance = self.chance.stream is not None
        encoded = body.SerializeToString()
        if len(encoded) > limits.entry_bytes:
            raise too_large(f"This command would make an entry of over {limits.entry_bytes} bytes.")
        advance(match, body, encoded)
        return Decision(body, encoded, match)

    def _add_turns(self) -> tuple[Turn, ...]:
        """A seat that is still waited for keeps its turn and its deadline. Others get new ones."""
        match, turns = self.match, []
        if not (seats := self._seats(self.rules.to_act(match.table), "to_act")):
            raise BrokenRules("nobody is to act, and there is no outcome")
        allowed_ms = match.terms.move_seconds * 1000
        clock = (self.time_ms + allowed_ms, self.time_ms) if allowed_ms else (0, 0)
        for seat in seats:
            place = match.places[seat]
            if place.resigned:
                raise BrokenRules(f"seat {seat} is to act, but has resigned")
            turns.append(turn := match.turn_of(seat) or Turn(seat, match.version + 1, *clock))
            added = self.body.turns.add()
            added.seat, added.since, added.deadline_ms, added.running_since_ms = turn
            added.player_id, added.bot = place.player_id, place.bot
        return tuple(turns)

    def end_turn(self, seat: int) -> None:
        self.match.turns = tuple([turn for turn in self.match.turns if turn.seat != seat])
