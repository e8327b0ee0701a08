"""An entry in the making. Each event is folded into the next state as it is added."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from google.protobuf.message import Message
from msgspec import Struct

from kifu._domain.entry import DecodedEntry
from kifu._domain.proof import chance_key, entry_hash
from kifu._domain.state import GAME_CODE, MatchState
from kifu._domain.summary import Actor, Summary
from kifu._errors import too_large
from kifu.rules import Audience, Chance, Events, OneOf, Outcome, SeededChance, fold
from kifu.v1 import entry_pb2 as pb

LIFECYCLE_EVENTS = OneOf(pb.LifecycleEvent)

DrawObserver = Callable[[int, int, int], None]
"""Is told of each draw on chance: the entry's number of events so far, the bound and the result."""

Evolve = Callable[[Summary, pb.LifecycleEvent, pb.EntryBody], None]


class Proposal(Struct, frozen=True):
    """A command, with everything from outside that its entry depends on."""

    actor: Actor
    command_id: str
    command: pb.Command
    time_ms: int
    salt: bytes
    seed: bytes
    expected_version: int | None = None
    observer: DrawObserver | None = None
    chance: Chance | None = None
    """For the test kit: takes the place of the chance that follows from the seed."""


class Decision(NamedTuple):
    """An accepted command's entry, and the match after it."""

    entry: DecodedEntry
    match: MatchState


class _EntryChance(Chance):
    """The chance that follows from the seed. It is keyed on first use: many entries never draw."""

    stream: SeededChance | None = None

    def __init__(self, match: MatchState, proposal: Proposal, body: pb.EntryBody) -> None:
        self._match = match
        self._proposal = proposal
        self._body = body

    def below(self, bound: int) -> int:
        if self.stream is None:
            entropies = [seat.entropy for seat in self._match.seats]
            key = chance_key(self._proposal.seed, entropies, self._match.chance_uses)
            self.stream = SeededChance(key)
        result = self.stream.below(bound)
        if self._proposal.observer:
            self._proposal.observer(len(self._body.events), bound, result)
        return result


class Draft:
    def __init__(
        self, match: MatchState, proposal: Proposal, command: pb.Command, evolve: Evolve
    ) -> None:
        """`command` is the proposal's, as the entry is to keep it."""
        self.match = match = match.copy()
        self._evolve = evolve
        self.body = body = pb.EntryBody()
        self._seeded = _EntryChance(match, proposal, body)
        self.chance = proposal.chance or self._seeded
        self.time_ms = body.time_ms = max(proposal.time_ms, match.time_ms)
        body.match_id, body.version = match.terms.match_id, match.version + 1
        body.command_id, body.salt = proposal.command_id, proposal.salt
        body.previous_hash = match.hash
        body.command.CopyFrom(command)
        actor = body.actor
        actor.role, actor.id = proposal.actor
        self._events = body.events

    def record(self, event: Message) -> None:
        """Add one of the lifecycle's events."""
        wrapped = self._events.add().lifecycle
        getattr(wrapped, LIFECYCLE_EVENTS.name(event)).CopyFrom(event)
        self._evolve(self.match, wrapped, self.body)

    def record_unseen(self, event: Message) -> None:
        """The same for an event that only the record shows."""
        self.record(event)
        self._events[-1].audience.SetInParent()

    def add_unseen(self) -> pb.LifecycleEvent:
        """An empty such event, which the caller fills in and folds."""
        added = self._events.add()
        added.audience.SetInParent()
        return added.lifecycle

    def play(self, events: Events[Any]) -> Outcome | None:
        """Add the game's events, and give its outcome if they end it."""
        match = self.match
        with GAME_CODE:
            match.state = fold(match.rules, match.state, events, self._add)
            if (outcome := match.rules.outcome(match.state)) is not None:
                self.seats_among(outcome.winners, "the winners")
        return outcome

    def _add(self, state: Any, event: Message) -> None:
        added = self._events.add()
        added.game = self.match.game.events.encode(event)
        if (audience := self.match.rules.event_audience(state, event)) is not None:
            self.restrict(added.audience, audience)

    def restrict(self, field: pb.Audience, audience: Audience) -> None:
        field.SetInParent()
        field.seats.extend(self.seats_among(audience or (), "an audience"))

    def seats_among(self, given: Iterable[int], what: str) -> list[int]:
        """Seats that the rules gave, in order and once each."""
        seats = sorted(set(given))
        if seats and not 0 <= seats[0] <= seats[-1] < len(self.match.seats):
            raise ValueError(f"{what} has a seat that the match does not: {seats}")
        return seats

    def finish(self) -> Decision:
        body, most = self.body, self.match.terms.limits.entry_bytes
        body.used_chance = self._seeded.stream is not None
        encoded = body.SerializeToString()
        if len(encoded) > most:
            raise too_large(f"This command would make an entry of over {most} bytes.")
        entry = DecodedEntry(body, encoded, entry_hash(encoded), self.match.turns)
        self.match.advance(entry)
        return Decision(entry, self.match)
