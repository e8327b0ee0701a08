"""Compares the live read models with a fresh fold of the log and the ledger, as far as they go.

It only reads, works while matches are played, and keeps the fresh fold in a temporary file.
"""

import asyncio
import heapq
import math
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection, Table, exc, inspect, select

from kifu._domain.summary import decode_summary
from kifu._eventstore import EventStore, Partition
from kifu._eventstore.archive.errors import SegmentLost
from kifu._eventstore.contract import LEDGER, LOG
from kifu._eventstore.follow import HistoryLost
from kifu._sql import Database, DatabaseUnavailable
from kifu_projection import generations, tables
from kifu_projection.generations import Checkpoint
from kifu_projection.projector import SetAside
from kifu_projection.rebuilding import OnPosition, OnProgress, fold_up_to, reporter
from kifu_projection.sources import projector_for
from kifu_projection.storage import hold_snapshot, migrate, open_database

_MOST_DESCRIBED = 20

_Row = tuple[Any, ...]


@dataclass
class Comparison:
    game: str
    end: int
    """The log's entries when the comparison began. Read models may trail it."""
    position: int = 0
    """The entries up to the checkpoints that were compared: 0 if the game has no read models."""
    rows: int = 0
    difference_count: int = 0
    differences: list[str] = field(default_factory=list)
    """The first few, in words."""
    set_aside: list[SetAside] = field(default_factory=list)
    """By the fresh fold."""
    cut_short: str = ""
    """Why it could not be finished, if a segment of the archive is lost."""

    @property
    def equal(self) -> bool:
        return not self.difference_count

    def differ(self, how: str) -> None:
        self.difference_count += 1
        if len(self.differences) < _MOST_DESCRIBED:
            self.differences.append(how)


async def compare(
    url: str, store: EventStore, on_progress: OnProgress | None = None
) -> list[Comparison]:
    """One for each game. Raises `StoreUnavailable` or `DatabaseUnavailable`."""
    comparisons = []
    with closing(open_database(url)) as live:
        try:
            checkpoints = await asyncio.to_thread(_checkpoints, live, LOG)
            of_ledgers = await asyncio.to_thread(_checkpoints, live, LEDGER)
            for game in sorted({*await store.games(), *(one.game for one in checkpoints)}):
                ends = [await store.last_position(one) for one in await store.partitions(game)]
                comparisons.append(found := Comparison(game, sum(ends)))
                own = {one: at for one, at in checkpoints.items() if one.game == game}
                try:
                    generations.check_count(own, len(ends))
                except HistoryLost as error:
                    found.differ(str(error))
                    continue
                total = sum(first.position for first in own.values())
                try:
                    for partition, first in own.items():
                        told = reporter(on_progress, game, found.position, total)
                        found.position += await _compare(live, store, found, partition, first, told)
                except SegmentLost as error:
                    found.cut_short = str(error)
                if (ledger := Partition(game)) in of_ledgers:
                    await _compare(live, store.ledgers, found, ledger, of_ledgers[ledger], None)
        except exc.DatabaseError as error:
            cause = str(error.orig).partition("\n")[0]
            raise DatabaseUnavailable(f"The projection database failed: {cause}.") from error
    return comparisons


def _checkpoints(live: Database, source: str) -> dict[Partition, Checkpoint]:
    address = live.engine.url
    if address.drivername == "sqlite" and not Path(address.database or "").exists():
        return {}
    with live.transaction(writes=False) as connection:
        if inspect(connection).has_table("projection_editions"):
            raise DatabaseUnavailable(
                "They are an earlier Kifu's, and have not been migrated yet. Start Kifu, or run"
                " `kifu rebuild`."
            )
        if not inspect(connection).has_table(tables.generations.name):
            return {}
        return generations.live_checkpoints(connection, source)


async def _compare(
    live: Database,
    store: EventStore,
    found: Comparison,
    partition: Partition,
    first: Checkpoint,
    on_progress: OnPosition,
) -> int:
    """`store` is the logs or the ledgers. Gives the position at which they were compared."""
    source, held = store.noun, first
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kifu-fold-"))
        fresh = stack.enter_context(closing(open_database(f"sqlite:///{folder}/fresh.db")))
        await asyncio.to_thread(migrate, fresh)
        empty = await fresh.write(
            partial(generations.ensure_live, partition=partition, source=source)
        )
        projector = projector_for(store, fresh, empty)
        try:
            # Most of the work is done before the snapshot, which holds up the database's cleaning.
            found.set_aside += await fold_up_to(
                projector, store, partition, first.position, on_progress
            )
            snapshot = stack.enter_context(live.transaction(writes=False))
            hold_snapshot(snapshot)
            held = generations.live_checkpoints(snapshot, source).get(partition, Checkpoint(0))
            found.set_aside += await fold_up_to(
                projector, store, partition, held.position, on_progress
            )
        except HistoryLost as error:
            found.differ(str(error))
            return held.position
        folded = projector.checkpoint
        if held[1:] != folded[1:]:
            where = f"at position {held.position}"
            found.differ(f"The checkpoint {where} is not an entry of this {source}.")

        def compare_tables(connection: Connection) -> None:
            for table in tables.OF_THE_LOG if source == LOG else tables.OF_THE_LEDGER:
                ours = _rows(snapshot, table, held.generation, "live")
                _compare_rows(
                    found, table, ours, _rows(connection, table, folded.generation, "fresh")
                )

        await fresh.read(compare_tables)
    return held.position


def _rows(
    connection: Connection, table: Table, generation: int, side: str
) -> Iterator[tuple[_Row, str, _Row]]:
    """Key, side and values, in the key's order."""
    key = list(table.primary_key)[1:]
    query = select(*table.columns[1:]).where(table.c.generation == generation).order_by(*key)
    for row in connection.execute(query.execution_options(yield_per=2000)):
        yield row[: len(key)], side, row[len(key) :]


def _compare_rows(
    found: Comparison, table: Table, *sides: Iterator[tuple[_Row, str, _Row]]
) -> None:
    names = table.columns.keys()[1:]
    source = LOG if table in tables.OF_THE_LOG else LEDGER
    for key, group in groupby(heapq.merge(*sides), itemgetter(0)):
        found.rows += 1
        values = {side: row for _, side, row in group}
        live, fresh = values.get("live"), values.get("fresh")
        if live == fresh:
            continue
        if live is None or fresh is None:
            how = "the row is missing" if live is None else f"the {source} gives no such row"
        else:
            ours, theirs = (_fields(names[len(key) :], row) for row in (live, fresh))
            how = "; ".join(
                f"{name} is {ours.get(name)!r}, but the {source} gives {value!r}"
                for name, value in theirs.items()
                if not _same(ours.get(name), value)
            )
        if how:
            named = dict(zip(names, key + (fresh or live or ()), strict=True))
            where = ["match_id"] if "match_id" in named else names[: len(key)]
            place = ", ".join(f"{name} {named[name]!r}" for name in where)
            found.differ(f"{table.name}, {place}: {how}.")


def _fields(names: list[str], row: _Row) -> dict[str, Any]:
    """A row's values by name, with a match's summary taken apart if it can be."""
    fields = dict(zip(names, row, strict=True))
    if "summary" in fields:
        with suppress(msgspec.DecodeError):
            fields |= msgspec.structs.asdict(decode_summary(fields.pop("summary")))
    return fields


def _same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        # Another machine's exponential may differ in its last bit.
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return ours == theirs
