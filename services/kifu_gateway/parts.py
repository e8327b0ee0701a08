"""What the gateway's operations work with."""

from dataclasses import dataclass

from kifu._keyring import KeyFile
from kifu._links.projection import Queries
from kifu._runtime.settings import Settings
from kifu._sql import Database
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.invitations import Invitations
from kifu_gateway.limits import Limits
from kifu_gateway.live.hub import Hub
from kifu_gateway.open_matches import OpenMatches
from kifu_gateway.sign_in import SignIn
from kifu_gateway.waiting import Waiting


@dataclass(frozen=True)
class Parts:
    settings: Settings
    keys: KeyFile
    accounts: Database
    queries: Queries
    games: Catalogue
    sign_in: SignIn
    limits: Limits
    invitations: Invitations
    open_matches: OpenMatches
    hub: Hub
    waiting: Waiting


class Operations:
    """Each public method is `async def snake_case(who, request)` for a method of GatewayService.

    The caller has already been checked against the method's route option.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
