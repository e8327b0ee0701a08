"""The summaries of one game's unfinished matches, in the partitions that this copy serves."""

import asyncio
from collections.abc import Callable

from kifu._domain.summary import Summary
from kifu._eventstore import Partition
from kifu_workers.partition_roster import Matches, PartitionRoster

Listener = Callable[[str, Summary | None], None]
"""Is told of a match that has changed; with None if it has ended, or gone to another copy."""


class Roster:
    def __init__(self, game: str) -> None:
        self.game = game
        self.matches: Matches = {}
        self.listeners: list[Listener] = []
        self.partitions: list[Partition] = []
        """All of the game's, once they are known."""
        self.served: dict[Partition, PartitionRoster] = {}

    @property
    def reachable(self) -> bool:
        """Whether it serves any of the game, and the log answers for all that it serves."""
        return bool(self.served) and all(one.progress.reachable for one in self.served.values())

    def unready(self) -> str:
        if not self.partitions:
            return f"{self.game}: Its log has not been read yet."
        return next(filter(None, (one.unready() for one in self.served.values())), "")

    async def catch_up(self, seconds: float) -> bool:
        """Wait until `matches` has all that is in the log now. False if it can't, in that time."""
        caught_up = await asyncio.gather(*(one.catch_up(seconds) for one in self.served.values()))
        return bool(self.partitions) and all(caught_up)

    def tell(self, match_id: str, match: Summary | None) -> None:
        if match is None:
            self.matches.pop(match_id, None)
        else:
            self.matches[match_id] = match
        for listener in self.listeners:
            listener(match_id, match)
