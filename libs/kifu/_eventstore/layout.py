"""What both back ends do alike: keep the number of partitions, and a register of what was made."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from kifu._errors import SetupError
from kifu._eventstore.contract import LOG, Conflict, EventStore, check_game
from kifu._partitions import Partition, partitions_of

REGISTER = "partitions"
_COUNT_LINE = f"{REGISTER}-{'0' * 32}"
_NAME = re.compile(r"(\w+)(?:-(\d+)of(\d+))?")


def stored_name(partition: Partition) -> str:
    """How the name of its table or stream ends."""
    game, number, count = partition
    return game if count == 1 else f"{game}-{number}of{count}"


class Edge(NamedTuple):
    """Where a partition begins."""

    trimmed: int = 0
    """The position before its first entry."""
    may_trim: bool = True
    has_match: bool = False
    """Whether it has any entry of the match that was asked about."""


class BackEnd(EventStore):
    """A hot store. What has been trimmed is simply absent from it."""

    def __init__(self, noun: str, partitions: int | None) -> None:
        """With no number of `partitions` it takes the data's, and gives new data one."""
        self.noun = noun
        self._wanted = partitions
        self._count = 0 if noun == LOG else 1
        """0 until it is known. It never changes after that."""

    @abstractmethod
    async def append(
        self,
        match_id: str,
        data: bytes,
        after: int,
        before_resend: Callable[[], Awaitable[None]] | None = None,
    ) -> int:
        """`before_resend` may raise `Conflict`."""

    @abstractmethod
    async def edge(self, partition: Partition, match_id: str = "") -> Edge: ...

    @abstractmethod
    async def trim(self, partition: Partition, through: int) -> None:
        """Drop the entries up to a position, which must be short of the last.

        An empty partition goes on from there instead, as a restore needs.
        """

    @abstractmethod
    async def _stored_names(self) -> list[str]:
        """The `stored_name` of each partition that exists."""

    @abstractmethod
    async def _make(self, partition: Partition) -> None:
        """Unless it exists. Raises `SetupError` if its settings could lose entries."""

    async def _existing(self) -> list[Partition]:
        names = filter(None, map(_NAME.fullmatch, await self._stored_names()))
        return [Partition(name[1], int(name[2] or 0), int(name[3] or 1)) for name in names]

    async def _checked(self, partition: Partition) -> Partition:
        check_game(partition.game)
        count = self._count or await self.partition_count()
        if count not in (0, partition.of) or not 0 <= partition.number < partition.of:
            raise ValueError(f"{partition!r} is not one of {count} partitions")
        return partition

    async def games(self) -> list[str]:
        return sorted({partition.game for partition in await self._existing()})

    async def partition_count(self) -> int:
        if not self._count:
            # The first release kept no register.
            found = await self._registered_count() or max(
                (partition.of for partition in await self._existing()), default=0
            )
            self._count = self._agreed(found)
        return self._count

    async def _registered_count(self) -> int:
        lines = await self.registers.load(_COUNT_LINE)
        return int(lines[0].data) if lines else 0

    def _agreed(self, found: int) -> int:
        if found and self._wanted not in (None, found):
            raise SetupError(
                f"KIFU_PARTITIONS is {self._wanted}, but this data was made with {found}. Set it to"
                f" {found} or unset it. To change the number, take a backup and give it to"
                f" `kifu restore --partitions {self._wanted}`."
            )
        return found

    async def prepare(self, game: str) -> None:
        if self.noun != LOG:
            await self._make(Partition(check_game(game)))
            return
        line = f"{REGISTER}-{hashlib.sha256(check_game(game).encode()).hexdigest()[:32]}"
        if not await self._registered_count():
            count = await self.partition_count() or self._wanted or 1
            await self._register(_COUNT_LINE, str(count))
        partitions = partitions_of(game, await self.partition_count())
        # The register is read first and written last, so a log that is being made is not lost.
        if registered := await self.registers.load(line):
            for lost in sorted({*partitions}.difference(await self._existing())):
                raise SetupError(
                    f"The log of {lost} is gone. It is never made again, since its matches could"
                    " then be created twice. Restore it from a backup."
                )
        for partition in partitions:
            await self._make(partition)
        if not registered:
            await self._register(line, game)

    async def _register(self, line: str, text: str) -> None:
        """Of two who write a line at once, the first counts."""
        await self.registers.prepare(REGISTER)
        with suppress(Conflict):
            await self.registers.append(line, text.encode(), 0)
