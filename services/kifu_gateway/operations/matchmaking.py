"""Asking for a game. The workers do the pairing."""

import asyncio
import re
from contextlib import suppress

from kifu._accounts import match_requests
from kifu._accounts.match_requests import Request, Terms
from kifu._domain.clock import check_clock
from kifu._errors import Refusal, malformed, no_such, unavailable
from kifu._ids import check_command_id, keyed_hash
from kifu._links.nudges import Nudges
from kifu._links.projection import Queries
from kifu._runtime.batches import Batches
from kifu._runtime.steady_clock import steady_ms
from kifu._runtime.tasks import Tasks
from kifu._sql import Database, DatabaseUnavailable
from kifu._time import timestamp
from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_service_pb2 import Nudge
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity, revoked_token
from kifu_gateway.waiting import Subjects, Waiting

_REQUEST_ID = re.compile(r"r-[0-9a-f]{32}")
_NEWCOMERS_SKILL = 25.0
# The workers' nudge wakes a waiter. This is for those that are lost, and is one query for all.
_POLL_SECONDS = 2
# A rush must leave room at the projection for lists.
_SKILLS_AT_ONCE = 64
_OPENING_SECONDS = 5

# A player hears of a pairing only once its match can be joined.
_STATES = {
    "waiting": pb.MatchRequest.STATE_WAITING,
    "paired": pb.MatchRequest.STATE_WAITING,
    "matched": pb.MatchRequest.STATE_MATCHED,
    "cancelled": pb.MatchRequest.STATE_CANCELLED,
}


class Matchmaking:
    def __init__(
        self,
        games: Catalogue,
        queries: Queries,
        accounts: Database,
        waiting: Waiting,
        nudges: Nudges,
        tasks: Tasks,
        id_key: bytes,
    ) -> None:
        self._games = games
        self._queries = queries
        self._accounts = accounts
        self._waiting = waiting
        self._id_key = id_key
        self._nudges = nudges
        self._skills = asyncio.Semaphore(_SKILLS_AT_ONCE)
        self._submitting, self._finding = Batches(self._submit), Batches(self._find)
        self._requests = Subjects()
        nudges.listen(Nudge.TOPIC_SETTLED, self._requests.tell)
        tasks.every(_POLL_SECONDS, self._wake_the_settled)

    async def _submit(self, new: list[Request]) -> list[Request | Refusal | None]:
        stored = await self._accounts.write(lambda db: match_requests.submit(db, new))
        self._nudges.send(Nudge.TOPIC_ASKED, (one.request_id for one in new))
        return stored

    async def _find(self, request_ids: list[str]) -> list[Request | None]:
        found = await self._accounts.read(lambda db: match_requests.find(db, request_ids))
        return [found.get(one) for one in request_ids]

    async def _wake_the_settled(self) -> None:
        if awaited := set(self._requests.awaited):
            with suppress(DatabaseUnavailable):
                self._requests.tell(
                    awaited - await self._accounts.read(match_requests.unsettled_ids)
                )

    async def find_match(self, who: Identity, request: pb.FindMatchRequest) -> pb.MatchRequest:
        command_id, terms = check_command_id(request.command_id), self._terms(request)
        digest = keyed_hash(self._id_key, "request", who.id, command_id)
        skill = await self._skill(who.id, terms.game)
        new = Request(
            f"r-{digest[:16].hex()}", who.id, skill=skill, created_ms=steady_ms(), **terms._asdict()
        )
        stored = await self._submitting.ask(new)
        if not isinstance(stored, Request):
            raise stored or revoked_token()
        return _shown(stored)

    def _terms(self, request: pb.FindMatchRequest) -> Terms:
        known = self._games.named(request.game)
        if known.description is None:
            raise known.replicas.down()
        game = known.description.game
        seats = request.seat_count or min(max(2, game.min_seats), game.max_seats)
        if not game.min_seats <= seats <= game.max_seats:
            span = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
            raise malformed(f"{game.title} is for {span} seats, not {seats}.")
        check_clock(clock := request.clock)
        rated = request.rated or not request.HasField("rated")
        return Terms(
            game.id, seats, clock.move_seconds, rated, clock.bank_seconds, clock.increment_seconds
        )

    async def _skill(self, player_id: str, game: str) -> float:
        """The player's rating. While the projection is down, everyone counts as a newcomer."""
        try:
            request = pb.GetPlayerStatisticsRequest(player_id=player_id)
            async with self._skills:
                played = (await self._queries.get_player_statistics(request)).games
        except Refusal:
            return _NEWCOMERS_SKILL
        rated = (one.standing.mu for one in played if one.game == game and one.HasField("standing"))
        return next(rated, _NEWCOMERS_SKILL)

    async def poll_match_request(
        self, who: Identity, request: pb.PollMatchRequestRequest
    ) -> pb.MatchRequest:
        return _shown(await self._settled(who, _request_id(request.request_id), request.wait))

    async def cancel_match_request(
        self, who: Identity, request: pb.CancelMatchRequestRequest
    ) -> pb.MatchRequest:
        request_id = _request_id(request.request_id)
        await self._accounts.write(lambda db: match_requests.cancel(db, request_id, who.id))
        self._nudges.send(Nudge.TOPIC_SETTLED, [request_id])
        found = await self._settled(who, request_id, _OPENING_SECONDS)
        if not found.settled:
            raise unavailable("The request has been paired, but its match is not open yet.")
        return _shown(found)

    async def _settled(self, who: Identity, request_id: str, seconds: int) -> Request:
        """The request once it is matched or cancelled, or as it is when the time is up."""
        with (
            self._requests.news_of(request_id) as news,
            self._waiting.rounds(who, seconds, news) as rounds,
        ):
            async for _ in rounds:
                found = await self._finding.ask(request_id)
                if found is None or found.player_id != who.id:
                    raise no_such("request")
                if found.settled:
                    break
        assert found is not None
        return found


def _request_id(text: str) -> str:
    if not _REQUEST_ID.fullmatch(text):
        raise no_such("request")
    return text


def _shown(request: Request) -> pb.MatchRequest:
    return pb.MatchRequest(
        request_id=request.request_id,
        game=request.game,
        state=_STATES[request.state],
        match_id=request.match_id if request.state == "matched" else "",
        created_at=timestamp(request.created_ms),
    )
