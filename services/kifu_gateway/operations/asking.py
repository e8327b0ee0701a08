"""Putting a call to a match's game service, and finishing the Match that comes back."""

import time
from collections.abc import Awaitable

from kifu._accounts import references
from kifu._links.replicas import Replicas
from kifu._runtime import tracing
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Answer, Call
from kifu.v1.match_pb2 import Match
from kifu_gateway.identity import Identity
from kifu_gateway.parts import Operations


class MatchOperations(Operations):
    def ask(self, call: Call) -> Awaitable[Answer]:
        replicas = self.parts.games.of_match(call.match_id).replicas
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
        call = self.parts.invitations.call(who, match_id, invite_code)
        call.submit.command_id = command_id
        call.submit.command.CopyFrom(command)
        match = (await self.ask(call)).match
        self.parts.open_matches.saw(match)
        return await self.finish(who, match)

    async def finish(self, who: Identity, match: Match) -> Match:
        """Add what only the gateway knows."""
        if who.knows_host_ids:
            ids = [match.match_id]
            for found in (
                await self.parts.accounts.read(lambda db: references.of_matches(db, ids))
            ).values():
                match.reference = found.reference
                match.reserved.extend(found.reserved)
        return self.parts.invitations.add_code(who, match)
