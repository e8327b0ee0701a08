"""Until when each game is known to have been playable, and the gaps in that: its outages."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts.tables import heartbeats, outages
from kifu._runtime.settings import DAY, Settings
from kifu._sql import upsert

# No game's id has an asterisk.
_GATEWAYS = "*gateways"
_LONGEST_PAUSE_SECONDS = 0.5
# Three times the longest clock.
_KEPT_MS = 90 * DAY * 1000


class Outage(NamedTuple):
    start_ms: int
    end_ms: int


class Beat(NamedTuple):
    beat_ms: int
    """Every outage that began before this time is on record."""
    last_outage_end_ms: int
    found: Outage | None = None
    """The outage that this very beat put on record."""


def pause_seconds(settings: Settings) -> float:
    return min(_LONGEST_PAUSE_SECONDS, settings.outage_seconds / 8)


def gateway_beat(connection: Connection, time_ms: int) -> None:
    insert = upsert(connection, heartbeats).values(
        part=_GATEWAYS, beat_ms=time_ms, last_outage_end_ms=0
    )
    later = heartbeats.c.beat_ms < time_ms
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["part"], set_={"beat_ms": time_ms}, where=later
        )
    )


def beat(connection: Connection, playable_ms: Mapping[str, int], gap_ms: int) -> dict[str, Beat]:
    """Records when each game was last seen playable, though no later than a gateway was."""
    part = heartbeats.c.part
    gateways_ms = connection.scalar(select(heartbeats.c.beat_ms).where(part == _GATEWAYS))
    rows = select(heartbeats).where(part.in_(playable_ms)).order_by(part).with_for_update()
    stored = {row.part: Beat(*row[1:]) for row in connection.execute(rows)}
    beats = {}
    for game, time_ms in sorted(playable_ms.items()):
        time_ms = min(time_ms, gateways_ms or time_ms)
        if (last := stored.get(game)) is None:
            first = upsert(connection, heartbeats).values(
                part=game, beat_ms=time_ms, last_outage_end_ms=0
            )
            connection.execute(first.on_conflict_do_nothing())
            continue
        new = last._replace(beat_ms=max(last.beat_ms, time_ms))
        if time_ms - last.beat_ms > gap_ms:
            new = Beat(time_ms, time_ms, found := Outage(last.beat_ms, time_ms))
            connection.execute(
                outages.delete().where(
                    outages.c.game == game, outages.c.end_ms < time_ms - _KEPT_MS
                )
            )
            connection.execute(outages.insert().values(game=game, **found._asdict()))
        if new != last:
            changes = {"beat_ms": new.beat_ms, "last_outage_end_ms": new.last_outage_end_ms}
            connection.execute(heartbeats.update().where(part == game), changes)
        beats[game] = new
    return beats


def outages_of(connection: Connection, game: str) -> list[Outage]:
    """Oldest first."""
    query = select(outages.c.start_ms, outages.c.end_ms).where(outages.c.game == game)
    return [Outage(*row) for row in connection.execute(query.order_by(outages.c.start_ms))]
