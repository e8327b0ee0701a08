"""A host's back end that runs a knockout tournament to its champion."""

import argparse
import asyncio
import hashlib
import os
import sys
from datetime import UTC, datetime, timedelta

from players import ENTRANTS, take_part

from kifu.client import AsyncClient, KifuError, Match

GAME = "kakomist"
TIME_TO_JOIN = timedelta(seconds=5)
TIME_FOR_A_ROUND = timedelta(seconds=12)
BANK_SECONDS, INCREMENT_SECONDS = 5, 2


class Knockout:
    def __init__(self, host: AsyncClient, server: str, name: str) -> None:
        self._host = host
        self._server = server
        self._name = name

    async def champion(self, entrants: list[str]) -> str:
        """`entrants` are the host's own ids, best seed first. They number a power of two."""
        while len(entrants) > 1:
            half = len(entrants) // 2
            pairs = zip(entrants[:half], reversed(entrants[half:]), strict=True)
            entrants = await asyncio.gather(*(self._winner(*pair) for pair in pairs))
        return entrants[0]

    async def _winner(self, seeded: str, other: str) -> str:
        pair = seeded, other
        match = await self._book(pair)
        async with asyncio.TaskGroup() as players:
            for entrant in pair:
                session = await self._host.create_token(entrant, name=entrant)
                players.create_task(take_part(self._server, session, match.match_id))
            match = await self._ending(match)
        # After a draw, or if neither came, the better seed goes on.
        winner = pair[min(match.outcome.winners, default=0)]
        print(f"{seeded} v {other}: {winner} ({match.outcome.reason})", flush=True)
        return winner

    async def _book(self, pair: tuple[str, str]) -> Match:
        reference = f"{self._name}: {pair[0]} v {pair[1]}"
        try:
            return await self._host.create_match(
                GAME,
                reserved=dict(enumerate(pair)),
                reference=reference,
                join_by=datetime.now(UTC) + TIME_TO_JOIN,
                bank_seconds=BANK_SECONDS,
                increment_seconds=INCREMENT_SECONDS,
                rated=True,
                ladder=self._name,
                no_rematch=True,
                command_id=hashlib.sha256(reference.encode()).hexdigest(),
            )
        except KifuError as error:
            if error.reason != "command_id_reused":
                raise
        # An earlier run booked it, with the time of that run.
        (booked,) = [one async for one in self._host.list_matches(reference=reference)]
        return await self._host.get_match(booked.match_id)

    async def _ending(self, match: Match) -> Match:
        """Kifu calls no-shows and time-outs by itself. Only the round's end is ours to call."""
        left = match.created_at.ToDatetime(UTC) + TIME_FOR_A_ROUND - datetime.now(UTC)
        try:
            async with asyncio.timeout(left.total_seconds()):
                async with self._host.watch(match.match_id, view=False) as watch:
                    async for _ in watch:
                        pass
        except TimeoutError:
            await self._adjudicate(await self._host.get_match(match.match_id))
        return await self._host.get_match(match.match_id)

    async def _adjudicate(self, match: Match) -> None:
        seated = [number for number, seat in enumerate(match.seats) if seat.player_id]
        quickest = sorted(seated, key=lambda number: -match.seats[number].bank_ms)[:1]
        note = "The round is over. Whoever has more time left goes on."
        try:
            await self._host.adjudicate_match(match.match_id, quickest, note=note)
        except KifuError as error:
            if error.reason != "match_over":
                raise


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the tournament")
    parser.add_argument("--server", default="http://127.0.0.1:8080")
    given = parser.parse_args()
    if not (key := os.environ.get("KIFU_TOKEN")):
        sys.exit("Set KIFU_TOKEN to a server key, which `kifu keys create` makes.")
    async with AsyncClient(given.server, key) as host:
        champion = await Knockout(host, given.server, given.name).champion(list(ENTRANTS))
    print(f"The champion is {champion}.")


if __name__ == "__main__":
    asyncio.run(main())
