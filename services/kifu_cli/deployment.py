"""How an operator's command reaches a deployment: a data folder, running or not, or a cluster."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from kifu._accounts import accounts_database
from kifu._accounts.opening import prepare_accounts
from kifu._errors import SetupError
from kifu._eventstore import StoreUnavailable
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.opening import open_event_store
from kifu._keyring import KeyRing
from kifu._runtime.listening import LOOPBACK
from kifu._runtime.logs import configure_logs
from kifu._runtime.settings import Settings, load_settings
from kifu._sql import Database, DatabaseUnavailable
from kifu_cli.children import nats_child, spare_ports, stop_all, wait_for_nats
from kifu_cli.data_folder import DataFolder

_CLUSTER = "On a cluster"

DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="The data folder; kifu-data by default."),
]
NatsUrlOption = Annotated[
    str | None, typer.Option("--nats-url", help="The NATS servers.", rich_help_panel=_CLUSTER)
]
ProjectionDbOption = Annotated[
    str | None,
    typer.Option("--projection-db", help="The read models' URL.", rich_help_panel=_CLUSTER),
]
AccountsDbOption = Annotated[
    str | None, typer.Option("--accounts-db", help="The accounts' URL.", rich_help_panel=_CLUSTER)
]
KeyFileOption = Annotated[
    Path | None, typer.Option("--key-file", help="The key ring.", rich_help_panel=_CLUSTER)
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    """With the addresses filled in, so that another process can open the same stores."""
    ring: KeyRing
    store: TieredEventStore


def locate(
    data: Path | None = None,
    nats_url: str | None = None,
    projection_db: str | None = None,
    accounts_db: str | None = None,
    key_file: Path | None = None,
) -> Settings:
    """Flags come first, then what a running data folder announces, then KIFU_* variables."""
    flags = {
        "nats_url": nats_url,
        "projection_db": projection_db,
        "accounts_db": accounts_db,
        "key_file": key_file,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    settings = load_settings(data=data, **given)
    if (data or not settings.nats_url) and (running := DataFolder(settings.data).running()):
        # How much to trim is the caller's to say. Where the stores are is not.
        given |= settings.model_dump(include={"archive_after_seconds"}, exclude_unset=True)
        settings = load_settings(data=data, **(running["settings"] | given))
    configure_logs("kifu", "warning", settings.log_format)
    return settings


@asynccontextmanager
async def reach(
    settings: Settings, ring: KeyRing | None = None, *, service: str = ""
) -> AsyncIterator[Deployment]:
    """For the folder of a stopped `kifu up`, it runs a nats-server meanwhile.

    `ring` stands in for the key file. With a `service`, the store has that one's login.
    """
    folder = DataFolder(settings.data)
    if not settings.nats_url and folder.kind is None:
        raise SetupError(
            f"There is no Kifu data in {folder.path}. Give --data, or a cluster's --nats-url."
        )
    ring = ring or KeyRing.load(settings.key_path)
    with with_nats(folder, settings, ring) as settings, outages_as_errors():
        store = await open_event_store(settings, ring.part_for(service) if service else ring)
        try:
            yield Deployment(settings, ring, store)
        finally:
            await asyncio.shield(store.close())


@contextmanager
def with_nats(folder: DataFolder, settings: Settings, ring: KeyRing) -> Iterator[Settings]:
    if settings.nats_url or folder.kind != "jetstream":
        yield settings
        return
    with folder.locked() as lock:
        (port,) = spare_ports(1)
        nats = nats_child(folder, settings, ring, port, lock)
        try:
            nats.start()
            wait_for_nats(nats, folder, port)
            yield settings.model_copy(update={"nats_url": [f"nats://{LOOPBACK}:{port}"]})
        finally:
            stop_all([nats])


@contextmanager
def open_accounts(settings: Settings) -> Iterator[Database]:
    """Migrated, and checked against the key ring. Needs no event store."""
    ring, database = KeyRing.load(settings.key_path), accounts_database(settings.accounts_url)
    try:
        with outages_as_errors():
            prepare_accounts(database, ring)
            yield database
    finally:
        database.close()


def check_ring(settings: Settings, ring: KeyRing) -> None:
    """Comes before the sequencer's start, or another deployment's keys could begin the ledgers."""
    accounts = accounts_database(settings.accounts_url)
    with closing(accounts), suppress(DatabaseUnavailable):
        prepare_accounts(accounts, ring)


@contextmanager
def outages_as_errors() -> Iterator[None]:
    try:
        yield
    except (StoreUnavailable, DatabaseUnavailable) as error:
        raise SetupError(str(error)) from None
