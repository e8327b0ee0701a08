"""Plays recorded games again in new processes, where sets of strings come in another order."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any

from kifu._errors import SetupError
from kifu._games import load_game
from kifu.testing._conformance.purity import difference
from kifu.testing._conformance.steps import Command, Fault, Setup, Step, run

# Two orders of a small set often agree by accident.
_HASH_SEEDS = ("1", "2", "3")


def check_elsewhere(games: Sequence[Step]) -> None:
    """The game must be installed, which is how the other processes find it."""
    request = pickle.dumps((games[0].setup.game.id, [_record(last) for last in games]))
    ours = os.environ.get("PYTHONHASHSEED")
    for seed in [seed for seed in _HASH_SEEDS if seed != ours][:2]:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=request,
            capture_output=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        if child.returncode:
            cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SetupError(f"The game does not run in a second process: {cause!r}")
        faults = [
            fault
            for last, events in zip(games, pickle.loads(child.stdout), strict=True)
            if (fault := _first_difference(last, events, seed))
        ]
        if faults:
            raise min(faults, key=lambda fault: fault.step.depth)


def _first_difference(last: Step, theirs: list[list[bytes] | None], seed: str) -> Fault | None:
    for step, events in zip(last.line(), theirs, strict=False):
        if change := "the last command failed" if events is None else difference(step, events):
            message = (
                f"In a process with PYTHONHASHSEED={seed}, {change}. Sort a set before you use"
                " its order, and don't use `hash` or `id`."
            )
            return Fault("determinism", message, step)
    return None


def _record(last: Step) -> tuple[Any, ...]:
    setup = last.setup
    commands = [
        (kind, key, seat, move and setup.game.moves.encode(move))
        for kind, key, seat, move in (step.command for step in last.line())
    ]
    return setup.rules.version, setup.options.SerializeToString(), setup.seats, commands


def _events_of(game_id: str, record: tuple[Any, ...]) -> Iterator[list[bytes] | None]:
    version, options, seats, commands = record
    game = load_game(game_id)
    rules = game.rules_of(version)
    assert rules is not None
    setup = Setup(game, rules, game.options.FromString(options), seats)
    previous = None
    for kind, key, seat, move in commands:
        try:
            step = run(setup, previous, Command(kind, key, seat, move and game.moves.decode(move)))
        except Fault:
            step = None
        if not isinstance(step, Step):
            yield None
            return
        yield [fact.data for fact in step.facts]
        previous = step


def _answer() -> None:
    game_id, records = pickle.load(sys.stdin.buffer)
    with redirect_stdout(sys.stderr):
        answer = [list(_events_of(game_id, record)) for record in records]
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _answer()
