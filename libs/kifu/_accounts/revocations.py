"""Who may no longer sign in, and since when."""

from sqlalchemy import Connection, bindparam, select

from kifu._accounts.tables import revocations
from kifu._ids import keyed_hash
from kifu._sql import upsert
from kifu._time import now_ms

_SINCE = select(revocations).where(revocations.c.revoked_ms >= bindparam("ms"))


def external_subject(id_key: bytes, external_id: str) -> str:
    """Stands for an erased user of the host, whose own id must not be kept."""
    return "x-" + keyed_hash(id_key, "external", external_id)[:16].hex()


def revoke(connection: Connection, subject: str) -> None:
    now = now_ms()
    insert = upsert(connection, revocations).values(subject=subject, revoked_ms=now)
    changes = {"revoked_ms": now}
    connection.execute(insert.on_conflict_do_update(index_elements=["subject"], set_=changes))


def time_of(connection: Connection, subject: str) -> int | None:
    query = select(revocations.c.revoked_ms).where(revocations.c.subject == subject)
    revoked_ms: int | None = connection.scalar(query)
    return revoked_ms


def since(connection: Connection, time_ms: int) -> dict[str, int]:
    return {row.subject: row.revoked_ms for row in connection.execute(_SINCE, {"ms": time_ms})}
