"""The twin of a game: the same commands and chance, but one draw or one move went another way.

What differs between the two is a secret from whoever is shown the same in both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from google.protobuf.message import Message

from kifu.testing._conformance.draws import RecordedChance, some
from kifu.testing._conformance.fingerprints import Fingerprints
from kifu.testing._conformance.steps import Step, run

_FOLLOWED_MOVES = 30
_CHANGED_DRAWS, _CHANGED_SECRET_DRAWS = 2, 3
_SHUFFLE = 8
"""So many draws in one command are taken for one."""


@dataclass(frozen=True, eq=False)
class Pair:
    """A position of a game, and the same of its twin. They part at the one with no `previous`."""

    step: Step
    twin: Step
    previous: "Pair | None"

    @cached_property
    def blind_before(self) -> list[int | None]:
        return self.previous.blind if self.previous else self.step.setup.onlookers

    @cached_property
    def blind(self) -> list[int | None]:
        """The onlookers who have been shown the same moves and events in both games so far."""
        return [
            onlooker
            for onlooker in self.blind_before
            if self.step.move_seen_by(onlooker) == self.twin.move_seen_by(onlooker)
            and self.step.events_seen_by(onlooker) == self.twin.events_seen_by(onlooker)
        ]

    @cached_property
    def views(self) -> dict[int | None, tuple[Message, Message]]:
        """Both views of each onlooker for whom they differ: those whose view holds the secret."""
        setup = self.step.setup
        if setup.rules.one_view_for_all:
            views = dict.fromkeys(setup.onlookers, (self.step.view(None), self.twin.view(None)))
        else:
            views = {each: (self.step.view(each), self.twin.view(each)) for each in setup.onlookers}
        return {each: (ours, theirs) for each, (ours, theirs) in views.items() if ours != theirs}

    @cached_property
    def same_turns(self) -> bool:
        return sorted(self.step.to_act) == sorted(self.twin.to_act)

    @cached_property
    def same_state(self) -> bool:
        prints = Fingerprints()
        return prints.of(self.step.state) == prints.of(self.twin.state)

    @cached_property
    def chooser(self) -> int | None:
        """The seat whose move went another way, or None if a draw did."""
        if self.previous:
            return self.previous.chooser
        command = self.step.command
        return None if command.move == self.twin.command.move else command.seat

    @cached_property
    def choice(self) -> str:
        """The kind of that move, or "" for a draw."""
        if self.previous:
            return self.previous.choice
        return "" if self.chooser is None else type(self.step.command.move).__name__

    @cached_property
    def still_choosing(self) -> set[int]:
        """The other seats that were to act when that move was made, and have not done so yet."""
        if self.previous:
            seats = self.previous.still_choosing
        else:
            seats = set(self.step.previous.to_act) if self.choice and self.step.previous else set()
        return (seats & set(self.step.to_act)) - {self.step.command.seat}

    @cached_property
    def holders(self) -> set[int | None]:
        """Those whose view holds the secret, apart from the seat that chose it."""
        return set(self.views) if self.chooser is None else set(self.views) - {self.chooser}


def has_secret(step: Step) -> bool:
    return step.move_audience is not None or any(fact.audience is not None for fact in step.facts)


def twins_of(line: Sequence[Step], step: Step) -> Iterator[list[Pair]]:
    """A few twins that part from the game at `step`, each followed while it may show something."""
    # Where all share one view, a roll is public. A set-up or a shuffle may be hidden from all.
    is_a_roll = step.previous and len(step.draws) < _SHUFFLE and not has_secret(step)
    if is_a_roll and step.setup.rules.one_view_for_all:
        return
    luck = step.luck("twins")
    # A deal is one command, and yet holds most of a card game's secrets.
    count = _CHANGED_SECRET_DRAWS if has_secret(step) else _CHANGED_DRAWS
    changes = [[draw] for draw in some(luck, range(len(step.draws)), count)]
    if len(step.draws) > 1:
        event = luck.pick(step.draws).event
        changes.append([number for number, draw in enumerate(step.draws) if draw.event == event])
    commands = [(step.command, change) for change in changes]
    if step.previous and step.command.move is not None and has_secret(step):
        moves = [m for m in step.previous.legal_moves(step.command.seat) if m != step.command.move]
        commands += [(step.command._replace(move=move), []) for move in some(luck, moves, 2)]
    for command, change in commands:
        chance = RecordedChance(command.key + b" twin", step.draws, change)
        twin = run(step.setup, step.previous, command, chance)
        if pairs := list(_follow(line[step.depth : step.depth + _FOLLOWED_MOVES], twin)):
            yield pairs


def _follow(steps: Sequence[Step], twin: object) -> Iterator[Pair]:
    pair = None
    for step in steps:
        if pair:
            chance = RecordedChance(step.command.key, step.draws)
            twin = run(step.setup, pair.twin, step.command, chance)
        # Once a match has ended, its record tells everything.
        if not isinstance(twin, Step) or step.outcome or twin.outcome:
            return
        yield (pair := Pair(step, twin, pair))
        if not pair.blind and (pair.holders or pair.same_state):
            return
