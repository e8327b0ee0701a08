"""Audits a whole log: this process reads and folds it, while workers verify its matches."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import aclosing, closing, nullcontext
from dataclasses import dataclass, field
from functools import partial

from kifu._audit.chain import Chain
from kifu._audit.discrepancies import Discrepancies
from kifu._audit.ledger_check import LedgerCheck, LedgerState
from kifu._audit.patterns import PatternFinder, Patterns
from kifu._audit.receipts import CutShort, SignedHash, check_receipts
from kifu._audit.sweep import Gathered, Sweep
from kifu._audit.tally import GameKeys, Tally, tally_matches
from kifu._audit.times import Downtime, Timeline
from kifu._audit.verifying import unpack
from kifu._audit.witnesses import Sighting, sightings_of
from kifu._domain.entry import BrokenHistory, decode
from kifu._errors import SetupError
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._eventstore.archive.errors import SegmentLost
from kifu._ids import split_match_id
from kifu._partitions import partitions_of
from kifu._sql import DatabaseUnavailable
from kifu._time import now_ms
from kifu_cli.auditing.cores import usable_cores, worker_pool
from kifu_cli.auditing.progress import OnProgress
from kifu_projection.comparison import Comparison, compare

# A smaller log is verified sooner than a worker starts.
_ENTRIES_FOR_WORKERS = 10_000
_BYTES_IN_A_BATCH = 256 * 1024
_BATCHES_FOR_EACH_WORKER = 6
_MOST_GAMES = 1000


async def _no_downtime(game: str) -> None:
    return None


@dataclass(frozen=True)
class Evidence:
    """What the log is held against, from outside the event store."""

    downtime_of: Callable[[str], Awaitable[Downtime | None]] = _no_downtime
    """Gives None where the accounts are not at hand."""
    sightings: Sequence[Sighting] = ()
    receipts: Mapping[str, Sequence[SignedHash]] = field(default_factory=dict)
    """By match id."""


@dataclass
class GameAudit:
    game: str
    ends: dict[Partition, int] = field(default_factory=dict)
    """The last positions when the audit began."""
    ledger_end: int = 0
    entries: int = 0
    gaps: list[tuple[Partition, int, int]] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    discrepancies: Discrepancies = field(default_factory=Discrepancies)
    ledger: LedgerState | None = None
    second_starts: list[str] = field(default_factory=list)
    sightings: int = 0
    receipts: int = 0
    merged: int = 0
    """Entries whose order says nothing, since a restore merged them from several partitions."""
    has_downtime: bool = False
    patterns: Patterns = field(default_factory=Patterns)
    read_models: Comparison | None = None
    not_compared: str = ""
    """Why the read models could not be read, if they could not."""

    @property
    def end(self) -> int:
        return sum(self.ends.values())

    @property
    def has_faults(self) -> bool:
        differs = self.read_models is not None and not self.read_models.equal
        return bool(self.gaps or self.tally.not_sound or self.discrepancies.count or differs)


async def audit_log(
    store: EventStore,
    keys_of: Callable[[str], GameKeys],
    projection_url: str | None,
    jobs: int | None = None,
    on_progress: OnProgress = lambda *_: None,
    *,
    evidence: Evidence | None = None,
    player_ids: Sequence[str] = (),
) -> list[GameAudit]:
    """Without a `projection_url`, the read models are left out.

    `player_ids` are those whose luck is wanted, whatever it is.
    """
    evidence = evidence or Evidence()
    audits = await _begin(store, evidence)
    # Keys are read after the ends, so that none is newer than they are.
    keys = {game: keys_of(game) for game in audits}
    for game, audit in audits.items():
        await _check_receipts(store, audit, keys[game], evidence.receipts)
    if jobs is None:
        much = sum(audit.end for audit in audits.values()) >= _ENTRIES_FOR_WORKERS
        jobs = usable_cores() if much else 1

    def folded(game: str, position: int, end: int) -> None:
        on_progress(f"Folding {game}", position, end)

    async def no_comparisons() -> list[Comparison]:
        return []

    folding = asyncio.create_task(
        compare(projection_url, store, folded) if projection_url else no_comparisons()
    )
    try:
        with worker_pool(jobs) if jobs > 1 else nullcontext() as pool:
            auditor = _Auditor(store, evidence, player_ids, pool, jobs, on_progress)
            for game, audit in audits.items():
                await auditor.audit(audit, keys[game])
        for comparison in await folding:
            audit = audits.setdefault(comparison.game, GameAudit(comparison.game))
            audit.not_compared = comparison.cut_short
            audit.read_models = None if comparison.cut_short else comparison
    except DatabaseUnavailable as error:
        for audit in audits.values():
            audit.not_compared = str(error)
    finally:
        folding.cancel()
        await asyncio.gather(folding, return_exceptions=True)
    return list(audits.values())


async def _begin(store: EventStore, evidence: Evidence) -> dict[str, GameAudit]:
    """One for each game of which there is any trace, since its whole log may be gone."""
    register = await store.registers.read(Partition("ledgers"), 0, _MOST_GAMES)
    begun = {line.data.decode(errors="replace") for line in register}
    games = {*begun, *await store.ledgers.games(), *await store.games()}
    games |= {seen.checkpoint.game for seen in evidence.sightings}
    games |= {split_match_id(match_id)[0] for match_id in evidence.receipts}
    audits = {}
    for game in sorted(games):
        # The ledger's end first, so that the log has all that the ledger speaks of.
        ledger_end = await store.ledgers.last_position(Partition(game))
        partitions = partitions_of(game, await store.partition_count() or 1)
        ends = {partition: await store.last_position(partition) for partition in partitions}
        audits[game] = audit = GameAudit(game, ends, ledger_end)
        if game in begun and not ledger_end:
            audit.discrepancies.add("rollback", f"the ledger of {game} was begun, and is gone")
    return audits


async def _check_receipts(
    store: EventStore, audit: GameAudit, keys: GameKeys, given: Mapping[str, Sequence[SignedHash]]
) -> None:
    for match_id, receipts in given.items():
        if split_match_id(match_id)[0] != audit.game:
            continue
        if any(receipt.public_key not in keys.public.values() for receipt in receipts):
            raise SetupError(
                f"A receipt of {match_id} is signed by a key that is not this deployment's."
            )
        audit.receipts += len(receipts)
        if not (stored := [entry.data for entry in await store.load(match_id)]):
            why = f"a receipt shows that {match_id} was opened, but the log does not have it"
            audit.discrepancies.add("missing", why, match_id)
            continue
        bodies, signature, key_id, _ = unpack(stored)
        chain = Chain(bodies, signature, public_key := keys.public.get(key_id, b""), may_run=True)
        try:
            check_receipts(chain, public_key, receipts)
        except BrokenHistory as fault:
            why = f"{match_id} at version {fault.version}: {fault.why}"
            is_cut = isinstance(fault, CutShort)
            audit.discrepancies.add("cut_off" if is_cut else "rewritten", why, match_id)


@dataclass(frozen=True)
class _Auditor:
    """Reads each game's ledger, and then its log, once."""

    store: EventStore
    evidence: Evidence
    player_ids: Sequence[str]
    pool: Executor | None
    jobs: int
    on_progress: OnProgress

    async def audit(self, audit: GameAudit, keys: GameKeys) -> None:
        game, found = audit.game, audit.discrepancies
        downtime = await self.evidence.downtime_of(game)
        sightings = sightings_of(game, self.evidence.sightings)
        audit.has_downtime, audit.sightings = downtime is not None, len(sightings)
        with closing(LedgerCheck(game, found)) as ledger, closing(PatternFinder()) as patterns:

            def on_page(part: int, timeline: Timeline, page: list[LogEntry], position: int) -> None:
                for stored in page:
                    try:
                        entry = decode(stored.data, stored.match_id)
                    except BrokenHistory:
                        continue  # It is named when its match is verified.
                    if stored.position > ledger.merged.get(part, 0):
                        timeline.add(stored.match_id, entry.body.version, entry.body.time_ms)
                    ledger.add(part, stored, entry)
                self.on_progress(f"Verifying {game}", audit.entries + position, audit.end)

            def on_tally(tally: Tally) -> None:
                audit.tally.merge(tally)
                for sample in tally.samples:
                    patterns.add(sample)

            await ledger.read_ledger(self.store, audit.ledger_end, keys.ledger, sightings)
            whole = True
            for partition, end in audit.ends.items():
                timeline = Timeline(downtime or Downtime(), now_ms(), found)
                paged = partial(on_page, partition.number, timeline)
                sweep = Sweep(self.store, partition, end, on_page=paged)
                try:
                    await self._verify(sweep, keys, downtime, on_tally)
                except SegmentLost as error:
                    why = f"the archive's segment {error.name} {error.how}, so the rest of"
                    why += f" {partition} and the ledger were not checked"
                    found.add("lost_segment", why)
                    whole = False
                audit.second_starts += sweep.second_starts
                timeline.settle()
                audit.entries += sweep.entries
                audit.gaps += [(partition, *gap) for gap in sweep.gaps]
            # Else it would call every match in a lost segment missing.
            audit.ledger = ledger.finish(audit.ends) if whole else None
            audit.merged = sum(ledger.merged.values())
            audit.patterns = patterns.finish(self.player_ids, ledger.voided)

    async def _verify(
        self,
        sweep: Sweep,
        keys: GameKeys,
        downtime: Downtime | None,
        on_tally: Callable[[Tally], None],
    ) -> None:
        waiting: deque[asyncio.Future[Tally]] = deque()
        lost: list[SegmentLost] = []

        async def up_to_a_loss() -> AsyncGenerator[Gathered, None]:
            try:
                async with aclosing(sweep.matches()) as matches:
                    async for match in matches:
                        yield match
            except SegmentLost as error:
                lost.append(error)

        try:
            async with aclosing(up_to_a_loss()) as matches:
                async for batch in _batches(matches):
                    if self.pool is None:
                        on_tally(tally_matches(keys, batch, downtime))
                        continue
                    work = self.pool.submit(tally_matches, keys, batch, downtime)
                    waiting.append(asyncio.wrap_future(work))
                    if len(waiting) > _BATCHES_FOR_EACH_WORKER * self.jobs:
                        on_tally(await waiting.popleft())
            while waiting:
                on_tally(await waiting.popleft())
        finally:
            for future in waiting:
                if not future.cancel():
                    future.exception()
        if lost:
            raise lost[0]


async def _batches(matches: AsyncIterator[Gathered]) -> AsyncIterator[Sequence[Gathered]]:
    batch, size = [], 0
    async for match in matches:
        batch.append(match)
        if (size := size + sum(map(len, match.stored))) >= _BYTES_IN_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
