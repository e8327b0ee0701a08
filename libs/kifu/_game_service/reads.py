"""What can be asked about a match. Nothing here writes."""

import hashlib
from functools import partial

from kifu._audit.record import build_record
from kifu._audit.verifying import verify_stored
from kifu._domain.entry import open_envelope
from kifu._domain.redaction import may_look_from_any_seat
from kifu._domain.state import MatchState
from kifu._domain.summary import Actor
from kifu._errors import Code, Refusal, no_such, not_allowed, unavailable
from kifu._game_service.cache import CachedMatch
from kifu._game_service.repository import Repository
from kifu._game_service.showing import Showing
from kifu._game_service.signing import receipt
from kifu._keyring import KeyFile
from kifu._paging import bad_token, read_token, write_token
from kifu.v1.game_service_pb2 import Backlog, Caller
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import EntryPage, Match, Receipt
from kifu.v1.record_pb2 import Record, Verification
from kifu.v1.requests_pb2 import GetMatchRequest, GetReceiptRequest, ListEntriesRequest


class Reads:
    def __init__(
        self, repository: Repository, showing: Showing, keys: KeyFile, page_rows: int
    ) -> None:
        self._showing = showing
        self._repository = repository
        self._game = repository.game
        self._keys = keys
        self._page_rows = page_rows

    async def get_match(self, match_id: str, caller: Caller, request: GetMatchRequest) -> Match:
        known = max(request.version, request.min_version)
        enough = known if request.min_version else None
        cached, latest = await self._repository.read(match_id, caller, known=known, enough=enough)
        if request.version > latest.version:
            raise no_such("version")
        _check_history(cached, latest, request.min_version, "")
        seat = _point_of_view(latest, caller, request)
        match = await cached.state_at(request.version or latest.version)
        actor = Actor(caller.role, caller.id)
        own = seat == latest.seat_of(actor) and match.is_mover(actor)
        shown, after = Match(), cached.renderer(match)
        await self._showing.fill_match(shown, after, seat, legal_moves=own or caller.support)
        return shown

    async def list_entries(
        self, match_id: str, caller: Caller, request: ListEntriesRequest
    ) -> EntryPage:
        after, digest = request.after, request.hash
        if request.page_token:
            after, digest = _resume(request.page_token, match_id)
        cached, match = await self._repository.read(match_id, caller, known=after)
        _check_history(cached, match, after, digest)
        seat = _point_of_view(match, caller, request)
        rows = min(request.page_size or self._page_rows, self._page_rows)
        versions, reader = (
            slice(after, min(after + rows, match.version)),
            Actor(caller.role, caller.id),
        )
        page = await self._showing.entries(cached, match, versions, seat, request.language, reader)
        if page.entries and (last := page.entries[-1]).version < match.version:
            page.next_page_token = write_token(match_id, last.version, last.hash)
        return page

    async def fill_backlog(
        self, backlog: Backlog, match_id: str, caller: Caller, watch: Watch
    ) -> None:
        """What a new watcher has missed. Await nothing before adding it, or a push may be lost."""
        resumed = watch.after if watch.HasField("after") else None
        cached, match = await self._repository.read(
            match_id, caller, known=watch.after, enough=resumed
        )
        after = match.version if resumed is None else resumed
        _check_history(cached, match, after, watch.hash if resumed else "")
        seat = match.seat_of(actor := Actor(caller.role, caller.id))
        versions = slice(after, min(after + self._page_rows, match.version))
        backlog.version, backlog.hash = after, "" if versions.stop > after else match.hash.hex()
        page = await self._showing.entries(cached, match, versions, seat, watch.language)
        for entry in page.entries:
            backlog.updates.add(match_id=match_id, entry=entry)
            backlog.version, backlog.hash = entry.version, entry.hash
        backlog.more = backlog.version < match.version
        backlog.ended = match.outcome is not None and not backlog.more
        if not backlog.more and (watch.view or watch.legal_moves or resumed is None):
            last = backlog.updates[-1] if backlog.updates else backlog.updates.add()
            last.match_id = match_id
            with_moves = watch.legal_moves and match.is_mover(actor)
            await self._showing.fill_match(
                last.match, cached.renderer(match), seat, legal_moves=with_moves
            )
        if not backlog.more and not backlog.ended and not self._is_latest(cached, match):
            _, latest = await self._repository.read(match_id, caller)
            backlog.more = latest.hash != match.hash

    def _is_latest(self, cached: CachedMatch, match: MatchState) -> bool:
        """The match may have gone on while something was made aside."""
        in_use = self._repository.cache.peek(cached.match_id) is cached
        return in_use and cached.match is match and cached.known_position <= cached.position

    async def get_receipt(
        self, match_id: str, caller: Caller, request: GetReceiptRequest
    ) -> Receipt:
        version = request.version
        cached, match = await self._repository.read(match_id, caller, known=version, enough=version)
        if not 0 < version <= match.version:
            raise no_such("version")
        return receipt(cached.entry(version), self._keys.ring.current())

    async def get_record(self, match_id: str, caller: Caller, _: object) -> Record:
        stored, public_key = await self._ended(match_id, caller)
        make = partial(build_record, self._game, stored, public_key)
        return await self._showing.once(("record", _digest(stored)), make)

    async def verify_match(self, match_id: str, caller: Caller, _: object) -> Verification:
        stored, public_key = await self._ended(match_id, caller)
        make = partial(verify_stored, self._game, stored, public_key)
        return await self._showing.once(("verdict", _digest(stored)), make)

    async def _ended(self, match_id: str, caller: Caller) -> tuple[list[bytes], bytes]:
        """An ended match's entries, and the key that signed it."""
        cached, match = await self._repository.read(match_id, caller)
        if match.outcome is None:
            message = "A record discloses everything, so it is given only once the match has ended."
            raise Refusal(Code.FAILED_PRECONDITION, "match_running", message)
        keys = self._keys.version(open_envelope(cached.stored[-1]).key_id)
        if keys is None:
            raise unavailable("This server lacks the key that signed this match.", "key_missing")
        return cached.stored, keys.public_key


def _digest(stored: list[bytes]) -> bytes:
    """Of the bytes themselves: a verdict must not outlast a change that spares the last hash."""
    return hashlib.sha256(b"".join(stored)).digest()


def _point_of_view(
    match: MatchState, caller: Caller, request: GetMatchRequest | ListEntriesRequest
) -> int | None:
    """The seat to look from. One who has left a seat can't look through it, even at the past."""
    own = match.seat_of(Actor(caller.role, caller.id))
    if request.spectate:
        return None
    if not request.HasField("seat") or request.seat == own:
        return own
    if not may_look_from_any_seat(match, caller.support):
        raise not_allowed("You can look from another seat only once the match has ended.")
    if request.seat >= len(match.seats):
        raise no_such("seat")
    return request.seat


def _resume(token: str, match_id: str) -> tuple[int, str]:
    after, digest = read_token(token, match_id, int, str)
    if not isinstance(after, int) or after < 0:
        raise bad_token()
    return after, str(digest)


def _check_history(cached: CachedMatch, match: MatchState, version: int, digest: str) -> None:
    if version > match.version:
        problem = f"You know of version {version}, but the log ends at version {match.version}."
    elif digest and digest.lower() != cached.hash_at(version).hex():
        problem = f"The log's version {version} has another hash than the one that you gave."
    else:
        return
    message = f"{problem} Keep your receipts, tell the operator, and read again from the start."
    raise Refusal(Code.ABORTED, "history_diverged", message)
