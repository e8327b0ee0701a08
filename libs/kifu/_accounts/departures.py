"""Players who have just been erased or suspended, and whom the workers take out of matches."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts.tables import departures
from kifu._runtime.steady_clock import steady_ms
from kifu._sql import upsert

# Long enough for every gateway to have learnt of it, and for a pairing in progress to be opened.
_KEPT_MS = 60_000


class Departure(NamedTuple):
    player_id: str
    forfeit: bool
    left_ms: int
    released: bool = False
    """Whether the matches that the player was in at that time have been dealt with."""
    done_in: str = ""
    """The partitions in which they have been so far, with spaces between them."""


def add(connection: Connection, player_id: str, *, forfeit: bool) -> None:
    new = Departure(player_id, forfeit, steady_ms())._asdict()
    changes = new | {"forfeit": departures.c.forfeit | forfeit}
    insert = upsert(connection, departures).values(new)
    connection.execute(insert.on_conflict_do_update(index_elements=["player_id"], set_=changes))


def remove(connection: Connection, player_id: str) -> None:
    connection.execute(departures.delete().where(departures.c.player_id == player_id))


def listed(connection: Connection) -> list[Departure]:
    return [Departure(*row) for row in connection.execute(select(departures))]


def is_pending(connection: Connection, player_id: str) -> bool:
    released = select(departures.c.released).where(departures.c.player_id == player_id)
    return connection.scalar(released) is False


def is_spent(departure: Departure) -> bool:
    return departure.released and abs(steady_ms() - departure.left_ms) > _KEPT_MS


def settle(
    connection: Connection, done: Collection[Departure], served: set[str], every: set[str]
) -> None:
    """Notes these as done in the partitions `served`, and as released once that is `every` one.

    Those that are spent are deleted. One that has been renewed since is left alone.
    """
    for one in sorted(done):
        same = departures.c.player_id == one.player_id, departures.c.left_ms == one.left_ms
        if is_spent(one):
            connection.execute(departures.delete().where(*same))
            continue
        so_far = connection.scalar(select(departures.c.done_in).where(*same).with_for_update())
        done_in = served.union((so_far or "").split())
        changes = {"done_in": " ".join(sorted(done_in)), "released": done_in >= every}
        connection.execute(departures.update().where(*same), changes)
