"""Makes what the event store holds into notices. What is damaged tells nothing, and stops nothing.

It is reported by the projection, which sets its match aside.
"""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache

from kifu._domain.entry import BrokenHistory, DecodedEntry, decode
from kifu._domain.notice_types import ENTRY_APPENDED
from kifu._domain.notices import notices_of, voiding_notice
from kifu._eventstore import EventStore, LogEntry, Partition
from kifu._ledger.batches import DamagedLedger, decode_batch
from kifu._ledger.leaves import BadLeaf
from kifu.v1.notices_pb2 import Notice

_MOST_MATCHES = 200_000
_LOADS_AT_ONCE = 16


class EntryNotices(NamedTuple):
    time_ms: int
    notices: list[Notice]


class VoidingNotice(NamedTuple):
    partition: Partition
    log_position: int
    """Whoever has been told of the partition up to here has heard of the match's ending."""
    notice: Notice


class _Terms(NamedTuple):
    """What an entry's notice needs of its match's first entry."""

    private: bool
    rematch_of: str


# A match whose first entry can't be read may be private.
_UNKNOWN = _Terms(private=True, rematch_of="")


class NoticeReader:
    """Each method raises `StoreUnavailable`."""

    def __init__(self, store: EventStore) -> None:
        self.store = store
        self._terms: LRUCache[str, _Terms] = LRUCache(_MOST_MATCHES)

    async def of_entries(
        self, page: Sequence[LogEntry], types: Collection[str]
    ) -> list[EntryNotices]:
        """One item for each entry of the page."""
        entries = list(map(_decoded, page))
        told = [
            EntryNotices(entry.body.time_ms, notices_of(entry, types))
            if entry
            else EntryNotices(0, [])
            for entry in entries
        ]
        if ENTRY_APPENDED in types:
            terms = await self._terms_of([entry for entry in entries if entry])
            for data in (n.data for one in told for n in one.notices if n.type == ENTRY_APPENDED):
                data.private, data.rematch_of = terms[data.match_id]
        return told

    async def _terms_of(self, entries: Sequence[DecodedEntry]) -> dict[str, _Terms]:
        """A match that began before this process read it is loaded once."""
        match_ids = {entry.body.match_id for entry in entries}
        terms = {one: self._terms[one] for one in match_ids if one in self._terms}
        terms |= {one.body.match_id: _terms_in(one) for one in entries if one.body.version == 1}
        missing = list(match_ids - terms.keys())
        for start in range(0, len(missing), _LOADS_AT_ONCE):
            some = missing[start : start + _LOADS_AT_ONCE]
            terms.update(zip(some, await asyncio.gather(*map(self._load_terms, some)), strict=True))
        self._terms.update(terms)
        return terms

    async def _load_terms(self, match_id: str) -> _Terms:
        stored = await self.store.load(match_id)
        first = _decoded(stored[0]) if stored else None
        self._terms[match_id] = terms = _terms_in(first) if first else _UNKNOWN
        return terms

    async def of_batch(self, stored: LogEntry) -> VoidingNotice | None:
        """The voiding in one batch of a ledger, if it holds one."""
        try:
            if (leaf := decode_batch(stored).voiding) is None:
                return None
        except (DamagedLedger, BadLeaf):
            return None
        entries = await self.store.load(leaf.match_id)
        last = _decoded(entries[-1]) if entries else None
        partition = await self.store.partition_of(leaf.match_id)
        position = entries[-1].position if entries else 0
        return VoidingNotice(partition, position, voiding_notice(leaf, last))


def _decoded(stored: LogEntry) -> DecodedEntry | None:
    with suppress(BrokenHistory):
        return decode(stored.data, stored.match_id)
    return None


def _terms_in(first: DecodedEntry) -> _Terms:
    header = first.body.header
    return _Terms(header.private, header.rematch_of) if first.body.HasField("header") else _UNKNOWN
