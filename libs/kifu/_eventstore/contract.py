"""What both back ends of the event store promise."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from typing import NamedTuple, Self

from kifu._errors import no_such
from kifu._eventstore.bell import Bell
from kifu._partitions import Partition, partition_of, partitions_of
from kifu.rules._game import GAME_ID

PAGE_BYTES = 4 * 1024 * 1024
"""A read stops with the entry that reaches this size."""

LOG, LEDGER = "log", "ledger"


class LogEntry(NamedTuple):
    """An entry's bytes, at their position in a partition of a game's log."""

    match_id: str
    position: int
    """1, 2, 3, ... within the partition, in the order of appending."""
    data: bytes
    """An encoded StoredEntry."""


class Conflict(Exception):
    """The match's last entry is not the one that the append named.

    If the append had to be sent twice, the entry in the way may be the appended one itself.
    """


class StoreUnavailable(Exception):
    """The event store can't be reached or written. An append may have landed, or may yet."""


class ArchiveUnavailable(StoreUnavailable):
    """What was asked for needs the archive, which can't give it. All else goes on working."""


class EventStore(ABC):
    """Keeps each game's log. A method raises `StoreUnavailable` once its retries are used up."""

    noun = LOG
    """What it keeps for each game. Any other than `LOG` has tables or streams of its own."""

    @cached_property
    def ledgers(self) -> "EventStore":
        """Each game's ledger, as a log of batches. See `kifu._ledger.batches`."""
        return self._beside(LEDGER)

    @cached_property
    def registers(self) -> "EventStore":
        """Lists of what has been made, so that nothing that was lost is made again in silence."""
        return self._beside("register")

    @property
    def hot(self) -> "EventStore":
        """The same store without its archive: a read of what was trimmed gives later entries."""
        return self

    @abstractmethod
    def _beside(self, noun: str) -> "EventStore":
        """Other logs, over this store's connections. They are closed with it."""

    @abstractmethod
    async def partition_count(self) -> int:
        """How many partitions each game has, for life. 0 until the first game is prepared.

        Raises `SetupError` if this process is set to another number.
        """

    async def partitions(self, game: str = "") -> list[Partition]:
        """Those of one game, or of all that have been prepared, sorted."""
        games = [game] if game else await self.games()
        count = await self.partition_count()
        return [partition for one in games for partition in partitions_of(one, count)]

    async def partition_of(self, match_id: str) -> Partition:
        return partition_of(match_id, await self.partition_count() or 1)

    @abstractmethod
    async def prepare(self, game: str) -> None:
        """Make a game's partitions if it never had any.

        Raises `SetupError` if one is gone, or has settings that could lose entries.
        """

    @abstractmethod
    async def append(self, match_id: str, data: bytes, after: int) -> int:
        """Store an entry on disk and give its position, or raise `Conflict`.

        `after` is the position of the match's last entry, or 0 if it has none.
        """

    @abstractmethod
    async def load(self, match_id: str, after: int = 0) -> list[LogEntry]:
        """A match's entries past a position, up to its true last one."""

    @abstractmethod
    async def read(self, partition: Partition, after: int, limit: int) -> list[LogEntry]:
        """Up to `limit` of its entries past a position, in order. They may trail the end.

        Large entries make a short page, so only an empty one means that there are no more.
        A game that was never prepared has none.
        """

    async def second_starts(self, firsts: Sequence[LogEntry]) -> Collection[LogEntry]:
        """Those of these entries of version 1 that came after their match had ended.

        A create that is held up until its match has been played and trimmed can land again.
        """
        return ()

    @abstractmethod
    async def last_position(self, partition: Partition) -> int:
        """The position of its true last entry, or 0."""

    @abstractmethod
    def bell(self, partition: Partition) -> AbstractAsyncContextManager[Bell]:
        """It rings soon after most appends, so that a follower need seldom poll."""

    @abstractmethod
    async def games(self) -> list[str]:
        """The games that have been prepared, sorted."""

    @abstractmethod
    async def stored_bytes(self) -> int:
        """What one copy of the logs and their ledgers takes."""

    @abstractmethod
    async def restore(self, partition: Partition, entries: Sequence[LogEntry]) -> None:
        """Append entries of a backup, which must land at the very positions that they had.

        Raises `Conflict` if the partition does not end just before the first of them.
        """

    @abstractmethod
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def check_game(game: str) -> str:
    """Refuses what is not a game's id, since the id becomes the name of a table or a stream."""
    if not GAME_ID.fullmatch(game):
        raise no_such("game")
    return game


def check_position(position: int) -> int:
    if type(position) is not int or not 0 <= position < 2**63:
        raise ValueError(f"{position!r} is not a position")
    return position


def check_restorable(partition: Partition, entries: Sequence[LogEntry]) -> None:
    for offset, entry in enumerate(entries):
        if partition_of(entry.match_id, partition.of) != partition:
            raise ValueError(f"{entry.match_id} is not a match of {partition}")
        if entry.position != entries[0].position + offset:
            raise ValueError(f"position {entry.position} does not follow on")
