"""Takes a backup, while matches are played or not."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO

from kifu._accounts import accounts_database
from kifu._errors import SetupError
from kifu._eventstore import ArchiveUnavailable, EventStore, LogEntry, Partition
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.contract import LEDGER
from kifu._keyring import KeyRing
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu_cli.auditing.output import say
from kifu_cli.auditing.progress import OnProgress
from kifu_cli.backup import account_rows
from kifu_cli.backup.file import (
    FORMAT,
    KEYS,
    PAGE_ENTRIES,
    LeftInArchive,
    Manifest,
    Span,
    log_member,
    pack_entries,
    writing,
)
from kifu_cli.deployment import reach

_NO_ACCOUNTS = "There are no accounts to back up. Give the services' database with --accounts-db."


async def save(settings: Settings, file: IO[bytes], on_progress: OnProgress) -> Manifest:
    async with reach(settings) as deployment:
        store, seconds = deployment.store, settings.log_seconds
        with closing(accounts_database(settings.accounts_url)) as accounts:
            if not account_rows.exists(accounts):
                raise SetupError(_NO_ACCOUNTS)
            with writing(file) as writer:
                # In this order no cursor in the accounts is past an end, no leaf names an entry
                # that is left out, and no entry is newer than the keys.
                with accounts.transaction(writes=False) as connection:
                    made_at = datetime.now(UTC)
                    if not (version := account_rows.begin_snapshot(connection)):
                        raise SetupError(_NO_ACCOUNTS)
                    ledger_ends = await ends_of(store.ledgers)
                    spans = await _spans(store)
                    ring = _whole_ring(settings, account_rows.ring_id(connection))
                    with writer.member(KEYS) as write:
                        write(ring.encode())
                    tables = account_rows.save(connection, writer)
                for ledger, end in ledger_ends.items():
                    with writer.member(log_member(ledger, LEDGER)) as write:
                        async for page in _pages(store.ledgers, ledger, Span(0, end), seconds):
                            write(pack_entries(page))
                totals, done = Counter[str](), Counter[str]()
                for partition, (after, end) in spans.items():
                    totals[partition.game] += end - after
                for partition, span in spans.items():
                    with writer.member(log_member(partition)) as write:
                        async for page in _pages(store, partition, span, seconds):
                            write(pack_entries(page))
                            done[game := partition.game] += len(page)
                            on_progress(game, done[game], totals[game])
                manifest = Manifest(
                    format=FORMAT,
                    made_at=made_at,
                    deployment=ring.id,
                    games=totals,
                    partitions=await store.partition_count() or 1,
                    positions={str(partition): span for partition, span in spans.items()},
                    archive=await _left(store, spans),
                    ledgers={ledger.game: end for ledger, end in ledger_ends.items()},
                    accounts_version=version,
                    tables=tables,
                    sha256=writer.sha256,
                )
                writer.finish(manifest)
        if manifest.archive:
            await _warn_if_away(store)
    return manifest


async def _warn_if_away(store: TieredEventStore) -> None:
    """The backup is still worth having, since it alone holds the keys and the newest entries."""
    if store.archive and (epoch := await store.epoch()):
        try:
            await store.archive.check_has(epoch)
        except ArchiveUnavailable as error:
            say(f"kifu: This backup can't be restored until the archive is back. {error}", err=True)


async def ends_of(store: EventStore) -> dict[Partition, int]:
    return {one: await store.last_position(one) for one in await store.partitions()}


async def _spans(store: TieredEventStore) -> dict[Partition, Span]:
    """Each start is read before its end, so every unfinished match's last entry lies between."""
    spans = {}
    for partition in await store.partitions():
        trimmed = (await store.hot.edge(partition)).trimmed
        archived = trimmed and await store.check_archive(partition, trimmed)
        spans[partition] = Span(trimmed if archived else 0, await store.last_position(partition))
    return spans


async def _left(store: TieredEventStore, spans: dict[Partition, Span]) -> LeftInArchive | None:
    trimmed = {partition: span.after for partition, span in spans.items() if span.after}
    if not (trimmed and store.archive and (epoch := await store.epoch())):
        return None
    segments = {str(one): epoch.bequest(one, through) for one, through in trimmed.items()}
    return LeftInArchive(url=store.archive.url, segments=segments)


def _whole_ring(settings: Settings, accounts_ring: str | None) -> KeyRing:
    ring = KeyRing.load(settings.key_path).part_for("whole")
    if accounts_ring not in (None, ring.id):
        raise SetupError(
            f"The key file holds ring {ring.id}, but the accounts were made with {accounts_ring}."
        )
    return ring


async def _pages(
    store: EventStore, partition: Partition, span: Span, seconds: float
) -> AsyncIterator[list[LogEntry]]:
    """A replica that trails is waited for."""
    after, end = span
    while after < end:
        async for _ in attempts(seconds):
            page = await store.read(partition, after, min(PAGE_ENTRIES, end - after))
            # A trim can cut into a page while it is being read.
            if page := [one for n, one in enumerate(page, after + 1) if one.position == n] or page:
                break
        if not page or page[-1].position != after + len(page):
            had = {entry.position for entry in page}
            lacking = next(n for n in range(after + 1, end + 2) if n not in had)
            cause = f"The {store.noun} of {partition} lacks position {lacking}"
            raise SetupError(f"{cause}. Run `kifu audit`.")
        yield page
        after = page[-1].position
