"""Players whom the host has suspended. A row stays after reinstating, so that gateways see that."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from kifu._accounts.tables import suspensions
from kifu._sql import upsert
from kifu._time import now_ms

_SINCE = select(suspensions).where(suspensions.c.changed_ms >= bindparam("ms"))


def change(connection: Connection, player_id: str, *, suspended: bool) -> bool:
    """Gives whether the player was not so already."""
    if (player_id in among(connection, [player_id])) == suspended:
        return False
    changes = {"suspended": suspended, "changed_ms": now_ms()}
    insert = upsert(connection, suspensions).values(player_id=player_id, **changes)
    connection.execute(insert.on_conflict_do_update(index_elements=["player_id"], set_=changes))
    return True


def among(connection: Connection, player_ids: Collection[str]) -> set[str]:
    these = suspensions.c.player_id.in_(player_ids), suspensions.c.suspended
    return set(connection.scalars(select(suspensions.c.player_id).where(*these)))


def changed_since(connection: Connection, time_ms: int) -> dict[str, bool]:
    """Whether each player is suspended, of those for whom that has changed since a time."""
    return {row.player_id: row.suspended for row in connection.execute(_SINCE, {"ms": time_ms})}
