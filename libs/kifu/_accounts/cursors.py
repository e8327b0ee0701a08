"""How far each partition, or ledger, has been turned into deliveries."""

from sqlalchemy import Connection, select

from kifu._accounts.tables import cursors
from kifu._sql import upsert


def read(connection: Connection, source: str) -> int:
    return connection.scalar(select(cursors.c.position).where(cursors.c.game == source)) or 0


def lock(connection: Connection, source: str) -> int:
    """Gives a cursor, and locks it until the transaction ends."""
    insert = upsert(connection, cursors).values(game=source, position=0)
    unchanged = insert.on_conflict_do_update(
        index_elements=["game"], set_={"position": cursors.c.position}
    )
    return int(connection.execute(unchanged.returning(cursors.c.position)).scalar_one())


def forget(connection: Connection, source: str) -> None:
    connection.execute(cursors.delete().where(cursors.c.game == source))


def move(connection: Connection, source: str, position: int) -> None:
    connection.execute(cursors.update().where(cursors.c.game == source), {"position": position})
