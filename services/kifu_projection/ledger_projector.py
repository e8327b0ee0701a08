"""Folds batches of a game's ledger into one generation: its tree, results and ratings."""

from collections.abc import Sequence
from itertools import groupby

from sqlalchemy import Connection

from kifu._eventstore import LogEntry
from kifu._ledger.batches import decode_batch, extend, leaves_in
from kifu._ledger.leaves import CREATED, ENDED, VOIDED, kind_of
from kifu._sql import Database
from kifu.v1.ledger_pb2 import LedgerLeaf
from kifu_projection import generations, ledger_store, standing_store
from kifu_projection.generations import Checkpoint
from kifu_projection.projector import SetAside
from kifu_projection.standing_store import Counted
from kifu_projection.storage import write_rows
from kifu_projection.tables import leaves, nodes, storable


class LedgerProjector:
    def __init__(self, database: Database, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._database = database

    async def apply(self, batch: Sequence[LogEntry]) -> list[SetAside]:
        """As `Projector.apply`. A leaf can't be set aside, so damage raises `DamagedLedger`."""
        old = self.checkpoint
        new, generation = old.past(batch), old.generation
        batches = [decode_batch(stored) for stored in batch]
        found = [
            (index, leaf, data)
            for one in batches
            for (index, leaf), data in zip(leaves_in(one), one.body.leaves, strict=True)
        ]

        def write(connection: Connection) -> None:
            generations.advance(connection, old, new)
            tree = ledger_store.frontier(connection, generation)
            grown = [(generation, *node) for one in batches for node in extend(tree, one)]
            write_rows(connection, nodes, grown, changing_from="hash")
            _fold(connection, generation, found)

        await self._database.write(write)
        self.checkpoint = new
        return []


def _fold(
    connection: Connection, generation: int, found: list[tuple[int, LedgerLeaf, bytes]]
) -> None:
    """Only a match's first leaf of each kind has any effect."""
    ids = {storable(leaf.match_id) for _, leaf, _ in found}
    known = ledger_store.leaves_of(connection, generation, ids)
    rows = []
    counted: list[Counted] = []
    for index, leaf, data in found:
        match_id, kind = storable(leaf.match_id), kind_of(leaf)
        own = known[match_id]
        if kind in own or (kind == VOIDED and ENDED not in own):
            continue
        own[kind] = index, leaf
        rows.append((generation, match_id, kind, index, data))
        if kind != CREATED and CREATED in own:
            counted.append(Counted(index, leaf, own[CREATED][1].created, *own[ENDED]))
    write_rows(connection, leaves, rows, changing_from="leaf")
    standing_store.add_results(connection, generation, counted)
    # A voiding reads what its ending stored, which may be in this very batch.
    for _, run in groupby(counted, lambda one: one.voids):
        standing_store.rate(connection, generation, [one for one in run if one.ended.counts])
