"""Matches to and from their tables: each match's summary, and its listings."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from kifu._domain.summary import Summary, decode_summary, encode_summary
from kifu_projection.storage import write_rows
from kifu_projection.tables import listings, matches, set_aside, storable

ANYONE = ""
"""The player id under which every match is listed."""

_OF_GENERATION = matches.c.generation == bindparam("generation")
_NUMBERS = select(matches.c.number).where(_OF_GENERATION, matches.c.match_id.in_(bindparam("ids")))
_SUMMARIES = (
    select(matches.c.number, matches.c.summary)
    .where(_OF_GENERATION, matches.c.number.in_(bindparam("numbers")))
    .order_by(matches.c.number)
)
_SET_ASIDE = select(set_aside.c.match_id).where(
    set_aside.c.generation == bindparam("generation"), set_aside.c.match_id.in_(bindparam("ids"))
)
_UNLIST = delete(listings).where(
    listings.c.generation == bindparam("of"), listings.c.number.in_(bindparam("numbers"))
)


class MatchRow(NamedTuple):
    number: int
    """The position of the match's first entry."""
    match: Summary


Change = tuple[Summary | None, MatchRow]
"""A match as it is stored, if it is, and as it now stands."""


def numbers_of(connection: Connection, generation: int, ids: Collection[str]) -> list[int]:
    if not ids:
        return []
    return list(connection.scalars(_NUMBERS, {"generation": generation, "ids": list(ids)}))


def set_aside_among(connection: Connection, generation: int, ids: Collection[str]) -> set[str]:
    if not ids:
        return set()
    return set(connection.scalars(_SET_ASIDE, {"generation": generation, "ids": list(ids)}))


def load(connection: Connection, generation: int, numbers: list[int]) -> list[MatchRow]:
    if not numbers:
        return []
    rows = connection.execute(_SUMMARIES, {"generation": generation, "numbers": numbers}).all()
    return [MatchRow(number, decode_summary(summary)) for number, summary in rows]


def save_summaries(connection: Connection, generation: int, moved: Iterable[MatchRow]) -> None:
    rows = [(generation, n, match.terms.match_id, encode_summary(match)) for n, match in moved]
    write_rows(connection, matches, rows, changing_from="summary")


def save_listings(connection: Connection, generation: int, changes: Iterable[Change]) -> None:
    rows: list[tuple[Any, ...]] = []
    someone_left = []
    for before, (number, match) in changes:
        parties = _parties(match)
        if before and _parties(before).keys() - parties:
            someone_left.append(number)
        fixed = match.terms.private, match.terms.created_ms
        changing = match.status, match.time_ms if match.ended else None
        rows += [
            (generation, number, player_id, *fixed, seated, *changing)
            for player_id, seated in parties.items()
        ]
    if someone_left:
        connection.execute(_UNLIST, {"of": generation, "numbers": someone_left})
    write_rows(connection, listings, rows, changing_from="seated")


def _parties(match: Summary) -> dict[str, bool]:
    """Those whom a match is listed under, and whether a filter by that player finds it."""
    parties = {storable(match.terms.creator_id): False} if match.terms.private else {}
    parties[ANYONE] = True
    for seat in match.seats:
        parties[storable(seat.player_id)] = parties[storable(seat.reserved_for)] = True
    return parties
