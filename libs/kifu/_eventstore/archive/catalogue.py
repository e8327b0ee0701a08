"""Says in which segments each match's entries lie. It is made from the segments' indexes alone.

Any process that finds it short of what was trimmed may add to it, so it can be deleted at any time.
"""

import asyncio
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    MetaData,
    Table,
    Text,
    bindparam,
    exc,
    func,
    inspect,
    select,
    true,
)

from kifu._eventstore.archive.segments import Outline
from kifu._eventstore.contract import ArchiveUnavailable
from kifu._sql import Database, DatabaseUnavailable, lock_schema, upsert
from kifu._time import now_ms

T = TypeVar("T")

CONNECTIONS = 2
"""The most that one process opens."""

_metadata = MetaData()
# Everywhere, `log` is a partition's name behind its epoch: no two histories ever share a row.
_logs = Table(
    "archive_logs",
    _metadata,
    Column("log", Text, primary_key=True),
    Column("archived", BigInteger, nullable=False),
    Column("visited_ms", BigInteger, nullable=False),
)
_segments = Table(
    "archive_segments",
    _metadata,
    Column("log", Text, primary_key=True),
    Column("last", BigInteger, primary_key=True),
    Column("first", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
    sqlite_with_rowid=False,
)
_matches = Table(
    "archive_matches",
    _metadata,
    Column("log", Text, primary_key=True),
    Column("match_id", Text, primary_key=True),
    Column("last", BigInteger, nullable=False),
    Column("ended", Boolean, nullable=False),
    # A `Place` for each segment, as in "1,60,900,5,17 ". A row for each would be far larger.
    Column("places", Text, nullable=False),
    sqlite_with_rowid=False,
)
_UNFINISHED = ~_matches.c.ended
Index(
    "archive_unfinished",
    _matches.c.log,
    _matches.c.last,
    sqlite_where=_UNFINISHED,
    postgresql_where=_UNFINISHED,
)
# One statement, so that how far the catalogue reaches and what it has are from one moment.
_FIND = (
    select(_logs.c.log, _logs.c.archived, _matches.c.match_id, _matches.c.ended, _matches.c.places)
    .outerjoin_from(
        _logs,
        _matches,
        (_matches.c.log == _logs.c.log) & _matches.c.match_id.in_(bindparam("ids", expanding=True)),
    )
    .where(_logs.c.log.in_(bindparam("logs", expanding=True)))
)
_FOUND_AT_ONCE = 500


class Place(NamedTuple):
    """The block that has a match's entries in one segment."""

    segment: int
    """The segment's first position."""
    offset: int
    size: int
    entries: int
    last: int


class Found(NamedTuple):
    archived: int
    """The last position of the match's partition that the answer accounts for."""
    places: tuple[Place, ...] = ()
    ended: bool = False

    def ended_before(self, position: int) -> bool:
        return self.ended and self.places[-1].last < position


class Segment(NamedTuple):
    first: int
    last: int
    digest: str


class Unfinished(NamedTuple):
    position: int
    match_id: str


class Catalogue:
    """A method raises `ArchiveUnavailable` if the database fails, or is silent for `seconds`."""

    def __init__(self, url: str, seconds: float) -> None:
        self._database = Database(
            url, "catalogue", durable=False, stall_ms=10_000, connections=CONNECTIONS
        )
        self._seconds = seconds
        self._made = False
        self._waiting: list[tuple[str, str, asyncio.Future[Found]]] = []
        self._finding: asyncio.Task[None] | None = None

    async def find(self, log: str, match_id: str) -> Found:
        """Those who ask while a query runs share the next one."""
        answer: asyncio.Future[Found] = asyncio.get_running_loop().create_future()
        self._waiting.append((log, match_id, answer))
        self._finding = self._finding or asyncio.create_task(self._find_waiting())
        return await answer

    async def _find_waiting(self) -> None:
        try:
            while batch := self._waiting[:_FOUND_AT_ONCE]:
                del self._waiting[:_FOUND_AT_ONCE]
                try:
                    found = await self._find({(log, match_id) for log, match_id, _ in batch})
                except Exception as error:
                    batch, self._waiting = batch + self._waiting, []
                    for _, _, answer in batch:
                        if not answer.done():
                            answer.set_exception(error)
                else:
                    for log, match_id, answer in batch:
                        if not answer.done():
                            answer.set_result(found[log, match_id])
        finally:
            self._finding = None

    async def _find(self, wanted: Collection[tuple[str, str]]) -> dict[tuple[str, str], Found]:
        values = {"logs": list({log for log, _ in wanted}), "ids": [one for _, one in wanted]}
        rows = await self._run(lambda connection: connection.execute(_FIND, values).all())
        ends = {row.log: row.archived for row in rows}
        found = {key: Found(ends.get(key[0], 0)) for key in wanted}
        for log, archived, match_id, ended, places in rows:
            if match_id:
                parsed = (Place(*map(int, place.split(","))) for place in places.split())
                found[log, match_id] = Found(archived, tuple(parsed), ended)
        return found

    async def archived(self, log: str) -> int:
        query = select(_logs.c.archived).where(_logs.c.log == log)
        return await self._run(lambda connection: connection.scalar(query)) or 0

    async def segment_at(self, log: str, position: int) -> Segment | None:
        query = (
            select(_segments.c.first, _segments.c.last, _segments.c.digest)
            .where(_segments.c.log == log, _segments.c.last >= position)
            .order_by(_segments.c.last)
            .limit(1)
        )
        row = await self._run(lambda connection: connection.execute(query).first())
        return Segment(*row) if row else None

    async def trimmable(self, log: str) -> tuple[int, Unfinished | None]:
        """How far it reaches, and the earliest last entry of a match whose ending it lacks."""
        earliest = select(_matches.c.last, _matches.c.match_id).where(
            _matches.c.log == log, _UNFINISHED
        )
        first = earliest.order_by(_matches.c.last).limit(1).subquery()
        query = select(_logs.c.archived, first).outerjoin_from(_logs, first, true())
        query = query.where(_logs.c.log == log)
        row = await self._run(lambda connection: connection.execute(query).first())
        archived, position, match_id = row or (0, 0, "")
        return archived, Unfinished(position, match_id) if match_id else None

    async def add(self, log: str, outline: Outline) -> bool:
        """False unless the segment comes next, so that two who add it act once."""
        index, offsets, digest = outline
        rows = [
            {
                "log": log,
                "match_id": match_id,
                "last": last,
                "ended": ended,
                "places": f"{index.first},{offsets[n]},{index.block_sizes[n]},{entries},{last} ",
            }
            for match_id, n, entries, last, ended in index.matches
        ]

        def add(connection: Connection) -> bool:
            _begin(connection, log)
            advance = _logs.update().where(_logs.c.log == log, _logs.c.archived == index.first - 1)
            if not connection.execute(advance.values(archived=index.last)).rowcount:
                return False
            connection.execute(
                _segments.insert().values(
                    log=log, first=index.first, last=index.last, digest=digest
                )
            )
            insert = upsert(connection, _matches)
            new = insert.excluded
            longer = {
                "last": new.last,
                "ended": new.ended,
                "places": _matches.c.places + new.places,
            }
            # What follows a match's ending is a second start, and no part of the match.
            statement = insert.on_conflict_do_update(
                index_elements=["log", "match_id"], set_=longer, where=_UNFINISHED
            )
            connection.execute(statement, rows)
            return True

        return await self._run(add, writes=True)

    async def take_turn(self, log: str, seconds: float) -> bool:
        """True for one caller in about so many seconds, so that archivers share the partitions."""

        def take(connection: Connection) -> bool:
            _begin(connection, log)
            due = func.abs((now := now_ms()) - _logs.c.visited_ms) >= int(seconds * 1000)
            turn = _logs.update().where(_logs.c.log == log, due).values(visited_ms=now)
            return bool(connection.execute(turn).rowcount)

        return await self._run(take, writes=True)

    async def _run(self, work: Callable[[Connection], T], *, writes: bool = False) -> T:
        database = self._database
        try:
            async with asyncio.timeout(self._seconds):
                if not self._made:
                    if not await database.read(_is_whole):
                        await database.write(_make_tables)
                    self._made = True
                return await (database.write if writes else database.read)(work)
        except (DatabaseUnavailable, exc.DBAPIError, TimeoutError) as error:
            self._made = False
            cause = str(getattr(error.__cause__ or error, "orig", error)).partition("\n")[0]
            # A player may be shown it, so the server's address is left out.
            cause = cause.rpartition(" failed: ")[2].rstrip(".") or "it does not answer"
            raise ArchiveUnavailable(f"The archive's catalogue is out of reach: {cause}.") from None

    def close(self) -> None:
        if self._finding:
            self._finding.cancel()
        self._database.close()


def _is_whole(connection: Connection) -> bool:
    return set(inspect(connection).get_table_names()) >= _metadata.tables.keys()


def _make_tables(connection: Connection) -> None:
    """All anew: one table without the others would make archived matches look absent."""
    lock_schema(connection)
    if not _is_whole(connection):
        _metadata.drop_all(connection)
        _metadata.create_all(connection)


def _begin(connection: Connection, log: str) -> None:
    row = upsert(connection, _logs).values(log=log, archived=0, visited_ms=0)
    connection.execute(row.on_conflict_do_nothing())
