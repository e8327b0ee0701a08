"""Lets reflection find the games' messages, which a client needs to read and write an Any."""

from collections.abc import Iterator
from typing import Any

from google.protobuf import descriptor_pool

from kifu_gateway.catalogue import Catalogue


class EveryPool:
    """Stands for a `DescriptorPool`: each of its `Find...` methods tries ours, then each game's."""

    def __init__(self, games: Catalogue) -> None:
        self._games = games

    def _pools(self) -> Iterator[object]:
        yield descriptor_pool.Default()
        yield from (game.schema.pool for game in self._games if game.description)

    def __getattr__(self, method: str) -> Any:
        def find(*what: object) -> object:
            for pool in self._pools():
                try:
                    return getattr(pool, method)(*what)
                except KeyError:
                    continue
            raise KeyError(what)

        return find
