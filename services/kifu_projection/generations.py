"""Generations and their checkpoints. Queries see the live ones; a rebuild makes the next.

A game has one fold of each partition of each `source`: its log, and its ledger.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, tuple_, update

from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.contract import LOG
from kifu._eventstore.follow import LogRewound
from kifu._eventstore.reading import fingerprint
from kifu._sql import upsert
from kifu_projection.storage import limit_lock_holding
from kifu_projection.tables import IS_LIVE, READ_MODELS, generations

LIVE, BUILDING, RETIRED = "live", "building", "retired"
_SWEPT_AT_ONCE = 5000


class Checkpoint(NamedTuple):
    generation: int
    position: int = 0
    fingerprint: str = ""

    def past(self, batch: Sequence[LogEntry]) -> "Checkpoint":
        if batch[0].position != self.position + 1:
            raise ValueError(f"position {batch[0].position} does not follow {self.position}")
        return Checkpoint(self.generation, batch[-1].position, fingerprint(batch[-1]))


class Overtaken(Exception):
    """Another copy has moved the checkpoint, or a rebuild has retired the generation."""


_LIVE = select(
    generations.c.game,
    generations.c.partition_number,
    generations.c.partition_count,
    generations.c.generation,
    generations.c.position,
    generations.c.fingerprint,
).where(IS_LIVE, generations.c.source == bindparam("source"))

_ADVANCE = update(generations).where(
    generations.c.generation == bindparam("of"),
    generations.c.position == bindparam("past"),
    generations.c.fingerprint == bindparam("had"),
    generations.c.state != RETIRED,
)


def _named(partition: Partition) -> dict[str, str | int]:
    game, number, count = partition
    return {"game": game, "partition_number": number, "partition_count": count}


def live_checkpoints(connection: Connection, source: str = LOG) -> dict[Partition, Checkpoint]:
    """In the order of their partitions."""
    rows = connection.execute(_LIVE, {"source": source})
    return {Partition(*row[:3]): Checkpoint(*row[3:]) for row in sorted(rows)}


def ensure_live(connection: Connection, partition: Partition, source: str = LOG) -> Checkpoint:
    if found := live_checkpoints(connection, source).get(partition):
        return found
    empty = upsert(connection, generations).values(
        **_named(partition), source=source, state=LIVE, position=0, fingerprint=""
    )
    connection.execute(empty.on_conflict_do_nothing())
    return live_checkpoints(connection, source)[partition]


def check_count(stored: Iterable[Partition], count: int) -> None:
    """Raises `LogRewound` for folds of a log with another number of partitions, if it has any."""
    for partition in stored:
        if count not in (0, partition.of):
            raise LogRewound(
                f"The read models are of a log with {partition.of} partitions, and this one has"
                f" {count}. Run `kifu rebuild`."
            )


def retire_other_counts(connection: Connection, count: int) -> None:
    other = generations.c.source == LOG, generations.c.partition_count != count
    connection.execute(update(generations).where(*other).values(state=RETIRED))


def advance(connection: Connection, old: Checkpoint, new: Checkpoint) -> None:
    """The first step of every change to a generation's rows, which locks out any other."""
    limit_lock_holding(connection)
    values = {"of": old.generation, "past": old.position, "had": old.fingerprint}
    moved = connection.execute(
        _ADVANCE, {**values, "position": new.position, "fingerprint": new.fingerprint}
    )
    if not moved.rowcount:
        raise Overtaken


def begin_building(connection: Connection, partition: Partition, source: str = LOG) -> Checkpoint:
    """Takes over from any earlier rebuild, since one that was killed leaves no other sign."""
    unfinished = update(generations).filter_by(**_named(partition), source=source, state=BUILDING)
    connection.execute(unfinished.values(state=RETIRED))
    empty = insert(generations).values(
        **_named(partition), source=source, state=BUILDING, position=0, fingerprint=""
    )
    return Checkpoint(connection.execute(empty.returning(generations.c.generation)).scalar_one())


def promote(
    connection: Connection,
    partition: Partition,
    built: Checkpoint,
    source: str = LOG,
    *,
    may_go_back: bool,
) -> int:
    """Make a generation the live one and give 0, or give the position that it must reach first."""
    advance(connection, built, built)
    ensure_live(connection, partition, source)
    locked = _LIVE.filter_by(**_named(partition)).with_for_update()
    live = connection.execute(locked, {"source": source}).first()
    if live is None:
        raise Overtaken
    if live.position > built.position and not may_go_back:
        return int(live.position)
    for generation, state in ((live.generation, RETIRED), (built.generation, LIVE)):
        connection.execute(
            update(generations).where(generations.c.generation == generation).values(state=state)
        )
    return 0


def sweep(connection: Connection) -> bool:
    """Delete a few rows of a retired generation, so that nobody waits. False if none is left."""
    generation = connection.scalar(
        select(generations.c.generation).where(generations.c.state == RETIRED)
    )
    if generation is None:
        return False
    if not any(_sweep_table(connection, table, generation) for table in READ_MODELS):
        connection.execute(delete(generations).where(generations.c.generation == generation))
    return True


def _sweep_table(connection: Connection, table: Table, generation: int) -> bool:
    """Whether it has more."""
    key, ours = list(table.primary_key)[1:], table.c.generation == generation
    bound = select(*key).where(ours).order_by(*key).offset(_SWEPT_AT_ONCE).limit(1)
    doomed = delete(table).where(ours)
    if kept := connection.execute(bound).first():
        doomed = doomed.where(tuple_(*key) < tuple(kept))
    connection.execute(doomed)
    return kept is not None
