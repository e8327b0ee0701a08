"""Rematches. Every step follows from the old match alone, so all who ask meet in one new match."""

from kifu._accounts import players
from kifu._errors import Code, Refusal
from kifu._ids import check_command_id, make_match_id
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.match_pb2 import Match
from kifu.v1.table_pb2 import ROLE_SYSTEM, STATUS_ENDED, STATUS_OPEN
from kifu_gateway import checks
from kifu_gateway.identity import Identity
from kifu_gateway.operations.match_calls import MatchCalls

_SYSTEM = Identity(ROLE_SYSTEM, "")
_MOST_OFFERS = 20


class Rematches:
    def __init__(
        self,
        calls: MatchCalls,
        accounts: Database,
        id_key: bytes,
        *,
        pairing_seconds: int,
        may_be_rated: bool,
    ) -> None:
        self._calls = calls
        self._accounts = accounts
        self._id_key = id_key
        self._pairing_seconds = pairing_seconds
        self._may_be_rated = may_be_rated

    async def rematch(self, who: Identity, request: pb.RematchRequest) -> Match:
        command_id, entropy = check_command_id(request.command_id), checks.entropy(request.entropy)
        old = await self._get(who, request.match_id)
        if all(seat.player_id != who.id for seat in old.seats):
            raise Refusal(Code.PERMISSION_DENIED, "not_seated", "You had no seat in this match.")
        if old.no_rematch:
            raise Refusal(Code.PERMISSION_DENIED, "no_rematch", "This match allows no rematch.")
        if old.status != STATUS_ENDED:
            raise _not_now("match_running", "The match is still running. Ask once it has ended.")
        match_id = await self._open(old)
        if not request.open_only:
            try:
                join = Command(join=Command.Join(entropy=entropy))
                return await self._calls.command(who, match_id, command_id, join)
            except Refusal as refusal:
                if refusal.reason != "already_seated":
                    raise
        return await self._calls.finish(who, await self._get(who, match_id))

    async def _open(self, old: Match) -> str:
        """The id of the first rematch in the series that has not lapsed or been declined."""
        for number in range(_MOST_OFFERS):
            series = f"{old.match_id} {number}" if number else old.match_id
            match_id = make_match_id(self._id_key, old.game, "rematch", series)
            try:
                new = await self._get(_SYSTEM, match_id)
            except Refusal as refusal:
                if refusal.code is not Code.NOT_FOUND:
                    raise
                new = await self._create(old, match_id)
            if new.status == STATUS_OPEN:
                await self._seat_bots(old, new)
            if new.status != STATUS_ENDED or new.HasField("view"):
                return match_id
        message = f"{_MOST_OFFERS} rematches of this match came to nothing. Open a new match."
        raise _not_now("too_many_rematches", message)

    async def _create(self, old: Match, match_id: str) -> Match:
        people = {n: seat.player_id or seat.reserved_for for n, seat in enumerate(old.seats)}
        people = {n: player for n, player in people.items() if player and not old.seats[n].bot}
        active = await self._accounts.read(lambda db: players.active(db, people.values()))
        if len(active) < len(people):
            raise _not_now(
                "player_gone", "A player of this match is no longer here. Open a new one."
            )
        create = Command.Create(
            seat_count=len(old.seats),
            options=old.options.value,
            clock=old.clock,
            rated=old.rated and not old.hosted and self._may_be_rated,
            private=old.private,
            reserved=[Command.Reservation(seat=n, player_id=one) for n, one in people.items()],
            join_within_seconds=max(self._pairing_seconds, old.clock.move_seconds),
            rematch_of=old.match_id,
        )
        return await self._calls.command(_SYSTEM, match_id, "rematch", Command(create=create))

    async def _seat_bots(self, old: Match, new: Match) -> None:
        for number, seat in enumerate(old.seats):
            if seat.bot and not new.seats[number].bot:
                command = Command(seat_bot=Command.SeatBot(seat=number, level=seat.bot))
                await self._calls.command(_SYSTEM, new.match_id, f"bot-{number}", command)

    async def _get(self, who: Identity, match_id: str) -> Match:
        request = pb.GetMatchRequest(match_id=match_id)
        return (await self._calls.read(who, "get_match", request)).match


def _not_now(reason: str, message: str) -> Refusal:
    return Refusal(Code.FAILED_PRECONDITION, reason, message)
