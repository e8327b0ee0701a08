"""Restores a backup into another number of partitions, and so gives every entry a new position.

Both tiers are written anew. The ledger keeps its leaves and gains those that the sequencer had yet
to add, in the old order. Its last batch then names the new positions.
"""

from collections import defaultdict
from collections.abc import AsyncIterator
from typing import NamedTuple

from sqlalchemy import Connection

from kifu._accounts import cursors
from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.contract import PAGE_BYTES
from kifu._eventstore.reading import fingerprint, stretch
from kifu._keyring import SEQUENCER, KeyRing
from kifu._ledger.appending import append_batch, next_batch, open_ledger
from kifu._ledger.batches import Batch
from kifu._ledger.signing import ledger_signers
from kifu._partitions import partition_of, partitions_of
from kifu.v1.ledger_pb2 import LedgerBatch
from kifu_cli.auditing.progress import OnProgress
from kifu_cli.backup import account_rows, refilling
from kifu_cli.backup.refilling import Target
from kifu_cli.backup.saving import ends_of
from kifu_cli.backup.source import Source
from kifu_sequencer.finding import LeafFinder

# Few enough for their leaves to fit in one batch.
_CHUNK_ENTRIES = 1000
_CHUNKS_BETWEEN_ARCHIVING = 50


class _Moved(NamedTuple):
    old_partition: Partition
    old: LogEntry
    partition: Partition
    entry: LogEntry


class Repartitioning:
    def __init__(self, source: Source, count: int, ring: KeyRing, after_seconds: float) -> None:
        self._source = source
        self._manifest = source.backup.manifest
        self._count = count
        self._ring = ring.part_for(SEQUENCER)
        self._after_seconds = after_seconds
        self._old_cursors = account_rows.saved_cursors(source.backup)
        self._cursors: dict[Partition, int] = {}

    async def refill(self, target: Target, on_progress: OnProgress) -> None:
        backup, ends = self._source.backup, await ends_of(target.writers)
        await self._check_agrees(target, ends)
        batches = await refilling.ledgers_so_far(backup, target, longer=True)
        await refilling.refill_ledgers(backup, target, batches)
        for game in self._manifest.games:
            await target.writers.prepare(game)
            await self._move(game, target, ends, on_progress)

    def move_cursors(self, connection: Connection) -> None:
        """Webhooks go on from each partition's first entry that they had not had.

        Where partitions were merged, some later entry may be sent again, under the same id.
        """
        for old in self._manifest.spans():
            cursors.forget(connection, str(old))
        for partition, position in self._cursors.items():
            cursors.lock(connection, str(partition))
            cursors.move(connection, str(partition), position)

    async def _chunks(self, game: str) -> AsyncIterator[list[_Moved]]:
        """The same at every try."""
        positions: defaultdict[Partition, int] = defaultdict(int)
        chunk, room = [], PAGE_BYTES
        async for _, old_partition, old in self._source.in_order_of_time(game):
            partition = partition_of(old.match_id, self._count)
            positions[partition] += 1
            entry = LogEntry(old.match_id, positions[partition], old.data)
            chunk.append(_Moved(old_partition, old, partition, entry))
            if (room := room - len(old.data)) <= 0 or len(chunk) == _CHUNK_ENTRIES:
                yield chunk
                chunk, room = [], PAGE_BYTES
        if chunk:
            yield chunk

    async def _check_agrees(self, target: Target, ends: dict[Partition, int]) -> None:
        """Whatever is there must be the start of what an earlier try was writing."""
        logs, unseen = target.writers, {one for one, end in ends.items() if end}
        for game in {one.game for one in unseen} & self._manifest.games.keys():
            async for chunk in self._chunks(game):
                for partition, entries in _by_partition(chunk).items():
                    if ours := [one for one in entries if one.position <= ends.get(partition, 0)]:
                        after, end = ours[0].position - 1, ours[-1].position
                        pages = stretch(logs, partition, after, end)
                        if [entry async for page in pages for entry in page] != ours:
                            raise refilling.not_in_backup(logs, partition)
                        if end == ends[partition]:
                            unseen.remove(partition)
                if not any(one.game == game for one in unseen):
                    break
        if unseen:
            raise refilling.not_in_backup(logs, min(unseen))

    async def _move(
        self, game: str, target: Target, ends: dict[Partition, int], on_progress: OnProgress
    ) -> None:
        manifest, logs, partitions = (
            self._manifest,
            target.writers,
            partitions_of(game, self._count),
        )
        total = sum(span.end for one, span in manifest.spans().items() if one.game == game)
        ledger = _Ledger(target, game, self._ring, manifest.partitions)
        await ledger.open(manifest.ledgers.get(game, 0), self._count)
        lasts: dict[Partition, LogEntry] = {}
        done = chunks = 0
        async for chunk in self._chunks(game):
            runs = _by_partition(chunk)
            await refilling.together(
                refilling.append_rest(logs, one, run, ends.get(one, 0)) for one, run in runs.items()
            )
            lasts |= {one: run[-1] for one, run in runs.items()}
            await ledger.sequence(chunk)
            for old_partition, old, partition, entry in chunk:
                sent = old.position <= self._old_cursors.get(str(old_partition), 0)
                if sent and self._cursors.get(partition, 0) == entry.position - 1:
                    self._cursors[partition] = entry.position
            on_progress(game, done := done + len(chunk), total)
            if (chunks := chunks + 1) % _CHUNKS_BETWEEN_ARCHIVING == 0:
                await self._archive(target, partitions, only_full=True)
        await ledger.close([_reached(one, lasts.get(one)) for one in partitions])
        await self._archive(target, partitions, only_full=False)

    async def _archive(self, target: Target, partitions: list[Partition], only_full: bool) -> None:
        """As it goes, since the hot store may have no room for all that was ever played."""
        if target.archivers.archive:
            archiver = Archiver(target.archivers, self._after_seconds)
            if epoch := await archiver.open_epoch():
                for partition in partitions:
                    async for _ in archiver.archive(epoch, partition, only_full):
                        pass
                    await archiver.trim(epoch, partition)


class _Ledger:
    """Does the sequencer's work for one game, in the old partitions' positions until `close`."""

    def __init__(self, target: Target, game: str, ring: KeyRing, old_count: int) -> None:
        self._store, self._game = target.sequencers, game
        self._finder = LeafFinder(target.writers)
        self._signers = ledger_signers(ring, game)
        self._reached = [LedgerBatch.Reached(partition=number) for number in range(old_count)]
        self._head: Batch | None = None
        """None once it is closed."""

    async def open(self, saved_batches: int, new_count: int) -> None:
        head = await open_ledger(self._store, self._game, self._signers)
        if head.position <= max(saved_batches, 1) or len(head.body.reached) != new_count:
            self._head = head
            for reached in head.body.reached:
                self._reached[reached.partition] = reached

    async def sequence(self, chunk: list[_Moved]) -> None:
        reached = self._reached
        new = [
            one for one in chunk if one.old.position > reached[one.old_partition.number].position
        ]
        if self._head and (found := await self._finder.leaves_of([one.entry for one in new])):
            for partition, last in {one.old_partition: one.old for one in new}.items():
                reached[partition.number] = _reached(partition, last)
            await self._append([leaf for _, leaf in found], reached)

    async def close(self, reached: list[LedgerBatch.Reached]) -> None:
        if self._head:
            await self._append([], reached)

    async def _append(self, leaves: list[bytes], reached: list[LedgerBatch.Reached]) -> None:
        self._head = next_batch(self._head, leaves, reached, self._signers)
        await append_batch(self._store, self._head)


def _reached(partition: Partition, last: LogEntry | None) -> LedgerBatch.Reached:
    reached = LedgerBatch.Reached(partition=partition.number)
    if last:
        reached.position, reached.fingerprint = last.position, fingerprint(last)
    return reached


def _by_partition(chunk: list[_Moved]) -> dict[Partition, list[LogEntry]]:
    runs = defaultdict(list)
    for one in chunk:
        runs[one.partition].append(one.entry)
    return runs
