"""Finds the creations and endings among a game's entries, and makes their leaves."""

from collections.abc import Sequence

import structlog
from cachetools import LRUCache
from google.protobuf.message import DecodeError

from kifu._domain.entry import BrokenHistory, decode
from kifu._eventstore import EventStore, LogEntry
from kifu._ledger.entry_leaves import FirstEntryNeeded, creation_leaf, ending_leaf
from kifu.v1.entry_pb2 import EntryBody, StoredEntry
from kifu.v1.ledger_pb2 import LedgerLeaf

_FIRST_ENTRIES_BYTES = 32 * 1024 * 1024

logger = structlog.get_logger()


class LeafFinder:
    def __init__(self, store: EventStore) -> None:
        self._store = store
        # Of running matches of lifecycle 1. It spares a load for each when old data is sequenced.
        self._firsts: LRUCache[str, bytes] = LRUCache(_FIRST_ENTRIES_BYTES, len)

    async def leaves_of(self, page: Sequence[LogEntry]) -> list[tuple[LogEntry, bytes]]:
        """Each leaf with its entry. A damaged entry has none, and holds up no other match."""
        found, firsts = [], []
        for stored in page:
            try:
                envelope = StoredEntry.FromString(stored.data)
                if envelope.signature:
                    found.append((stored, (await self._ending(stored)).SerializeToString()))
                elif EntryBody.FromString(envelope.body).version == 1:
                    found.append((stored, self._creation(stored).SerializeToString()))
                    firsts.append(stored)
            except (BrokenHistory, DecodeError) as error:
                why = error.why if isinstance(error, BrokenHistory) else str(error)
                logger.error(
                    "entry_passed_over", match_id=stored.match_id, position=stored.position, why=why
                )
        late = await self._store.second_starts(firsts)
        return [one for one in found if one[0] not in late] if late else found

    def _creation(self, stored: LogEntry) -> LedgerLeaf:
        first = decode(stored.data, stored.match_id)
        if first.body.header.lifecycle_version == 1:
            self._firsts[stored.match_id] = stored.data
        return creation_leaf(first)

    async def _ending(self, stored: LogEntry) -> LedgerLeaf:
        match_id = stored.match_id
        last = decode(stored.data, match_id)
        try:
            return ending_leaf(last)
        except FirstEntryNeeded:
            first = self._firsts.pop(match_id, None) or (await self._store.load(match_id))[0].data
            return ending_leaf(last, decode(first, match_id).body)
