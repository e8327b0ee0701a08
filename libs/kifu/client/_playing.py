"""The commands: making, joining and playing matches."""

import asyncio
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from kifu.client._answers import Match, MoveResult
from kifu.client._core import Core, or_new
from kifu.client._errors import KifuError
from kifu.client._games import GameMessages, Payload
from kifu.v1 import match_pb2
from kifu.v1 import requests_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_CASUAL, Clock, Level

Seen = TypeVar("Seen", Match, MoveResult)

_POLL_SECONDS = 20
_WITHDRAWING_SECONDS = 3


class Playing(Core):
    async def create_match(
        self,
        game: str,
        *,
        seat_count: int = 0,
        options: Payload | None = None,
        move_seconds: int = 0,
        rated: bool = False,
        private: bool = False,
        reserved: Mapping[int, str] | None = None,
        reference: str = "",
        command_id: str = "",
    ) -> Match:
        """Open a match with nobody seated.

        `reserved` (seat to the host's user id) and `reference` need a server key.
        """
        request = pb.CreateMatchRequest(
            command_id=or_new(command_id),
            game=game,
            seat_count=seat_count,
            clock=Clock(move_seconds=move_seconds),
            rated=rated,
            private=private,
            reference=reference,
        )
        for seat, external_id in (reserved or {}).items():
            request.reserved.add(seat=seat, external_id=external_id)
        messages = await self._games.named(game)
        if options is not None:
            request.options.CopyFrom(messages.pack_options(options))
        return Match(await self._call(request, match_pb2.Match), messages)

    async def join_match(
        self,
        match_id: str,
        *,
        seat: int | None = None,
        invite_code: str = "",
        entropy: str = "",
        command_id: str = "",
    ) -> Match:
        """Take a seat, with entropy that the operator can't guess: the client's, or else yours."""
        request = pb.JoinMatchRequest(
            match_id=match_id, command_id=or_new(command_id), seat=seat, invite_code=invite_code
        )
        request.entropy = entropy or self._entropy(match_id, request.command_id)
        return await self._keep(request, await self._command(request))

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
        """Give up a seat before the start."""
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

    async def rematch(self, match_id: str, *, entropy: str = "", command_id: str = "") -> Match:
        """Join an ended match's rematch, which is opened if need be."""
        request = pb.RematchRequest(match_id=match_id, command_id=or_new(command_id))
        request.entropy = entropy or self._entropy(match_id, request.command_id)
        return await self._keep(request, await self._command(request))

    async def find_match(
        self,
        game: str,
        *,
        seat_count: int = 0,
        move_seconds: int = 0,
        rated: bool = True,
        timeout: float | None = None,
    ) -> Match:
        """Wait to be paired, and join. Ctrl-C, cancelling or a timeout withdraws the request."""
        wish = await self.request_match(
            game, seat_count=seat_count, move_seconds=move_seconds, rated=rated
        )
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        try:
            while wish.state == wish.STATE_WAITING and (left := deadline - time.monotonic()) > 0:
                wait = math.ceil(min(left, _POLL_SECONDS))
                wish = await self.get_match_request(wish.request_id, wait=wait)
        except asyncio.CancelledError:
            with suppress(KifuError, TimeoutError):
                async with asyncio.timeout(_WITHDRAWING_SECONDS):
                    await self.cancel_match_request(wish.request_id)
            raise
        timed_out = wish.state == wish.STATE_WAITING
        if timed_out:
            wish = await self.cancel_match_request(wish.request_id)
        if wish.state == wish.STATE_MATCHED:
            return await self.join_match(wish.match_id)
        if timed_out:
            raise TimeoutError(f"Nobody was found for {game} within {timeout} seconds.")
        message = "The request was withdrawn, or nobody came. Ask again."
        raise KifuError("CANCELLED", "not_matched", message)

    async def request_match(
        self,
        game: str,
        *,
        seat_count: int = 0,
        move_seconds: int = 0,
        rated: bool = True,
        command_id: str = "",
    ) -> pb.MatchRequest:
        """Ask to be paired, without waiting. Once the request names a match, join that."""
        request = pb.FindMatchRequest(
            command_id=or_new(command_id),
            game=game,
            seat_count=seat_count,
            clock=Clock(move_seconds=move_seconds),
            rated=rated,
        )
        return await self._call(request, pb.MatchRequest)

    async def get_match_request(self, request_id: str, *, wait: int = 0) -> pb.MatchRequest:
        """While it is waiting, waits up to `wait` seconds for a change."""
        request = pb.PollMatchRequestRequest(request_id=request_id, wait=wait)
        return await self._call(request, pb.MatchRequest)

    async def cancel_match_request(self, request_id: str) -> pb.MatchRequest:
        """A request that was already paired stays so."""
        request = pb.CancelMatchRequestRequest(request_id=request_id)
        return await self._call(request, pb.MatchRequest)

    async def _messages_for(self, request: Any) -> GameMessages:
        try:
            return await self._games.of_match(request.match_id)
        except KifuError as error:
            error.command_id = request.command_id
            raise

    async def _command(self, request: Any) -> Match:
        messages = await self._messages_for(request)
        return Match(await self._call(request, match_pb2.Match), messages)

    async def _keep(self, request: Any, seen: Seen) -> Seen:
        if self._receipts.file:
            wanted = pb.GetReceiptRequest(match_id=seen.match_id, version=seen.version)
            try:
                await self._receipts.take(wanted, seen.hash)
            except KifuError as error:
                error.command_id = request.command_id
                raise
        return seen
