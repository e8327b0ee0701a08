"""Matches to and from their tables: the match's own row, its seats and its listings."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select

from kifu.v1.table_pb2 import STATUS_ENDED
from kifu_projection.match_row import MatchRow, SeatRow
from kifu_projection.storage import write_rows
from kifu_projection.tables import listings, matches, seats, set_aside

ANYONE = ""
"""The player id under which every match is listed."""

_OWN_COLUMNS = matches.columns.keys()[1:]
_own_values = attrgetter(*_OWN_COLUMNS)

_NUMBERS = select(matches.c.number).where(
    matches.c.generation == bindparam("generation"), matches.c.match_id.in_(bindparam("ids"))
)
_WITH_SEATS = (
    select(*matches.c[*_OWN_COLUMNS], *seats.c[*SeatRow._fields])
    .outerjoin(
        seats, (seats.c.generation == matches.c.generation) & (seats.c.number == matches.c.number)
    )
    .where(
        matches.c.generation == bindparam("generation"), matches.c.number.in_(bindparam("numbers"))
    )
    .order_by(matches.c.number, seats.c.seat)
)
_SET_ASIDE = select(set_aside.c.match_id).where(
    set_aside.c.generation == bindparam("generation"), set_aside.c.match_id.in_(bindparam("ids"))
)
_UNLIST = delete(listings).where(
    listings.c.generation == bindparam("of"), listings.c.number.in_(bindparam("numbers"))
)


def numbers_of(connection: Connection, generation: int, ids: Collection[str]) -> list[int]:
    if not ids:
        return []
    return list(connection.scalars(_NUMBERS, {"generation": generation, "ids": list(ids)}))


def set_aside_among(connection: Connection, generation: int, ids: Collection[str]) -> set[str]:
    if not ids:
        return set()
    return set(connection.scalars(_SET_ASIDE, {"generation": generation, "ids": list(ids)}))


def load(connection: Connection, generation: int, numbers: list[int]) -> Iterator[MatchRow]:
    if not numbers:
        return
    rows = connection.execute(_WITH_SEATS, {"generation": generation, "numbers": numbers}).all()
    split = len(_OWN_COLUMNS)
    for _, group in groupby(rows, itemgetter(0)):
        of_match = list(group)
        match = MatchRow(*of_match[0][:split])
        match.seats = tuple([SeatRow._make(row[split:]) for row in of_match])
        yield match


def save_progress(connection: Connection, generation: int, moved: Iterable[MatchRow]) -> None:
    rows = [(generation, *_own_values(match)) for match in moved]
    write_rows(connection, matches, rows, changing_from="status")


def save_seating(
    connection: Connection, generation: int, changes: Collection[tuple[MatchRow | None, MatchRow]]
) -> None:
    """Each change is a match as it is stored, if it is, and as it now stands."""
    seat_rows: list[tuple[Any, ...]] = []
    listing_rows: list[tuple[Any, ...]] = []
    someone_left = []
    for before, match in changes:
        seat_rows += [
            (generation, match.number, number, *seat)
            for number, seat in enumerate(match.seats)
            if before is None or before.seats[number] != seat
        ]
        parties = _parties(match)
        if before and _parties(before).keys() - parties:
            someone_left.append(match.number)
        ended_ms = match.updated_ms if match.status == STATUS_ENDED else None
        fixed, changing = (match.private, match.created_ms), (match.status, ended_ms)
        listing_rows += [
            (generation, match.number, player_id, *fixed, seated, *changing)
            for player_id, seated in parties.items()
        ]
    if someone_left:
        connection.execute(_UNLIST, {"of": generation, "numbers": someone_left})
    write_rows(connection, seats, seat_rows, changing_from="player_id")
    write_rows(connection, listings, listing_rows, changing_from="seated")


def _parties(match: MatchRow) -> dict[str, bool]:
    """Those whom a match is listed under, and whether a filter by that player finds it."""
    parties = {match.creator_id: False} if match.private else {}
    parties[ANYONE] = True
    for seat in match.seats:
        parties[seat.player_id] = parties[seat.reserved_for] = True
    return parties
