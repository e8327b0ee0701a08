"""The club's own sign-in. It knows nothing of Kifu, and stands for whatever you have already."""

import asyncio
import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

TOKEN_SECONDS = 15 * 60


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    salt: bytes
    password_hash: bytes


class Members:
    def __init__(self, issuer: str) -> None:
        self.by_name: dict[str, Member] = {}
        self.sessions: dict[str, Member] = {}
        self._issuer = issuer
        # A new key at each start, which to others is a rotation.
        self._key, self._key_id = Ed25519PrivateKey.generate(), secrets.token_hex(8)

    async def sign_in(self, name: str, password: str) -> str | None:
        """A session's id, or None for a wrong password. An unknown name joins the club."""
        known = self.by_name.get(name)
        salt = known.salt if known else secrets.token_bytes(16)
        hashed = await asyncio.to_thread(
            hashlib.scrypt, password.encode(), salt=salt, n=2**14, r=8, p=1
        )
        new = Member(f"member-{secrets.token_hex(8)}", name, salt, hashed)
        member = self.by_name.setdefault(name, new)
        if not hmac.compare_digest(member.password_hash, hashed):
            return None
        self.sessions[session := secrets.token_urlsafe(32)] = member
        return session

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
