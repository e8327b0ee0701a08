"""Server keys. Only a hash is stored, which is enough since each secret has 256 random bits."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from kifu._accounts import admin_log
from kifu._accounts.revocations import revoke
from kifu._accounts.tables import revocations, server_keys
from kifu._time import now_ms

HOST_SCOPES = ("matches", "tokens", "players", "webhooks", "feed")
"""Those that a key gets by default."""
SUPPORT_SCOPE = "support"
AUDIT_SCOPE = "audit"
SCOPES = (*HOST_SCOPES, SUPPORT_SCOPE, AUDIT_SCOPE)
PREFIX = "kifu_sk_"

_KEY = re.compile(rf"{PREFIX}([0-9a-f]{{12}})_[0-9a-f]{{64}}")


class ServerKey(NamedTuple):
    key_id: str
    name: str
    scopes: frozenset[str]
    secret_hash: str
    created_ms: int
    revoked_ms: int | None


def id_of(secret: str) -> str | None:
    return f"k-{found[1]}" if (found := _KEY.fullmatch(secret)) else None


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def make(connection: Connection, name: str, scopes: Iterable[str]) -> tuple[str, str]:
    """Makes a key. Gives its id and its secret, which can't be had again."""
    digits = secrets.token_hex(6)
    key_id, secret = f"k-{digits}", f"{PREFIX}{digits}_{secrets.token_hex(32)}"
    connection.execute(
        server_keys.insert().values(
            key_id=key_id,
            name=name,
            scopes=" ".join(sorted(set(scopes))),
            secret_hash=hash_of(secret),
            created_ms=now_ms(),
        )
    )
    admin_log.note(connection, admin_log.OPERATOR, "key_made", key_id)
    return key_id, secret


def listed(connection: Connection, key_id: str | None = None) -> list[ServerKey]:
    """All the keys, oldest first, or only the one that is named."""
    query = (
        select(server_keys, revocations.c.revoked_ms)
        .outerjoin(revocations, revocations.c.subject == server_keys.c.key_id)
        .order_by(server_keys.c.created_ms)
    )
    if key_id is not None:
        query = query.where(server_keys.c.key_id == key_id)
    return [
        ServerKey(**{**row, "scopes": frozenset(row["scopes"].split())})
        for row in connection.execute(query).mappings()
    ]


def withdraw(connection: Connection, key_id: str) -> bool:
    """Revokes a key. Gives whether there is such a key."""
    found = listed(connection, key_id)
    if found and found[0].revoked_ms is None:
        revoke(connection, key_id)
        admin_log.note(connection, admin_log.OPERATOR, "key_revoked", key_id)
    return bool(found)
