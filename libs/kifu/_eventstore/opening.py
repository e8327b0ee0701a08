"""Opens the event store that the settings name. Only composition roots call this."""

import ssl
from contextlib import suppress
from typing import TYPE_CHECKING

from kifu._errors import SetupError
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.contract import StoreUnavailable
from kifu._eventstore.layout import BackEnd
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._keyring import ARCHIVER, NATS_READER, NATS_WRITER, SEQUENCER, KeyRing
from kifu._runtime.settings import Settings

if TYPE_CHECKING:
    from kifu._eventstore.archive.store import Archive

LOG_FILE = "log.db"


async def open_event_store(settings: Settings, ring: KeyRing) -> TieredEventStore:
    """Raises `SetupError` if it can't be used, or can't be reached within `log_seconds`."""
    store = TieredEventStore(await _connect(settings, ring), None)
    try:
        store.archive = _archive(settings)
        # In an outage the number is checked later, before the first entry is read or written.
        with suppress(StoreUnavailable):
            if settings.partitions:
                await store.partition_count()
            if not store.archive:
                await _check_untrimmed(store)
    except BaseException:
        await store.close()
        raise
    return store


def _archive(settings: Settings) -> "Archive | None":
    if not settings.archive_url:
        return None

    from kifu._eventstore.archive.store import Archive

    if not settings.catalogue_db:
        # If it can't be made, whatever needs the catalogue says so.
        with suppress(OSError):
            settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Archive(settings.archive_url, settings.catalogue_url, settings.log_seconds)


async def _check_untrimmed(store: TieredEventStore) -> None:
    if epoch := await store.epoch():
        for partition in await store.partitions():
            if (await store.hot.edge(partition)).trimmed:
                raise SetupError(
                    f"Old entries of this log are only in its archive, begun at {epoch.url}."
                    " Set KIFU_ARCHIVE_URL."
                )


async def _connect(settings: Settings, ring: KeyRing) -> BackEnd:
    if not settings.nats_url:
        path = settings.data / LOG_FILE
        return SqliteEventStore(path, seconds=settings.log_seconds, partitions=settings.partitions)

    from kifu._eventstore.jetstream import JetStreamEventStore

    user, password = _login(settings, ring)
    return await JetStreamEventStore.connect(
        settings.nats_url,
        user=user,
        password=password,
        tls=_trust(settings),
        replicas=settings.nats_replicas,
        seconds=settings.log_seconds,
        entry_bytes=settings.max_entry_bytes,
        partitions=settings.partitions,
    )


def _login(settings: Settings, ring: KeyRing) -> tuple[str, str]:
    known = ring.nats_passwords
    user = settings.nats_user or next(
        (one for one in (NATS_WRITER, SEQUENCER, ARCHIVER) if one in known), NATS_READER
    )
    if not (password := settings.nats_password.get_secret_value() or known.get(user)):
        raise SetupError(
            f"The key file has no password for the NATS login {user}. Set KIFU_NATS_PASSWORD."
        )
    return user, password


def _trust(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_ca is None:
        return None
    try:
        return ssl.create_default_context(cafile=settings.tls_ca)
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SetupError(f"KIFU_TLS_CA ({settings.tls_ca}) can't be used: {cause}.") from None
