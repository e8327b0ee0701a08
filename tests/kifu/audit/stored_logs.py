"""A log with its key ring and read models, on each back end, for operators' commands to open."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

from kifu._eventstore.opening import open_event_store
from kifu._ledger.batches import latest_batch
from kifu._ledger.witness_file import Witnessed, encode_witness_file
from kifu._runtime.settings import Settings
from kifu_projection.rebuilding import rebuild
from tests.support.histories import RING, store
from tests.support.ledgers import sequence
from tests.support.terminal import kifu


class StoredLog:
    def __init__(self, folder, nats=None, **settings):
        self.folder, self.nats = folder, nats
        self.ring = replace(RING, nats_passwords=nats.ring.nats_passwords) if nats else RING
        self.settings = Settings(data=folder, nats_url=nats.urls if nats else [], **settings)
        self.ring.save(self.settings.key_path)
        self.flags = ["--data", folder]
        if nats:
            self.flags += ["--nats-url", nats.url]

    def run(self, work):
        async def with_log():
            log = await open_event_store(self.settings, self.ring)
            try:
                return await work(log)
            finally:
                await log.close()

        return asyncio.run(with_log())

    def store(self, *histories):
        self.run(lambda log: store(log, *histories))

    def sequence(self):
        self.run(lambda log: sequence(log, self.ring))

    def witnessed(self, path):
        """Saves Bossa's checkpoint as a witness would, if it were shown it now."""
        head = self.run(lambda log: latest_batch(log, "bossa"))
        seen = Witnessed(head.checkpoint, head.body.note, list(head.body.keys))
        path.write_bytes(encode_witness_file({"bossa": seen}))
        return path

    def rebuild(self):
        self.run(lambda log: rebuild(self.settings.projection_url, log))

    def sql(self, file, statement):
        with closing(sqlite3.connect(self.folder / file)) as connection, connection:
            assert connection.execute(statement).rowcount

    def kifu(self, *arguments):
        return kifu(*arguments, *self.flags)
