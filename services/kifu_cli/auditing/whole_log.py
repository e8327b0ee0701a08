"""Audits a whole log: this process reads and folds it, while workers verify its matches."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Executor
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field

from kifu._audit.sweep import Gathered, Sweep
from kifu._audit.tally import GameKeys, Tally, tally_matches
from kifu._eventstore import EventStore, Partition
from kifu._sql import DatabaseUnavailable
from kifu_cli.auditing.cores import usable_cores, worker_pool
from kifu_cli.auditing.progress import OnProgress
from kifu_projection.comparison import Comparison, compare

# A smaller log is verified sooner than a worker starts.
_ENTRIES_FOR_WORKERS = 10_000
_BYTES_IN_A_BATCH = 256 * 1024
_BATCHES_FOR_EACH_WORKER = 6


@dataclass
class GameAudit:
    game: str
    end: int
    """The log's last position when the audit began."""
    entries: int = 0
    gaps: list[tuple[int, int]] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    read_models: Comparison | None = None
    not_compared: str = ""
    """Why the read models could not be read, if they could not."""

    @property
    def has_faults(self) -> bool:
        differs = self.read_models is not None and not self.read_models.equal
        return bool(self.gaps or self.tally.not_sound or differs)


async def audit_log(
    log: EventStore,
    keys_of: Callable[[str], GameKeys],
    projection_url: str | None,
    jobs: int | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> list[GameAudit]:
    """Without a `projection_url`, the read models are left out."""
    audits = {
        game: GameAudit(game, await log.last_position(Partition(game)))
        for game in await log.games()
    }
    # Keys are read after the ends, so that none is newer than they are.
    keys = {game: keys_of(game) for game in audits}
    if jobs is None:
        much = sum(audit.end for audit in audits.values()) >= _ENTRIES_FOR_WORKERS
        jobs = usable_cores() if much else 1

    def folded(game: str, position: int, end: int) -> None:
        on_progress(f"Folding {game}", position, end)

    async def no_comparisons() -> list[Comparison]:
        return []

    folding = asyncio.create_task(
        compare(projection_url, log, folded) if projection_url else no_comparisons()
    )
    try:
        with worker_pool(jobs) if jobs > 1 else nullcontext() as pool:
            for game, audit in audits.items():
                await _verify(log, audit, keys[game], pool, jobs, on_progress)
        for comparison in await folding:
            game = comparison.game
            audits.setdefault(game, GameAudit(game, 0)).read_models = comparison
    except DatabaseUnavailable as error:
        for audit in audits.values():
            audit.not_compared = str(error)
    finally:
        folding.cancel()
        await asyncio.gather(folding, return_exceptions=True)
    return list(audits.values())


async def _verify(
    log: EventStore,
    audit: GameAudit,
    keys: GameKeys,
    pool: Executor | None,
    jobs: int,
    on_progress: OnProgress,
) -> None:
    def read(position: int) -> None:
        on_progress(f"Verifying {audit.game}", position, audit.end)

    sweep = Sweep(log, audit.game, audit.end, on_page=read)
    waiting: deque[asyncio.Future[Tally]] = deque()
    try:
        async with aclosing(sweep.matches()) as matches:
            async for batch in _batches(matches):
                if pool is None:
                    audit.tally.merge(tally_matches(keys, batch))
                    continue
                waiting.append(asyncio.wrap_future(pool.submit(tally_matches, keys, batch)))
                if len(waiting) > _BATCHES_FOR_EACH_WORKER * jobs:
                    audit.tally.merge(await waiting.popleft())
        while waiting:
            audit.tally.merge(await waiting.popleft())
    finally:
        for future in waiting:
            if not future.cancel():
                future.exception()
    audit.entries, audit.gaps = sweep.entries, sweep.gaps


async def _batches(matches: AsyncIterator[Gathered]) -> AsyncIterator[Sequence[Gathered]]:
    batch, size = [], 0
    async for match in matches:
        batch.append(match)
        if (size := size + sum(map(len, match.stored))) >= _BYTES_IN_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
