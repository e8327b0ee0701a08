"""What can be asked about one match."""

import asyncio
from functools import partial

from kifu._accounts import admin_log
from kifu._errors import Refusal
from kifu._paging import read_token
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import EntryPage, Match, Receipt
from kifu.v1.record_pb2 import Record, Verification
from kifu_gateway import checks
from kifu_gateway.identity import Identity
from kifu_gateway.live.hub import Hub
from kifu_gateway.live.watcher import Sink
from kifu_gateway.operations.match_calls import MatchCalls
from kifu_gateway.shares import Shares
from kifu_gateway.waiting import Waiting


class MatchReads:
    def __init__(
        self,
        calls: MatchCalls,
        hub: Hub,
        waiting: Waiting,
        shares: Shares,
        accounts: Database,
        max_page_rows: int,
    ) -> None:
        self._accounts = accounts
        self._calls = calls
        self._hub = hub
        self._waiting = waiting
        self._shares = shares
        self._max_page_rows = max_page_rows

    async def get_match(self, who: Identity, request: pb.GetMatchRequest) -> Match:
        match = (await self._calls.read(who, "get_match", request)).match
        await self._note_support(who, request)
        return await self._calls.finish(who, match)

    async def _note_support(
        self, who: Identity, request: pb.GetMatchRequest | pb.ListEntriesRequest
    ) -> None:
        """Logs a look from a seat. If the line can't be written, nothing is shown."""
        if who.is_support and request.HasField("seat") and not request.spectate:
            seat = f"{request.match_id}/seats/{request.seat}"
            await self._accounts.write(lambda db: admin_log.note(db, who.id, "seat_viewed", seat))

    async def get_receipt(self, who: Identity, request: pb.GetReceiptRequest) -> Receipt:
        return (await self._calls.read(who, "get_receipt", request)).receipt

    async def get_record(self, who: Identity, request: pb.GetRecordRequest) -> Record:
        return (await self._calls.read(who, "get_record", request)).record

    async def verify_match(self, who: Identity, request: pb.VerifyMatchRequest) -> Verification:
        return (await self._calls.read(who, "verify_match", request)).verification

    async def list_entries(self, who: Identity, request: pb.ListEntriesRequest) -> EntryPage:
        checks.page_size(request.page_size, self._max_page_rows)
        self._waiting.check(request.wait)
        page = await self._page(who, request)
        await self._note_support(who, request)
        if page.entries or not request.wait:
            return page
        after = request.after
        if request.page_token:
            after = int(str(read_token(request.page_token, request.match_id, int, str)[0]))
        alarm = _Alarm()
        watch = Watch(match_id=request.match_id, after=after, invite_code=request.invite_code)
        watcher = self._hub.watcher(who, watch, alarm)
        try:
            await watcher.begin()
            await self._waiting.until(alarm.rung, request.wait)
        finally:
            watcher.end()
        return await self._page(who, request)

    async def _page(self, who: Identity, request: pb.ListEntriesRequest) -> EntryPage:
        """A request that may wait takes its turn only to read."""
        read = partial(self._calls.read, who, "list_entries", request)
        return (await self._shares.in_turn(who, read)).entries


class _Alarm(Sink):
    """A sink that only sets an event, at the first update or when the watch ends."""

    def __init__(self) -> None:
        self.rung = asyncio.Event()

    def write(self, encoded: bytes, crowded: bool = False) -> None:
        self.rung.set()

    def watch_ended(self, match_id: str, refusal: Refusal | None) -> None:
        self.rung.set()
