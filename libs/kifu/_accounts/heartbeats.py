"""Heartbeats: when each game was last playable. A gap between two of them is an outage."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, bindparam, select

from kifu._accounts.tables import clock_steps, heartbeats, outages
from kifu._domain.clock import MOST_SKEW_MS
from kifu._runtime.steady_clock import steady_ms
from kifu._sql import Database, upsert

# No game's id has an asterisk.
_GATEWAYS = "*gateways"
_LONGEST_PAUSE_SECONDS = 0.5

# Built once, since building a statement takes longer than running it.
_part, _beat_ms, _time_ms = (
    heartbeats.c.part,
    heartbeats.c.beat_ms,
    bindparam("time_ms", type_=BigInteger),
)
_is_ahead = _beat_ms > _time_ms + MOST_SKEW_MS
_of_games = select(heartbeats).where(_part.in_(bindparam("games", expanding=True)))
_AHEAD, _LOCKED = _of_games.where(_is_ahead), _of_games.order_by(_part).with_for_update()
_GATEWAYS_MS = select(_beat_ms).where(_part == _GATEWAYS)
_GAME_BEAT = heartbeats.update().where(_part == bindparam("game"))
_GATEWAY_BEAT = (
    heartbeats.update()
    .where(_part == _GATEWAYS, (_beat_ms < _time_ms) | _is_ahead)
    .values(beat_ms=_time_ms)
)


class Outage(NamedTuple):
    start_ms: int
    end_ms: int


class Step(NamedTuple):
    """The clock was set back between two runs. One that is set forward looks like an outage."""

    from_ms: int
    to_ms: int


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
        """The time from one beat to the next, while a clock runs."""
        self.idle_pause_seconds = 2.5 * self.pause_seconds
        """And while none does. A gateway's and the workers' together still make no outage."""
        self._accounts = accounts
        self._gap_ms = int(outage_seconds * 1000)

    async def record_gateway(self) -> None:
        time_ms = steady_ms()
        await self._accounts.write(lambda connection: gateway_beat(connection, time_ms))

    async def record_games(
        self, playable_ms: Mapping[str, int], known_outage_end_ms: Mapping[str, int]
    ) -> list[tuple[str, Beat, list[Outage] | None]]:
        """Gives each game's beat, with all its outages if the caller does not know the last."""

        def record(connection: Connection) -> list[tuple[str, Beat, list[Outage] | None]]:
            recorded = []
            step_back(connection, playable_ms.keys(), steady_ms())
            for game, last in beat(connection, playable_ms, self._gap_ms).items():
                is_new = last.last_outage_end_ms != known_outage_end_ms[game]
                recorded.append((game, last, outages_of(connection, game) if is_new else None))
            return recorded

        return await self._accounts.write(record)


def gateway_beat(connection: Connection, time_ms: int) -> None:
    if not connection.execute(_GATEWAY_BEAT, {"time_ms": time_ms}).rowcount:
        first = upsert(connection, heartbeats).values(
            part=_GATEWAYS, beat_ms=time_ms, last_outage_end_ms=0
        )
        connection.execute(first.on_conflict_do_nothing())


def step_back(connection: Connection, games: Collection[str], time_ms: int) -> None:
    """Takes up at this time any heartbeat that had got well past it, and records the step."""
    ahead = connection.execute(_AHEAD, {"games": list(games), "time_ms": time_ms})
    for game, beat_ms, _ in ahead.all():
        step = upsert(connection, clock_steps).values(game=game, from_ms=beat_ms, to_ms=time_ms)
        connection.execute(step.on_conflict_do_nothing())
        later = outages.c.game == game, outages.c.end_ms > time_ms
        connection.execute(outages.update().where(*later), {"superseded": True})
        last_end_ms = max((one.end_ms for one in outages_of(connection, game)), default=0)
        changes = {"beat_ms": time_ms, "last_outage_end_ms": last_end_ms}
        connection.execute(heartbeats.update().where(heartbeats.c.part == game), changes)


def beat(connection: Connection, playable_ms: Mapping[str, int], gap_ms: int) -> dict[str, Beat]:
    """Records when each game was last seen playable, though no later than a gateway was."""
    gateways_ms = connection.scalar(_GATEWAYS_MS)
    rows = connection.execute(_LOCKED, {"games": list(playable_ms)})
    stored = {row.part: Beat(*row[1:]) for row in rows}
    beats, changes = {}, []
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
            connection.execute(outages.insert().values(game=game, **found._asdict()))
        if new != last:
            changes.append(
                {"game": game, "beat_ms": new.beat_ms, "last_outage_end_ms": new.last_outage_end_ms}
            )
        beats[game] = new
    if changes:
        connection.execute(_GAME_BEAT, changes)
    return beats


def outages_of(connection: Connection, game: str, *, superseded_too: bool = False) -> list[Outage]:
    """Oldest first. They are kept for ever, since an audit holds matches against them."""
    query = select(outages.c.start_ms, outages.c.end_ms).where(outages.c.game == game)
    if not superseded_too:
        query = query.where(~outages.c.superseded)
    return [Outage(*row) for row in connection.execute(query.order_by(outages.c.start_ms))]


def steps_of(connection: Connection, game: str) -> list[Step]:
    query = select(clock_steps.c.from_ms, clock_steps.c.to_ms).where(clock_steps.c.game == game)
    return [Step(*row) for row in connection.execute(query.order_by(clock_steps.c.from_ms))]
