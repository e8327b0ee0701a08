"""What a host attaches to a match, which stays out of the log."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts import players
from kifu._accounts.tables import references
from kifu._sql import upsert
from kifu.v1.match_pb2 import ReservedSeat
from kifu.v1.notices_pb2 import Notice


class Attached(NamedTuple):
    reference: str
    reserved: list[ReservedSeat]


def attach(
    connection: Connection, match_id: str, reference: str, reserved: Sequence[tuple[int, str]]
) -> str | None:
    """Attaches a reference, unless the match has one. Gives that earlier one, or None."""
    insert = upsert(connection, references).values(
        match_id=match_id, reference=reference, reserved=json.dumps(reserved)
    )
    if connection.scalar(insert.on_conflict_do_nothing().returning(references.c.match_id)):
        return None
    return of_matches(connection, [match_id])[match_id].reference


def detach(connection: Connection, match_id: str) -> None:
    connection.execute(references.delete().where(references.c.match_id == match_id))


def of_matches(connection: Connection, match_ids: Collection[str]) -> dict[str, Attached]:
    rows = connection.execute(select(references).where(references.c.match_id.in_(match_ids)))
    found = {row.match_id: (row.reference, json.loads(row.reserved)) for row in rows}
    ids = _external_ids(connection, {one for _, seats in found.values() for _, one in seats})
    return {
        match_id: Attached(
            reference,
            [ReservedSeat(seat=seat, external_id=ids.get(one, "")) for seat, one in seats],
        )
        for match_id, (reference, seats) in found.items()
    }


def matches_with(connection: Connection, reference: str, most: int) -> list[str]:
    query = select(references.c.match_id).where(references.c.reference == reference)
    return list(connection.scalars(query.limit(most)))


def complete_notices(connection: Connection, notices: Sequence[Notice]) -> None:
    """Add what the host attached, and its own ids."""
    attached = of_matches(connection, {notice.data.match_id for notice in notices})
    ids = _external_ids(connection, {s.player_id for notice in notices for s in notice.data.seats})
    for notice in notices:
        if found := attached.get(notice.data.match_id):
            notice.data.reference = found.reference
            notice.data.reserved.extend(found.reserved)
        for seat in notice.data.seats:
            seat.external_id = ids.get(seat.player_id, "")


def _external_ids(connection: Connection, player_ids: Collection[str]) -> dict[str, str]:
    people = players.find(connection, player_ids).values()
    return {person.player_id: person.external_id for person in people if person.external_id}
