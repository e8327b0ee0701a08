"""A log with its key ring and read models, on each back end, for operators' commands to open."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

from kifu._eventstore.opening import open_event_store
from kifu._runtime.settings import Settings
from kifu_projection.rebuilding import rebuild
from tests.support.histories import RING, store
from tests.support.terminal import kifu


class StoredLog:
    def __init__(self, folder, nats=None):
        self.folder, self.nats = folder, nats
        self.ring = replace(RING, nats_passwords=nats.ring.nats_passwords) if nats else RING
        self.settings = Settings(data=folder, nats_url=nats.urls if nats else [])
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

    def rebuild(self):
        self.run(lambda log: rebuild(self.settings.projection_url, log))

    def sql(self, file, statement):
        with closing(sqlite3.connect(self.folder / file)) as connection, connection:
            assert connection.execute(statement).rowcount

    def kifu(self, *arguments):
        return kifu(*arguments, *self.flags)
