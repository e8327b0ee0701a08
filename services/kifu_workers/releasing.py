"""Takes erased and suspended players out of the matches that wait for them."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import structlog

from kifu._accounts import departures
from kifu._accounts.departures import Departure
from kifu._domain.summary import Summary
from kifu._errors import Code, Refusal
from kifu._links.nudges import Nudges
from kifu._links.replicas import Replicas
from kifu._runtime.wakeup import Wakeup
from kifu._sql import Database
from kifu.v1.entry_pb2 import Command
from kifu.v1.game_service_pb2 import Nudge
from kifu_workers import calls
from kifu_workers.partition_roster import PartitionRoster
from kifu_workers.roster import Roster

# A gateway's nudge brings a round. This is for those that are lost.
_POLL_SECONDS = 15
_AGAIN_SECONDS = 0.25
_CATCH_UP_SECONDS = 2

log = structlog.get_logger()


class Releaser:
    def __init__(
        self, rosters: Sequence[Roster], games: Mapping[str, Replicas], accounts: Database
    ) -> None:
        self._rosters = rosters
        self._games = games
        self._accounts = accounts
        self._leaving: dict[str, Departure] = {}
        self._suspects: set[tuple[Roster, str]] = set()
        """Matches that a leaving player has got into since their departure was dealt with."""
        self._news = Wakeup()
        self._nudges = Nudges(games)
        self._nudges.listen(Nudge.TOPIC_DEPARTED, self._news.wake)
        for roster in rosters:
            roster.listeners.append(partial(self._changed, roster))

    def _changed(self, roster: Roster, match_id: str, match: Summary | None) -> None:
        if self._leaving and match and any(self._commands(match)):
            self._suspects.add((roster, match_id))

    async def release(self) -> None:
        """One round, and then the wait for the next."""
        listed = await self._accounts.read(departures.listed)
        self._leaving = {one.player_id: one for one in listed}
        new = [one for one in listed if not one.released]
        complete = True
        served = {one for roster in self._rosters for one in roster.served.values()}
        for roster in self._rosters if new else ():
            complete &= await roster.catch_up(_CATCH_UP_SECONDS)
            for match_id, match in roster.matches.items():
                self._changed(roster, match_id, match)
        suspects, self._suspects = self._suspects, set()
        await asyncio.gather(*(self._release_from(*suspect) for suspect in suspects))
        done = [one for one in listed if not one.released or departures.is_spent(one)]
        if done and complete and not self._suspects & suspects:
            await self._settle(done, served)
            self._nudges.send(Nudge.TOPIC_RELEASED, (one.player_id for one in done))
        await self._news.wait(_AGAIN_SECONDS if listed else _POLL_SECONDS)

    async def _settle(self, done: list[Departure], served: set[PartitionRoster]) -> None:
        """Only a partition that has been served throughout the round counts."""
        still = {one for roster in self._rosters for one in roster.served.values()}
        names = {str(one.partition) for one in served & still}
        every = {str(one) for roster in self._rosters for one in roster.partitions}
        await self._accounts.write(partial(departures.settle, done=done, served=names, every=every))

    async def _release_from(self, roster: Roster, match_id: str) -> None:
        match = roster.matches.get(match_id)
        for command_id, command in self._commands(match) if match else ():
            try:
                call = calls.submit(calls.SYSTEM, match_id, command_id, command)
                await self._games[roster.game].ask(call)
            except Refusal as refusal:
                if refusal.code is Code.UNAVAILABLE:
                    self._suspects.add((roster, match_id))
                elif refusal.reason not in ("not_due", "match_over"):
                    log.error("release_refused", match_id=match_id, cause=str(refusal))

    def _commands(self, match: Summary) -> Iterator[tuple[str, Command]]:
        """What the match needs, each with its command id."""
        for seat in match.seats:
            leaving = self._leaving.get(seat.player_id or seat.reserved_for)
            if leaving is None or (match.started and (seat.resigned or not leaving.forfeit)):
                continue
            if match.terms.lifecycle > 1:
                release = Command.Release(player_id=leaving.player_id, forfeit=leaving.forfeit)
                command_id = f"release-{match.version}-{leaving.player_id}-{leaving.forfeit:d}"
                yield command_id, Command(release=release)
            elif not match.started:
                # Lifecycle 1 can't take a player out of a seat.
                yield "release", Command(abort=Command.Abort())
