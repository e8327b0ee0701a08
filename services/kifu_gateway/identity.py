"""Who is calling."""

from typing import NamedTuple

from kifu._accounts.server_keys import HOST_SCOPES, SUPPORT_SCOPE
from kifu._errors import Code, Refusal
from kifu.v1.game_service_pb2 import Caller
from kifu.v1.table_pb2 import ROLE_HOST, ROLE_PLAYER, ROLE_UNSPECIFIED, Role


class Identity(NamedTuple):
    role: Role.ValueType
    id: str
    """A player's id or a server key's. For a spectator, the address that limits are counted by."""
    scopes: frozenset[str] = frozenset()
    expires_ms: int | None = None
    address: str = ""
    signer: bytes = b""
    """For one of the host's JWTs, the public key that it stands or falls with."""

    def introduce(self, caller: Caller) -> None:
        """A spectator's address stays in the gateway."""
        if self.role:
            caller.role, caller.id = self.role, self.id
        if self.is_support:
            caller.support = caller.invited = True

    @property
    def player_id(self) -> str:
        return self.id if self.role == ROLE_PLAYER else ""

    @property
    def is_host(self) -> bool:
        return self.role == ROLE_HOST

    @property
    def is_support(self) -> bool:
        return SUPPORT_SCOPE in self.scopes

    @property
    def knows_host_ids(self) -> bool:
        """External ids and references are for the host's own keys, and not an auditor's."""
        return self.is_support or not self.scopes.isdisjoint(HOST_SCOPES)

    @property
    def signed_in(self) -> bool:
        return self.role != ROLE_UNSPECIFIED or bool(self.scopes)


def spectator(address: str) -> Identity:
    return Identity(ROLE_UNSPECIFIED, address, address=address)


def unauthenticated(reason: str, message: str) -> Refusal:
    return Refusal(Code.UNAUTHENTICATED, reason, message)


def bad_token(cause: str = "The token is not valid.") -> Refusal:
    return unauthenticated("bad_token", f"{cause} Sign in again.")


def expired_token() -> Refusal:
    return unauthenticated("token_expired", "The token has expired. Sign in again.")


def revoked_token() -> Refusal:
    return unauthenticated("token_revoked", "The token has been revoked.")
