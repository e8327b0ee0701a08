"""Rules are functions: they change nothing, repeat themselves, and need only the stored events."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

from kifu.rules import Events
from kifu.testing._conformance.fingerprints import Fingerprints
from kifu.testing._conformance.steps import Fault, Step, blame, run
from kifu.testing._wording import spelled

_UNSTEADY = "Rules may use no clock, no `random` and no variable that outlives a call."


class Purity:
    """Judges one game. States are read whole only at the `chosen` depths, since that is slow."""

    def __init__(self, line: Sequence[Step], chosen: Collection[int]) -> None:
        self._line = line
        self._chosen = chosen
        self._prints = Fingerprints()
        self._states: list[tuple[Step, object]] = []

    def check(self) -> None:
        self._play_again()
        self._check_messages()
        for step, content in self._states:
            if self._prints.of(step.state) != content:
                message = f"The state after move {step.depth} was changed in place later on."
                raise Fault("input_changed", message, self._line[-1])
        self._replay()

    @contextmanager
    def guarding(self, step: Step, what: str) -> Iterator[None]:
        content = self._prints.of(step.state)
        yield
        if self._prints.of(step.state) != content:
            raise Fault("input_changed", f"{what} changed the state in place.", step)

    def _play_again(self) -> None:
        previous = None
        for first in self._line:
            chosen = first.depth in self._chosen
            again = run(first.setup, previous, first.command, None, self._watch if chosen else None)
            if not isinstance(again, Step):
                message = f"Played again, the last command was not accepted. {_UNSTEADY}"
                raise Fault("determinism", message, first)
            if change := difference(first, [fact.data for fact in again.facts]):
                message = f"Played again with the same chance, {change}. {_UNSTEADY}"
                raise Fault("determinism", message, first)
            if _verdicts(again) != _verdicts(first):
                message = f"Played again, an audience, `to_act` or `outcome` differed. {_UNSTEADY}"
                raise Fault("determinism", message, first)
            if chosen:
                self._states.append((again, self._prints.of(again.state)))
            previous = again

    def _watch(self, step: Step, state: Any, events: Events[Any]) -> Events[Any]:
        content = self._prints.of(state)
        event = next(events, None)
        while self._prints.of(state) == content:
            if event is None:
                return
            after = yield event
            if self._prints.of(state) != content:
                message = f"`evolve` changed the state in place for {spelled(event)}."
                raise Fault("input_changed", message, step)
            state, content = after, self._prints.of(after)
            try:
                event = events.send(state)
            except StopIteration:
                event = None
        raise Fault("input_changed", f"`{step.command.kind}` changed the state in place.", step)

    def _check_messages(self) -> None:
        encode = self._line[0].setup.game.events.encode
        for step in self._line:
            for fact in step.facts:
                if encode(fact.event) != fact.data:
                    name = fact.event.DESCRIPTOR.name
                    message = f"A {name} of move {step.depth} was changed after it was yielded."
                    raise Fault("input_changed", message, self._line[-1])

    def _replay(self) -> None:
        setup = self._line[0].setup
        lived = {step.depth: content for step, content in self._states}
        with blame(self._line[0], "replay", "`initial`"):
            state = setup.rules.initial(setup.options, setup.seats)
        for step in self._line:
            with blame(step, "replay", "Given the stored events, `evolve`"):
                for fact in step.facts:
                    state = setup.rules.evolve(state, setup.game.events.decode(fact.data))
            if step.depth in lived and self._prints.of(state) != lived[step.depth]:
                message = (
                    "The stored events give another state than play did. `evolve` must learn"
                    " everything from the state and the event."
                )
                raise Fault("replay", message, step)


def difference(step: Step, other: Sequence[bytes]) -> str:
    """How other events for the same command differ from the step's, or "" if they don't."""
    for ours, theirs in zip_longest((fact.data for fact in step.facts), other):
        if ours != theirs:
            decode = step.setup.game.events.decode
            was, now = (spelled(decode(data)) if data else "nothing" for data in (ours, theirs))
            return f"the last command gave {now} in place of {was}"
    return ""


def _verdicts(step: Step) -> object:
    return step.to_act, step.outcome, step.move_audience, [fact.audience for fact in step.facts]
