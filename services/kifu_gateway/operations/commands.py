"""The commands on a match that exists."""

from kifu._accounts import admin_log
from kifu._errors import Code, Refusal, malformed
from kifu._ids import check_command_id, make_match_id
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.match_pb2 import Match, MoveResult
from kifu.v1.table_pb2 import LEVEL_CASUAL, ROLE_SYSTEM, STATUS_ENDED
from kifu_gateway import checks
from kifu_gateway.identity import Identity
from kifu_gateway.operations.asking import MatchOperations

_SYSTEM = Identity(ROLE_SYSTEM, "")


class MatchCommands(MatchOperations):
    async def make_move(self, who: Identity, request: pb.MakeMoveRequest) -> MoveResult:
        match_id = request.match_id
        schema = self.parts.games.of_match(match_id).schema
        if not request.HasField("move"):
            raise malformed("Give a move, such as one of the match's legalMoves.")
        call = self.parts.invitations.call(who, match_id)
        submit = call.submit
        submit.command_id = request.command_id
        submit.command.move = checks.payload(request.move, schema.move)
        if request.HasField("expected_version"):
            submit.expected_version = request.expected_version
        return (await self.ask(call)).moved

    async def join_match(self, who: Identity, request: pb.JoinMatchRequest) -> Match:
        seat = request.seat if request.HasField("seat") else None
        command = Command(join=Command.Join(seat=seat, entropy=checks.entropy(request.entropy)))
        return await self.command(
            who, request.match_id, request.command_id, command, request.invite_code
        )

    async def seat_bot(self, who: Identity, request: pb.SeatBotRequest) -> Match:
        seat = request.seat if request.HasField("seat") else None
        command = Command(seat_bot=Command.SeatBot(seat=seat, level=request.level or LEVEL_CASUAL))
        return await self.command(who, request.match_id, request.command_id, command)

    async def leave_match(self, who: Identity, request: pb.LeaveMatchRequest) -> Match:
        command = Command(leave=Command.Leave())
        return await self.command(who, request.match_id, request.command_id, command)

    async def resign_match(self, who: Identity, request: pb.ResignMatchRequest) -> Match:
        command = Command(resign=Command.Resign())
        return await self.command(who, request.match_id, request.command_id, command)

    async def abort_match(self, who: Identity, request: pb.AbortMatchRequest) -> Match:
        match_id, command = request.match_id, Command(abort=Command.Abort())
        match = await self.command(who, match_id, request.command_id, command)
        await self.parts.accounts.write(
            lambda db: admin_log.note_once(db, who.id, "match_aborted", match_id)
        )
        return match

    async def rematch(self, who: Identity, request: pb.RematchRequest) -> Match:
        """Every step follows from the old match alone, so all who ask end up at one table."""
        command_id, entropy = check_command_id(request.command_id), checks.entropy(request.entropy)
        old = await self._look(who, request.match_id)
        if all(seat.player_id != who.id for seat in old.seats):
            raise Refusal(Code.PERMISSION_DENIED, "not_seated", "You had no seat in this match.")
        if old.status != STATUS_ENDED:
            message = "The match is still running. Ask again once it has ended."
            raise Refusal(Code.FAILED_PRECONDITION, "match_running", message)
        match_id = make_match_id(self.parts.keys.ring.id_key, old.game, "rematch", old.match_id)
        await self.command(_SYSTEM, match_id, "rematch", Command(create=_again(old)))
        for number, seat in enumerate(old.seats):
            if seat.bot:
                command = Command(seat_bot=Command.SeatBot(seat=number, level=seat.bot))
                await self.command(_SYSTEM, match_id, f"bot-{number}", command)
        try:
            join = Command(join=Command.Join(entropy=entropy))
            return await self.command(who, match_id, command_id, join)
        except Refusal as refusal:
            if refusal.reason != "already_seated":
                raise
        return await self.finish(who, await self._look(who, match_id))

    async def _look(self, who: Identity, match_id: str) -> Match:
        call = self.parts.invitations.call(who, match_id)
        call.get_match.SetInParent()
        return (await self.ask(call)).match


def _again(old: Match) -> Command.Create:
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
