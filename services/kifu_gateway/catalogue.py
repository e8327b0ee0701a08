"""The games, as their services describe them. None of them is installed here."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

import structlog

from kifu._errors import Refusal, no_such
from kifu._ids import split_match_id
from kifu._links.link import Link, LinkLost
from kifu._links.replicas import Replicas
from kifu._runtime.retry import attempts
from kifu._runtime.tasks import Tasks
from kifu._schema import LearntSchema
from kifu.v1.game_service_pb2 import DescribeResponse

_FRESH_SECONDS = 1.0
_FIRST_CONTACT_SECONDS = 2.0

log = structlog.get_logger()


class KnownGame:
    def __init__(self, replicas: Replicas, tasks: Tasks) -> None:
        self.id = replicas.game
        self.replicas = replicas
        self.description: DescribeResponse | None = None
        self.described = asyncio.Event()
        self._schema: LearntSchema | None = None
        self._tasks = tasks
        self._learnt_at = float("-inf")

    @property
    def schema(self) -> LearntSchema:
        """Raises `Refusal` until the game's service has been reached once."""
        if self._schema is None:
            raise self.replicas.down()
        return self._schema

    def meet(self, link: Link) -> None:
        """Asks a replica that has come up for the game's description, as it may be an upgrade."""
        if link.up:
            self._tasks.spawn(self._learn_from(link))

    async def _learn_from(self, link: Link) -> None:
        async for _ in attempts():
            try:
                self._adopt(await link.describe())
            except LinkLost:
                if link.up:
                    continue
            except ValueError as error:
                log.error("game_not_understood", game=self.id, cause=str(error))
            return

    def _adopt(self, described: DescribeResponse) -> None:
        if described.game.id != self.id:
            raise ValueError(f"the service at its address plays {described.game.id}")
        known = self.description
        if known is None or known.game.schema != described.game.schema:
            self._schema = LearntSchema(described.game.schema)
        self.description = described
        self.described.set()

    async def refresh_keys(self) -> None:
        if self.description and time.monotonic() - self._learnt_at > _FRESH_SECONDS:
            self._learnt_at = time.monotonic()
            try:
                keys = (await self.replicas.describe()).keys
            except Refusal:
                return
            self.description.keys.extend(key for key in keys if key not in self.description.keys)


class Catalogue:
    def __init__(self, games: Mapping[str, Replicas], tasks: Tasks) -> None:
        self._games = {name: KnownGame(games[name], tasks) for name in sorted(games)}

    def __iter__(self) -> Iterator[KnownGame]:
        return iter(self._games.values())

    async def start(self) -> None:
        """Gives services that are already running a moment to be found."""
        for game in self:
            for link in game.replicas.up:
                game.meet(link)
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_CONTACT_SECONDS):
                for game in self:
                    await game.described.wait()

    def named(self, game: str) -> KnownGame:
        if found := self._games.get(game):
            return found
        raise no_such("game")

    def schema_of(self, game: str) -> LearntSchema | None:
        """None for a game that the log has, and that is no longer played here."""
        return self._games[game].schema if game in self._games else None

    def of_match(self, match_id: str) -> KnownGame:
        if found := self._games.get(split_match_id(match_id)[0]):
            return found
        raise no_such("match")

    def unready(self) -> list[str]:
        """Why each game that can't be played can't."""
        causes = (
            game.replicas.unready() or ("" if game.description else f"{game.id}: It is not known.")
            for game in self
        )
        return [cause for cause in causes if cause]
