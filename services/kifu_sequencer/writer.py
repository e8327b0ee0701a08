"""Keeps one game's ledger up with its log, whatever other copies do, and appends its voidings."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import aclosing, suppress

import structlog
from prometheus_client import Counter, Gauge

from kifu._errors import SetupError, unavailable
from kifu._eventstore import Conflict, EventStore, LogEntry, Partition, StoreUnavailable
from kifu._eventstore.follow import HistoryLost, follow
from kifu._eventstore.reading import check_still_holds, fingerprint
from kifu._keyring import KeyFile
from kifu._ledger.appending import append_batch, next_batch, open_ledger
from kifu._ledger.batches import Batch, latest_batch
from kifu._ledger.leaves import shown_voiding
from kifu._ledger.signing import Signers, ledger_signers
from kifu._runtime.retry import attempts, pause_before
from kifu._units import KIB
from kifu.v1.ledger_pb2 import LedgerBatch, Voiding
from kifu.v1.sequencer_service_pb2 import VoidOrder
from kifu_sequencer import voiding
from kifu_sequencer.finding import LeafFinder

_LAG = Gauge("kifu_ledger_lag_entries", "Entries that the sequencer has yet to read.", ["game"])
_SIZE = Gauge("kifu_ledger_size", "The ledger's leaves.", ["game"])
_STALLED = Gauge("kifu_ledger_stalled", "Whether this copy fails to keep the ledger.", ["game"])
_LEAVES = Counter("kifu_ledger_leaves", "Leaves appended by this copy.", ["game"])

_PAGE = 4000
_GATHER_SECONDS = 0.15
_BATCH_BYTES = 256 * KIB
# After this many entries with no leaf, an empty batch saves the place for the next start.
_MOST_UNSAVED = 50_000
_STAND_BACK_SECONDS = 0.5
_VOID_SECONDS = 5

logger = structlog.get_logger()


class LedgerWriter:
    def __init__(self, store: EventStore, keys: KeyFile, game: str) -> None:
        self._store = store
        self._keys = keys
        self._game = game
        self._finder = LeafFinder(store)
        self._head: Batch | None = None
        self._appending = asyncio.Lock()
        self._trouble = ""
        self._failures = 0
        self._position = self._end = 0
        self._first_end = math.inf
        _LAG.labels(game).set_function(lambda: max(0, self._end - self._position))
        _SIZE.labels(game).set_function(lambda: self._head.body.size if self._head else 0)
        _STALLED.labels(game).set_function(lambda: bool(self._trouble))

    @property
    def catching_up(self) -> bool:
        """With what the log held at the start."""
        return not self._trouble and (self._head is None or self._position < self._first_end)

    def unready(self) -> str:
        behind = f"The ledger of {self._game} is catching up with the log."
        return behind if self.catching_up else self._trouble

    def note_end(self, end: int) -> None:
        self._end = end
        self._first_end = min(self._first_end, end)

    async def run(self) -> None:
        while True:
            try:
                await self._follow()
            except Conflict:
                await asyncio.sleep(_STAND_BACK_SECONDS)
            except Exception as error:
                self._failed(error)
                await asyncio.sleep(pause_before(self._failures))

    async def _follow(self) -> None:
        head = await self._open()
        self._position = saved = head.reached.position
        if saved == self._end:
            self._recovered()
        # The last entry is read again, so that `follow` notices if the log loses it.
        after = max(0, saved - 1)
        pages = follow(
            self._store, Partition(self._game), after, limit=_PAGE, gather_seconds=_GATHER_SECONDS
        )
        async with aclosing(pages):
            async for entries in pages:
                if page := entries[1:] if entries[0].position == saved else entries:
                    await self._sequence(page)
                    self._position = page[-1].position
                self._recovered()

    async def _open(self) -> Batch:
        store, game = self._store, self._game
        async with self._appending:
            had, head = self._head, await open_ledger(store, game, self._signers())
            if had and had.position >= head.position and had != head:
                raise HistoryLost(
                    f"The ledger of {game} has lost or changed batch {had.position}. If a backup"
                    " was restored, start the sequencer again."
                )
            try:
                reached = head.reached
                await check_still_holds(
                    store, Partition(game), reached.position, reached.fingerprint
                )
            except HistoryLost:
                raise HistoryLost(
                    f"The log of {game} has lost or changed position {reached.position}, which its"
                    " ledger has reached. Run `kifu audit`, and restore both from one backup."
                ) from None
            self._head = head
        return head

    async def _sequence(self, page: Sequence[LogEntry]) -> None:
        """Append a page's leaves, in as few batches as will hold them."""
        found = await self._finder.leaves_of(page)
        leaves: list[bytes] = []
        room = _BATCH_BYTES
        for stored, leaf in found:
            leaves.append(leaf)
            if (room := room - len(leaf)) <= 0:
                await self._append(leaves, stored)
                leaves, room = [], _BATCH_BYTES
        saved = self._head.reached.position if self._head else 0
        if leaves or page[-1].position - saved >= _MOST_UNSAVED:
            await self._append(leaves, page[-1])

    async def _append(self, leaves: Sequence[bytes], last: LogEntry) -> None:
        reached = LedgerBatch.Reached(position=last.position, fingerprint=fingerprint(last))
        async with self._appending:
            await self._store_batch(next_batch(self._head, leaves, reached, self._signers()))

    async def _store_batch(self, batch: Batch) -> None:
        await append_batch(self._store, batch)
        _LEAVES.labels(self._game).inc(len(batch.body.leaves))
        # Past another copy's batch, the follower's place is stale: let its next append conflict.
        if self._head and self._head.position == batch.position - 1:
            self._head = batch

    async def void(self, order: VoidOrder) -> Voiding:
        """Waits for the match's ending to be in the ledger. Raises `Refusal`."""
        known = voiding.KnownLeaves(order)
        with suppress(StoreUnavailable, HistoryLost):
            async for _ in attempts(_VOID_SECONDS, longest=0.2):
                with suppress(Conflict):
                    if done := await self._try_voiding(known):
                        return done
        raise unavailable("The ledger can't take the voiding just now.")

    async def _try_voiding(self, known: voiding.KnownLeaves) -> Voiding | None:
        async with self._appending:
            head = await latest_batch(self._store, self._game)
            if not head or self._trouble or not await known.catch_up(self._store, head):
                return None
            if done := known.earlier_answer():
                return done
            if (leaf := known.new_voiding()) is None:
                return None
            data = leaf.SerializeToString()
            await self._store_batch(next_batch(head, [data], head.reached, self._signers()))
            return shown_voiding(head.body.size, leaf)

    def _signers(self) -> Signers:
        return ledger_signers(self._keys.ring, self._game)

    def _failed(self, error: Exception) -> None:
        foreseen = isinstance(error, StoreUnavailable | SetupError)
        trouble = str(error) if foreseen else f"The sequencer of {self._game} failed. See its log."
        if trouble != self._trouble:
            logger.error("ledger_stalled", game=self._game, cause=trouble, exc_info=not foreseen)
        self._trouble = trouble
        self._failures += 1

    def _recovered(self) -> None:
        if self._trouble:
            logger.info("ledger_resumed", game=self._game)
        self._trouble, self._failures = "", 0
