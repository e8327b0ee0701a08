"""The host's own JWTs, and the players that they stand for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jwt
from cachetools import LRUCache
from sqlalchemy import Connection

from kifu._accounts import players, revocations
from kifu._errors import Refusal, unavailable
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import now_ms
from kifu.v1.table_pb2 import ROLE_PLAYER
from kifu_gateway import checks
from kifu_gateway.authentication.host_keys import HostKey, HostKeys
from kifu_gateway.identity import Identity, bad_token, expired_token, revoked_token

_MOST_USERS = 200_000
# The host's clock may be ahead of ours. Expiry gets no such leeway.
_LEEWAY_SECONDS = 60
_NEVER = -1


class _User(NamedTuple):
    """One of the host's users, as cached. It holds nothing that identifies an erased person."""

    player_id: str
    name_hash: int
    erased_ms: int


class HostTokens:
    def __init__(
        self, keys: HostKeys, accounts: Database, id_key: bytes, max_name_characters: int
    ) -> None:
        self.keys = keys
        self._issuer = keys.issuer
        self._max_name_characters = max_name_characters
        self._accounts = accounts
        self._id_key = id_key
        self._users: LRUCache[str, _User] = LRUCache(_MOST_USERS)

    async def identify(
        self, token: str, header: dict[str, Any], revoked: Mapping[str, int]
    ) -> Identity:
        """Raises `Refusal` or `jwt.InvalidTokenError`."""
        claims, key = await self._verify(token, header)
        if (expires_ms := int(claims["exp"]) * 1000) <= now_ms():
            raise expired_token()
        try:
            external_id = checks.host_id(claims["sub"].encode().decode(), "sub")
        except (Refusal, UnicodeError):
            raise bad_token("The token's `sub` must be 1 to 256 characters of text.") from None
        name = None if self._issuer.name_claim == "none" else claims.get(self._issuer.name_claim)
        name = checks.fitted_name(name, self._max_name_characters) if isinstance(name, str) else ""
        # A token that does not say when it was issued may be older than any erasure.
        issued_ms = max(int(claims.get("iat", 0)), 0) * 1000
        player_id = await self._player(external_id, name, issued_ms, revoked)
        return Identity(ROLE_PLAYER, player_id, expires_ms=expires_ms, signer=key.encoded)

    async def _verify(self, token: str, header: dict[str, Any]) -> tuple[dict[str, Any], HostKey]:
        if header.get("alg") not in self._issuer.algorithms:
            raise bad_token("The token's algorithm is not allowed here.")
        if found := self._by_known_key(token, header):
            return found
        await self.keys.look_again()
        if found := self._by_known_key(token, header):
            return found
        if not self.keys.reachable and not self.keys.fitting(header.get("kid"), header["alg"]):
            raise unavailable("The host's signing keys can't be fetched.")
        raise bad_token("None of the host's keys signed the token.")

    def _by_known_key(
        self, token: str, header: dict[str, Any]
    ) -> tuple[dict[str, Any], HostKey] | None:
        for key in self.keys.fitting(header.get("kid"), header["alg"]):
            try:
                claims = jwt.decode(
                    token,
                    key.public,
                    sorted(key.algorithms),
                    issuer=[self._issuer.name],
                    leeway=_LEEWAY_SECONDS,
                    options={"require": ["exp", "sub"], "verify_aud": False},
                )
            except jwt.InvalidSignatureError:
                continue
            except jwt.ExpiredSignatureError:
                raise expired_token() from None
            except jwt.InvalidTokenError as error:
                raise bad_token(f"{str(error).rstrip('.')}.") from None
            self._check_audience(claims)
            return claims, key
        return None

    def _check_audience(self, claims: dict[str, Any]) -> None:
        if (named := claims.get(claim := self._issuer.audience_claim)) is None:
            raise bad_token(f"The token has no `{claim}` claim to name its audience.")
        audiences = named if isinstance(named, list) else [named]
        if not any(one in self._issuer.audiences for one in audiences):
            raise bad_token(f"Audience doesn't match: the token's `{claim}` is for another server.")

    async def _player(
        self, external_id: str, name: str, issued_ms: int, revoked: Mapping[str, int]
    ) -> str:
        """A user who was seen here before needs the accounts only to change their name."""
        subject = revocations.external_subject(self._id_key, external_id)
        user = self._users.get(subject)
        if issued_ms <= max(revoked.get(subject, _NEVER), user.erased_ms if user else _NEVER):
            raise revoked_token()
        if user and user.player_id in revoked:
            user = None
        if user and (not name or hash(name) == user.name_hash):
            return user.player_id

        def admit(db: Connection) -> _User:
            # In this order, an erasure that commits meanwhile is seen, and the write is undone.
            player = players.of_host(db, external_id, name)
            erased_ms = revocations.time_of(db, subject) or _NEVER
            if issued_ms <= erased_ms:
                raise revoked_token()
            return _User(player.player_id, hash(player.name), erased_ms)

        try:
            user = await self._accounts.write(admit)
        except DatabaseUnavailable:
            if user is None:
                raise
        self._users[subject] = user
        return user.player_id
