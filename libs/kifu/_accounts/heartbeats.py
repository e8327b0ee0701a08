"""Heartbeats: when each game was last playable. A gap between two of them is an outage."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts.tables import heartbeats, outages
from kifu._sql import Database, upsert
from kifu._time import now_ms
from kifu._units import DAY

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


class Heartbeats:
    """The record of heartbeats, to which both the gateways and the workers write."""

    def __init__(self, accounts: Database, outage_seconds: float) -> None:
        self.pause_seconds = min(_LONGEST_PAUSE_SECONDS, outage_seconds / 8)
        """The time from one beat to the next."""
        self._accounts = accounts
        self._gap_ms = int(outage_seconds * 1000)

    async def record_gateway(self) -> None:
        time_ms = now_ms()
        await self._accounts.write(lambda connection: gateway_beat(connection, time_ms))

    async def record_games(
        self, playable_ms: Mapping[str, int], known_outage_end_ms: Mapping[str, int]
    ) -> list[tuple[str, Beat, list[Outage] | None]]:
        """Gives each game's beat, with all its outages if the caller does not know the last."""

        def record(connection: Connection) -> list[tuple[str, Beat, list[Outage] | None]]:
            recorded = []
            for game, last in beat(connection, playable_ms, self._gap_ms).items():
                is_new = last.last_outage_end_ms != known_outage_end_ms[game]
                recorded.append((game, last, outages_of(connection, game) if is_new else None))
            return recorded

        return await self._accounts.write(record)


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
