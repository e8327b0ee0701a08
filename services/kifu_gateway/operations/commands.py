"""The commands on a match that exists."""

import re
from typing import Protocol

from kifu._accounts import admin_log
from kifu._errors import malformed
from kifu._sql import Database
from kifu.v1 import requests_pb2 as pb
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Call
from kifu.v1.match_pb2 import Match, MoveResult
from kifu.v1.table_pb2 import LEVEL_CASUAL
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.operations.match_calls import MatchCalls

_HASH = re.compile(r"[0-9a-fA-F]{64}")


class _Named(Protocol):
    match_id: str
    command_id: str


class MatchCommands:
    def __init__(self, calls: MatchCalls, games: Catalogue, accounts: Database) -> None:
        self._calls = calls
        self._games = games
        self._accounts = accounts

    async def make_move(self, who: Identity, request: pb.MakeMoveRequest) -> MoveResult:
        match_id = request.match_id
        game = self._games.of_match(match_id)
        schema = game.schema
        if not request.HasField("move"):
            raise malformed("Give a move, such as one of the match's legalMoves.")
        call = Call()
        call.match_id = match_id
        who.introduce(call.caller)
        submit = call.submit
        submit.command_id = request.command_id
        submit.command.move = checks.payload(request.move, schema.move)
        if request.receipt:
            submit.receipt = True
        if request.HasField("expected_version"):
            submit.expected_version = request.expected_version
        return (await self._calls.ask(game, call)).moved

    async def join_match(self, who: Identity, request: pb.JoinMatchRequest) -> Match:
        seat = request.seat if request.HasField("seat") else None
        if request.commitment and not _HASH.fullmatch(request.commitment):
            raise malformed("A commitment is 64 hex digits, as the match shows it.")
        entropy, commitment = checks.entropy(request.entropy), bytes.fromhex(request.commitment)
        command = Command(join=Command.Join(seat=seat, entropy=entropy, commitment=commitment))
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

    async def offer_draw(self, who: Identity, request: pb.OfferDrawRequest) -> Match:
        command = Command(draw=Command.Draw())
        return await self._calls.command(who, request.match_id, request.command_id, command)

    async def pause_match(self, who: Identity, request: pb.PauseMatchRequest) -> Match:
        return await self._noted(who, request, Command(pause=Command.Pause()), "match_paused")

    async def resume_match(self, who: Identity, request: pb.ResumeMatchRequest) -> Match:
        return await self._noted(who, request, Command(resume=Command.Resume()), "match_resumed")

    async def seat_stand_in(self, who: Identity, request: pb.SeatStandInRequest) -> Match:
        stand_in = Command.StandIn(seat=_named_seat(request), level=request.level or LEVEL_CASUAL)
        return await self._noted(who, request, Command(stand_in=stand_in), "stand_in_seated")

    async def forfeit_seat(self, who: Identity, request: pb.ForfeitSeatRequest) -> Match:
        forfeit = Command.Forfeit(seat=_named_seat(request), note=request.note)
        return await self._noted(who, request, Command(forfeit=forfeit), "seat_forfeited")

    async def adjudicate_match(self, who: Identity, request: pb.AdjudicateMatchRequest) -> Match:
        verdict = Command.Adjudicate(winners=request.winners, note=request.note)
        return await self._noted(who, request, Command(adjudicate=verdict), "match_adjudicated")

    async def abort_match(self, who: Identity, request: pb.AbortMatchRequest) -> Match:
        return await self._noted(who, request, Command(abort=Command.Abort()), "match_aborted")

    async def _noted(
        self, who: Identity, request: _Named, command: Command, action: admin_log.Action
    ) -> Match:
        """A command that, from the host, also leaves a line in the administration log."""
        match = await self._calls.command(who, request.match_id, request.command_id, command)
        if who.is_host:
            # The version tells a retry from the same deed again. A match is aborted only once.
            detail = "" if action == "match_aborted" else f"version {match.version}"
            line = who.id, action, match.match_id, detail
            await self._accounts.write(lambda db: admin_log.note_once(db, *line))
        return match


def _named_seat(request: pb.SeatStandInRequest | pb.ForfeitSeatRequest) -> int:
    if not request.HasField("seat"):
        raise malformed("Name the seat, counted from 0.")
    return request.seat
