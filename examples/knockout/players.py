"""Stands for the entrants, who on a real platform are people at their own screens."""

import asyncio
import math
import random
from contextlib import suppress

from kifu.client import AsyncClient, KifuError
from kifu.v1.requests_pb2 import Session

ENTRANTS: dict[str, float | None] = {f"Entrant {seed}": 0 for seed in range(1, 6)} | {
    "Entrant 6": 1.5,
    "Entrant 7": math.inf,
    "Entrant 8": None,
}
"""The seconds that each takes for a move, or None for one who never comes."""


async def take_part(server: str, session: Session, match_id: str) -> None:
    if (seconds := ENTRANTS[session.name]) is None:
        return
    async with AsyncClient(server, session.token) as client:
        # A player who comes back is seated already, or finds the match over.
        with suppress(KifuError):
            await client.join_match(match_id)
        if seconds == math.inf:
            return
        async with client.watch(match_id, legal_moves=True) as watch:
            async for update in watch:
                if update.match and update.match.legal_moves:
                    await asyncio.sleep(seconds)
                    move = random.choice(update.match.legal_moves)
                    with suppress(KifuError):
                        await client.make_move(match_id, move, expected_version=update.version)
