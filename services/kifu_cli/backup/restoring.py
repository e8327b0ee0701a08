"""Restores a backup into a deployment that has no data, or finishes a restore that was cut off."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from kifu._accounts import accounts_database
from kifu._errors import SetupError
from kifu._eventstore import Conflict, EventStore, Partition
from kifu._eventstore.contract import LEDGER
from kifu._eventstore.opening import open_event_store
from kifu._keyring import SEQUENCER, KeyRing
from kifu._runtime.settings import Settings
from kifu._sql import Database
from kifu_cli.backup import account_rows
from kifu_cli.backup.archive import KEYS, Archive, OnProgress
from kifu_cli.backup.erasures import Erasures
from kifu_cli.backup.saving import ends_of, pages
from kifu_cli.data_folder import DataFolder, Kind
from kifu_cli.deployment import with_nats
from kifu_cli.nats_server import find_nats_server


def check(archive: Archive) -> KeyRing:
    """Reads all of it, and gives its ring."""
    archive.check_all()
    account_rows.check_version(archive)
    return KeyRing.decode(b"".join(archive.lines(KEYS)), f"in {archive.name}")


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
        raise _occupied(f"The key file {path} holds other keys than the backup's")
    return shared < len(ring.versions)


async def restore(
    archive: Archive,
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
        raise _occupied(f"Kifu is running in {folder.path}")
    _check_key_file(settings.key_path, ring)
    with closing(accounts_database(settings.accounts_url)) as accounts:
        if account_rows.exists(accounts):
            with accounts.transaction(writes=False) as connection:
                _check_empty(connection, ring)
        with _held(folder, settings, ring, kind) as settings:
            await _restore_event_store(archive, ring, settings, on_progress)
            with _filling(accounts) as connection:
                _check_empty(connection, ring)
                account_rows.load(accounts, connection, archive)
                carried = erasures.apply(connection, ring)
                restore_keys(ring, settings.key_path)
            await accounts.forget_deleted()
    return carried


@contextmanager
def _held(
    folder: DataFolder, settings: Settings, ring: KeyRing, kind: Kind | None
) -> Iterator[Settings]:
    if settings.nats_url:
        with nullcontext() if settings.accounts_db else folder.locked():
            yield settings
        return
    if kind and folder.kind not in (None, kind):
        raise _occupied(f"The data folder {folder.path} holds another kind of log")
    if (kind or folder.kind) == "jetstream":
        find_nats_server(settings.nats_server)
        with folder.locked():
            folder.nats_store.mkdir(mode=0o700, exist_ok=True)
        with with_nats(folder, settings, ring) as settings:
            yield settings
    else:
        with folder.locked():
            yield settings


async def _restore_event_store(
    archive: Archive, ring: KeyRing, settings: Settings, on_progress: OnProgress
) -> None:
    """The ledgers come first, so that a sequencer that is running can't make them anew."""
    async with (
        await open_event_store(settings, ring) as logs,
        await open_event_store(settings, ring.part_for(SEQUENCER)) as sequencers,
    ):
        ledgers, seconds = sequencers.ledgers, settings.log_seconds
        entries_there = await _restored_so_far(archive, logs, seconds)
        batches_there = await _restored_so_far(archive, ledgers, seconds)
        await _restore_rest(archive, ledgers, batches_there, lambda *_: None)
        await _restore_rest(archive, logs, entries_there, on_progress)


async def _restored_so_far(archive: Archive, store: EventStore, seconds: float) -> dict[str, int]:
    """Where the logs, or the ledgers, end. Refuses if they hold anything but the backup's start."""
    saved, ends = archive.manifest.ends(store.noun), await ends_of(store)
    for game, end in ends.items():
        # A ledger's first batch is empty, and the same wherever this ring signs it.
        if not end or (store.noun == LEDGER and end == 1 and not saved.get(game)):
            continue
        if end > saved.get(game, 0) or not await _agrees(archive, store, game, end, seconds):
            raise _occupied(f"The {store.noun} has entries of {game} that are not in the backup")
    return ends


async def _restore_rest(
    archive: Archive, store: EventStore, ends: dict[str, int], on_progress: OnProgress
) -> None:
    for game, total in archive.manifest.ends(store.noun).items():
        await store.prepare(game)
        done = ends.get(game, 0)
        for page in archive.pages(game, store.noun):
            try:
                await store.restore(
                    Partition(game), [entry for entry in page if entry.position > done]
                )
            except Conflict:
                cause = f"Something else is writing to the {store.noun} of {game}"
                raise _occupied(cause) from None
            on_progress(game, page[-1].position, total)


async def _agrees(archive: Archive, store: EventStore, game: str, end: int, seconds: float) -> bool:
    ours = (entry for page in archive.pages(game, store.noun) for entry in page)
    async for page in pages(store, game, 0, end, seconds):
        if any(entry != next(ours) for entry in page):
            return False
    return True


@contextmanager
def _filling(accounts: Database) -> Iterator[Connection]:
    if (file := account_rows.file_of(accounts)) and not file.exists():
        file.touch(0o600)
    with accounts.transaction(writes=True) as connection:
        yield connection


def _check_empty(connection: Connection, ring: KeyRing) -> None:
    if account_rows.has_rows(connection) or account_rows.ring_id(connection) not in (None, ring.id):
        raise _occupied("The accounts database is in use")


def _occupied(cause: str) -> SetupError:
    return SetupError(f"{cause}. A restore overwrites nothing, so give it a new place.")
