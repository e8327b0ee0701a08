"""One run: start a cluster, play on it through a schedule of faults, and gather the evidence."""

import asyncio
import math
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web

from kifu._domain.notice_types import DEFAULT_TYPES
from kifu.client import AsyncClient
from tests.chaos.cluster import RECEIVER, Cluster
from tests.chaos.crowd import THINKING_SECONDS, Crowd
from tests.chaos.evidence import Evidence, gather, logged_errors
from tests.chaos.faults import Saboteur
from tests.chaos.notes import Notes, Round
from tests.support.ports import free_port

GAMES = ("bossa", "kakomist", "household")

_CALM_SECONDS = 1
_LEAD_FAULTS = 16
_START_SECONDS = 120


@dataclass(frozen=True)
class Terms:
    faults: int = 400
    moves: int = 20_000
    seed: int = 1
    games: tuple[str, ...] = GAMES
    partitions: int = 8
    tables: int = 30
    mischief: float = 0.15
    """The share of turns with more than a plain move."""
    notices: tuple[str, ...] = DEFAULT_TYPES
    """The types that the webhook asks for."""
    patience: float = math.inf
    timeout: float = 5
    """Both are the clients'."""
    longest_seconds: float = 20
    """A fault that waits for play to go on without its target is undone after this long."""
    stuck_seconds: float = 60
    """After the last fault, what gets nowhere for this long is given up on."""
    module: str = "kifu_cli"


@dataclass
class Outcome:
    notes: Notes
    evidence: Evidence
    errors: Counter


async def run(folder, terms, rounds, on_round=lambda _: None, afterwards=None):
    """Takes `rounds` until there have been enough faults and moves, or until they run out.

    `afterwards` is awaited with the cluster and the notes, once the evidence has been gathered.
    """
    notes = Notes()
    async with (
        Cluster(folder, terms.games, terms.module, terms.partitions) as cluster,
        _receiving(cluster, notes, terms.notices),
    ):
        crowd = Crowd(cluster.gateways, notes, terms, cluster.server_key())
        async with crowd:
            try:
                await _sabotage(cluster, crowd, notes, terms, rounds, on_round)
            except TimeoutError:
                notes.surprises.append(f"Play did not recover from {notes.rounds[-1:]}.")
                cluster.mend()
            await crowd.finish(terms.stuck_seconds)
        for program in cluster.programs.values():
            if not program.running:
                notes.surprises.append(f"{program.name} had ended by itself.")
        outcome = Outcome(notes, await gather(cluster, notes, terms), logged_errors(cluster))
        if afterwards:
            await afterwards(cluster, notes)
        return outcome


async def _sabotage(cluster, crowd, notes, terms, rounds, on_round):
    saboteur = Saboteur(cluster, crowd, notes, terms.longest_seconds)

    async def calm():
        notes.rounds.append(one := Round([], time.monotonic()))
        await asyncio.sleep(_CALM_SECONDS)
        await crowd.all_have_moved(terms.stuck_seconds)
        one.ended = time.monotonic()

    await crowd.all_have_moved(_START_SECONDS)
    await calm()
    for faults in rounds:
        if notes.faults >= terms.faults and len(notes.moved) >= terms.moves:
            return
        # Players hurry unless the moves are well ahead of the faults, so that both end together.
        hurry = len(notes.moved) * terms.faults < (notes.faults + _LEAD_FAULTS) * terms.moves
        crowd.thinking_seconds = 0 if hurry else THINKING_SECONDS
        await saboteur.carry_out(faults)
        await crowd.spread_out()
        on_round(notes)
        if len(faults) > 1:
            await calm()
    moves = -1
    while moves < (moves := len(notes.moved)) < terms.moves:
        await asyncio.sleep(_CALM_SECONDS)


@asynccontextmanager
async def _receiving(cluster, notes, types):
    """Registers a webhook, and notes what comes."""

    async def receive(request):
        try:
            notice = await request.json()
        except (ConnectionError, web.RequestPayloadError):
            return web.Response(status=400)
        notes.webhooks.append((request.headers["webhook-id"], notice["data"]["hash"]))
        return web.Response(status=204)

    runner = web.ServerRunner(web.Server(receive, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port := free_port()).start()
        address = cluster.switchboard.connect("workers", RECEIVER, port)
        async with AsyncClient(cluster.gateways, cluster.server_key(), timeout=60) as host:
            await host.create_webhook(f"http://{address}/", types=types)
        yield
    finally:
        await runner.cleanup()
