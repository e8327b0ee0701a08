"""Carries out a round of faults, and undoes them."""

import asyncio
import signal
import time
from collections import defaultdict
from contextlib import suppress

from tests.chaos.cluster import NODES, POSTGRES, RECEIVER, S3, copies
from tests.chaos.notes import Round
from tests.chaos.schedule import CUTS

SHORTEST_SECONDS = 0.5
_RECOVERY_SECONDS = 240
_S3_GRACE_SECONDS = 1


class Saboteur:
    def __init__(self, cluster, crowd, notes, longest_seconds):
        self._longest_seconds = longest_seconds
        self._cluster, self._crowd, self._notes = cluster, crowd, notes
        self._turns = defaultdict(asyncio.Lock)

    async def carry_out(self, faults):
        """Returns once every process is ready and every table has moved. Else `TimeoutError`."""
        self._notes.rounds.append(noted := Round(faults, time.monotonic()))
        try:
            async with asyncio.timeout(_RECOVERY_SECONDS), asyncio.TaskGroup() as tasks:
                for fault in faults:
                    tasks.create_task(self._one(fault, noted))
            await self._crowd.all_have_moved(_RECOVERY_SECONDS)
        finally:
            noted.ended = time.monotonic()

    async def _one(self, fault, noted):
        await asyncio.sleep(fault.delay)
        async with self._turns[fault.group]:
            name = await self._victim(fault)
            noted.victims.append(name)
            undo = await self._inflict(fault, name)
            if fault.seconds is None:
                await asyncio.sleep(SHORTEST_SECONDS)
                try:
                    await self._crowd.all_have_moved(self._longest_seconds - SHORTEST_SECONDS)
                except TimeoutError:
                    noted.outlasted = True
            else:
                await asyncio.sleep(fault.seconds)
            undo()
            await self._cluster.ready(name)

    async def _victim(self, fault):
        if fault.target == "leader":
            return await self._cluster.leader(fault.game)
        if fault.target == "node":
            return NODES[fault.copy]
        return fault.target if fault.target in (POSTGRES, S3) else copies(fault.group)[fault.copy]

    async def _inflict(self, fault, name):
        """Gives what undoes it."""
        program, switchboard = self._cluster.programs[name], self._cluster.switchboard
        if fault.action in CUTS:
            links = _links_of(name, fault.side, switchboard.links)
            switchboard.switch(CUTS[fault.action], links)
            return lambda: switchboard.switch("heal", links)
        if not program.running:
            self._notes.surprises.append(f"{name} had ended by itself.")
        elif fault.action == "freeze":
            program.freeze()
            return program.thaw
        elif fault.action == "kill":
            await program.crash()
        elif name == S3:
            # It would refuse every request for half a minute before it exits.
            with suppress(TimeoutError):
                await asyncio.wait_for(program.stop(), _S3_GRACE_SECONDS)
            await program.crash()
        # At SIGTERM, PostgreSQL would wait for its clients to leave.
        elif code := await program.stop(signal.SIGINT if name == POSTGRES else signal.SIGTERM):
            self._notes.surprises.append(f"{name} was asked to stop, and exited with {code}.")
        return program.start


def _links_of(name, side, links):
    # Two nodes talk over a connection that either of them may have made.
    outward = [
        link
        for link in links
        if name == link.caller
        or (name == link.called and link.caller in NODES)
        or (name.startswith("workers") and link.called == RECEIVER)
    ]
    inward = [link for link in links if name == link.called and link not in outward]
    return {"inward": inward, "outward": outward}.get(side) or inward + outward
