"""Players: the only place where a random player id meets a name or a host's own id."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts import admin_log, departures, match_requests, revocations, suspensions
from kifu._accounts.tables import players
from kifu._ids import new_player_id
from kifu._sql import upsert
from kifu._time import now_ms

_IDS_PER_QUERY = 500


class Player(NamedTuple):
    player_id: str
    name: str
    external_id: str | None
    created_ms: int


def add_guest(connection: Connection, name: str) -> Player:
    player = Player(new_player_id(), name, None, now_ms())
    connection.execute(players.insert(), player._asdict())
    return player


def of_host(connection: Connection, external_id: str, name: str = "") -> Player:
    """One of the host's users, who becomes a player on first mention. A name replaces theirs."""
    new = Player(new_player_id(), name, external_id, now_ms())
    insert = upsert(connection, players).values(new._asdict())
    changes = {"name": name or players.c.name}
    statement = insert.on_conflict_do_update(index_elements=["external_id"], set_=changes)
    return Player._make(connection.execute(statement.returning(players)).one())


def rename_guest(connection: Connection, player_id: str, name: str) -> bool:
    """Renames a guest. Gives whether there is such a guest."""
    guest = players.update().where(
        players.c.player_id == player_id, players.c.external_id.is_(None)
    )
    return bool(connection.execute(guest.values(name=name)).rowcount)


def find(connection: Connection, player_ids: Collection[str]) -> dict[str, Player]:
    ids, found = sorted(player_ids), {}
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some = players.c.player_id.in_(ids[start : start + _IDS_PER_QUERY])
        for row in connection.execute(select(players).where(some)):
            found[row.player_id] = Player(*row)
    return found


def id_of(connection: Connection, external_id: str) -> str | None:
    """The player id of one of the host's users, if they have one."""
    found = connection.execute(select(players).where(players.c.external_id == external_id)).first()
    return found.player_id if found else None


def active(connection: Connection, player_ids: Collection[str]) -> dict[str, Player]:
    """Those of the players who have been neither erased nor suspended."""
    suspended = suspensions.among(connection, player_ids)
    return find(connection, [one for one in player_ids if one not in suspended])


def suspend(connection: Connection, player_id: str, actor: str, *, forfeit: bool) -> None:
    if suspensions.change(connection, player_id, suspended=True):
        admin_log.note(connection, actor, "player_suspended", player_id)
    match_requests.cancel_all(connection, player_id)
    departures.add(connection, player_id, forfeit=forfeit)


def reinstate(connection: Connection, player_id: str, actor: str) -> None:
    if suspensions.change(connection, player_id, suspended=False):
        admin_log.note(connection, actor, "player_reinstated", player_id)
        departures.remove(connection, player_id)


def erase(
    connection: Connection, player_id: str, id_key: bytes, actor: str, *, forfeit: bool = False
) -> list[str]:
    """Erases a player. Gives the subjects now revoked: none if there was no such player."""
    delete = players.delete().where(players.c.player_id == player_id)
    row = connection.execute(delete.returning(players.c.external_id)).first()
    if row is None:
        return []
    subjects = [player_id]
    if row.external_id is not None:
        subjects.append(revocations.external_subject(id_key, row.external_id))
    for subject in subjects:
        revocations.revoke(connection, subject)
    admin_log.note(connection, actor, "player_erased", player_id)
    departures.add(connection, player_id, forfeit=forfeit)
    return subjects
