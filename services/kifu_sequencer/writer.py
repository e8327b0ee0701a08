"""Keeps one game's ledger up with its log, whatever other copies do, and appends its voidings."""

import asyncio
import heapq
from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from functools import partial

import structlog
from prometheus_client import Counter, Gauge

from kifu._errors import SetupError, unavailable
from kifu._eventstore import (
    ArchiveUnavailable,
    Conflict,
    EventStore,
    LogEntry,
    Partition,
    StoreUnavailable,
)
from kifu._eventstore.follow import HistoryLost, Progress, follow_all
from kifu._eventstore.reading import check_still_holds, fingerprint
from kifu._keyring import KeyFile
from kifu._ledger.appending import append_batch, next_batch, open_ledger
from kifu._ledger.batches import Batch, latest_batch
from kifu._ledger.leaves import shown_voiding
from kifu._ledger.signing import Signers, ledger_signers
from kifu._runtime.retry import attempts, pause_before
from kifu._units import KIB
from kifu.v1.ledger_pb2 import LedgerBatch, LedgerLeaf, Voiding
from kifu.v1.sequencer_service_pb2 import VoidOrder
from kifu_sequencer import voiding
from kifu_sequencer.finding import LeafFinder

_LAG = Gauge(
    "kifu_ledger_lag_entries", "Entries that the sequencer has yet to read.", ["game", "partition"]
)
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

Places = dict[Partition, LedgerBatch.Reached]

logger = structlog.get_logger()


class LedgerWriter:
    def __init__(self, store: EventStore, keys: KeyFile, partitions: Sequence[Partition]) -> None:
        self._store = store
        self._keys = keys
        self._game = game = partitions[0].game
        self._finder = LeafFinder(store)
        self._head: Batch | None = None
        self._appending = asyncio.Lock()
        self._trouble = ""
        self._waits_for_archive = False
        self._failures = 0
        self._read = {partition: Progress() for partition in partitions}
        self._sequenced = dict.fromkeys(partitions, 0)
        self._first_ends: dict[Partition, int] = {}
        for partition in partitions:
            _LAG.labels(game, partition.number).set_function(partial(self._lag, partition))
        _SIZE.labels(game).set_function(lambda: self._head.body.size if self._head else 0)
        _STALLED.labels(game).set_function(lambda: bool(self._trouble))

    @property
    def catching_up(self) -> bool:
        """With what the log held at the start."""
        behind = any(self._sequenced[one] < end for one, end in self._first_ends.items())
        return not self._trouble and (self._head is None or behind)

    def unready(self) -> str:
        behind = f"The ledger of {self._game} is catching up with the log."
        return behind if self.catching_up else "" if self._waits_for_archive else self._trouble

    def _lag(self, partition: Partition) -> int:
        return max(0, self._read[partition].latest - self._sequenced[partition])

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
        for partition, progress in self._read.items():
            progress.end = await self._store.last_position(partition)
            self._first_ends.setdefault(partition, progress.end)
        reached = await self._open()
        for partition, progress in self._read.items():
            self._sequenced[partition] = reached[partition].position
            # The last entry is read again, so that following notices if the log loses it.
            progress.position = max(0, reached[partition].position - 1)
        if not any(map(self._lag, self._read)):
            self._recovered()
        rounds = follow_all(self._store, self._read, limit=_PAGE, gather_seconds=_GATHER_SECONDS)
        async with aclosing(rounds):
            async for read in rounds:
                pages = {
                    one: page[1:] if page[0].position == self._sequenced[one] else page
                    for one, page in read.items()
                }
                await self._sequence(pages, reached)
                self._sequenced |= {one: page[-1].position for one, page in read.items()}
                self._recovered()

    async def _open(self) -> Places:
        store, game = self._store, self._game
        async with self._appending:
            had, head = self._head, await open_ledger(store, game, self._signers())
            if had and had.position >= head.position and had != head:
                raise HistoryLost(
                    f"The ledger of {game} has lost or changed batch {had.position}. If a backup"
                    " was restored, start the sequencer again."
                )
            reached = self._places_in(head)
            for partition, place in reached.items():
                try:
                    await check_still_holds(store, partition, place.position, place.fingerprint)
                except HistoryLost:
                    raise HistoryLost(
                        f"The log of {partition} has lost or changed position {place.position},"
                        " which its ledger has reached. Run `kifu audit`, and restore both from"
                        " one backup."
                    ) from None
            self._head = head
        return reached

    def _places_in(self, head: Batch) -> Places:
        if not any(place.position for place in head.reached):
            return {one: LedgerBatch.Reached(partition=one.number) for one in self._read}
        if len(head.reached) != len(self._read):
            raise HistoryLost(
                f"The ledger of {self._game} is of a log with {len(head.reached)} partitions, not"
                f" {len(self._read)}. Restore both from one backup."
            )
        return dict(zip(self._read, head.reached, strict=True))

    async def _sequence(
        self, pages: Mapping[Partition, Sequence[LogEntry]], reached: Places
    ) -> None:
        """Append the pages' leaves by time, in as few batches as will hold them."""
        found = [
            [(leaf, partition, stored) for stored, leaf in await self._finder.leaves_of(page)]
            for partition, page in sorted(pages.items())
        ]
        leaves: list[bytes] = []
        lasts: dict[Partition, LogEntry] = {}
        room = _BATCH_BYTES
        for leaf, partition, stored in heapq.merge(*found, key=lambda one: _time_of(one[0])):
            leaves.append(leaf)
            lasts[partition] = stored
            if (room := room - len(leaf)) <= 0:
                await self._append(leaves, _moved(reached, lasts))
                leaves, room = [], _BATCH_BYTES
        _moved(reached, {partition: page[-1] for partition, page in pages.items() if page})
        saved = sum(place.position for place in self._head.reached) if self._head else 0
        if leaves or sum(place.position for place in reached.values()) - saved >= _MOST_UNSAVED:
            await self._append(leaves, reached)

    async def _append(self, leaves: Sequence[bytes], reached: Places) -> None:
        async with self._appending:
            batch = next_batch(self._head, leaves, reached.values(), self._signers())
            await self._store_batch(batch)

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
        self._trouble, self._waits_for_archive = trouble, isinstance(error, ArchiveUnavailable)
        self._failures += 1

    def _recovered(self) -> None:
        if self._trouble:
            logger.info("ledger_resumed", game=self._game)
        self._trouble, self._failures = "", 0


def _time_of(leaf: bytes) -> int:
    return LedgerLeaf.FromString(leaf).time_ms


def _moved(places: Places, lasts: Mapping[Partition, LogEntry]) -> Places:
    for partition, last in lasts.items():
        places[partition] = LedgerBatch.Reached(
            partition=partition.number, position=last.position, fingerprint=fingerprint(last)
        )
    return places
