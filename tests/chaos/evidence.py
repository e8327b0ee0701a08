"""What the stores hold once the faults are over."""

import asyncio
import hashlib
import json
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from kifu._audit.tally import GameKeys
from kifu._domain.entry import decode_body
from kifu._domain.notices import notices_of
from kifu._eventstore import Partition
from kifu._runtime.retry import attempts
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.table_pb2 import ROLE_BOT
from kifu_cli.auditing.whole_log import GameAudit, audit_log
from kifu_projection import generations
from kifu_projection.storage import open_database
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


@dataclass
class Evidence:
    matches: dict[str, list[Logged]]
    """Each match's entries, in the log's order."""
    digests: dict[str, list[str]]
    """Of each game's whole log, as read through each node."""
    audits: list[GameAudit]


async def gather(cluster, notes, notice_types, seconds):
    """Waits for webhooks and read models, as long as they get anywhere within `seconds`."""
    matches, digests, ends = defaultdict(list), defaultdict(list), {}
    async with await cluster.nats.open_event_store() as log:
        for game in cluster.games:
            ends[game] = await log.last_position(Partition(game))
            for stored in await _read(log, game, ends[game]):
                matches[stored.match_id].append(_logged(stored.data, notice_types))
        for url in cluster.nats.urls:
            # A node that has a copy of a stream answers its own clients' reads from that.
            async with await Nats([url], cluster.ring).open_event_store() as near:
                for game, end in ends.items():
                    digests[game].append(_digest(await _read(near, game, end)))
        due = {notice for entries in matches.values() for one in entries for notice in one.notices}
        await _run_down(lambda: len(due - {notice for notice, _ in notes.webhooks}), seconds)
        with closing(open_database(cluster.database_url)) as database:
            await _run_down(lambda: _unfolded(database, ends), seconds)

        def keys_of(game):
            return GameKeys.of(game, cluster.ring.part_for(game))

        audits = await audit_log(log, keys_of, cluster.database_url)
    return Evidence(dict(matches), dict(digests), audits)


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


async def _read(log, game, end):
    entries = []
    async for _ in attempts(30):
        while page := await log.read(Partition(game), entries[-1].position if entries else 0, 2000):
            entries += page
        if len(entries) >= end:
            break
    return [entry for entry in entries if entry.position <= end]


def _digest(entries):
    digest = hashlib.sha256()
    for match_id, position, data in entries:
        digest.update(f"{match_id} {position} {len(data)} ".encode() + data)
    return digest.hexdigest()


def _unfolded(database, ends):
    with database.transaction(writes=False) as connection:
        reached = {
            str(p): at.position for p, at in generations.live_checkpoints(connection).items()
        }
    return sum(max(0, end - reached.get(game, 0)) for game, end in ends.items())


async def _run_down(left, seconds):
    least, since = left(), time.monotonic()
    while least and time.monotonic() - since < seconds:
        await asyncio.sleep(0.25)
        if (now := left()) < least:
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
