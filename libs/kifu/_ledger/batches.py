"""A game's ledger as the event store keeps it: a log of batches, each with the tree's new head.

Every `store` here is the event store itself, and needs no more than a reader's login.
"""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._eventstore.follow import HistoryLost
from kifu._eventstore.reading import stretch
from kifu._ledger.checkpoints import BadCheckpoint, Checkpoint, parse
from kifu._ledger.leaves import VOIDED, BadLeaf, decode_leaf, kind_of
from kifu._ledger.tree import Frontier
from kifu.v1.ledger_pb2 import LedgerBatch, LedgerLeaf


class DamagedLedger(HistoryLost):
    def __init__(self, game: str, position: int, why: str) -> None:
        super().__init__(
            f"The ledger of {game} is damaged at batch {position}: {why}. Restore it from a backup."
        )


class Batch(NamedTuple):
    position: int
    """1, 2, 3, ... among the game's batches."""
    body: LedgerBatch
    checkpoint: Checkpoint
    """What `body.note` says. Its signature has not been checked."""

    @property
    def first_index(self) -> int:
        return self.body.size - len(self.body.leaves)

    @property
    def reached(self) -> Sequence[LedgerBatch.Reached]:
        """The ledger has a leaf for every creation and ending up to these places in the log.

        There is one for each partition, in order. A ledger's first batch has just one, at 0.
        """
        return self.body.reached

    @property
    def frontier(self) -> Frontier:
        return Frontier(self.body.size, self.body.frontier)

    @property
    def voiding(self) -> LedgerLeaf | None:
        leaf = decode_leaf(self.body.leaves[0]) if len(self.body.leaves) == 1 else None
        return leaf if leaf is not None and kind_of(leaf) == VOIDED else None


def ledger_id(game: str) -> str:
    """What stands for a match's id in `store.ledgers`, so that each append names the one before."""
    return f"{game}-{'0' * 32}"


def decode_batch(stored: LogEntry) -> Batch:
    """Raises `DamagedLedger` unless its head agrees with itself. `extend` checks the leaves."""
    game = stored.match_id.rpartition("-")[0]
    try:
        body = LedgerBatch.FromString(stored.data)
        batch = Batch(stored.position, body, parse(body.note))
    except DecodeError:
        raise DamagedLedger(game, stored.position, "its bytes are not a batch") from None
    except BadCheckpoint as error:
        why = f"its checkpoint can't be read, as {error}"
        raise DamagedLedger(game, stored.position, why) from None
    whole = len(body.frontier) == body.size.bit_count() and batch.first_index >= 0
    head = batch.checkpoint
    if not whole or (head.game, head.size, head.root) != (game, body.size, batch.frontier.root):
        raise DamagedLedger(game, stored.position, "its checkpoint is not that of its tree")
    return batch


def extend(tree: Frontier, batch: Batch) -> list[tuple[int, bytes]]:
    """Add a batch's leaves, and give the new nodes. Raises unless that gives its checkpoint."""
    nodes = [node for data in batch.body.leaves for node in tree.append(data)]
    check_root(tree, batch)
    return nodes


def check_root(tree: Frontier, batch: Batch) -> None:
    if (tree.size, tree.root) != batch.checkpoint[1:]:
        why = "the leaves up to there do not give its checkpoint"
        raise DamagedLedger(batch.checkpoint.game, batch.position, why)


def leaves_in(batch: Batch) -> list[tuple[int, LedgerLeaf]]:
    """Each with its index. Raises `DamagedLedger`."""
    try:
        return list(enumerate(map(decode_leaf, batch.body.leaves), batch.first_index))
    except BadLeaf as error:
        why = f"a leaf can't be read, as {error}"
        raise DamagedLedger(batch.checkpoint.game, batch.position, why) from None


async def latest_batch(store: EventStore, game: str) -> Batch | None:
    """The ledger's head, or None if the sequencer has not begun it."""
    if not (end := await store.ledgers.last_position(Partition(game))):
        return None
    return [batch async for batch in read_batches(store, game, end - 1, end)][-1]


async def read_batches(
    store: EventStore, game: str, after: int = 0, until: int | None = None
) -> AsyncIterator[Batch]:
    """Those past one position and up to another: by default, the last that there is now."""
    if until is None:
        until = await store.ledgers.last_position(Partition(game))
    async for page in stretch(store.ledgers, Partition(game), after, until):
        for stored in page:
            yield decode_batch(stored)
