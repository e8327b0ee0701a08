"""The players: tables at which one match follows another, all through `kifu.client`."""

import asyncio
import random
import time
from contextlib import AsyncExitStack
from itertools import count

from kifu.client import AsyncClient, KifuError
from kifu.v1.table_pb2 import LEVEL_RANDOM
from tests.chaos.notes import Answer, Watch

THINKING_SECONDS = 0.2

_SEATS = 2
_LONG_CLOCK = 30
_SHORT_CLOCK = 3
_BANK = 120
# What a move may be refused with: it was illegal, or somebody else's came first.
_FAIR_REFUSALS = ("INVALID_ARGUMENT", "stale_version", "match_over", "paused", "stand_in_seated")
# What a command of the lifecycle may be refused with, when a move or an offer came first, or
# the game has no draws.
_OVERTAKEN = ("match_over", "already_offered", "nobody_to_agree", "no_draws")
_INTERLUDES = ["draw", "pause", "stand-in"] * 6 + ["forfeit", "adjudicate"]


class Crowd:
    """Plays within `async with`."""

    def __init__(self, gateways, notes, terms, host_key):
        games, seed, tables = terms.games, terms.seed, terms.tables
        self.notes, self.mischief = notes, terms.mischief
        self.thinking_seconds = THINKING_SECONDS
        self.closing = False
        self._gateways, self._terms = gateways, terms
        self._clients = []
        self._asides = set()
        # At the last table clocks are left to run out, so its pauses are nobody's fault.
        self._tables = [
            _Table(self, number, games[number % len(games)], seed, dawdles=number == tables)
            for number in range(tables + 1)
        ]
        self._host_key = host_key
        self._stack = AsyncExitStack()
        self._tasks = []

    async def __aenter__(self):
        async with AsyncExitStack() as self._stack:
            self.host = self.client(0, self._host_key)
            await asyncio.gather(*(table.sit_down() for table in self._tables))
            self._stack = self._stack.pop_all()
        self._tasks = [asyncio.create_task(table.play_on()) for table in self._tables]
        return self

    async def __aexit__(self, *_):
        async with self._stack:
            for task in (tasks := [*self._tasks, *self._asides]):
                task.cancel()
            for result in await asyncio.gather(*tasks, return_exceptions=True):
                if isinstance(result, Exception):
                    raise result

    def client(self, first, token=""):
        """It begins with one gateway, and knows of the other."""
        gateways = self._gateways[:: -1 if first else 1]
        client = AsyncClient(
            gateways, token, patience=self._terms.patience, timeout=self._terms.timeout
        )
        self._clients.append(client)
        self._stack.push_async_callback(client.close)
        return client

    async def spread_out(self):
        """Clients stay with the gateway that they fled to. This sends each back to its own."""
        for client in self._clients:
            if (gateways := client._gateways).address != gateways.addresses[0]:
                gateways.address = gateways.addresses[0]
                await client.sign_in(client.token)

    def aside(self, sending):
        """Mischief goes on beside the play, and holds up no table."""

        async def send():
            try:
                await sending
            except KifuError as error:
                self.notes.surprised_by(error)
            self._asides.discard(task)

        self._asides.add(task := asyncio.create_task(send()))

    async def all_have_moved(self, seconds):
        """Waits for a new version at every table, or raises `TimeoutError`."""
        now = time.monotonic()
        async with asyncio.timeout(seconds):
            for table in self._tables[:-1]:
                while not (beats := self.notes.beats[table.number]) or beats[-1] < now:
                    await asyncio.sleep(0.05)

    async def finish(self, seconds):
        """Plays the running matches to their ends, or until nothing has happened for so long."""
        self.closing, self.thinking_seconds = True, 0
        seen = -1
        while seen < (seen := sum(len(watch.seen) for watch in self.notes.watches)):
            if not (await asyncio.wait(self._tasks, timeout=seconds))[1]:
                break
        if self._asides:
            await asyncio.wait(self._asides, timeout=seconds)


class _Table:
    def __init__(self, crowd, number, game, seed, *, dawdles):
        self.number = number
        self._crowd, self._notes = crowd, crowd.notes
        self._game, self._dawdles = game, dawdles
        self._chance = random.Random(f"table {number} {seed}")
        self._ids = (f"{number}-{n}" for n in count())
        # Each as a match and a client. In Household play goes on, so mischief may yet use one.
        self._forfeited = set()

    async def sit_down(self):
        """Each player has a second client, to race the first with."""
        client, self._players = self._crowd.client, []
        for seat in range(_SEATS):
            first = self._chance.randrange(2)
            session = await (own := client(first)).sign_in_as_guest(f"Player {seat}")
            self._players.append((own, client(1 - first, session.token)))
        self._spectator = client(self._chance.randrange(2))

    async def play_on(self):
        while not self._crowd.closing:
            try:
                await self._play_match()
            except* KifuError as errors:
                for error in errors.exceptions:
                    self._notes.surprised_by(error)
                await asyncio.sleep(0.5)

    async def _play_match(self):
        chance, creator = self._chance, self._players[0][0]
        clock = _SHORT_CLOCK if self._dawdles else chance.choice([0, 0, _LONG_CLOCK])
        with_bot = not self._dawdles and chance.random() < 0.15
        people = range(_SEATS - with_bot)
        terms = {"seat_count": _SEATS, "move_seconds": clock, "rated": not with_bot}
        if not self._dawdles and chance.random() < 0.3:
            terms |= {"bank_seconds": _BANK, "increment_seconds": 1}
        match_id = await self._set_up(creator.create_match, self._game, **terms)
        self._latest, self._dawdled = 0, False
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._spectate(match_id))
            for seat in people:
                await self._set_up(self._players[seat][0].join_match, match_id, seat=seat)
                tasks.create_task(self._take_turns(match_id, seat))
            if with_bot:
                await self._set_up(creator.seat_bot, match_id, LEVEL_RANDOM)

    async def _set_up(self, call, *arguments, **more):
        match = await call(*arguments, command_id=(command_id := next(self._ids)), **more)
        self._notes.answers.append(Answer(match.match_id, command_id, match.version, match.hash))
        return match.match_id

    async def _updates(self, client, match_id, **wants):
        self._notes.watches.append(noted := Watch(match_id, []))
        async with client.watch(match_id, after=0, **wants) as watch:
            async for update in watch:
                noted.seen.append((update.version, update.hash))
                self._latest = max(self._latest, update.version)
                yield update.message

    async def _spectate(self, match_id):
        async for _ in self._updates(self._spectator, match_id, view=False):
            if not self._dawdles:
                self._notes.beats[self.number].append(time.monotonic())

    async def _take_turns(self, match_id, seat):
        chance, past = self._chance, []
        async for update in self._updates(self._players[seat][0], match_id, legal_moves=True):
            match = update.match
            if not match.legal_moves or match.version < self._latest:
                continue
            if self._dawdles and not self._dawdled and len(past) > 2:
                self._dawdled = True
                continue
            await asyncio.sleep(chance.uniform(0, self._crowd.thinking_seconds))
            if match.version == self._latest and not await self._interlude(match_id, seat, match):
                past.append(await self._take_turn(match_id, seat, match, past))

    async def _interlude(self, match_id, seat, match):
        """Now and then, a command of the lifecycle comes in place of a move. Says if one did."""
        if self._dawdles or self._chance.random() >= self._crowd.mischief / 4:
            return False
        host, own = self._crowd.host, self._players[seat][0]
        steps = {
            "draw": [(own.offer_draw,)],
            "pause": [(host.pause_match,), (host.resume_match,)],
            "stand-in": [(host.seat_stand_in, seat), (own.join_match,)],
            "forfeit": [(host.forfeit_seat, seat)],
            "adjudicate": [(host.adjudicate_match, [seat])],
        }[interlude := self._chance.choice(_INTERLUDES)]
        if interlude == "forfeit":
            self._forfeited.update((match_id, client) for client in self._players[seat])
        try:
            for call, *arguments in steps:
                await self._set_up(call, match_id, *arguments)
        except KifuError as error:
            if error.reason not in _OVERTAKEN:
                raise
            return False
        return True

    async def _take_turn(self, match_id, seat, match, past):
        """Gives the command that it meant."""
        chance, (own, second) = self._chance, self._players[seat]

        def command(moves=match.legal_moves, version=match.version):
            return match_id, next(self._ids), chance.choice(moves), version

        meant, trick = command(), ""
        if past and chance.random() < self._crowd.mischief:
            trick = chance.choice(["duplicate", "rival", "repeat", "stale", "old move", "barge in"])
        aside = self._crowd.aside
        if trick == "duplicate":
            aside(self._send(second, *meant))
        elif trick == "rival":
            aside(self._send(second, *command()))
        elif trick == "repeat":
            aside(self._send(second, *chance.choice(past)))
        elif trick == "stale":
            aside(self._send(second, *command(version=match.version - 1)))
        elif trick == "old move":
            aside(self._send(second, *command([move for _, _, move, _ in past])))
        elif trick == "barge in" and not any(place.bot for place in match.seats):
            aside(self._send(self._players[seat - 1][1], *command()))
        if trick:
            await asyncio.sleep(0)  # The mischief sets off first.
        self._latest = max(await self._send(own, *meant), self._latest)
        return meant

    async def _send(self, client, match_id, command_id, move, version):
        """Gives the version that the move made, or 0."""
        answer = Answer(match_id, command_id, expected_version=version)
        try:
            made = await client.make_move(
                match_id, move, expected_version=version, command_id=command_id
            )
        except KifuError as error:
            forfeited = error.reason == "resigned" and (match_id, client) in self._forfeited
            if not (forfeited or error.code in _FAIR_REFUSALS or error.reason in _FAIR_REFUSALS):
                raise
            self._notes.answers.append(answer._replace(refusal=error.reason))
            return 0
        self._notes.answers.append(answer._replace(version=made.version, hash=made.hash))
        self._notes.moved.add(command_id)
        return made.version
