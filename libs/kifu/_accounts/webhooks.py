"""The addresses that are sent notices."""

import base64
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts import admin_log
from kifu._accounts.tables import webhooks
from kifu._errors import too_large
from kifu._ids import keyed_hash
from kifu._runtime.steady_clock import steady_ms
from kifu.v1.notices_pb2 import Notice

_MOST_WEBHOOKS = 100
# An entry is dated before it is appended, and by another machine's clock.
_DOUBT_MS = 120_000


class Webhook(NamedTuple):
    webhook_id: str
    url: str
    types: list[str]
    created_ms: int
    game: str = ""
    """The one game that it hears of, or "" for all."""
    private_entries: bool = False
    disabled: bool = False
    quiet_until_ms: int = 0

    def wants(self, notice: Notice) -> bool:
        return (
            notice.type in self.types
            and self.game in ("", notice.data.game)
            and (self.private_entries or not notice.data.private)
            and notice.timestamp.seconds >= (self.created_ms - _DOUBT_MS) // 1000
        )


def types_wanted(receivers: Iterable[Webhook], game: str) -> set[str]:
    return {kind for one in receivers if one.game in ("", game) for kind in one.types}


def signing_key(id_key: bytes, webhook_id: str) -> bytes:
    """The key of a webhook's signatures. It is derived, so a copy of the database signs nothing."""
    return keyed_hash(id_key, "webhook", webhook_id)


def secret_of(id_key: bytes, webhook_id: str) -> str:
    return "whsec_" + base64.b64encode(signing_key(id_key, webhook_id)).decode()


def add(
    connection: Connection,
    url: str,
    types: Iterable[str],
    actor: str,
    *,
    game: str = "",
    private_entries: bool = False,
) -> Webhook:
    """Raises `Refusal`."""
    if len(listed(connection)) >= _MOST_WEBHOOKS:
        raise too_large(f"There can be {_MOST_WEBHOOKS} webhooks at most. Remove one.")
    new = Webhook(
        f"w-{secrets.token_hex(12)}", url, list(types), steady_ms(), game, private_entries
    )
    connection.execute(webhooks.insert(), new._asdict() | {"types": " ".join(new.types)})
    admin_log.note(connection, actor, "webhook_added", new.webhook_id)
    return new


def listed(
    connection: Connection, webhook_id: str | None = None, *, lock: bool = False
) -> list[Webhook]:
    """Oldest first; all, or the one that is named. Whoever changes deliveries takes the `lock`."""
    query = select(webhooks).order_by(webhooks.c.created_ms, webhooks.c.webhook_id)
    if webhook_id is not None:
        query = query.where(webhooks.c.webhook_id == webhook_id)
    rows = connection.execute(query.with_for_update() if lock else query)
    return [Webhook(**{**row, "types": row["types"].split()}) for row in rows.mappings()]


def hold_back(
    connection: Connection, webhook_id: str, *, disabled: bool, quiet_until_ms: int
) -> None:
    """Sets what keeps notices from being sent."""
    this = webhooks.update().where(webhooks.c.webhook_id == webhook_id)
    connection.execute(this.values(disabled=disabled, quiet_until_ms=quiet_until_ms))


def remove(connection: Connection, webhook_id: str, actor: str) -> bool:
    """Whether there was such a webhook. Its deliveries go with it."""
    if not connection.execute(
        webhooks.delete().where(webhooks.c.webhook_id == webhook_id)
    ).rowcount:
        return False
    admin_log.note(connection, actor, "webhook_removed", webhook_id)
    return True
