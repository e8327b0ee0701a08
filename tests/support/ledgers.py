"""Ledgers for tests that run no service."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from kifu._keyring import SEQUENCER, KeyFile
from kifu._ledger.batches import leaves_in, read_batches
from kifu._ledger.leaves import kind_of
from kifu._ledger.tree import inclusion_spans, leaf_hash, node_hash
from kifu.v1.sequencer_service_pb2 import VoidOrder
from kifu_sequencer import Sequencer
from tests.support.histories import HOST, RING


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


async def leaves_of(store, game="bossa"):
    """The kind and the match of each."""
    batches = [batch async for batch in read_batches(store, game)]
    return [(kind_of(leaf), leaf.match_id) for batch in batches for _, leaf in leaves_in(batch)]


def void_order(match_id, command_id="void", note=""):
    """From read models that know nothing yet."""
    request = {"match_id": match_id, "command_id": command_id, "note": note}
    return VoidOrder(request=request, actor={"role": HOST.role, "id": HOST.id})


async def void(store, *match_ids, ring=RING):
    async with running_sequencer(store, ring) as sequencer:
        return [await sequencer.void_match(void_order(match_id)) for match_id in match_ids]


def is_included(data, index, size, root, proof):
    """Whether the proof shows that the tree with this size and root has the leaf at that index."""
    spans = inclusion_spans(index, size)
    if not 0 <= index < size or len(proof) != len(spans):
        return False
    digest = leaf_hash(data)
    for (start, _), sibling in zip(spans, proof, strict=True):
        digest = node_hash(sibling, digest) if start < index else node_hash(digest, sibling)
    return digest == root
