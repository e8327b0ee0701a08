"""Invite codes. Each follows from its match's id, so none is stored."""

import hmac

from kifu._ids import keyed_hash
from kifu.v1.game_service_pb2 import Call
from kifu.v1.match_pb2 import Match
from kifu.v1.table_pb2 import ROLE_AUDITOR
from kifu_gateway.identity import Identity


class Invitations:
    def __init__(self, id_key: bytes) -> None:
        self._key = id_key

    def _code(self, match_id: str) -> str:
        return keyed_hash(self._key, "invite", match_id)[:12].hex()

    def call(self, who: Identity, match_id: str, invite_code: str = "") -> Call:
        """An empty call for this caller, who is marked as invited if the code is right."""
        call = Call()
        call.match_id = match_id
        who.introduce(call.caller)
        if invite_code and not call.caller.invited:
            right = self._code(match_id).encode()
            call.caller.invited = hmac.compare_digest(invite_code.encode(), right)
        return call

    def add_code(self, who: Identity, match: Match) -> Match:
        """The code lets anyone take a seat, so it is kept from those who may only read."""
        only_reads = who.role == ROLE_AUDITOR or (who.is_support and not who.is_host)
        if match.private and not only_reads:
            match.invite_code = self._code(match.match_id)
        return match
