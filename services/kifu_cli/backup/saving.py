"""Takes a backup, while matches are played or not."""

import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from kifu._accounts import accounts_database
from kifu._errors import SetupError
from kifu._eventstore import EventStore, LogEntry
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
                # In this order no checkpoint in the accounts is past the log's end, and no entry
                # is newer than the keys.
                with accounts.transaction(writes=False) as connection:
                    made_at = datetime.now(UTC)
                    if not (version := account_rows.begin_snapshot(connection)):
                        raise SetupError(_NO_ACCOUNTS)
                    ends = {game: await store.last_position(game) for game in await store.games()}
                    ring = _whole_ring(settings, account_rows.ring_id(connection))
                    with writer.member(KEYS) as write:
                        write(ring.encode())
                    tables = account_rows.save(connection, writer)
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
                    accounts_version=version,
                    tables=tables,
                    sha256=writer.sha256,
                )
                writer.finish(manifest)
    return manifest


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
            if page := await store.read(game, after, min(PAGE_ENTRIES, end - after)):
                break
        if not page or page[-1].position != after + len(page):
            had = {entry.position for entry in page}
            lacking = next(n for n in range(after + 1, end + 2) if n not in had)
            raise SetupError(f"The log of {game} lacks position {lacking}. Run `kifu audit`.")
        yield page
        after = page[-1].position


@contextmanager
def new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """It gets its name only once it is whole and on disk."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
