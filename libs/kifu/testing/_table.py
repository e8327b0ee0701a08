"""Given some events, when a seat moves, then these events."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeAlias

from google.protobuf.message import Message

from kifu._domain.draft import Decision
from kifu._domain.entry import Turn
from kifu._domain.state import MatchState, RulesFailed
from kifu._errors import Refusal
from kifu.rules import Chance, Game, IllegalMove, Outcome, Rules
from kifu.testing import _offline
from kifu.testing._scripted_chance import ScriptedChance
from kifu.testing._wording import spelled
from kifu.v1.entry_pb2 import Command
from kifu.v1.table_pb2 import LEVEL_CASUAL, STATUS_ENDED, STATUS_PLAYING

Script: TypeAlias = Chance | Iterable[object]


def given(
    game: Game,
    *events: Message,
    options: Message | None = None,
    seats: int | None = None,
    state: Any = None,
    version: int | None = None,
    lifecycle: int | None = None,
) -> "Table":
    """A table at which `events` have happened, after the rules' `initial` state or after `state`.

    `version` chooses among the game's rules, and `lifecycle` among the platform's. The defaults are
    the latest.
    """
    rules = game.latest_rules if version is None else game.rules_of(version)
    if rules is None:
        raise ValueError(f"{game.id} has no rules of version {version}")
    if options is None:
        options = game.options()
    if seats is None:
        seats = rules.default_seats(options) or game.min_seats
    if not game.min_seats <= seats <= game.max_seats:
        raise ValueError(f"{game.id} has {game.min_seats} to {game.max_seats} seats, not {seats}")
    options = rules.complete_options(options, seats)
    if state is None:
        state = rules.initial(options, seats)
    for event in events:
        game.events.name(event)
        state = rules.evolve(state, event)
    return Table(game, rules, options, seats, state, events, lifecycle)


class Table:
    """A match without a server. `given` makes one, and the platform's own lifecycle runs it.

    Every command takes `chance`: a `Chance`, or the values of a `ScriptedChance`, all of which
    it must use. A command that raises leaves the table as it was.
    """

    def __init__(
        self,
        game: Game,
        rules: Rules[Any, Any, Any],
        options: Message,
        seats: int,
        state: Any,
        history: Iterable[Message],
        lifecycle: int | None = None,
    ) -> None:
        self._game = game
        self._rules = rules
        self._match = _offline.seated(game, rules, options, seats, state, lifecycle)
        self.options: Any = options
        self.seats = seats
        self.state: Any = state
        self.events: list[Any] = []
        """What the last command caused."""
        self.history: list[Any] = list(history)
        """Every event so far, with those that were given."""

    @property
    def outcome(self) -> Outcome | None:
        return self._current().outcome

    @property
    def to_act(self) -> list[int]:
        return [] if self.outcome else list(self._rules.to_act(self.state))

    @property
    def stand_ins(self) -> list[int]:
        """The seats that a stand-in plays. `when` then moves as the stand-in."""
        return [number for number, seat in enumerate(self._match.seats) if seat.stand_in]

    @property
    def draw_offers(self) -> list[int]:
        return list(self._match.draw_offers)

    @property
    def paused(self) -> bool:
        return bool(self._match.paused_ms)

    def view(self, seat: int | None = None) -> Any:
        """What a seat sees. None is a spectator."""
        return self._rules.view(self.state, seat)

    def legal_moves(self, seat: int) -> list[Any]:
        """Empty unless the seat is to act."""
        return list(self._rules.legal_moves(self.state, seat)) if seat in self.to_act else []

    def start(self, chance: Script = ()) -> Self:
        """Run the set-up."""
        match = self._match.copy()
        match.state, match.options = self.state, self.options
        return self._run(lambda luck: _offline.set_up(match, luck), chance)

    def when(self, seat: int, move: Message, chance: Script = ()) -> Self:
        """Make a move. Raises `IllegalMove`, whose rule may be the platform's, as `out_of_turn`."""
        command, match = Command(move=self._game.moves.encode(move)), self._waiting(seat)
        actor = _offline.mover(match, seat)
        return self._run(lambda luck: _offline.send(match, actor, command, luck), chance)

    def resign(self, seat: int, chance: Script = ()) -> Self:
        return self._send(seat, Command(resign=Command.Resign()), chance)

    def time_out(self, seat: int | Iterable[int], chance: Script = ()) -> Self:
        """Let a seat run out of time, or several together."""
        seats = [seat] if isinstance(seat, int) else list(seat)
        match = self._waiting(*seats)
        if match.paused_ms:
            raise IllegalMove("paused", "No clock runs while the match is paused.")
        if not match.ended and not all(map(match.turn_of, seats)):
            raise _illegal("out_of_turn", f"The seats to act are {self.to_act}.")
        return self._run(lambda luck: _offline.time_out(match, seats, luck), chance)

    def offer_draw(self, seat: int) -> Self:
        return self._send(seat, Command(draw=Command.Draw()))

    def pause(self, seat: int | None = None) -> Self:
        """Ask for a pause as a seat, or without one as the host."""
        return self._send(seat, Command(pause=Command.Pause()))

    def resume(self, seat: int | None = None) -> Self:
        return self._send(seat, Command(resume=Command.Resume()))

    def stand_in(self, seat: int, by: int | None = None) -> Self:
        """Have a bot take over a seat: at the host's word, or that of a seat that has waited."""
        return self._send(by, Command(stand_in=Command.StandIn(seat=seat, level=LEVEL_CASUAL)))

    def come_back(self, seat: int) -> Self:
        """Take a seat back from its stand-in."""
        return self._send(seat, Command(join=Command.Join()))

    def forfeit(self, seat: int, chance: Script = ()) -> Self:
        return self._send(None, Command(forfeit=Command.Forfeit(seat=seat)), chance)

    def adjudicate(self, *winners: int) -> Self:
        return self._send(None, Command(adjudicate=Command.Adjudicate(winners=winners)))

    def then(self, *events: Message) -> Self:
        """Assert that the last command caused exactly these events, in this order."""
        __tracebackhide__ = True
        if list(events) != self.events:
            raise AssertionError(
                "The events differ (- expected, + happened):\n" + _difference(events, self.events)
            )
        return self

    def refuses(self, seat: int, move: Message, rule: str, chance: Script = ()) -> IllegalMove:
        """Assert that a move is refused by the named rule, and give back the refusal."""
        __tracebackhide__ = True
        wanted = f"Seat {seat}'s {spelled(move)} should be refused by {rule}"
        trial = Table(self._game, self._rules, self.options, self.seats, self.state, ())
        trial._match = self._match
        try:
            trial.when(seat, move, chance)
        except IllegalMove as refusal:
            if refusal.rule != rule:
                raise AssertionError(f"{wanted}, but was refused by {refusal}") from None
            return refusal
        except AssertionError as error:
            raise AssertionError(f"{wanted}, but the rules went on. {error}") from error
        caused = "".join(f"\n  {spelled(event)}" for event in trial.events)
        raise AssertionError(f"{wanted}, but was accepted, and caused:{caused or ' nothing'}")

    def _current(self) -> MatchState:
        """The match with `state`, which a test may have given or replaced."""
        match = self._match.copy()
        if match.state is not self.state:
            match.state, match.status, match.outcome = self.state, STATUS_PLAYING, None
        if not match.outcome and (outcome := self._rules.outcome(self.state)):
            match.status, match.outcome = STATUS_ENDED, outcome
        return match

    def _waiting(self, *seats: int) -> MatchState:
        """The same with its turns, for a command that names these seats."""
        for seat in seats:
            if not 0 <= seat < self.seats:
                raise ValueError(f"this table has seats 0 to {self.seats - 1}, not {seat}")
        match = self._current()
        match.turns = tuple(match.turn_of(n) or Turn(n, match.version) for n in self.to_act)
        return match

    def _send(self, seat: int | None, command: Command, script: Script = ()) -> Self:
        """As that seat's person, or else as the host."""
        match = self._waiting() if seat is None else self._waiting(seat)
        actor = _offline.HOST if seat is None else _offline.player(seat)
        return self._run(lambda luck: _offline.send(match, actor, command, luck), script)

    def _run(self, command: Callable[[Chance], Decision], script: Script) -> Self:
        chance = script if isinstance(script, Chance) else ScriptedChance(script)
        try:
            entry, match = command(chance)
        except (Refusal, RulesFailed) as failure:
            raise _as_in_the_kit(failure) from None
        # A Chance of the caller's own may be meant to last for several commands.
        if chance is not script and isinstance(chance, ScriptedChance):
            chance.assert_used_up()
        self._match, self.state = match, match.state
        self.events = [self._game.events.decode(e.game) for e in entry.body.events if e.game]
        self.history += self.events
        return self


class _FormerlyNotYourTurn(str):
    """A reason that also equals `not_your_turn`, which tests for the first release expect."""

    def __eq__(self, other: object) -> bool:
        return other in (str(self), "not_your_turn")

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _as_in_the_kit(failure: Refusal | RulesFailed) -> BaseException:
    """What the rules raised, as it is, or else the platform's refusal as an `IllegalMove`."""
    error = failure.__cause__
    # The error is about to have the failure as its context, and a cycle would hold both in memory.
    failure.__cause__ = failure.__context__ = None
    if isinstance(failure, Refusal) and (error is None or failure.reason == "out_of_turn"):
        return _illegal(failure.reason, failure.message)
    return error or failure


def _illegal(reason: str, message: str) -> IllegalMove:
    if reason in ("out_of_turn", "resigned"):
        return IllegalMove(_FormerlyNotYourTurn(reason), f"{message} (Formerly not_your_turn.)")
    return IllegalMove(reason, message)


def _difference(expected: Sequence[Message], happened: Sequence[Message]) -> str:
    lines = difflib.ndiff([spelled(e) for e in expected], [spelled(e) for e in happened])
    return "\n".join(line.rstrip() for line in lines)
