"""All of a backup's log: what the file holds, and before that what it left in the archive."""

import heapq
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from kifu._domain.entry import BrokenHistory, decode
from kifu._errors import SetupError
from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.archive.epochs import Epoch
from kifu._eventstore.archive.tiers import report_second_starts
from kifu._partitions import partitions_of
from kifu_cli.backup.file import PAGE_ENTRIES, Backup

if TYPE_CHECKING:
    from kifu._eventstore.archive.store import Archive


class Timed(NamedTuple):
    time_ms: int
    partition: Partition
    entry: LogEntry


class Source:
    def __init__(self, backup: Backup, older: "tuple[Archive, Epoch] | None") -> None:
        self.backup = backup
        self._older = older

    async def check_archive(self) -> None:
        """Reads every segment that the backup names."""
        for partition, span in self.backup.manifest.spans().items():
            async for _ in self._archived(partition, span.after):
                pass

    async def check_indexes(self) -> None:
        """Far quicker. It finds every segment that is missing, but no damaged block."""
        for partition, span in self.backup.manifest.spans().items():
            after = 0
            while self._older and after < span.after:
                archive, epoch = self._older
                after = (await archive.outline(epoch, partition, after + 1)).contents.last

    async def _archived(self, partition: Partition, through: int) -> AsyncIterator[list[LogEntry]]:
        after = 0
        while self._older and after < through:
            archive, epoch = self._older
            entries = (await archive.unpack(epoch, partition, after + 1))[: through - after]
            after += len(entries)
            for start in range(0, len(entries), PAGE_ENTRIES):
                yield entries[start : start + PAGE_ENTRIES]

    async def in_order_of_time(self, game: str) -> AsyncIterator[Timed]:
        """A game's partitions as one sequence, in which each keeps its own order."""
        runs = [self._timed(one) for one in partitions_of(game, self.backup.manifest.partitions)]
        heads = [head for run in runs if (head := await anext(run, None))]
        heapq.heapify(heads)
        while heads:
            yield heads[0]
            if following := await anext(runs[heads[0].partition.number], None):
                heapq.heapreplace(heads, following)
            else:
                heapq.heappop(heads)

    async def _timed(self, partition: Partition) -> AsyncIterator[Timed]:
        """Leaves out each second start, which beside its match would look like damage."""
        trimmed, time_ms = self.backup.manifest.spans()[partition].after, 0

        async def pages() -> AsyncIterator[list[LogEntry]]:
            async for page in self._archived(partition, trimmed):
                yield page
            for page in self.backup.pages(partition):
                yield page

        async for page in pages():
            for entry in page:
                try:
                    body = decode(entry.data).body
                    time_ms, starts = body.time_ms, body.version == 1
                except BrokenHistory:
                    starts = False
                if starts and self._older and trimmed:
                    archive, epoch = self._older
                    found = await archive.find(epoch, partition, entry.match_id, trimmed)
                    if found.ended_before(entry.position):
                        report_second_starts([entry])
                        continue
                yield Timed(time_ms, partition, entry)


@contextmanager
def open_source(backup: Backup, archive_url: str, seconds: float) -> Iterator[Source]:
    """It only reads the archive, through a catalogue of its own in TMPDIR."""
    if (left := backup.manifest.archive) is None:
        yield Source(backup, None)
        return
    from kifu._eventstore.archive.store import Archive

    check_archive_is_set(backup, archive_url)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Archive(archive_url, f"sqlite:///{folder}/catalogue.db", seconds)) as archive,
    ):
        yield Source(backup, (archive, Epoch.new(archive_url, left.segments)))


def check_archive_is_set(backup: Backup, archive_url: str) -> None:
    if (left := backup.manifest.archive) and not archive_url:
        raise SetupError(
            f"The backup {backup.name} leaves its older entries in the archive at {left.url}."
            " Set KIFU_ARCHIVE_URL to that, or to a copy of it."
        )
