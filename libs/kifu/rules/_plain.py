"""A game's messages as nearly in English as can be without knowing the game.

The browser's plain table reads names by the same conventions, in web/table/plain-words.js.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from google.protobuf.message import Message

_Field: TypeAlias = Any
"""A field's descriptor, whose class depends on how protobuf was built."""

_SEAT = re.compile(r"(^| )(seat|winner|loser|leader|dealer|bidder|owner)s?$")
_FOR_EACH_SEAT = re.compile(
    r"^(?!my |own )(.* )?(scores?|points|totals|counts|sizes|hands|players|teams|tricks|wins|bids"
    r"|bets|coins|chips|money|lives|(by|per) seat)( |$)"
)
# If an event's name ends in one of these words, its seat is taken to be the subject.
_PAST = {
    "chosen": "chose",
    "dealt": "was dealt",
    "drawn": "drew",
    "shown": "showed",
    "taken": "took",
}
_ALREADY_PAST = re.compile(
    "banked|bid|bought|declared|discarded|drew|folded|laid|lost|made|moved|paid|passed|picked"
    "|placed|played|raised|received|revealed|rolled|scored|sealed|sold|won"
)


def words(name: str) -> str:
    """`CardPlayed` and `card_played` give "card played"."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", " ", name).lower()


def title(message: Message) -> str:
    return words(message.DESCRIPTOR.name).capitalize()


def as_sentence(event: Message, names: Sequence[str]) -> str:
    """Such as "North played a card: 2♣." or "Round began: 2."."""
    seat = getattr(event, "seat", None)
    if not (isinstance(seat, int) and 0 <= seat < len(names) and _is_set(event, "seat")):
        return f"{as_line(event, names)}."
    name = words(event.DESCRIPTOR.name)
    thing, _, verb = name.rpartition(" ")
    details = _details(event, names, said=thing, omit="seat")
    did = verb if _ALREADY_PAST.fullmatch(verb) else _PAST.get(verb)
    if did is None or thing in ("player", "seat"):
        return f"{title(event)} ({names[seat]}){details and ': '}{details}."
    if not thing:
        return f"{names[seat]} {did}{details and ' '}{details}."
    article = "" if thing.endswith(("s", "dice")) else "an " if thing[0] in "aeio" else "a "
    return f"{names[seat]} {did} {article}{thing}{details and ': '}{details}."


def as_line(message: Message, names: Sequence[str]) -> str:
    """Such as "Play: card 2♣"."""
    details = _details(message, names, said=words(message.DESCRIPTOR.name))
    return f"{title(message)}{details and ': '}{details}"


def as_table(view: Message, names: Sequence[str]) -> str:
    """A line for each field that holds something."""
    return "\n".join(
        f"{words(field.name).capitalize()}: {_worded(field, value, names)}"
        for field, value in _fields(view)
    )


def as_item(field: _Field, value: Any, names: Sequence[str]) -> str:
    """A field's value, or one of a repeated field's."""
    if isinstance(value, Message):
        return f"({_details(value, names, joint=', ')})"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if field.enum_type and (constant := field.enum_type.values_by_number.get(value)):
        return words(constant.name).removeprefix(f"{words(field.enum_type.name)} ")
    if isinstance(value, int) and _SEAT.search(words(field.name)) and 0 <= value < len(names):
        return names[value]
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())


def _details(
    message: Message, names: Sequence[str], said: str = "", omit: str = "", joint: str = "; "
) -> str:
    """Its fields, each after its name unless that has been `said`."""
    parts = []
    for field, value in _fields(message):
        name = words(field.name).removesuffix(" seat")
        if field.name == omit:
            continue
        if isinstance(value, bool):
            parts += [name] * value
        elif name == "seat" or f" {name} " in f" {said} ":
            parts.append(_worded(field, value, names))
        else:
            parts.append(f"{name} {_worded(field, value, names)}")
    return joint.join(parts)


def _fields(message: Message) -> Iterator[tuple[_Field, Any]]:
    """Unlike `ListFields`, it gives a number that is 0, which may well be a seat."""
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        is_number = isinstance(value, int | float) and not field.enum_type
        if _is_set(message, field.name) and (value or is_number or field.has_presence):
            yield field, value


def _is_set(message: Message, name: str) -> bool:
    return not message.DESCRIPTOR.fields_by_name[name].has_presence or message.HasField(name)


def _worded(field: _Field, value: Any, names: Sequence[str]) -> str:
    if not field.is_repeated:
        return as_item(field, value, names)
    if field.message_type and field.message_type.GetOptions().map_entry:
        of_values = field.message_type.fields_by_name["value"]
        return ", ".join(f"{key} {as_item(of_values, value[key], names)}" for key in sorted(value))
    items = [as_item(field, one, names) for one in value]
    if len(items) == len(names) and _FOR_EACH_SEAT.search(words(field.name)):
        items = [f"{name} {one}" for name, one in zip(names, items, strict=True)]
    return ", ".join(items)
