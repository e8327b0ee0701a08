"""What a seat is told must not depend on what its view hides, unless it is revealed on purpose.

This judges each move or event by which an onlooker first tells a game from its twin, though its
view is the same in both. A secret has leaked if it is told as it comes into another seat's view,
or before that, or while others still choose. One that is told later is taken to be revealed if it
is a secret no longer, is put on the table, is told to chosen seats, or is shown by a seat's choice.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from google.protobuf.message import Message

from kifu._domain.redaction import sees
from kifu.testing._conformance.draws import some
from kifu.testing._conformance.play import by_kind
from kifu.testing._conformance.steps import Fact, Step, run, who
from kifu.testing._conformance.twins import Pair
from kifu.testing._wording import field_values

Gap = set[tuple[str, bool]]
"""The values that one game has more of than the other, each with whether that is the first game."""


class Excuse(Enum):
    HARMLESS = auto()
    """What was told is no secret."""
    REVEALED = auto()
    """It was a secret, and this kind of event seems meant to reveal such."""
    UNCLEAR = auto()
    """It may have been revealed on purpose, which says nothing of other times."""


Verdict = str | Excuse
"""A leak in words, or why there is none."""


class Telling(NamedTuple):
    """A kind of move or event that told the games apart, and what that says of it."""

    name: str
    public: bool
    pair: Pair
    verdict: Verdict


def tellings(pairs: Sequence[Pair]) -> Iterator[Telling]:
    fork = pairs[0]
    if fork.chooser is not None:
        if type(fork.step.command.move) is not type(fork.twin.command.move):
            return
        yield from _of_the_move(fork)
    for number, pair in enumerate(pairs):
        judged = set()
        # A spectator comes first, since it is the clearest witness against a public event.
        for onlooker in reversed(pair.blind_before):
            if onlooker in pair.blind or _sees_the_move_differ(pair, onlooker):
                continue
            told = _Told(pair, onlooker, pairs[number + 1 :])
            hidden = onlooker not in pair.views and pair.same_turns
            if (told.name, hidden) not in judged:
                judged.add((told.name, hidden))
                if verdict := told.behind_the_view() if hidden else told.with_the_view():
                    yield Telling(told.name, told.public, pair, verdict)


def _sees_the_move_differ(pair: Pair, onlooker: int | None) -> bool:
    return pair.step.move_seen_by(onlooker) != pair.twin.move_seen_by(onlooker)


def _of_the_move(fork: Pair) -> Iterator[Telling]:
    """A move must not be shown to an onlooker from whom the events keep what was chosen in it."""
    step, twin = fork.step, fork.twin
    move, other = step.command.move, twin.command.move
    assert move is not None and other is not None
    kept_from = [
        onlooker
        for onlooker in step.setup.onlookers
        if onlooker != fork.chooser
        and sees(onlooker, step.move_audience)
        and step.events_seen_by(onlooker) == twin.events_seen_by(onlooker)
        and onlooker not in fork.views
    ]
    private = _gap((fact.event for fact in step.facts), (fact.event for fact in twin.facts))
    if kept_from and private:
        name = move.DESCRIPTOR.name
        leak = (
            f"A private event keeps from {who(kept_from[-1])} what seat {fork.chooser} chose in a"
            f" {name}, but `move_audience` shows it that move."
        )
        verdict = leak if private <= _gap([move], [other]) else Excuse.HARMLESS
        yield Telling(name, step.move_audience is None, fork, verdict)


class _Told:
    """The events of one command, as the first that differ for an onlooker."""

    def __init__(self, pair: Pair, onlooker: int | None, later: Sequence[Pair]) -> None:
        self._pair, self._onlooker, self._later = pair, onlooker, later
        self._ours, self._theirs = (
            [fact for fact in game.facts if sees(onlooker, fact.audience)]
            for game in (pair.step, pair.twin)
        )
        first = _first_difference(self._ours, self._theirs)
        self.name = first.event.DESCRIPTOR.name
        self.public = first.audience is None

    def with_the_view(self) -> Verdict | None:
        """An event is public knowledge if it shows in a spectator's view, and not by accident."""
        if not self.public or self._onlooker is not None:
            return None
        gainers, _ = self._movements(only=self.name)
        return Excuse.HARMLESS if None in gainers or not gainers else None

    def behind_the_view(self) -> Verdict | None:
        pair = self._pair
        if pair.chooser is not None and not (pair.previous and pair.previous.holders):
            return Excuse.REVEALED if pair.same_state else self._judge_a_choice()
        if pair.previous:
            return self._judge_an_old_secret(pair.previous)
        return Excuse.HARMLESS if pair.same_state else self._judge_a_new_draw()

    def _judge_a_choice(self) -> Verdict | None:
        pair = self._pair
        move = pair.choice
        if pair.still_choosing:
            return (
                f"A {move} is a secret move, made while others still choose, but `event_audience`"
                f" shows {who(self._onlooker)} an event that repeats it, or depends on it:"
                f" {self.name}."
            )
        if holders := pair.holders or self._later_holders() - {self._onlooker}:
            return self._leak(f"what seat {pair.chooser} chose in a {move} for {_any(holders)}")
        return Excuse.REVEALED

    def _judge_a_new_draw(self) -> Verdict | None:
        pair = self._pair
        if pair.holders:
            return self._leak(f"what chance gave {_any(pair.holders)} in a {self.name}")
        if not self.public and pair.step.previous:
            return Excuse.UNCLEAR  # Such as a look at the top card, which a move may earn.
        foretold = self._later_holders()
        return self._leak(f"what chance laid down in a {self.name}") if foretold else None

    def _judge_an_old_secret(self, before: Pair) -> Verdict | None:
        pair = self._pair
        gainers, losers = self._movements()
        if not pair.holders or (losers and not gainers):
            return Excuse.REVEALED
        if newcomers := pair.holders - before.holders:
            return self._leak(f"what {_any(newcomers)} has just got")
        if pair.step.command.kind != "decide":
            return Excuse.UNCLEAR  # Whoever leaves may be made to show their hand.
        if not self.public:
            return Excuse.REVEALED
        if self._shown_by_choice(before):
            return Excuse.UNCLEAR
        return self._leak(f"what {_any(pair.holders)} still holds")

    def _leak(self, secret: str) -> str:
        return (
            f"{self.name} leaks a secret. `view` hides from {who(self._onlooker)} {secret}, but"
            " `event_audience` shows it that event."
        )

    def _later_holders(self) -> set[int | None]:
        """Those in whose view the secret first shows later on, with no further chance involved."""
        pair = next((pair for pair in self._later if pair.holders), None)
        return pair.holders if pair and not pair.step.draws else set()

    def _movements(self, only: str = "") -> tuple[list[int | None], list[int | None]]:
        """The onlookers whose view gained a value that was told, and those whose view lost one."""
        ours, theirs = (
            [fact.event for fact in facts if only in ("", fact.event.DESCRIPTOR.name)]
            for facts in (self._ours, self._theirs)
        )
        told = _gap(ours, theirs)
        opposite = {(value, not first) for value, first in told}
        now, before = self._pair.views, self._pair.previous.views if self._pair.previous else {}
        gainers, losers = [], []
        for onlooker in now | before:
            new, old = now.get(onlooker, ()), before.get(onlooker, ())
            change = _gap([*new[:1], *old[1:]], [*new[1:], *old[:1]])
            if change & told:
                gainers.append(onlooker)
            elif change & opposite:
                losers.append(onlooker)
        return gainers, losers

    def _shown_by_choice(self, before: Pair) -> bool:
        """Whether the mover knew the secret, left its own hand alone, and had other moves."""
        step, seat = self._pair.step, self._pair.step.command.seat
        if seat not in before.views or _own(step, seat) != _own(before.step, seat):
            return False
        if seat not in before.step.to_act:
            return True
        luck = step.luck("other moves")
        for kind in by_kind(before.step.legal_moves(seat)):
            for move in some(luck, kind, 4):
                other = run(step.setup, before.step, step.command._replace(move=move))
                if isinstance(other, Step) and not any(
                    fact.event.DESCRIPTOR.name == self.name for fact in other.facts
                ):
                    return True
        return False


def _first_difference(ours: Sequence[Fact], theirs: Sequence[Fact]) -> Fact:
    for facts, others in ((ours, theirs), (theirs, ours)):
        extra = Counter(fact.data for fact in facts) - Counter(fact.data for fact in others)
        if extra:
            return next(fact for fact in facts if fact.data in extra)
    return next(fact for fact, other in zip(ours, theirs, strict=True) if fact.data != other.data)


def _own(step: Step, seat: int) -> Gap:
    return _gap([step.view(seat)], [step.view(None)])


def _gap(ours: Iterable[Message], theirs: Iterable[Message]) -> Gap:
    """Whatever the fields are called, so that a card is the same in a move, an event and a view."""
    first, second = (
        Counter(value for message in messages for value in field_values(message).values())
        for messages in (ours, theirs)
    )
    return {(value, True) for value in first - second} | {(v, False) for v in second - first}


def _any(onlookers: set[int | None]) -> str:
    return who(min((seat for seat in onlookers if seat is not None), default=None))
