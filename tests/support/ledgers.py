"""Ledgers for tests that run no service."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from kifu._keyring import SEQUENCER, KeyFile
from kifu_sequencer import Sequencer
from tests.support.histories import RING


@asynccontextmanager
async def running_sequencer(store, ring=RING):
    """It has caught up with what the store held."""
    with tempfile.TemporaryDirectory() as folder:
        ring.save(path := Path(folder) / "keys.json")
        sequencer = Sequencer(store, KeyFile(path, SEQUENCER))
        try:
            await sequencer.start()
            await sequencer.catch_up(60)
            yield sequencer
        finally:
            await sequencer.stop()


async def sequence(store, ring=RING):
    """Give every creation and ending in the store its leaf."""
    async with running_sequencer(store, ring) as sequencer:
        assert not sequencer.unready(), sequencer.unready()
