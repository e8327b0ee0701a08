"""Decides a voiding: it comes after the match's ending, and happens once."""

from kifu._errors import Code, Refusal
from kifu._eventstore import EventStore
from kifu._ledger.batches import Batch, leaves_in, read_batches
from kifu._ledger.leaves import ENDED, VOIDED, decode_leaf, kind_of, shown_voiding
from kifu._runtime.steady_clock import steady_ms
from kifu.v1.ledger_pb2 import LedgerLeaf, Voiding
from kifu.v1.sequencer_service_pb2 import VoidOrder

_MOST_BATCHES_BEHIND = 1000


class KnownLeaves:
    """One match's leaves: those that the read models had, and any in the batches since."""

    def __init__(self, order: VoidOrder) -> None:
        self._order = order
        self._position = order.known.position
        self._leaves = {one.kind: (one.index, decode_leaf(one.data)) for one in order.known.leaves}

    async def catch_up(self, store: EventStore, head: Batch) -> bool:
        """False if the read models were too far behind that head, or are past it."""
        if not 0 <= head.position - self._position <= _MOST_BATCHES_BEHIND:
            return False
        async for batch in read_batches(store, head.checkpoint.game, self._position, head.position):
            for index, leaf in leaves_in(batch):
                if leaf.match_id == self._order.request.match_id:
                    self._leaves.setdefault(kind_of(leaf), (index, leaf))
        self._position = head.position
        return True

    def earlier_answer(self) -> Voiding | None:
        """The answer that a repeat of this command gets. Refuses if another command came first."""
        if VOIDED not in self._leaves:
            return None
        index, leaf = self._leaves[VOIDED]
        order = self._order
        if (leaf.voided.actor, leaf.voided.command_id) != (order.actor, order.request.command_id):
            message = "The match has been voided already."
            raise Refusal(Code.FAILED_PRECONDITION, "already_voided", message)
        return shown_voiding(index, leaf)

    def new_voiding(self) -> LedgerLeaf | None:
        """None until the ending has its leaf."""
        if ENDED not in self._leaves:
            return None
        (_, ending), request = self._leaves[ENDED], self._order.request
        return LedgerLeaf(
            match_id=ending.match_id,
            version=ending.version,
            hash=ending.hash,
            time_ms=max(steady_ms(), ending.time_ms),
            voided=LedgerLeaf.Voided(
                actor=self._order.actor, command_id=request.command_id, note=request.note
            ),
        )
