"""Narrows a long list of moves of one kind down to one, by a question for each field."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from google.protobuf.message import Message

from kifu.rules._plain import as_item, words

Choose: TypeAlias = Callable[[str, Sequence[str]], int]

_SHORT_LIST = 12
_NOTHING, _NO_MORE = "–", "No more"


class _Candidate(NamedTuple):
    """A move, and the values of its fields that have not been picked yet, in words."""

    move: Message
    values: dict[str, list[str]]


def pick_move(
    moves: Sequence[Message], names: Sequence[str], label: Callable[[Message], str], choose: Choose
) -> Message:
    if len(moves) > _SHORT_LIST:
        left = [_Candidate(move, dict(_values(move, "", names))) for move in moves]
        for field in dict.fromkeys(field for candidate in left for field in candidate.values):
            left = _pick_field(left, field, label, choose)
        if len(moves := [candidate.move for candidate in left]) == 1:
            return moves[0]
    return moves[choose("Which?", [label(move) for move in moves])]


def _pick_field(
    left: list[_Candidate], field: str, label: Callable[[Message], str], choose: Choose
) -> list[_Candidate]:
    """A list's items are picked one at a time: in any order, unless the order tells moves apart."""
    lists = {tuple(candidate.values.setdefault(field, [])) for candidate in left}
    in_order = len({tuple(sorted(one)) for one in lists}) < len(lists)
    picked: list[str] = []
    while len({tuple(candidate.values[field]) for candidate in left}) > 1:
        answers: dict[str | None, list[_Candidate]] = {}
        for candidate in left:
            values = candidate.values[field]
            next_values: list[str | None] = [*dict.fromkeys(values[:1] if in_order else values)]
            for value in next_values or [None]:
                answers.setdefault(value, []).append(candidate)
        if all(len(candidates) == 1 for candidates in answers.values()):
            labels = [label(candidates[0].move) for candidates in answers.values()]
        else:
            labels = [value or (_NO_MORE if picked else _NOTHING) for value in answers]
        question = field.capitalize() + (f": {', '.join(picked)} and?" if picked else "?")
        answer, left = list(answers.items())[choose(question, labels) if len(answers) > 1 else 0]
        if answer is not None:
            picked.append(answer)
            for candidate in left:
                candidate.values[field].remove(answer)
    return left


def _values(message: Message, within: str, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    for field in message.DESCRIPTOR.fields:
        name = f"{within}{words(field.name)}"
        value: Any = getattr(message, field.name)
        if field.has_presence and not message.HasField(field.name):
            continue
        if field.is_repeated:
            yield name, [as_item(field, one, names) for one in value]
        elif field.message_type and field.message_type.fields:
            yield from _values(value, f"{name} ", names)
        else:
            yield name, [as_item(field, value, names)]
