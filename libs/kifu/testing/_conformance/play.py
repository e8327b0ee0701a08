"""Whole games: random ones, and ones that follow a list of commands."""

from collections.abc import Sequence

from google.protobuf.message import Message

from kifu.rules import Chance, SeededChance
from kifu.testing._conformance.steps import Command, Setup, Step, accepted, run

# Choosing a kind of move first reaches the rare kinds, but for ever would stall some games.
_MOVES_BY_KIND = 200


def play_randomly(setup: Setup, key: bytes, most_moves: int, *, unruly: bool) -> Step:
    """An unruly game favours rare kinds of move, and its players resign and run out of time."""
    luck = SeededChance(key)
    patience = luck.pick((6, 30, 300))
    step = _start(setup, Command("start", key + b" start"))
    while step.outcome is None and step.depth < most_moves:
        next_key = b"%s %d" % (key, step.depth)
        if unruly and not luck.below(patience):
            left = run(setup, step, luck.pick(departures(step, next_key, luck)))
            if isinstance(left, Step):
                step = left
                continue
        seat = luck.pick(step.to_act)
        moves = step.legal_moves(seat)
        move = luck.pick(
            luck.pick(by_kind(moves)) if unruly and step.depth < _MOVES_BY_KIND else moves
        )
        step = play_listed(step, Command("decide", next_key, seat, move))
    return step


def play_what_fits(setup: Setup, commands: Sequence[Command]) -> Step:
    """Plays the commands in order, and passes over any that is refused."""
    step = _start(setup, commands[0])
    for command in commands[1:]:
        if step.outcome is not None:
            break
        if isinstance(after := run(setup, step, command), Step):
            step = after
    return step


def play_listed(step: Step, command: Command) -> Step:
    return accepted(step, command, "legal_moves", "`legal_moves`")


def departures(step: Step, key: bytes, luck: Chance) -> list[Command]:
    """Any seat may resign, but only one that is to act can run out of time."""
    seated = [seat for seat in range(step.setup.seats) if seat not in step.resigned]
    return [
        Command("resign", key, luck.pick(seated)),
        Command("time_out", key, luck.pick(step.to_act)),
    ]


def by_kind(moves: Sequence[Message]) -> list[list[Message]]:
    kinds: dict[type[Message], list[Message]] = {}
    for move in moves:
        kinds.setdefault(type(move), []).append(move)
    return list(kinds.values())


def _start(setup: Setup, command: Command) -> Step:
    step = run(setup, None, command)
    assert isinstance(step, Step)
    return step
