"""Calls to a match's game service, shared by the operations on matches."""

import time
from collections.abc import Awaitable

from kifu._accounts import references
from kifu._links.replicas import Replicas
from kifu._runtime import tracing
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Answer, Call
from kifu.v1.match_pb2 import Match
from kifu_gateway.catalogue import Catalogue, KnownGame
from kifu_gateway.identity import Identity
from kifu_gateway.invitations import Invitations
from kifu_gateway.open_matches import OpenMatches

_Read = (
    pb.GetMatchRequest
    | pb.ListEntriesRequest
    | pb.GetReceiptRequest
    | pb.GetRecordRequest
    | pb.VerifyMatchRequest
)


class MatchCalls:
    def __init__(
        self,
        games: Catalogue,
        invitations: Invitations,
        open_matches: OpenMatches,
        accounts: Database,
    ) -> None:
        self._games = games
        self._invitations = invitations
        self._open_matches = open_matches
        self._accounts = accounts

    def ask(self, game: KnownGame, call: Call) -> Awaitable[Answer]:
        replicas = game.replicas
        if tracing.enabled() and call.HasField("submit"):
            return self._traced(replicas, call)
        return replicas.ask(call)

    async def _traced(self, replicas: Replicas, call: Call) -> Answer:
        began = time.time_ns()
        try:
            return await replicas.ask(call)
        finally:
            tracing.trace("gateway", call.match_id, call.submit.command_id, began)

    async def command(
        self, who: Identity, match_id: str, command_id: str, command: Command, invite_code: str = ""
    ) -> Match:
        """Any command but a move."""
        call = self._invitations.call(who, match_id, invite_code)
        call.submit.command_id = command_id
        call.submit.command.CopyFrom(command)
        match = (await self.ask(self._games.of_match(match_id), call)).match
        self._open_matches.saw(match)
        return await self.finish(who, match)

    async def read(self, who: Identity, kind: str, request: _Read) -> Answer:
        """`kind` is the field of Call that takes the request."""
        call = self._invitations.call(who, request.match_id, request.invite_code)
        getattr(call, kind).CopyFrom(request)
        return await self.ask(self._games.of_match(request.match_id), call)

    async def finish(self, who: Identity, match: Match) -> Match:
        """Adds what only the gateway knows: the host's reference, and the invite code."""
        if who.knows_host_ids:
            ids = [match.match_id]
            for found in (
                await self._accounts.read(lambda db: references.of_matches(db, ids))
            ).values():
                match.reference = found.reference
                match.reserved.extend(found.reserved)
        return self._invitations.add_code(who, match)
