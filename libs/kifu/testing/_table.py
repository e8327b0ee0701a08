"""Given some events, when a seat moves, then these events."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeAlias

from google.protobuf.message import Message

from kifu.rules import Chance, Events, Game, IllegalMove, Outcome, Rules, fold
from kifu.testing._scripted_chance import ScriptedChance
from kifu.testing._wording import spelled

Script: TypeAlias = Chance | Iterable[object]


def given(
    game: Game,
    *events: Message,
    options: Message | None = None,
    seats: int | None = None,
    state: Any = None,
    version: int | None = None,
) -> "Table":
    """A table at which `events` have happened, after the rules' `initial` state or after `state`.

    `version` chooses among the game's rules. The default is the latest.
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
    return Table(game, rules, options, seats, state, events)


class Table:
    """A match without the platform. `given` makes one.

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
    ) -> None:
        self._game = game
        self._rules = rules
        self._forfeit: Outcome | None = None
        self.options: Any = options
        self.seats = seats
        self.state: Any = state
        self.events: list[Any] = []
        """What the last command caused."""
        self.history: list[Any] = list(history)
        """Every event so far, with those that were given."""

    @property
    def outcome(self) -> Outcome | None:
        return self._forfeit or self._rules.outcome(self.state)

    @property
    def to_act(self) -> list[int]:
        return [] if self.outcome else list(self._rules.to_act(self.state))

    def view(self, seat: int | None = None) -> Any:
        """What a seat sees. None is a spectator."""
        return self._rules.view(self.state, seat)

    def legal_moves(self, seat: int) -> list[Any]:
        """Empty unless the seat is to act."""
        return list(self._rules.legal_moves(self.state, seat)) if seat in self.to_act else []

    def start(self, chance: Script = ()) -> Self:
        """Run the set-up."""
        return self._run(lambda luck: self._rules.start(self.options, self.seats, luck), chance)

    def when(self, seat: int, move: Message, chance: Script = ()) -> Self:
        """Make a move. Raises `IllegalMove`, whose rule may be the platform's `not_your_turn`."""
        self._admit(seat)
        move = self._game.moves.decode(self._game.moves.encode(move))
        if seat not in self.to_act and not self._rules.may_interject(self.state, seat, move):
            raise self._not_your_turn()
        return self._run(lambda luck: self._rules.decide(self.state, seat, move, luck), chance)

    def resign(self, seat: int, chance: Script = ()) -> Self:
        self._admit(seat)
        return self._give_up(self._rules.resign, "resigned", seat, chance)

    def time_out(self, seat: int, chance: Script = ()) -> Self:
        self._admit(seat)
        if seat not in self.to_act:
            raise self._not_your_turn()
        return self._give_up(self._rules.time_out, "timed_out", seat, chance)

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
        trial._forfeit = self._forfeit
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

    def _admit(self, seat: int) -> None:
        if not 0 <= seat < self.seats:
            raise ValueError(f"this table has seats 0 to {self.seats - 1}, not {seat}")
        if self.outcome:
            raise IllegalMove("match_over", "The match has ended.")

    def _not_your_turn(self) -> IllegalMove:
        return IllegalMove("not_your_turn", f"The seats to act are {self.to_act}.")

    def _give_up(
        self,
        hook: Callable[[Any, int, Chance], Events[Any] | None],
        reason: str,
        seat: int,
        chance: Script,
    ) -> Self:
        forfeit = None

        def command(luck: Chance) -> Events[Any]:
            nonlocal forfeit
            events = hook(self.state, seat, luck)
            if events is not None:
                yield from events
            elif others := [other for other in range(self.seats) if other != seat]:
                forfeit = Outcome.win(reason, *others)
            else:
                forfeit = Outcome.all_lose(reason)

        self._run(command, chance)
        self._forfeit = forfeit
        return self

    def _run(self, command: Callable[[Chance], Events[Any]], script: Script) -> Self:
        events: list[Message] = []

        def keep(_: object, event: Message) -> None:
            self._game.events.name(event)
            events.append(event)

        chance = script if isinstance(script, Chance) else ScriptedChance(script)
        state = fold(self._rules, self.state, command(chance), keep)
        # A Chance of the caller's own may be meant to last for several commands.
        if chance is not script and isinstance(chance, ScriptedChance):
            chance.assert_used_up()
        self.state, self.events = state, events
        self.history += events
        return self


def _difference(expected: Sequence[Message], happened: Sequence[Message]) -> str:
    lines = difflib.ndiff([spelled(e) for e in expected], [spelled(e) for e in happened])
    return "\n".join(line.rstrip() for line in lines)
