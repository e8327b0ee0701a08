"""Restores a backup into a deployment that has no data, or finishes a restore that was cut off."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from kifu._accounts import accounts_database
from kifu._eventstore.opening import open_event_store
from kifu._keyring import ARCHIVER, SEQUENCER, KeyRing
from kifu._runtime.settings import Settings
from kifu._sql import Database
from kifu_cli.auditing.progress import OnProgress
from kifu_cli.backup import account_rows
from kifu_cli.backup.erasures import Erasures
from kifu_cli.backup.file import KEYS, Backup
from kifu_cli.backup.refilling import Target, occupied, refill
from kifu_cli.backup.repartitioning import Repartitioning
from kifu_cli.backup.source import check_archive_is_set, open_source
from kifu_cli.data_folder import DataFolder, Kind
from kifu_cli.deployment import with_nats
from kifu_cli.nats_server import find_nats_server


def check(backup: Backup) -> KeyRing:
    """Reads all of it, and gives its ring."""
    backup.check_all()
    account_rows.check_version(backup)
    return KeyRing.decode(b"".join(backup.lines(KEYS)), f"in {backup.name}")


def restore_keys(ring: KeyRing, path: Path) -> None:
    if _check_key_file(path, ring):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ring.save(path)


def _check_key_file(path: Path, ring: KeyRing) -> bool:
    """Refuses other keys, and gives whether it lacks any. One that was rotated since stays."""
    if not path.exists():
        return True
    there = KeyRing.load(path)
    shared = min(len(there.versions), len(ring.versions))
    ours, theirs = (replace(one, versions=one.versions[:shared]) for one in (ring, there))
    if ours != theirs:
        raise occupied(f"The key file {path} holds other keys than the backup's")
    return shared < len(ring.versions)


async def restore(
    backup: Backup,
    ring: KeyRing,
    erasures: Erasures,
    settings: Settings,
    kind: Kind | None,
    on_progress: OnProgress,
) -> tuple[int, int]:
    """`kind` is for a data folder. Gives what `Erasures.apply` does.

    The accounts come last and at once. So a restore that is cut off leaves them empty, and can be
    run again; and a data folder won't start meanwhile, since it has no key file.
    """
    folder = DataFolder(settings.data)
    running = folder.running()
    if running and running["settings"]["nats_url"] == settings.nats_url:
        raise occupied(f"Kifu is running in {folder.path}")
    check_archive_is_set(backup, settings.archive_url)
    _check_key_file(settings.key_path, ring)
    with closing(accounts_database(settings.accounts_url)) as accounts:
        if account_rows.exists(accounts):
            with accounts.transaction(writes=False) as connection:
                _check_empty(connection, ring)
        with open_source(backup, settings.archive_url, settings.log_seconds) as source:
            await (source.check_archive() if moves(backup, settings) else source.check_indexes())
        with _held(folder, settings, ring, kind) as settings:
            async with _opened(settings, ring) as target:
                move = await _refill(backup, target, ring, settings, on_progress)
            with _filling(accounts) as connection:
                _check_empty(connection, ring)
                account_rows.load(accounts, connection, backup)
                if move:
                    move.move_cursors(connection)
                carried = erasures.apply(connection, ring)
                restore_keys(ring, settings.key_path)
            await accounts.forget_deleted()
    return carried


def moves(backup: Backup, settings: Settings) -> bool:
    """Whether the restore changes the number of partitions."""
    return settings.partitions not in (None, backup.manifest.partitions)


async def _refill(
    backup: Backup, target: Target, ring: KeyRing, settings: Settings, on_progress: OnProgress
) -> Repartitioning | None:
    if not settings.partitions or not moves(backup, settings):
        await refill(backup, target, on_progress)
        return None
    with open_source(backup, settings.archive_url, settings.log_seconds) as source:
        move = Repartitioning(source, settings.partitions, ring, settings.archive_after_seconds)
        await move.refill(target, on_progress)
    return move


@contextmanager
def _held(
    folder: DataFolder, settings: Settings, ring: KeyRing, kind: Kind | None
) -> Iterator[Settings]:
    if settings.nats_url:
        with nullcontext() if settings.accounts_db else folder.locked():
            yield settings
        return
    if kind and folder.kind not in (None, kind):
        raise occupied(f"The data folder {folder.path} holds another kind of log")
    if (kind or folder.kind) == "jetstream":
        find_nats_server(settings.nats_server)
        with folder.locked():
            folder.nats_store.mkdir(mode=0o700, exist_ok=True)
        with with_nats(folder, settings, ring) as settings:
            yield settings
    else:
        with folder.locked():
            yield settings


@asynccontextmanager
async def _opened(settings: Settings, ring: KeyRing) -> AsyncIterator[Target]:
    async with (
        await open_event_store(settings, ring) as writers,
        await open_event_store(settings, ring.part_for(SEQUENCER)) as sequencers,
        await open_event_store(settings, ring.part_for(ARCHIVER)) as archivers,
    ):
        yield Target(writers, sequencers, archivers)


@contextmanager
def _filling(accounts: Database) -> Iterator[Connection]:
    if (file := account_rows.file_of(accounts)) and not file.exists():
        file.touch(0o600)
    with accounts.transaction(writes=True) as connection:
        yield connection


def _check_empty(connection: Connection, ring: KeyRing) -> None:
    if account_rows.has_rows(connection) or account_rows.ring_id(connection) not in (None, ring.id):
        raise occupied("The accounts database is in use")
