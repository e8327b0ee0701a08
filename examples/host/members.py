"""The club's own sign-in. It knows nothing of Kifu, and stands for whatever you have already."""

import asyncio
import hashlib
import hmac
import secrets
import sqlite3
import time
from typing import Any, NamedTuple

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm
from storage import keep_secret, secret

TOKEN_SECONDS = 15 * 60


class Member(NamedTuple):
    id: str
    name: str


class Members:
    def __init__(self, database: sqlite3.Connection, issuer: str) -> None:
        self._database, self._issuer = database, issuer
        if not secret(database, "signing_key"):
            keep_secret(database, "signing_key", secrets.token_hex(32))
        seed = bytes.fromhex(secret(database, "signing_key"))
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self._key_id = self._key.public_key().public_bytes_raw().hex()[:16]

    def ids_by_name(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT name, id FROM members"))

    def name_of(self, member_id: str) -> str:
        query = "SELECT name FROM members WHERE id = ?"
        return str(self._database.execute(query, [member_id]).fetchone()[0])

    async def sign_in(self, name: str, password: str) -> str | None:
        """A session's id, or None for a wrong password. An unknown name joins the club."""
        query = "SELECT id, salt, password_hash FROM members WHERE name = ?"
        if not self._database.execute(query, [name]).fetchone():
            salt = secrets.token_bytes(16)
            new = f"member-{secrets.token_hex(8)}", name, salt, await _hashed(password, salt)
            self._database.execute("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?)", new)
        member_id, salt, password_hash = self._database.execute(query, [name]).fetchone()
        if not hmac.compare_digest(password_hash, await _hashed(password, salt)):
            return None
        session = secrets.token_urlsafe(32)
        self._database.execute("INSERT INTO sessions VALUES (?, ?)", [_digest(session), member_id])
        return session

    def signed_in(self, session: str) -> Member | None:
        query = "SELECT id, name FROM sessions JOIN members ON id = member_id WHERE hash = ?"
        row = self._database.execute(query, [_digest(session)]).fetchone()
        return Member(*row) if row else None

    def token_for(self, member: Member, audience: str) -> str:
        now = int(time.time())
        claims = {
            "iss": self._issuer,
            "aud": audience,
            "sub": member.id,
            "name": member.name,
            "iat": now,
            "exp": now + TOKEN_SECONDS,
        }
        return jwt.encode(claims, self._key, "EdDSA", {"kid": self._key_id})

    def key_set(self) -> dict[str, Any]:
        public = OKPAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return {"keys": [public | {"kid": self._key_id, "use": "sig", "alg": "EdDSA"}]}


async def _hashed(password: str, salt: bytes) -> bytes:
    return await asyncio.to_thread(hashlib.scrypt, password.encode(), salt=salt, n=2**14, r=8, p=1)


def _digest(session: str) -> bytes:
    return hashlib.sha256(session.encode()).digest()
