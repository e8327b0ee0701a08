"""What a check comes to: a report, or a failure that shows its game."""

from collections.abc import Iterator
from dataclasses import dataclass

from kifu.rules import Audience
from kifu.testing._conformance.steps import Fault, Step
from kifu.testing._wording import spelled

_FIRST_SHOWN, _LAST_SHOWN = 10, 40
_EVENTS_SHOWN = 40
_WIDEST_LINE = 400


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """What a check that passed has covered."""

    games: int
    moves: int
    seats: tuple[int, ...]
    versions: tuple[int, ...]
    notes: tuple[str, ...]
    """Things worth a look that are no fault, such as events that never came up."""
    revealed: tuple[str, ...] = ()
    """The events that tell what a view hides, and were taken to do so on purpose."""


class CheckFailed(AssertionError):
    """`check` is a stable word for the promise that was broken, and `problem` says how.

    `transcript` is the shortest game found that shows it, which has `moves` commands after the
    set-up. If the game's code raised an exception, that is the `__cause__`.
    """

    def __init__(self, check: str, problem: str, transcript: str = "", moves: int = 0) -> None:
        super().__init__(check, problem, transcript, moves)
        self.check = check
        self.problem = problem
        self.transcript = transcript
        self.moves = moves

    def __str__(self) -> str:
        return f"{self.check}: {self.problem}\n\n{self.transcript}".rstrip()


def failure(fault: Fault) -> CheckFailed:
    setup, steps = fault.step.setup, fault.step.line()
    lines = [
        f"The shortest game found, with rules version {setup.rules.version}, {setup.seats} seats"
        f" and {spelled(setup.options)}:",
        *_told(steps),
    ]
    if fault.twin:
        parted = [b for a, b in zip(steps, fault.twin.line(), strict=True) if a is not b]
        lines += ["The other game, from where they part:", *_told(parted)]
    lines = [line if len(line) <= _WIDEST_LINE else line[:_WIDEST_LINE] + "..." for line in lines]
    failed = CheckFailed(fault.check, fault.message, "\n".join(lines), fault.step.depth)
    failed.__cause__ = fault.__cause__
    return failed


def _told(steps: list[Step]) -> Iterator[str]:
    left_out = len(steps) - _FIRST_SHOWN - _LAST_SHOWN
    if left_out > 0:
        yield from _told(steps[:_FIRST_SHOWN])
        yield f"      ... {left_out:,} more ..."
        steps = steps[-_LAST_SHOWN:]
    for step in steps:
        chance = f", chance={[draw.value for draw in step.draws]}" if step.draws else ""
        yield f"{step.depth:4}  {_command(step)}{chance}"
        decode = step.setup.game.events.decode
        if len(step.facts) > _EVENTS_SHOWN:
            yield f"        ... {len(step.facts) - _EVENTS_SHOWN:,} events, and then ..."
        for fact in step.facts[-_EVENTS_SHOWN:]:
            yield f"        {spelled(decode(fact.data))}{_privacy(fact.audience)}"


def _command(step: Step) -> str:
    kind, _, seat, move = step.command
    if move is not None:
        return f"seat {seat} plays {spelled(move)}{_privacy(step.move_audience, seat)}"
    return {"resign": f"seat {seat} resigns", "time_out": f"seat {seat} times out"}.get(kind, kind)


def _privacy(audience: Audience, *mover: int) -> str:
    return "" if audience is None else f" (seen by seats {sorted({*audience, *mover})})"
