"""Issues tokens, turns them into identities, and revokes them. A known one needs no database."""

import hashlib
import hmac

import jwt
from cachetools import LRUCache

from kifu._accounts import players, revocations, server_keys, suspensions
from kifu._errors import suspended
from kifu._ids import PLAYER_ID
from kifu._keyring import KeyFile
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import now_ms
from kifu.v1.table_pb2 import ROLE_AUDITOR, ROLE_HOST, ROLE_PLAYER, ROLE_UNSPECIFIED
from kifu_gateway.authentication.host_tokens import HostTokens
from kifu_gateway.identity import Identity, bad_token, expired_token, revoked_token, unauthenticated

_ISSUER = "kifu"
_OWN_ALGORITHM = "HS256"
_LONGEST_TOKEN = 8192
_MOST_REMEMBERED = 50_000
# Revocations are fetched with this overlap, for slow commits and clocks that differ.
_OVERLAP_MS = 5 * 60 * 1000


class Authenticator:
    def __init__(
        self,
        keys: KeyFile,
        accounts: Database,
        host: HostTokens | None,
        *,
        guest_token_seconds: int,
        host_token_seconds: int,
    ) -> None:
        """`host` is None unless the host's own JWTs are accepted."""
        self._host = host
        self._guest_token_seconds = guest_token_seconds
        self._host_token_seconds = host_token_seconds
        self._keys = keys
        self._accounts = accounts
        self._known: LRUCache[bytes, Identity] = LRUCache(_MOST_REMEMBERED)
        self._revoked: dict[str, int] = {}
        self._suspended: set[str] = set()
        self._own_changes = 0
        self._fetched_ms = 0

    def start(self) -> None:
        if self._host:
            self._host.keys.start()

    def issue(self, player: players.Player) -> tuple[str, int]:
        """A player's token, and when it expires."""
        keys, now = self._keys.ring.current(), now_ms() // 1000
        is_guest = player.external_id is None
        seconds = self._guest_token_seconds if is_guest else self._host_token_seconds
        claims = {"iss": _ISSUER, "sub": player.player_id, "iat": now, "exp": now + seconds}
        token = jwt.encode(claims, bytes.fromhex(keys.token), _OWN_ALGORITHM, {"kid": keys.id})
        return token, (now + seconds) * 1000

    async def erase(self, player_id: str, actor: str, *, forfeit: bool) -> bool:
        """Erases a player and revokes their tokens. Gives whether there was such a player."""
        id_key = self._keys.ring.id_key
        revoked = await self._accounts.write(
            lambda db: players.erase(db, player_id, id_key, actor, forfeit=forfeit)
        )
        if revoked:
            self._revoked |= dict.fromkeys(revoked, now_ms())
            await self._accounts.forget_deleted()
        return bool(revoked)

    async def suspend(self, player_id: str, actor: str, *, forfeit: bool) -> None:
        await self._accounts.write(
            lambda db: players.suspend(db, player_id, actor, forfeit=forfeit)
        )
        self._suspended.add(player_id)
        self._own_changes += 1

    async def reinstate(self, player_id: str, actor: str) -> None:
        await self._accounts.write(lambda db: players.reinstate(db, player_id, actor))
        self._suspended.discard(player_id)
        self._own_changes += 1

    async def identify(self, authorization: str) -> Identity:
        """Takes an Authorization header's value. Raises `Refusal`."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise unauthenticated("bad_token", "Sign in with `Authorization: Bearer TOKEN`.")
        token = token.strip()
        if len(token) > _LONGEST_TOKEN or not token.isascii():
            raise bad_token()
        digest = hashlib.sha256(token.encode()).digest()
        identity = self._known.get(digest)
        # A JWT from just after an erasure may have been taken for the old player's.
        if identity is None or (identity.signer and identity.id in self._revoked):
            identity = self._known[digest] = await self._check(token)
        self.confirm(identity)
        return identity

    def confirm(self, identity: Identity) -> None:
        """Raises `Refusal` if the token has expired or been revoked since it was checked."""
        if identity.id in self._revoked:
            raise revoked_token()
        if identity.id in self._suspended:
            raise suspended()
        if identity.expires_ms is not None and identity.expires_ms <= now_ms():
            raise expired_token()
        if identity.signer and self._host and not self._host.keys.trusts(identity.signer):
            raise bad_token("The host has withdrawn the key that signed the token.")

    async def fetch_revocations(self) -> None:
        """Learns what other gateways revoked, and whom they suspended, if the accounts answer."""
        began, start = now_ms(), self._fetched_ms - _OVERLAP_MS
        own_changes = self._own_changes
        try:
            revoked, changed = await self._accounts.read(
                lambda db: (revocations.since(db, start), suspensions.changed_since(db, start))
            )
        except DatabaseUnavailable:
            return
        self._revoked |= revoked
        # What was read may be older than a change that this gateway has made meanwhile.
        if own_changes == self._own_changes:
            self._suspended -= changed.keys()
            self._suspended |= {player_id for player_id in changed if changed[player_id]}
            self._fetched_ms = began

    async def _check(self, token: str) -> Identity:
        if token.startswith(server_keys.PREFIX):
            return await self._server_key(token)
        try:
            header = jwt.get_unverified_header(token)
            if self._host and header.get("alg") != _OWN_ALGORITHM:
                return await self._host.identify(token, header, self._revoked)
            return self._own_token(token, header.get("kid", ""))
        except jwt.ExpiredSignatureError:
            raise expired_token() from None
        except (jwt.InvalidTokenError, RecursionError):
            raise bad_token() from None

    def _own_token(self, token: str, key_id: str) -> Identity:
        if (keys := self._keys.version(key_id)) is None:
            raise bad_token()
        claims = jwt.decode(
            token,
            bytes.fromhex(keys.token),
            [_OWN_ALGORITHM],
            issuer=_ISSUER,
            # Another gateway's clock may be ahead of ours.
            options={"require": ["exp", "sub"], "verify_iat": False},
        )
        if not PLAYER_ID.fullmatch(claims["sub"]):
            raise bad_token()
        return Identity(ROLE_PLAYER, claims["sub"], expires_ms=int(claims["exp"]) * 1000)

    async def _server_key(self, secret: str) -> Identity:
        if (key_id := server_keys.id_of(secret)) is None:
            raise bad_token("The server key is cut short or mistyped.")
        found = await self._accounts.read(lambda db: server_keys.listed(db, key_id))
        if not found or not hmac.compare_digest(found[0].secret_hash, server_keys.hash_of(secret)):
            raise bad_token("The server key is not known.")
        key = found[0]
        if key.revoked_ms is not None:
            raise revoked_token()
        role = ROLE_AUDITOR if server_keys.AUDIT_SCOPE in key.scopes else ROLE_UNSPECIFIED
        return Identity(ROLE_HOST if "matches" in key.scopes else role, key.key_id, key.scopes)
