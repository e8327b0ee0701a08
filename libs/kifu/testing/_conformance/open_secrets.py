"""Finds a secret that is kept in one place and told in another, for want of an audience.

One pair of games may look like that by accident, so a verdict takes several, and none against.
"""

from collections.abc import Collection, Iterable

from google.protobuf.message import Message

from kifu._domain.redaction import sees
from kifu.testing._conformance.steps import Fact, Fault, Step, who
from kifu.testing._wording import field_values

_ENOUGH_PAIRS = 6


class OpenSecrets:
    def __init__(self, meant: Collection[str]) -> None:
        self._meant = meant
        self._suspected: dict[tuple[str, str], list[Fault]] = {}
        self._cleared: set[tuple[str, str]] = set()

    def weigh(self, step: Step, twin: Step) -> None:
        changed = [(a, b) for a, b in zip(step.facts, twin.facts, strict=False) if a.data != b.data]
        move, other = step.command.move, twin.command.move
        if move is None or other is None or move == other:
            if changed:
                self._weigh_draw(step, twin, changed[0][0])
        elif type(move) is type(other):
            self._weigh_move(step, twin, (move, other), changed)

    def verdict(self) -> Fault | None:
        found = [
            fault
            for key, faults in self._suspected.items()
            if len(faults) >= _ENOUGH_PAIRS and key not in self._cleared
            for fault in faults
        ]
        return min(found, key=lambda fault: fault.step.depth, default=None)

    def _weigh_draw(self, step: Step, twin: Step, fact: Fact) -> None:
        onlookers = step.setup.onlookers
        unchanged = [each for each in onlookers if step.view(each) == twin.view(each)]
        if len(unchanged) == len(onlookers):
            return
        told = [each for each in unchanged if sees(each, fact.audience)]
        name = fact.event.DESCRIPTOR.name
        charge = told and (
            f"`view` hides from {who(told[0])} what chance gave in a {name}, but `event_audience`"
            " shows it that event."
        )
        self._note(("draw", name), charge or None, step, twin)

    def _weigh_move(
        self,
        step: Step,
        twin: Step,
        moves: tuple[Message, Message],
        changed: list[tuple[Fact, Fact]],
    ) -> None:
        name = moves[0].DESCRIPTOR.name
        choice = _changes([moves])
        public = _changes((a.event, b.event) for a, b in changed if a.audience is None)
        private = _changes((a.event, b.event) for a, b in changed if a.audience is not None)
        # A choice that is revealed at once, as the last of several is, says nothing either way.
        if step.move_audience is None and private and not public:
            charge = (
                f"A private event keeps what was chosen in a {name}, but `move_audience` shows"
                " that move to everyone."
            )
            self._note(("open move", name), charge if private <= choice else None, step, twin)
        elif step.move_audience is not None and step.previous and len(step.previous.to_act) > 1:
            charge = (
                f"A {name} is a secret move, made while others still choose, but `event_audience`"
                " shows everyone an event that repeats it."
            )
            self._note(("secret move", name), charge if choice <= public else None, step, twin)

    def _note(self, key: tuple[str, str], charge: str | None, step: Step, twin: Step) -> None:
        if charge is None or key[1] in self._meant:
            self._cleared.add(key)
        elif key not in self._cleared:
            message = f"{charge} If that is meant, name {key[1]} as an open secret."
            faults = self._suspected.setdefault(key, [])
            faults.append(Fault("open_secret", message, step, twin))
            faults.sort(key=lambda fault: fault.step.depth)
            del faults[_ENOUGH_PAIRS:]


def _changes(pairs: Iterable[tuple[Message, Message]]) -> set[tuple[object, object]]:
    """Each value that differs within a pair, with what it became, whatever its field is called."""
    changes = set()
    for first, second in pairs:
        ours, theirs = field_values(first), field_values(second)
        changes |= {(ours.get(path), theirs.get(path)) for path in ours | theirs}
    return {(was, now) for was, now in changes if was != now}
