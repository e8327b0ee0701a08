"""An event store with an archive behind it, for tests that run no service."""

from contextlib import AsyncExitStack

from kifu._eventstore.archive.archiver import Archiver
from kifu._eventstore.archive.store import Archive
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._eventstore.jetstream import JetStreamEventStore
from kifu._keyring import ARCHIVER


class Tiers(AsyncExitStack):
    """Use it in an `async with`. `connect` is like the fixture `connect_log`."""

    def __init__(self, connect, folder, url=None, catalogue=None):
        super().__init__()
        self.folder = folder / "archive"
        self._connect = connect
        self._url = url or str(self.folder)
        self.catalogue = catalogue or f"sqlite:///{folder}/catalogue.db"

    async def open(self, *, catalogue=None, archive=True, **options):
        """As one more process would."""
        tier = Archive(self._url, catalogue or self.catalogue, 30) if archive else None
        return await self.enter_async_context(
            TieredEventStore(await self._connect(**options), tier)
        )

    async def archivers_store(self):
        store = await self.open()
        return (
            await self.open(user=ARCHIVER) if isinstance(store.hot, JetStreamEventStore) else store
        )

    def segments(self):
        return sorted(self.folder.rglob("*.segment"))


async def sweep(store, after_seconds=0, trim=True):
    """What `kifu archive` does. Gives how many entries it archived, and how many it trimmed."""
    archiver, archived, trimmed = Archiver(store, after_seconds), 0, 0
    if epoch := await archiver.open_epoch():
        for partition in await store.partitions():
            archived += sum([entries async for entries in archiver.archive(epoch, partition)])
            trimmed += (await archiver.trim(epoch, partition)).entries if trim else 0
    return archived, trimmed


async def everything(store):
    """Each partition's entries."""
    found = {}
    for partition in await store.partitions():
        entries = found[partition] = []
        while page := await store.read(partition, entries[-1].position if entries else 0, 400):
            entries += page
    return found


def flip_a_bit(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)
