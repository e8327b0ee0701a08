"""The ways to a seat. None sends entropy before it holds a signed receipt of the commitment."""

import asyncio
import math
import time
from contextlib import suppress

from kifu._runtime.shielding import shielded
from kifu.client._answers import Match
from kifu.client._commitments import changed
from kifu.client._core import concerning, or_new
from kifu.client._errors import KifuError
from kifu.client._playing import Playing
from kifu.client._reading import Reading
from kifu.v1 import requests_pb2 as pb
from kifu.v1.table_pb2 import STATUS_OPEN, Clock

_POLL_SECONDS = 20
_WITHDRAWING_SECONDS = 3


class Joining(Playing, Reading):
    async def join_match(
        self,
        match_id: str,
        *,
        seat: int | None = None,
        invite_code: str = "",
        entropy: str = "",
        command_id: str = "",
    ) -> Match:
        """Take a seat, with entropy that the operator can't guess: the client's, or else yours.

        It also takes a seat back from a stand-in.
        """
        request = pb.JoinMatchRequest(
            match_id=match_id,
            command_id=or_new(command_id),
            seat=seat,
            invite_code=invite_code,
            entropy=entropy,
        )
        if not self._gateways.token:  # The server's refusal says what is missing.
            return await self._command(pb.JoinMatchRequest(match_id=match_id))
        with concerning(request):
            return await self._join(
                await self.get_match(match_id, invite_code=invite_code), request
            )

    async def rematch(
        self, match_id: str, *, open_only: bool = False, entropy: str = "", command_id: str = ""
    ) -> Match:
        """Open an ended match's rematch if need be, and join it unless `open_only`."""
        opening = pb.RematchRequest(
            match_id=match_id, command_id=or_new(command_id), open_only=True
        )
        try:
            match = await self._command(opening)
        except KifuError as error:
            if open_only or error.reason != "malformed":
                raise
            # The first release shows a rematch only to one who joins it, so it gets no entropy.
            opening.open_only = False
            return await self._keep(opening, await self._command(opening))
        if open_only:
            return match
        request = pb.JoinMatchRequest(
            match_id=match.match_id, command_id=opening.command_id, entropy=entropy
        )
        with concerning(request):
            try:
                return await self._join(match, request)
            except KifuError as error:
                if error.reason != "already_seated":
                    raise
            return await self.get_match(match.match_id)

    async def find_match(
        self,
        game: str,
        *,
        seat_count: int = 0,
        move_seconds: int = 0,
        bank_seconds: int = 0,
        increment_seconds: int = 0,
        rated: bool = True,
        timeout: float | None = None,
    ) -> Match:
        """Wait to be paired, and join. Ctrl-C, cancelling or a timeout withdraws the request."""
        asking = asyncio.create_task(
            self.request_match(
                game,
                seat_count=seat_count,
                move_seconds=move_seconds,
                bank_seconds=bank_seconds,
                increment_seconds=increment_seconds,
                rated=rated,
            )
        )
        try:
            wish = await shielded(asking)
            deadline = time.monotonic() + (math.inf if timeout is None else timeout)
            while wish.state == wish.STATE_WAITING and (left := deadline - time.monotonic()) > 0:
                wait = math.ceil(min(left, _POLL_SECONDS))
                wish = await self.get_match_request(wish.request_id, wait=wait)
        except asyncio.CancelledError:
            with suppress(KifuError, TimeoutError):
                async with asyncio.timeout(_WITHDRAWING_SECONDS):
                    wish = await self.cancel_match_request((await asking).request_id)
                    if wish.state == wish.STATE_MATCHED:
                        await self.leave_match(wish.match_id)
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
        bank_seconds: int = 0,
        increment_seconds: int = 0,
        rated: bool = True,
        command_id: str = "",
    ) -> pb.MatchRequest:
        """Ask to be paired, without waiting. Once the request names a match, join that."""
        request = pb.FindMatchRequest(
            command_id=or_new(command_id),
            game=game,
            seat_count=seat_count,
            clock=Clock(
                move_seconds=move_seconds,
                bank_seconds=bank_seconds,
                increment_seconds=increment_seconds,
            ),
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

    async def _join(self, seen: Match, request: pb.JoinMatchRequest) -> Match:
        match_id = request.match_id
        if self._commitments.get(match_id) is None:
            receipt = await self.get_receipt(match_id, 1, invite_code=request.invite_code)
            self._commitments.hold(seen.message, receipt)
        request.entropy = request.entropy or self._entropy(match_id, request.command_id)
        if seen.lifecycle_version >= 2:  # Lifecycle 1 has no place for it.
            request.commitment = seen.commitment
        try:
            joined = await self._command(request)
        except KifuError as error:
            if error.reason == "commitment_differs":
                raise changed(match_id, "the server refused it") from None
            raise
        # After the start, a join only takes a seat back, and its entropy does not count.
        return await self._keep(
            request, joined, request.entropy if seen.status == STATUS_OPEN else ""
        )
