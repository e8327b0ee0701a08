"""A notice as JSON. A game's messages are learnt from its service, so it need not be installed."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping

from kifu._errors import unavailable
from kifu._json import to_json
from kifu._links.replicas import Replicas
from kifu._notices.naming import knows_all_of, name_game_messages
from kifu._schema import LearntSchema
from kifu.v1.notices_pb2 import Notice


class Bodies:
    def __init__(self, games: Mapping[str, Replicas]) -> None:
        self._games = games
        self._schemas: dict[str, LearntSchema] = {}
        self._learning: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, notice: Notice) -> bytes:
        """Raises `Refusal` if it needs a game's service that can't be reached."""
        if not notice.data.HasField("entry"):
            return to_json(notice)
        schema = await self._schema_for(notice.data)
        name_game_messages(notice.data.entry, schema)
        return to_json(notice, schema)

    async def _schema_for(self, data: Notice.Data) -> LearntSchema | None:
        """It is asked for again when an entry has a field that it lacks, as after an upgrade."""
        if (replicas := self._games.get(data.game)) is None:
            return None
        async with self._learning[data.game]:
            schema = self._schemas.get(data.game)
            if schema is None or not knows_all_of(schema, data.entry):
                try:
                    schema = LearntSchema((await replicas.describe()).game.schema)
                except ValueError:
                    raise unavailable(f"The messages of {data.game} can't be learnt.") from None
                self._schemas[data.game] = schema
            return schema
