"""Adds batches to a game's ledger. The `store` needs the sequencer's login."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from kifu._eventstore import Conflict, EventStore
from kifu._eventstore.follow import HistoryLost
from kifu._ledger.batches import Batch, latest_batch, ledger_id
from kifu._ledger.checkpoints import Checkpoint, sign, verifier_key
from kifu._ledger.signing import Signers
from kifu._ledger.tree import Frontier
from kifu.v1.ledger_pb2 import LedgerBatch

_REGISTER = "ledgers"


def next_batch(
    head: Batch | None,
    leaves: Sequence[bytes],
    reached: Iterable[LedgerBatch.Reached],
    signers: Signers,
) -> Batch:
    """The signed batch that follows `head`, or with None a ledger's first."""
    tree = head.frontier if head else Frontier()
    for data in leaves:
        tree.append(data)
    checkpoint = Checkpoint(signers.origin, tree.size, tree.root)
    body = LedgerBatch(
        leaves=leaves,
        size=tree.size,
        frontier=tree.hashes,
        note=sign(checkpoint, signers.keys),
        keys=[verifier_key(signers.origin, key) for key in signers.keys],
        reached=reached,
    )
    return Batch(head.position + 1 if head else 1, body, checkpoint)


async def append_batch(store: EventStore, batch: Batch) -> None:
    """Raises `Conflict` unless the ledger ends just before it."""
    data = batch.body.SerializeToString()
    await store.ledgers.append(ledger_id(batch.checkpoint.game), data, batch.position - 1)


async def open_ledger(store: EventStore, game: str, signers: Signers) -> Batch:
    """A ledger's head. One is begun, with an empty batch, only for a game that never had one.

    Raises `HistoryLost`, and `Conflict` if another copy has just begun it.
    """
    # The register is read first and written last, so a ledger that is being begun is not lost.
    registered = await store.registers.load(_line_of(game))
    head = await latest_batch(store, game)
    if head is None and registered:
        raise HistoryLost(
            f"The ledger of {game} is gone, and is never made again. Restore it from a backup."
        )
    if head and head.checkpoint.origin != signers.origin:
        raise HistoryLost(
            f"The ledger of {game} is {head.checkpoint.origin}, but this key ring signs"
            f" {signers.origin}. Check that the key file is this deployment's."
        )
    await store.ledgers.prepare(game)
    if head is None:
        # With the ring's first key alone, it is the very batch that a backup would bring.
        head = next_batch(
            None, [], [LedgerBatch.Reached()], signers._replace(keys=signers.keys[:1])
        )
        await append_batch(store, head)
    if not registered:
        await store.registers.prepare(_REGISTER)
        with suppress(Conflict):
            await store.registers.append(_line_of(game), game.encode(), 0)
    return head


def _line_of(game: str) -> str:
    return f"{_REGISTER}-{hashlib.sha256(game.encode()).hexdigest()[:32]}"
