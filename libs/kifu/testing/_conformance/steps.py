"""One command, run by the platform's own lifecycle, with what must hold after any command."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, cast

from google.protobuf.message import Message

from kifu._domain.draft import Decision
from kifu._domain.lifecycle.results import check_detail
from kifu._domain.redaction import sees
from kifu._domain.state import MatchState, ResignedSeatToAct, RulesFailed
from kifu._errors import Refusal
from kifu.rules import (
    Audience,
    Chance,
    Events,
    Game,
    IllegalMove,
    Outcome,
    OutcomeKind,
    Rules,
    SeededChance,
)
from kifu.testing import _offline
from kifu.testing._conformance.draws import Draw, RecordedChance
from kifu.testing._wording import spelled
from kifu.v1 import entry_pb2

_LARGEST_ENTRY = 512 * 1024


@dataclass(frozen=True, slots=True, eq=False)
class Setup:
    game: Game
    rules: Rules[Any, Any, Any]
    options: Message
    seats: int

    @property
    def onlookers(self) -> list[int | None]:
        return [*range(self.seats), None]


class Command(NamedTuple):
    """Each has the key to its own chance, so it rolls the same when earlier ones are left out."""

    kind: Literal["start", "decide", "resign", "time_out"]
    key: bytes
    seat: int = -1
    move: Message | None = None


class Fact(NamedTuple):
    """An event, its bytes when it was yielded, and who may see it."""

    event: Message
    data: bytes
    audience: Audience


@dataclass(slots=True, eq=False)
class Step:
    """A command and the position after it. Through `previous`, it is a whole game so far."""

    setup: Setup
    previous: "Step | None"
    command: Command
    depth: int = 0
    move_audience: Audience = None
    draws: list[Draw] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    match: MatchState | None = None
    """After the command. None if it failed."""
    state: Any = None
    outcome: Outcome | None = None
    to_act: tuple[int, ...] = ()

    @property
    def resigned(self) -> set[int]:
        seats = self.match.seats if self.match else ()
        return {number for number, seat in enumerate(seats) if seat.resigned}

    def line(self) -> "list[Step]":
        steps = [self]
        while steps[-1].previous:
            steps.append(steps[-1].previous)
        return steps[::-1]

    def luck(self, purpose: str) -> Chance:
        """The check's own chance, which stays with the command while a game is being shortened."""
        return SeededChance(self.command.key + purpose.encode())

    def move_seen_by(self, onlooker: int | None) -> Message | None:
        seen = onlooker == self.command.seat or sees(onlooker, self.move_audience)
        return self.command.move if seen else None

    def events_seen_by(self, onlooker: int | None) -> list[bytes]:
        return [fact.data for fact in self.facts if sees(onlooker, fact.audience)]

    def view(self, onlooker: int | None) -> Message:
        with blame(self, "views", f"`view` for {who(onlooker)}"):
            view = self.setup.rules.view(self.state, onlooker)
        if not isinstance(view, self.setup.game.view):
            wanted = self.setup.game.view.__name__
            raise Fault("views", f"`view` gave a {type(view).__name__}, not a {wanted}.", self)
        return view

    def legal_moves(self, seat: int) -> list[Message]:
        with blame(self, "legal_moves", f"`legal_moves` for seat {seat}"):
            moves = list(self.setup.rules.legal_moves(self.state, seat))
            for move in moves:
                self.setup.game.moves.name(move)
        if not moves:
            raise Fault("legal_moves", f"Seat {seat} is to act, but has no legal move.", self)
        return moves


class Fault(Exception):
    """A broken promise, shown by the game up to `step`, or by how it differs from `twin`."""

    def __init__(self, check: str, message: str, step: Step, twin: Step | None = None) -> None:
        super().__init__(message)
        self.check = check
        self.message = message
        self.step = step
        self.twin = twin


@contextmanager
def blame(step: Step, check: str, what: str) -> Iterator[None]:
    """Turns whatever a game's code raises into a fault."""
    try:
        yield
    except Fault:
        raise
    except Exception as error:
        raise Fault(check, f"{what} raised {error!r}.", step) from error


def who(onlooker: int | None) -> str:
    return "a spectator" if onlooker is None else f"seat {onlooker}"


Through = Callable[[Step, Any, Events[Any]], Events[Any]]


def run(
    setup: Setup,
    previous: Step | None,
    command: Command,
    chance: RecordedChance | None = None,
    through: Through | None = None,
) -> Step | IllegalMove | None:
    """Gives the rules' refusal of a move, or None if the command tries nothing of the rules:
    the platform refused it, or ended the match by itself.

    `through` may wrap the command's events, to watch them go by.
    """
    chance = chance or RecordedChance(command.key)
    step = Step(setup, previous, command, previous.depth + 1 if previous else 0, draws=chance.draws)
    watched = _WatchedRules(step, chance, through)
    with blame(step, "raises", "The rules"):
        try:
            match = _decide(step, watched, chance).match
        except RulesFailed as failure:
            watched.check_move()
            error = failure.__cause__ or failure
            if isinstance(error, ResignedSeatToAct):
                message = f"Seat {error.seat} has resigned, but is to act."
                raise Fault("resign", message, step) from None
            raise error from error.__cause__
        except Refusal as refusal:
            watched.check_move()
            by_rules = isinstance(refusal.__cause__, IllegalMove) and watched.move is not None
            return cast(IllegalMove, refusal.__cause__) if by_rules else None
    watched.check_move()
    if match.outcome and not step.outcome:
        return None
    match.rules = setup.rules
    step.match, step.state = match, match.state
    if (size := sum(len(fact.data) for fact in step.facts)) > _LARGEST_ENTRY:
        message = f"These events take {size:,} bytes, and an entry holds {_LARGEST_ENTRY:,}."
        raise Fault("encoding", message, step)
    if watched.timed_out and not step.facts and not step.outcome:
        message = "`time_out` caused nothing. To end the match, it must be None, not a generator."
        raise Fault("time_out", message, step)
    return step


def _decide(step: Step, watched: "_WatchedRules", chance: Chance) -> Decision:
    setup, command, previous = step.setup, step.command, step.previous
    rules = cast(Rules[Any, Any, Any], watched)
    if previous is None or previous.match is None:
        state = watched.initial_state = setup.rules.initial(setup.options, setup.seats)
        match = _offline.seated(setup.game, rules, setup.options, setup.seats, state)
        return _offline.set_up(match, chance)
    match = previous.match.copy()
    match.rules = rules
    if command.kind == "time_out":
        return _offline.time_out(match, [command.seat], chance)
    if command.move is None:
        resign = entry_pb2.Command(resign=entry_pb2.Command.Resign())
        return _offline.send(match, _offline.player(command.seat), resign, chance)
    move = entry_pb2.Command(move=setup.game.moves.encode(command.move))
    return _offline.send(match, _offline.mover(match, command.seat), move, chance)


class _WatchedRules:
    """Takes the rules' place in the lifecycle, and holds each of their answers to the contract."""

    def __init__(self, step: Step, chance: RecordedChance, through: Through | None) -> None:
        self._step = step
        self._rules = step.setup.rules
        self._chance = chance
        self._through = through
        self.move: Message | None = None
        """As `decide` was handed it."""
        self.initial_state: Any = None
        self.timed_out = False
        self._data = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rules, name)

    def start(self, options: Message, seats: int, chance: Chance) -> Events[Any]:
        return self._events("start", self.initial_state, self._rules.start(options, seats, chance))

    def decide(self, state: Any, seat: int, move: Message, chance: Chance) -> Events[Any]:
        self.move = move
        return self._events("decide", state, self._rules.decide(state, seat, move, chance))

    def resign(self, state: Any, seat: int, chance: Chance) -> Events[Any] | None:
        events = self._rules.resign(state, seat, chance)
        return None if events is None else self._events("resign", state, events)

    def time_out(self, state: Any, seat: int, chance: Chance) -> Events[Any] | None:
        events = self._rules.time_out(state, seat, chance)
        self.timed_out = events is not None
        return None if events is None else self._events("time_out", state, events)

    def _events(self, hook: str, state: Any, events: Events[Any]) -> Events[Any]:
        if not hasattr(events, "send"):
            message = f"`{hook}` must yield its events, but gave a {type(events).__name__}."
            raise Fault("raises", message, self._step)
        return self._recorded(self._through(self._step, state, events) if self._through else events)

    def _recorded(self, events: Events[Any]) -> Events[Any]:
        state = None
        while True:
            try:
                event = events.send(state)
            except StopIteration:
                return
            try:
                self._data = self._step.setup.game.events.encode(event)
            except Exception as error:
                message = f"The event {spelled(event)} does not encode: {error!r}."
                raise Fault("encoding", message, self._step) from error
            state = yield event

    def event_audience(self, state: Any, event: Message) -> Audience:
        audience = _audience(self._step, self._rules.event_audience(state, event))
        self._step.facts.append(Fact(event, self._data, audience))
        self._chance.event += 1
        return audience

    def move_audience(self, state: Any, seat: int, move: Message) -> Audience:
        step = self._step
        step.move_audience = _audience(step, self._rules.move_audience(state, seat, move))
        return step.move_audience

    def outcome(self, state: Any) -> Outcome | None:
        if (outcome := self._rules.outcome(state)) is not None:
            _judge_outcome(self._step, outcome)
        self._step.outcome = outcome
        return outcome

    def to_act(self, state: Any) -> Sequence[int]:
        step = self._step
        to_act = step.to_act = tuple(self._rules.to_act(state))
        if not to_act:
            raise Fault("to_act", "The game has no outcome, and no seat is to act.", step)
        if len(set(to_act)) < len(to_act) or not _are_seats(step, to_act):
            raise Fault("to_act", f"`to_act` must name seats, each once, not {list(to_act)}.", step)
        return to_act

    def check_move(self) -> None:
        if self.move is not None and self.move != self._step.command.move:
            raise Fault("input_changed", "`decide` changed the move in place.", self._step)


def accepted(previous: Step, command: Command, check: str, source: str) -> Step:
    """Runs a move that `source` vouches for."""
    step = run(previous.setup, previous, command)
    if isinstance(step, Step):
        return step
    raise Fault(
        check,
        f"{source} gave {spelled(command.move)} for seat {command.seat}, and `decide` refused it:"
        f" {str(step)!r}.",
        previous,
    )


def _audience(step: Step, audience: Audience) -> Audience:
    if audience is None:
        return None
    if not isinstance(audience, Collection) or not _are_seats(step, audience):
        message = f"An audience must be EVERYONE or a collection of seats, not {audience!r}."
        raise Fault("audiences", message, step)
    return tuple(sorted(audience))


def _are_seats(step: Step, seats: Collection[object]) -> bool:
    return all(isinstance(seat, int) and 0 <= seat < step.setup.seats for seat in seats)


def _judge_outcome(step: Step, outcome: object) -> None:
    if not (
        isinstance(outcome, Outcome)
        and outcome.reason
        and (outcome.kind == OutcomeKind.WIN) == bool(outcome.winners)
        and len(set(outcome.winners)) == len(outcome.winners)
        and _are_seats(step, outcome.winners)
    ):
        message = (
            "An outcome needs a reason, and a win, but nothing else, needs winners who are seats."
            f" This is {outcome!r}."
        )
        raise Fault("outcome", message, step)
    try:
        check_detail(outcome, step.setup.seats)
    except (TypeError, ValueError) as error:
        raise Fault("outcome", f"This is {outcome!r}, but {error}.", step) from None
