"""The limit on matches that a player has created and that still wait for players."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cachetools import LRUCache

from kifu._errors import Code, Refusal, too_many
from kifu.v1.game_service_pb2 import Call
from kifu.v1.match_pb2 import Match
from kifu.v1.requests_pb2 import GetMatchRequest
from kifu.v1.table_pb2 import STATUS_OPEN
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity

_MOST_PLAYERS = 50_000


class OpenMatches:
    """Remembers what was created here. At the limit, it asks which of those are still open."""

    def __init__(self, games: Catalogue, most: float) -> None:
        self._games = games
        self._most = most
        self._created: LRUCache[str, set[str]] = LRUCache(_MOST_PLAYERS)
        self._being_made: set[str] = set()

    @asynccontextmanager
    async def adding(self, who: Identity, match_id: str) -> AsyncIterator[None]:
        if self._most == math.inf or match_id in self._created.get(who.id, ()):
            yield
            return
        if len(known := self._created.get(who.id, ())) >= self._most:
            await asyncio.gather(*(self._look_again(who, one) for one in known))
        if len(self._created.get(who.id, ())) >= self._most:
            message = f"You have {self._most} matches that wait for players. Fill one first."
            raise too_many("too_many_open_matches", message, retry_after=60)
        self._created.setdefault(who.id, set()).add(match_id)
        self._being_made.add(match_id)
        try:
            yield
        except Refusal:
            self._forget(who.id, match_id)
            raise
        finally:
            self._being_made.discard(match_id)

    def saw(self, match: Match) -> None:
        if match.status != STATUS_OPEN:
            self._forget(match.creator_id, match.match_id)

    async def _look_again(self, who: Identity, match_id: str) -> None:
        if match_id in self._being_made:
            return
        call = Call(match_id=match_id, get_match=GetMatchRequest(min_version=1))
        who.introduce(call.caller)
        try:
            self.saw((await self._games.of_match(match_id).replicas.ask(call)).match)
        except Refusal as refusal:
            if refusal.code is not Code.UNAVAILABLE:
                self._forget(who.id, match_id)

    def _forget(self, player_id: str, match_id: str) -> None:
        if (created := self._created.get(player_id)) is not None:
            created.discard(match_id)
            if not created:
                del self._created[player_id]
