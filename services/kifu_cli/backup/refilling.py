"""Puts a backup's ledgers and logs into an event store, at the positions that they had."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import NamedTuple

from kifu._errors import SetupError
from kifu._eventstore import Conflict, EventStore, LogEntry, Partition
from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.archive.epochs import Epoch
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.contract import LEDGER
from kifu._eventstore.reading import stretch
from kifu_cli.auditing.progress import OnProgress
from kifu_cli.backup.file import Backup, LeftInArchive, Span
from kifu_cli.backup.saving import ends_of


class Target(NamedTuple):
    """One event store, through each of the logins that a restore needs."""

    writers: TieredEventStore
    sequencers: TieredEventStore
    archivers: TieredEventStore


async def refill(backup: Backup, target: Target, on_progress: OnProgress) -> None:
    """The ledgers come first, so that a sequencer that is running can't make them anew."""
    manifest, logs, hot = backup.manifest, target.writers, target.archivers.hot
    spans = manifest.spans()
    ends = await _restored_so_far(backup, logs, spans)
    batches = await ledgers_so_far(backup, target)
    if manifest.archive:
        await _inherit(target.archivers, manifest.archive, spans, any(ends.values()))
    await refill_ledgers(backup, target, batches)
    done = dict.fromkeys(manifest.games, 0)

    async def refill_one(partition: Partition, trimmed: int) -> None:
        game = partition.game
        # The first trim sets where the partition begins, and the second drops what marked that.
        await hot.trim(partition, trimmed)
        for page in backup.pages(partition):
            await append_rest(logs, partition, page, ends.get(partition, 0))
            done[game] += len(page)
            on_progress(game, done[game], manifest.games[game])
        await hot.trim(partition, trimmed)

    for game in manifest.games:
        await logs.prepare(game)
        await together(refill_one(p, span.after) for p, span in spans.items() if p.game == game)


async def together(works: Iterable[Awaitable[None]]) -> None:
    """Partitions sync side by side. The first failure is raised once all have stopped."""
    for result in await asyncio.gather(*works, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


async def _inherit(
    store: TieredEventStore, left: LeftInArchive, spans: dict[Partition, Span], begun: bool
) -> None:
    """Begins an epoch that reads the segments which the backup names, once it has seen them all."""
    assert store.archive
    epoch = await store.epoch() or Epoch.new(store.archive.url, left.segments)
    if epoch.inherited != left.segments and not begun:
        raise occupied("The log already belongs to an archive")
    for partition, span in spans.items():
        await store.archive.cover(epoch, partition, span.after)
    await Archiver(store, 0).open_epoch(epoch)


async def ledgers_so_far(
    backup: Backup, target: Target, longer: bool = False
) -> dict[Partition, int]:
    """With `longer`, a ledger may go on past the backup's."""
    ledgers, spans = target.sequencers.ledgers, backup.manifest.spans(LEDGER)
    ends = await ends_of(ledgers)
    for partition, end in ends.items():
        saved = spans.get(partition, Span()).end
        # A ledger's first batch is empty, and the same wherever this ring signs it.
        if end > max(saved, 1) and not longer:
            raise not_in_backup(ledgers, partition)
        await _compare(backup, ledgers, partition, 0, min(end, saved))
    return ends


async def refill_ledgers(backup: Backup, target: Target, ends: dict[Partition, int]) -> None:
    ledgers = target.sequencers.ledgers
    for partition in backup.manifest.spans(LEDGER):
        await ledgers.prepare(partition.game)
        for page in backup.pages(partition, LEDGER):
            await append_rest(ledgers, partition, page, ends.get(partition, 0))


async def _restored_so_far(
    backup: Backup, store: EventStore, spans: dict[Partition, Span]
) -> dict[Partition, int]:
    """Where the logs end. Refuses if they hold anything but the backup's start."""
    ends = await ends_of(store)
    for partition, end in ends.items():
        after, saved = spans.get(partition, Span())
        if end > saved or 0 < end < after:
            raise not_in_backup(store, partition)
        await _compare(backup, store, partition, after, end)
    return ends


async def _compare(
    backup: Backup, store: EventStore, partition: Partition, after: int, end: int
) -> None:
    ours = (entry for page in backup.pages(partition, store.noun) for entry in page)
    async for page in stretch(store, partition, after, end):
        if any(entry != next(ours) for entry in page):
            raise not_in_backup(store, partition)


async def append_rest(
    store: EventStore, partition: Partition, entries: list[LogEntry], done: int
) -> None:
    """Those past the position that an earlier try had reached."""
    try:
        await store.restore(partition, [entry for entry in entries if entry.position > done])
    except Conflict:
        raise occupied(f"Something else is writing to the {store.noun} of {partition}") from None


def not_in_backup(store: EventStore, partition: Partition) -> SetupError:
    return occupied(f"The {store.noun} has entries of {partition} that are not in the backup")


def occupied(cause: str) -> SetupError:
    return SetupError(f"{cause}. A restore overwrites nothing, so give it a new place.")
