"""Generations and their checkpoints. Queries see a game's live one; a rebuild makes the next."""

from typing import NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, tuple_, update

from kifu._sql import upsert
from kifu_projection.storage import limit_lock_holding
from kifu_projection.tables import IS_LIVE, READ_MODELS, generations

LIVE, BUILDING, RETIRED = "live", "building", "retired"
_SWEPT_AT_ONCE = 5000


class Checkpoint(NamedTuple):
    generation: int
    position: int = 0
    fingerprint: str = ""


class Overtaken(Exception):
    """Another copy has moved the checkpoint, or a rebuild has retired the generation."""


_LIVE = select(
    generations.c.game, generations.c.generation, generations.c.position, generations.c.fingerprint
).where(IS_LIVE)

_ADVANCE = update(generations).where(
    generations.c.generation == bindparam("of"),
    generations.c.position == bindparam("past"),
    generations.c.fingerprint == bindparam("had"),
    generations.c.state != RETIRED,
)


def live_checkpoints(connection: Connection) -> dict[str, Checkpoint]:
    """By game, in the order of their ids."""
    return {game: Checkpoint(*rest) for game, *rest in sorted(connection.execute(_LIVE))}


def ensure_live(connection: Connection, game: str) -> Checkpoint:
    if found := live_checkpoints(connection).get(game):
        return found
    empty = upsert(connection, generations).values(
        game=game, state=LIVE, position=0, fingerprint=""
    )
    connection.execute(empty.on_conflict_do_nothing())
    return live_checkpoints(connection)[game]


def advance(connection: Connection, old: Checkpoint, new: Checkpoint) -> None:
    """The first step of every change to a generation's rows, which locks out any other."""
    limit_lock_holding(connection)
    values = {"of": old.generation, "past": old.position, "had": old.fingerprint}
    moved = connection.execute(
        _ADVANCE, {**values, "position": new.position, "fingerprint": new.fingerprint}
    )
    if not moved.rowcount:
        raise Overtaken


def begin_building(connection: Connection, game: str) -> Checkpoint:
    """Takes over from any earlier rebuild, since one that was killed leaves no other sign."""
    unfinished = update(generations).where(
        generations.c.game == game, generations.c.state == BUILDING
    )
    connection.execute(unfinished.values(state=RETIRED))
    empty = insert(generations).values(game=game, state=BUILDING, position=0, fingerprint="")
    return Checkpoint(connection.execute(empty.returning(generations.c.generation)).scalar_one())


def promote(connection: Connection, game: str, built: Checkpoint, *, may_go_back: bool) -> int:
    """Make a generation the live one and give 0, or give the position that it must reach first."""
    advance(connection, built, built)
    ensure_live(connection, game)
    live = connection.execute(_LIVE.where(generations.c.game == game).with_for_update()).first()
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
