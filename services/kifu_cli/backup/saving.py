"""Takes a backup, while matches are played or not."""

from collections.abc import AsyncIterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO

from kifu._accounts import accounts_database
from kifu._errors import SetupError
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._keyring import KeyRing
from kifu._runtime.retry import attempts
from kifu._runtime.settings import Settings
from kifu_cli.backup import account_rows
from kifu_cli.backup.archive import (
    FORMAT,
    KEYS,
    PAGE_ENTRIES,
    Manifest,
    OnProgress,
    log_member,
    pack_entries,
    writing,
)
from kifu_cli.deployment import reach

_NO_ACCOUNTS = "There are no accounts to back up. Give the services' database with --accounts-db."


async def save(settings: Settings, file: IO[bytes], on_progress: OnProgress) -> Manifest:
    async with reach(settings) as deployment:
        store = deployment.store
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
                    ends = await ends_of(store)
                    ring = _whole_ring(settings, account_rows.ring_id(connection))
                    with writer.member(KEYS) as write:
                        write(ring.encode())
                    tables = account_rows.save(connection, writer)
                for game, end in ledger_ends.items():
                    with writer.member(log_member(game, store.ledgers.noun)) as write:
                        async for page in pages(store.ledgers, game, 0, end, settings.log_seconds):
                            write(pack_entries(page))
                for game, end in ends.items():
                    with writer.member(log_member(game)) as write:
                        async for page in pages(store, game, 0, end, settings.log_seconds):
                            write(pack_entries(page))
                            on_progress(game, page[-1].position, end)
                manifest = Manifest(
                    format=FORMAT,
                    made_at=made_at,
                    deployment=ring.id,
                    games=ends,
                    ledgers=ledger_ends,
                    accounts_version=version,
                    tables=tables,
                    sha256=writer.sha256,
                )
                writer.finish(manifest)
    return manifest


async def ends_of(store: EventStore) -> dict[str, int]:
    return {game: await store.last_position(Partition(game)) for game in await store.games()}


def _whole_ring(settings: Settings, accounts_ring: str | None) -> KeyRing:
    ring = KeyRing.load(settings.key_path).part_for("whole")
    if accounts_ring not in (None, ring.id):
        raise SetupError(
            f"The key file holds ring {ring.id}, but the accounts were made with {accounts_ring}."
        )
    return ring


async def pages(
    store: EventStore, game: str, after: int, end: int, seconds: float
) -> AsyncIterator[list[LogEntry]]:
    """Every position up to `end`. A replica that trails is waited for."""
    while after < end:
        async for _ in attempts(seconds):
            if page := await store.read(Partition(game), after, min(PAGE_ENTRIES, end - after)):
                break
        if not page or page[-1].position != after + len(page):
            had = {entry.position for entry in page}
            lacking = next(n for n in range(after + 1, end + 2) if n not in had)
            cause = f"The {store.noun} of {game} lacks position {lacking}"
            raise SetupError(f"{cause}. Run `kifu audit`.")
        yield page
        after = page[-1].position
