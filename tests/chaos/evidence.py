"""What the stores hold once the faults are over."""

import asyncio
import hashlib
import json
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from kifu._domain.entry import decode_body
from kifu._domain.notices import notices_of
from kifu._eventstore import ArchiveUnavailable
from kifu._eventstore.archive.store import Archive
from kifu._eventstore.archive.tiers import TieredEventStore
from kifu._ledger.batches import latest_batch
from kifu._runtime.retry import attempts
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.table_pb2 import ROLE_BOT
from kifu_projection import generations
from kifu_projection.storage import open_database
from tests.chaos.cluster import ARCHIVE_URL, copies
from tests.support.nats import Nats


class Logged(NamedTuple):
    version: int
    hash: str
    previous_hash: str
    command_id: str
    command: str
    by_bot: bool
    ends: bool
    notices: tuple[str, ...]


class Ran(NamedTuple):
    """One of the `kifu` commands."""

    code: int
    output: str


@dataclass
class Evidence:
    matches: dict[str, list[Logged]] = field(default_factory=lambda: defaultdict(list))
    """Each match's entries, in the log's order."""
    second_starts: int = 0
    """Creates that landed again after their match had been trimmed. Readers ignore them."""
    lost: list[str] = field(default_factory=list)
    """Why some of the archive could not be read."""
    digests: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Of each partition's hot entries, as read through each node."""
    left_hot: dict[str, int] = field(default_factory=dict)
    """By partition, once the archivers have done what they can."""
    witness: Ran | None = None
    audit: Ran | None = None


async def gather(cluster, notes, terms):
    """Waits for each follower, as long as it gets anywhere within `terms.stuck_seconds`."""
    evidence, seconds = Evidence(), terms.stuck_seconds
    with tempfile.TemporaryDirectory() as folder:
        # Its own catalogue, so that the segments alone must account for what was trimmed.
        archive = Archive(ARCHIVE_URL, f"sqlite:///{folder}/catalogue.db", 60)
        async with TieredEventStore(await cluster.nats.open_event_store(), archive) as log:
            ends = {one: await log.last_position(one) for one in await log.partitions()}
            archivers = [cluster.programs[name] for name in copies("archiver")]
            for archiver in archivers:
                archiver.freeze()
            try:
                await _compare_nodes(cluster, ends, evidence)
            finally:
                for archiver in archivers:
                    archiver.thaw()

            async def left_hot():
                for one, end in ends.items():
                    evidence.left_hot[str(one)] = end - (await log.hot.edge(one)).trimmed
                return sum(max(0, left - 1) for left in evidence.left_hot.values())

            await _run_down(left_hot, seconds)
            for partition, end in ends.items():
                await _read_matches(log, partition, end, terms.notices, evidence)
            await _wait_for_followers(cluster, log, ends, notes, evidence, seconds)
    evidence.witness = Ran(*await cluster.witness())
    audit = await cluster.operate("audit", "--json", "--witnessed", cluster.witnessed)
    evidence.audit = Ran(*audit)
    return evidence


async def _compare_nodes(cluster, ends, evidence):
    """A node that has a copy of a stream answers its own clients' reads from that."""
    logs = defaultdict(list)
    for url in cluster.nats.urls:
        async with await Nats([url], cluster.ring).open_event_store() as near:
            for partition, end in ends.items():
                logs[partition].append([entry async for entry in _read(near, partition, 0, end)])
    for partition, copies_of_it in logs.items():
        # A trim that was on its way may have reached only some of them.
        start = max((entries[0].position for entries in copies_of_it if entries), default=0)
        for entries in copies_of_it:
            kept = repr([entry for entry in entries if entry.position >= start])
            evidence.digests[str(partition)].append(hashlib.sha256(kept.encode()).hexdigest())


async def _read_matches(log, partition, end, notice_types, evidence):
    try:
        async for stored in _read(log, partition, 0, end):
            entries, entry = evidence.matches[stored.match_id], _logged(stored.data, notice_types)
            again = entries and (entry.version, entry.command_id) == (1, entries[0].command_id)
            if again and entries[-1].ends:
                evidence.second_starts += 1
            else:
                entries.append(entry)
    except ArchiveUnavailable as error:
        evidence.lost.append(str(error))


async def _wait_for_followers(cluster, log, ends, notes, evidence, seconds):
    logged = [entry for entries in evidence.matches.values() for entry in entries]
    due = {notice for entry in logged for notice in entry.notices}
    leaves = len(evidence.matches) + sum(entry.ends for entry in logged)

    async def unsent():
        return len(due - {notice for notice, _ in notes.webhooks})

    async def unsequenced():
        heads = [await latest_batch(log, game) for game in cluster.games]
        return max(0, leaves - sum(head.body.size for head in heads if head))

    async def unfolded():
        with database.transaction(writes=False) as connection:
            folded = sum(at.position for at in generations.live_checkpoints(connection).values())
        return max(0, sum(ends.values()) - folded)

    with closing(open_database(cluster.database_url)) as database:
        for left in (unsent, unsequenced, unfolded):
            await _run_down(left, seconds)


def _logged(data, notice_types):
    encoded = StoredEntry.FromString(data).body
    body = EntryBody.FromString(encoded)
    return Logged(
        body.version,
        hashlib.sha256(encoded).hexdigest(),
        body.previous_hash.hex(),
        body.command_id,
        body.command.WhichOneof("kind"),
        by_bot=body.actor.role == ROLE_BOT,
        ends=any(event.lifecycle.HasField("match_ended") for event in body.events),
        notices=tuple(
            one.id for one in notices_of(decode_body(encoded)) if one.type in notice_types
        ),
    )


async def _read(log, partition, after, end):
    async for _ in attempts(30):
        while after < end and (page := await log.read(partition, after, min(2000, end - after))):
            after = page[-1].position
            for entry in page:
                yield entry
        if after >= end:
            return


async def _run_down(left, seconds):
    least, since = await left(), time.monotonic()
    while least and time.monotonic() - since < seconds:
        await asyncio.sleep(0.25)
        if (now := await left()) < least:
            least, since = now, time.monotonic()


def logged_errors(cluster):
    """How often the services logged each kind of error."""
    errors = Counter()
    for program in cluster.programs.values():
        for line in program.output.read_text(errors="replace").splitlines():
            if line.startswith("{") and '"error"' in line:
                fields = json.loads(line)
                if fields.get("level") == "error":
                    errors[f"{program.name}: {fields['event'][:80]}"] += 1
    return errors
