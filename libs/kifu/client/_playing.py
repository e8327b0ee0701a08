"""The commands: making and playing matches."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypeVar

from kifu.client._answers import Match, MoveResult
from kifu.client._core import Core, concerning, or_new
from kifu.client._games import GameMessages, Payload
from kifu.v1 import match_pb2
from kifu.v1 import requests_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_CASUAL, Clock, Level

Seen = TypeVar("Seen", Match, MoveResult)


class Playing(Core):
    async def create_match(
        self,
        game: str,
        *,
        seat_count: int = 0,
        options: Payload | None = None,
        move_seconds: int = 0,
        bank_seconds: int = 0,
        increment_seconds: int = 0,
        rated: bool = False,
        private: bool = False,
        reserved: Mapping[int, str] | None = None,
        reference: str = "",
        starts_at: datetime | None = None,
        join_by: datetime | None = None,
        ladder: str = "",
        no_rematch: bool = False,
        command_id: str = "",
    ) -> Match:
        """Open a match with nobody seated. A time with no zone is in UTC.

        `reserved` (seat to the host's user id), `reference` and `ladder` need a server key.
        """
        request = pb.CreateMatchRequest(
            command_id=or_new(command_id),
            game=game,
            seat_count=seat_count,
            clock=Clock(
                move_seconds=move_seconds,
                bank_seconds=bank_seconds,
                increment_seconds=increment_seconds,
            ),
            rated=rated,
            private=private,
            reference=reference,
            ladder=ladder,
            no_rematch=no_rematch,
        )
        if starts_at:
            request.starts_at.FromDatetime(starts_at)
        if join_by:
            request.join_by.FromDatetime(join_by)
        for seat, external_id in (reserved or {}).items():
            request.reserved.add(seat=seat, external_id=external_id)
        messages = await self._games.named(game)
        if options is not None:
            request.options.CopyFrom(messages.pack_options(options))
        return Match(await self._call(request, match_pb2.Match), messages)

    async def seat_bot(
        self,
        match_id: str,
        level: Level.ValueType = LEVEL_CASUAL,
        *,
        seat: int | None = None,
        command_id: str = "",
    ) -> Match:
        """For the match's creator and the host."""
        return await self._command(
            pb.SeatBotRequest(
                match_id=match_id, command_id=or_new(command_id), seat=seat, level=level
            )
        )

    async def leave_match(self, match_id: str, *, command_id: str = "") -> Match:
        """Give up a seat before the start, or decline one that is reserved."""
        request = pb.LeaveMatchRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._command(request)

    async def make_move(
        self,
        match_id: str,
        move: Payload,
        *,
        expected_version: int | None = None,
        command_id: str = "",
    ) -> MoveResult:
        """`move` is a bare move, the game's Move, or a dict in the JSON form of its Move."""
        request = pb.MakeMoveRequest(
            match_id=match_id, command_id=or_new(command_id), expected_version=expected_version
        )
        messages = await self._messages_for(request)
        request.move.CopyFrom(messages.pack_move(move))
        moved = await self._call(request, match_pb2.MoveResult)
        return await self._keep(request, MoveResult(moved, messages, match_id))

    async def resign_match(self, match_id: str, *, command_id: str = "") -> Match:
        """Give up after the start."""
        request = pb.ResignMatchRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._keep(request, await self._command(request))

    async def abort_match(self, match_id: str, *, command_id: str = "") -> Match:
        """End a match with no result. Needs a server key."""
        request = pb.AbortMatchRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._command(request)

    async def offer_draw(self, match_id: str, *, command_id: str = "") -> Match:
        """Offer a draw, or agree to one. The next move clears all offers."""
        request = pb.OfferDrawRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._command(request)

    async def pause_match(self, match_id: str, *, command_id: str = "") -> Match:
        """Ask for a pause. It begins once every person in play has asked, or the host does."""
        request = pb.PauseMatchRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._command(request)

    async def resume_match(self, match_id: str, *, command_id: str = "") -> Match:
        """End a pause, or withdraw the request for one. Only the host ends a host's pause."""
        request = pb.ResumeMatchRequest(match_id=match_id, command_id=or_new(command_id))
        return await self._command(request)

    async def seat_stand_in(
        self,
        match_id: str,
        seat: int,
        *,
        level: Level.ValueType = LEVEL_CASUAL,
        command_id: str = "",
    ) -> Match:
        """Have a bot play for an absent person, who takes the seat back by joining."""
        return await self._command(
            pb.SeatStandInRequest(
                match_id=match_id, command_id=or_new(command_id), seat=seat, level=level
            )
        )

    async def forfeit_seat(
        self, match_id: str, seat: int, *, note: str = "", command_id: str = ""
    ) -> Match:
        """Give a seat up, as if it had resigned. Needs a server key."""
        return await self._command(
            pb.ForfeitSeatRequest(
                match_id=match_id, command_id=or_new(command_id), seat=seat, note=note
            )
        )

    async def adjudicate_match(
        self, match_id: str, winners: Sequence[int], *, note: str = "", command_id: str = ""
    ) -> Match:
        """End a match with these seats as winners, or with none in a draw. Needs a server key."""
        return await self._command(
            pb.AdjudicateMatchRequest(
                match_id=match_id, command_id=or_new(command_id), winners=winners, note=note
            )
        )

    async def _messages_for(self, request: Any) -> GameMessages:
        with concerning(request):
            return await self._games.of_match(request.match_id)

    async def _command(self, request: Any) -> Match:
        messages = await self._messages_for(request)
        return Match(await self._call(request, match_pb2.Match), messages)

    async def _keep(self, request: Any, seen: Seen, entropy: str = "") -> Seen:
        """Adds the receipt of a command's entry to the client's file, if it has one."""
        if self._receipts.file:
            wanted = pb.GetReceiptRequest(match_id=seen.match_id, version=seen.version)
            with concerning(request):
                await self._receipts.take(wanted, seen.hash, entropy)
        return seen
