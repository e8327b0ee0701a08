"""One command run as the platform would run it, with what must hold after any command."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from google.protobuf.message import Message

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
    fold,
)
from kifu.testing._conformance.draws import Draw, RecordedChance
from kifu.testing._wording import spelled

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
    resigned: frozenset[int] = frozenset()
    move_audience: Audience = None
    draws: list[Draw] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    state: Any = None
    outcome: Outcome | None = None
    to_act: tuple[int, ...] = ()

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


def sees(onlooker: int | None, audience: Audience) -> bool:
    return audience is None or onlooker in audience


def who(onlooker: int | None) -> str:
    return "a spectator" if onlooker is None else f"seat {onlooker}"


def run(
    setup: Setup,
    previous: Step | None,
    command: Command,
    chance: RecordedChance | None = None,
    through: Callable[[Step, Any, Events[Any]], Events[Any]] | None = None,
) -> Step | IllegalMove | None:
    """Gives the refusal of a move, or None if a hook leaves the ending to the platform.

    `through` may wrap the command's events, to watch them go by.
    """
    rules = setup.rules
    chance = chance or RecordedChance(command.key)
    step = Step(setup, previous, command, draws=chance.draws)
    if previous:
        step.depth = previous.depth + 1
        step.resigned = previous.resigned | ({command.seat} if command.kind == "resign" else set())

    def record(state: Any, event: Message) -> None:
        try:
            data = setup.game.events.encode(event)
        except Exception as error:
            message = f"The event {spelled(event)} does not encode: {error!r}."
            raise Fault("encoding", message, step) from error
        step.facts.append(Fact(event, data, _audience(step, rules.event_audience(state, event))))
        chance.event += 1

    with blame(step, "raises", "The rules"), _move_left_alone(step):
        state = previous.state if previous else rules.initial(setup.options, setup.seats)
        try:
            events = _begin(step, state, chance)
            if events is None:
                return None
            if through:
                events = through(step, state, events)
            step.state = fold(rules, state, events, record)
        except IllegalMove as refusal:
            if command.move is None:
                raise
            return refusal
        if command.move is not None:
            audience = rules.move_audience(state, command.seat, command.move)
            step.move_audience = _audience(step, audience)
        step.outcome = rules.outcome(step.state)
        if step.outcome is None:
            step.to_act = tuple(rules.to_act(step.state))
        _judge_position(step)
    return step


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


@contextmanager
def _move_left_alone(step: Step) -> Iterator[None]:
    """Judged on a move's first run: a change such as a default filled in happens only once."""
    move = step.command.move
    sent = deepcopy(move)
    yield
    if move != sent:
        step.command = step.command._replace(move=sent)
        raise Fault("input_changed", "`decide` changed the move in place.", step)


def _begin(step: Step, state: Any, chance: Chance) -> Events[Any] | None:
    setup, command = step.setup, step.command
    events: Events[Any] | None
    if command.move is not None:
        events = setup.rules.decide(state, command.seat, command.move, chance)
    elif command.kind == "start":
        events = setup.rules.start(setup.options, setup.seats, chance)
    else:
        hook = setup.rules.resign if command.kind == "resign" else setup.rules.time_out
        if (events := hook(state, command.seat, chance)) is None:
            return None
    if not hasattr(events, "send"):
        message = f"`{command.kind}` must yield its events, but gave a {type(events).__name__}."
        raise Fault("raises", message, step)
    return events


def _audience(step: Step, audience: Audience) -> Audience:
    if audience is None:
        return None
    if not isinstance(audience, Collection) or not _are_seats(step, audience):
        message = f"An audience must be EVERYONE or a collection of seats, not {audience!r}."
        raise Fault("audiences", message, step)
    return tuple(sorted(audience))


def _are_seats(step: Step, seats: Collection[object]) -> bool:
    return all(isinstance(seat, int) and 0 <= seat < step.setup.seats for seat in seats)


def _judge_position(step: Step) -> None:
    if (size := sum(len(fact.data) for fact in step.facts)) > _LARGEST_ENTRY:
        message = f"These events take {size:,} bytes, and an entry holds {_LARGEST_ENTRY:,}."
        raise Fault("encoding", message, step)
    if step.outcome is not None:
        _judge_outcome(step, step.outcome)
        return
    to_act, command = step.to_act, step.command
    if not to_act:
        raise Fault("to_act", "The game has no outcome, and no seat is to act.", step)
    if len(set(to_act)) < len(to_act) or not _are_seats(step, to_act):
        raise Fault("to_act", f"`to_act` must name seats, each once, not {list(to_act)}.", step)
    if gone := step.resigned.intersection(to_act):
        raise Fault("resign", f"Seat {min(gone)} has resigned, but is to act.", step)
    if command.kind == "time_out" and not step.facts:
        message = "`time_out` caused nothing. To end the match, it must be None, not a generator."
        raise Fault("time_out", message, step)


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
