"""Finds leaks by playing a twin of a game, in which one draw or one move went another way.

Whoever was shown the same in both games can't tell them apart, and so must get the same view, the
same legal moves and the same refusals in both, for as long as that lasts.
"""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from kifu.rules import Chance
from kifu.testing._conformance.draws import RecordedChance, some
from kifu.testing._conformance.odd_moves import odd_moves
from kifu.testing._conformance.probes import refusal_of
from kifu.testing._conformance.steps import Fault, Step, run, who
from kifu.testing._wording import field_values, spelled

_FOLLOWED_MOVES = 30
_ONLOOKERS_AT_ONCE = 3


def has_secret(step: Step) -> bool:
    return step.move_audience is not None or any(fact.audience is not None for fact in step.facts)


def twins_of(step: Step) -> Iterator[Step]:
    luck = step.luck("twins")
    changes: list[list[int]] = [[draw] for draw in some(luck, range(len(step.draws)), 2)]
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
        # Once a match has ended, its record tells everything.
        if isinstance(twin, Step) and twin.outcome is None and step.outcome is None:
            yield twin


def check_for_leaks(line: Sequence[Step], twin: Step) -> None:
    luck = twin.luck("leaks")
    blind = twin.setup.onlookers
    for step in line[twin.depth : twin.depth + _FOLLOWED_MOVES]:
        if step.depth > twin.depth:
            chance = RecordedChance(step.command.key, step.draws)
            after = run(step.setup, twin, step.command, chance)
            if not isinstance(after, Step):
                return
            twin = after
        blind = [onlooker for onlooker in blind if _shown(step, onlooker) == _shown(twin, onlooker)]
        if not blind or step.outcome or twin.outcome:
            return
        _compare(step, twin, blind, luck)


def _shown(step: Step, onlooker: int | None) -> object:
    return step.move_seen_by(onlooker), step.events_seen_by(onlooker)


def _compare(step: Step, twin: Step, blind: list[int | None], luck: Chance) -> None:
    def leak(onlooker: int | None, what: str) -> Fault:
        message = (
            f"In these two games {who(onlooker)} is shown the same moves and events, but {what}."
        )
        return Fault("leak", message, step, twin)

    if sorted(step.to_act) != sorted(twin.to_act):
        raise leak(blind[0], f"`to_act`, which is public, is {step.to_act} or {twin.to_act}")
    for onlooker in some(luck, blind, _ONLOOKERS_AT_ONCE):
        if (view := step.view(onlooker)) != (other := twin.view(onlooker)):
            raise leak(onlooker, f"its view differs: {_contrast(view, other)}")
    for seat in some(luck, [seat for seat in step.to_act if seat in blind], 1):
        moves, others = step.legal_moves(seat), twin.legal_moves(seat)
        if moves != others:
            odd = next((m for m in (*moves, *others) if m not in moves or m not in others), None)
            how = "their order" if odd is None else spelled(odd)
            raise leak(seat, f"its legal moves differ in {how}")
        move = luck.pick(odd_moves(step, moves, luck))
        first, second = (str(refusal_of(game, seat, move) or "accepted") for game in (step, twin))
        if first != second:
            raise leak(seat, f"its {spelled(move)} is answered {first!r} or {second!r}")


def _contrast(view: Message, other: Message) -> str:
    ours, theirs = field_values(view), field_values(other)
    paths = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
    return "; ".join(
        f"{path} is {ours.get(path, 'unset')} or {theirs.get(path, 'unset')}" for path in paths[:3]
    )
