"""Editions and their checkpoints. Queries see a game's live one; a rebuild makes the next."""

from typing import NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, tuple_, update

from kifu._sql import upsert
from kifu_projection.storage import limit_lock_holding
from kifu_projection.tables import IS_LIVE, READ_MODELS, editions

LIVE, BUILDING, RETIRED = "live", "building", "retired"
_SWEPT_AT_ONCE = 5000


class Checkpoint(NamedTuple):
    edition: int
    position: int = 0
    fingerprint: str = ""


class Overtaken(Exception):
    """Another copy has moved the checkpoint, or a rebuild has retired the edition."""


_LIVE = select(
    editions.c.game, editions.c.edition, editions.c.position, editions.c.fingerprint
).where(IS_LIVE)

_ADVANCE = update(editions).where(
    editions.c.edition == bindparam("of"),
    editions.c.position == bindparam("past"),
    editions.c.fingerprint == bindparam("had"),
    editions.c.state != RETIRED,
)


def live_checkpoints(connection: Connection) -> dict[str, Checkpoint]:
    """By game, in the order of their ids."""
    return {game: Checkpoint(*rest) for game, *rest in sorted(connection.execute(_LIVE))}


def ensure_live(connection: Connection, game: str) -> Checkpoint:
    if found := live_checkpoints(connection).get(game):
        return found
    empty = upsert(connection, editions).values(game=game, state=LIVE, position=0, fingerprint="")
    connection.execute(empty.on_conflict_do_nothing())
    return live_checkpoints(connection)[game]


def advance(connection: Connection, old: Checkpoint, new: Checkpoint) -> None:
    """The first step of every change to an edition's rows, which locks out any other."""
    limit_lock_holding(connection)
    values = {"of": old.edition, "past": old.position, "had": old.fingerprint}
    moved = connection.execute(
        _ADVANCE, {**values, "position": new.position, "fingerprint": new.fingerprint}
    )
    if not moved.rowcount:
        raise Overtaken


def begin_building(connection: Connection, game: str) -> Checkpoint:
    """Takes over from any earlier rebuild, since one that was killed leaves no other sign."""
    unfinished = update(editions).where(editions.c.game == game, editions.c.state == BUILDING)
    connection.execute(unfinished.values(state=RETIRED))
    empty = insert(editions).values(game=game, state=BUILDING, position=0, fingerprint="")
    return Checkpoint(connection.execute(empty.returning(editions.c.edition)).scalar_one())


def promote(connection: Connection, game: str, built: Checkpoint, *, may_go_back: bool) -> int:
    """Make an edition the live one and give 0, or give the position that it must reach first."""
    advance(connection, built, built)
    ensure_live(connection, game)
    live = connection.execute(_LIVE.where(editions.c.game == game).with_for_update()).first()
    if live is None:
        raise Overtaken
    if live.position > built.position and not may_go_back:
        return int(live.position)
    for edition, state in ((live.edition, RETIRED), (built.edition, LIVE)):
        connection.execute(
            update(editions).where(editions.c.edition == edition).values(state=state)
        )
    return 0


def sweep(connection: Connection) -> bool:
    """Delete some of a retired edition, little enough to hold up nobody. False if none is left."""
    edition = connection.scalar(select(editions.c.edition).where(editions.c.state == RETIRED))
    if edition is None:
        return False
    if not any(_sweep_table(connection, table, edition) for table in READ_MODELS):
        connection.execute(delete(editions).where(editions.c.edition == edition))
    return True


def _sweep_table(connection: Connection, table: Table, edition: int) -> bool:
    """Whether it has more."""
    key, ours = list(table.primary_key)[1:], table.c.edition == edition
    bound = select(*key).where(ours).order_by(*key).offset(_SWEPT_AT_ONCE).limit(1)
    doomed = delete(table).where(ours)
    if kept := connection.execute(bound).first():
        doomed = doomed.where(tuple_(*key) < tuple(kept))
    connection.execute(doomed)
    return kept is not None
