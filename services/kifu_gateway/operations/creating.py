"""Opening a match."""

from typing import Literal

from sqlalchemy import Connection

from kifu._accounts import players, references
from kifu._errors import Code, Refusal, malformed, not_allowed
from kifu._ids import check_command_id, make_match_id
from kifu._sql import Database
from kifu._time import END_OF_9999_MS
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.match_pb2 import Match
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue, KnownGame
from kifu_gateway.identity import Identity
from kifu_gateway.open_matches import OpenMatches
from kifu_gateway.operations.match_calls import MatchCalls


class MatchCreation:
    def __init__(
        self,
        calls: MatchCalls,
        games: Catalogue,
        open_matches: OpenMatches,
        accounts: Database,
        id_key: bytes,
        *,
        players_may_rate: bool,
    ) -> None:
        self._players_may_rate = players_may_rate
        self._calls = calls
        self._games = games
        self._open_matches = open_matches
        self._accounts = accounts
        self._id_key = id_key

    async def create_match(self, who: Identity, request: pb.CreateMatchRequest) -> Match:
        command_id = check_command_id(request.command_id)
        game = self._games.named(request.game)
        match_id = make_match_id(self._id_key, game.id, who.id, command_id)
        create = Command.Create(
            seat_count=request.seat_count,
            options=checks.payload(request.options, game.schema.options),
            rated=request.rated and (who.is_host or self._players_may_rate),
            private=request.private,
            starts_at_ms=_time_ms(request, "starts_at"),
            join_by_ms=_time_ms(request, "join_by"),
            ladder=checks.host_id(request.ladder, "ladder", required=False),
            no_rematch=request.no_rematch,
        )
        create.clock.MergeFrom(request.clock)
        create.clock.SetInParent()
        if who.is_host:
            return await self._for_host(who, request, game, match_id, create)
        if request.reserved or request.reference or request.ladder:
            raise not_allowed(
                "Only a server key may reserve seats, attach a reference or name a ladder."
            )
        async with self._open_matches.adding(who, match_id):
            return await self._calls.command(who, match_id, command_id, Command(create=create))

    async def _for_host(
        self,
        who: Identity,
        request: pb.CreateMatchRequest,
        game: KnownGame,
        match_id: str,
        create: Command.Create,
    ) -> Match:
        reference = checks.host_id(request.reference, "reference", required=False)
        if game.description and len(request.reserved) > game.description.game.max_seats:
            raise malformed("More seats are reserved than the game has.")
        wanted = [(s.seat, checks.host_id(s.external_id, "externalId")) for s in request.reserved]

        def attach(db: Connection) -> tuple[list[tuple[int, str]], str | None]:
            # In the order of their ids, so that two such transactions can't deadlock.
            ids = {one: players.of_host(db, one).player_id for one in sorted(dict(wanted).values())}
            seats = [(seat, ids.get(one, "")) for seat, one in wanted]
            return seats, references.attach(db, match_id, reference, seats)

        # The reference is stored first, so that no notice of the match can go out without it.
        seats, earlier = await self._accounts.write(attach)
        if earlier not in (None, reference):
            message = "That commandId was used with another reference. Choose a new one."
            raise Refusal(Code.ALREADY_EXISTS, "command_id_reused", message)
        for seat, player_id in seats:
            create.reserved.add(seat=seat, player_id=player_id)
        try:
            return await self._calls.command(
                who, match_id, request.command_id, Command(create=create)
            )
        except Refusal as refusal:
            if earlier is None and refusal.code is not Code.UNAVAILABLE:
                await self._accounts.write(lambda db: references.detach(db, match_id))
            raise


def _time_ms(request: pb.CreateMatchRequest, field: Literal["starts_at", "join_by"]) -> int:
    """0 if it is not given. A time outside what an entry can hold becomes the nearest inside."""
    if not request.HasField(field):
        return 0
    time = getattr(request, field)
    return min(max(1, int(time.seconds * 1000 + time.nanos // 1_000_000)), END_OF_9999_MS)
