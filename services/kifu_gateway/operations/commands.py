"""The commands on a match that exists."""

from kifu._accounts import admin_log
from kifu._errors import Code, Refusal, malformed
from kifu._ids import check_command_id, make_match_id
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Call
from kifu.v1.match_pb2 import Match, MoveResult
from kifu.v1.table_pb2 import LEVEL_CASUAL, ROLE_SYSTEM, STATUS_ENDED
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.operations.match_calls import MatchCalls

_SYSTEM = Identity(ROLE_SYSTEM, "")


class MatchCommands:
    def __init__(
        self, calls: MatchCalls, games: Catalogue, accounts: Database, id_key: bytes
    ) -> None:
        self._calls = calls
        self._games = games
        self._accounts = accounts
        self._id_key = id_key

    async def make_move(self, who: Identity, request: pb.MakeMoveRequest) -> MoveResult:
        match_id = request.match_id
        game = self._games.of_match(match_id)
        schema = game.schema
        if not request.HasField("move"):
            raise malformed("Give a move, such as one of the match's legalMoves.")
        call = Call(match_id=match_id)
        who.introduce(call.caller)
        submit = call.submit
        submit.command_id = request.command_id
        submit.command.move = checks.payload(request.move, schema.move)
        if request.HasField("expected_version"):
            submit.expected_version = request.expected_version
        return (await self._calls.ask(game, call)).moved

    async def join_match(self, who: Identity, request: pb.JoinMatchRequest) -> Match:
        seat = request.seat if request.HasField("seat") else None
        command = Command(join=Command.Join(seat=seat, entropy=checks.entropy(request.entropy)))
        return await self._calls.command(
            who, request.match_id, request.command_id, command, request.invite_code
        )

    async def seat_bot(self, who: Identity, request: pb.SeatBotRequest) -> Match:
        seat = request.seat if request.HasField("seat") else None
        command = Command(seat_bot=Command.SeatBot(seat=seat, level=request.level or LEVEL_CASUAL))
        return await self._calls.command(who, request.match_id, request.command_id, command)

    async def leave_match(self, who: Identity, request: pb.LeaveMatchRequest) -> Match:
        command = Command(leave=Command.Leave())
        return await self._calls.command(who, request.match_id, request.command_id, command)

    async def resign_match(self, who: Identity, request: pb.ResignMatchRequest) -> Match:
        command = Command(resign=Command.Resign())
        return await self._calls.command(who, request.match_id, request.command_id, command)

    async def abort_match(self, who: Identity, request: pb.AbortMatchRequest) -> Match:
        match_id, command = request.match_id, Command(abort=Command.Abort())
        match = await self._calls.command(who, match_id, request.command_id, command)
        await self._accounts.write(
            lambda db: admin_log.note_once(db, who.id, "match_aborted", match_id)
        )
        return match

    async def rematch(self, who: Identity, request: pb.RematchRequest) -> Match:
        """Every step follows from the old match alone, so all who ask join the same new match."""
        command_id, entropy = check_command_id(request.command_id), checks.entropy(request.entropy)
        old = await self._get(who, request.match_id)
        if all(seat.player_id != who.id for seat in old.seats):
            raise Refusal(Code.PERMISSION_DENIED, "not_seated", "You had no seat in this match.")
        if old.status != STATUS_ENDED:
            message = "The match is still running. Ask again once it has ended."
            raise Refusal(Code.FAILED_PRECONDITION, "match_running", message)
        match_id = make_match_id(self._id_key, old.game, "rematch", old.match_id)
        await self._calls.command(_SYSTEM, match_id, "rematch", Command(create=_rematch_terms(old)))
        for number, seat in enumerate(old.seats):
            if seat.bot:
                command = Command(seat_bot=Command.SeatBot(seat=number, level=seat.bot))
                await self._calls.command(_SYSTEM, match_id, f"bot-{number}", command)
        try:
            join = Command(join=Command.Join(entropy=entropy))
            return await self._calls.command(who, match_id, command_id, join)
        except Refusal as refusal:
            if refusal.reason != "already_seated":
                raise
        return await self._calls.finish(who, await self._get(who, match_id))

    async def _get(self, who: Identity, match_id: str) -> Match:
        request = pb.GetMatchRequest(match_id=match_id)
        return (await self._calls.read(who, "get_match", request)).match


def _rematch_terms(old: Match) -> Command.Create:
    return Command.Create(
        seat_count=len(old.seats),
        options=old.options.value,
        clock=old.clock,
        rated=old.rated,
        private=old.private,
        reserved=[
            Command.Reservation(seat=number, player_id=seat.player_id)
            for number, seat in enumerate(old.seats)
            if seat.player_id and not seat.bot
        ],
    )
