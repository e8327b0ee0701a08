"""What one caller, or a crowd that comes at once, does to everyone else."""

import asyncio
import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import median

import aiohttp

from tests.bench.report import print_runs, ratios
from tests.support.api import ok
from tests.support.deployment import Deployment
from tests.support.long_matches import long_household, wide_kakomist

# Signing up is no part of the work.
DEFAULT_LIMITS = {"rate_limit": 50, "guests_per_minute": 100_000}
ROUTES = [
    *("legal_moves", "past_legal_moves", "past_versions", "sentences", "records", "watches"),
    *("documents", "long_bodies", "lists"),
]


@contextlib.contextmanager
def _kifu(mode="serve", **settings):
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(Path(folder), mode, **settings) as kifu,
    ):
        yield kifu


def _cpu_seconds(kifu):
    return sum(sum(process.cpu_times()[:2]) for process in kifu.processes())


def _share_of_a_core(kifu, seconds):
    before = _cpu_seconds(kifu)
    time.sleep(seconds)
    return (_cpu_seconds(kifu) - before) / seconds


def _repeats(options):
    return range(min(options.repeats, 3))


def _move_times(table, kifu, seconds):
    """Of moves of Bossa, 40 a second. It starts new matches as they end."""
    times, until = [], time.monotonic() + seconds
    while time.monotonic() < until or len(times) < 5:
        while not (turn := table.turn()):
            table = kifu.table("bossa")
        player, match = turn
        time.sleep(0.02)
        began = time.perf_counter()
        ok(player.command(table.id, "moves", move=match["legalMoves"][0]))
        times.append(1000 * (time.perf_counter() - began))
    return times


def _beside_a_hog(kifu, plan, seconds):
    table = kifu.table("bossa")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "tests.bench.hog"], text=True, **pipes) as hog:
        print(json.dumps(plan), file=hog.stdin, flush=True)
        hog.stdout.readline()
        times = _move_times(table, kifu, seconds)
        statuses = json.loads(hog.communicate()[0])
    if unexpected := statuses.keys() - {"200", "429"}:
        raise RuntimeError(f"{plan['route']} was answered with {unexpected}")
    _let_it_finish(kifu)
    return _figures(times, statuses)


def _let_it_finish(kifu):
    for _ in range(100):
        if _share_of_a_core(kifu, 0.1) < 0.3:
            return


def _figures(times, statuses):
    served, refused = statuses.get("200", 0), statuses.get("429", 0)
    return {"p50 ms": median(times), "worst ms": max(times), "served": served, "refused": refused}


def noisy_neighbour(options, targets):
    """Each hog comes with its share saved up, and the moves are timed while it spends that."""
    # 800 of these narrations are as many bytes as the rules allow a master.
    laid, entries, matches = (40, 300, 10) if options.small else (190, 800, 500)
    runs = {name: [] for name in ["nobody", *ROUTES]}
    with _kifu() as kifu:
        board, story = wide_kakomist(kifu, laid), long_household(kifu, entries)
        for _ in range(matches):
            ok(board.players[0].create("bossa"))
        mover, match = board.turn()
        seats = {"legal_moves": mover, "past_legal_moves": board.players[1 - match["toAct"][0]]}
        plan = {"url": kifu.url, "board": board.id, "board_version": match["version"]}
        plan |= {"story": story.id, "story_version": entries}
        kifu.env |= {f"KIFU_{name.upper()}": str(value) for name, value in DEFAULT_LIMITS.items()}
        for _ in _repeats(options):
            kifu.stop()
            kifu.start()
            _move_times(kifu.table("bossa"), kifu, 0.3)
            runs["nobody"].append(_figures(_move_times(kifu.table("bossa"), kifu, 1.5), {}))
            for route in ROUTES:
                token = (seats.get(route) or kifu.guest()).token
                runs[route].append(
                    _beside_a_hog(kifu, plan | {"route": route, "token": token}, 1.5)
                )
    moves = len(match["legalMoves"])
    print_runs(f"A move beside a hog ({moves:,} legal moves, {entries:,} entries)", runs)
    worst = max((ratios(runs[route], runs["nobody"], "p50 ms") for route in ROUTES), key=median)
    targets.at_most(
        "Median move, beside the worst hog / none", worst, 3, 1.2, name="noisy_neighbour"
    )


def _waits_for_a_bot(kifu, count):
    """In the first few turns of new matches, so that the bot has as much to think about."""
    player, waits = kifu.guest(), []
    with player.socket() as live:
        while len(waits) < count:
            match_id = ok(player.create("bossa"))["matchId"]
            ok(player.command(match_id, "join"))
            live.watch(match_id, legalMoves=True)
            ok(player.command(match_id, "bots", level="LEVEL_STRONG"))
            moved_at, enough = None, len(waits) + 3
            while len(waits) < enough:
                update = live.next()["update"]
                if update["matchId"] != match_id:
                    continue
                if update["match"]["status"] == "STATUS_ENDED":
                    break
                if moved_at and update["entry"].get("seat") == 1:
                    waits.append(1000 * (time.perf_counter() - moved_at))
                    moved_at = None
                if len(waits) < enough and (moves := update["match"]["legalMoves"]):
                    ok(player.command(match_id, "moves", move=moves[0]))
                    moved_at = time.perf_counter()
    return {"p50 ms": median(waits), "worst ms": max(waits)}


def bot_hog(options, targets):
    """The hog's bots are of the same game and level, and so think in the same process."""
    matches, waits = (20, 3) if options.small else (300, 15)
    runs = {"alone": [], f"beside {matches} matches of bots": (crowded := [])}
    for _ in _repeats(options):
        with _kifu() as kifu:
            _waits_for_a_bot(kifu, 1)
            runs["alone"].append(_waits_for_a_bot(kifu, waits))
            hog = kifu.guest()
            for _ in range(matches):
                match_id = ok(hog.create("bossa"))["matchId"]
                for _ in range(2):
                    ok(hog.command(match_id, "bots", level="LEVEL_STRONG"))
            crowded.append(_waits_for_a_bot(kifu, waits))
    print_runs("A person's wait for Bossa's strong bot", runs)
    worse = ratios(crowded, runs["alone"], "p50 ms")
    targets.at_most("Wait for a bot, beside a hog / alone", worse, 3, 1.5, name="bot_hog")


class _Crowd:
    """Many callers, each on a connection of its own."""

    def __init__(self, http):
        self.http, self.refusals = http, Counter()

    @classmethod
    @contextlib.asynccontextmanager
    async def at(cls, kifu):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(kifu.url, connector=connector) as http:
            yield cls(http)

    async def ask(self, token, path, body=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        for _ in range(100):
            async with self.http.request(
                "GET" if body is None else "POST", path, json=body, headers=headers
            ) as response:
                answer = await response.json()
            if response.ok:
                return answer
            self.refusals[answer["reason"]] += 1
            if response.status not in (429, 503):
                break
            await asyncio.sleep(1)
        raise RuntimeError(f"{path}: {answer}")

    async def command(self, token, path, **body):
        return await self.ask(token, path, {"commandId": uuid.uuid4().hex, **body})

    async def sign_up(self, count):
        guests = await _each(range(count), lambda _: self.ask("", "/v1/players", {"name": "A"}))
        return [guest["token"] for guest in guests]

    async def find_match(self, token, **terms):
        asked = await self.command(token, "/v1/match-requests", game="bossa", **terms)
        while asked["state"] == "STATE_WAITING":
            asked = await self.ask(token, f"/v1/match-requests/{asked['requestId']}?wait=60")
        return asked["matchId"]


async def _each(items, work, at_once=16):
    room = asyncio.Semaphore(at_once)

    async def one(item):
        async with room:
            return await work(item)

    return await asyncio.gather(*map(one, items))


async def _rush(kifu, tokens):
    async with _Crowd.at(kifu) as crowd:
        cpu, began = _cpu_seconds(kifu), time.monotonic()
        matches = Counter(await asyncio.gather(*map(crowd.find_match, tokens)))
        cpu, seconds = _cpu_seconds(kifu) - cpu, time.monotonic() - began
    if set(matches.values()) != {2}:
        raise RuntimeError("Not everyone was paired.")
    refused = crowd.refusals.total()
    return {"CPU ms/player": 1000 * cpu / len(tokens), "seconds": seconds, "refused": refused}


async def _just_waiting(kifu, tokens, seconds):
    """Each asks for a clock of their own, so that none can be paired."""
    async with _Crowd.at(kifu) as crowd:
        waiting = [
            asyncio.create_task(crowd.find_match(token, clock={"moveSeconds": 60 + number}))
            for number, token in enumerate(tokens)
        ]
        await asyncio.sleep(1)
        await asyncio.to_thread(_let_it_finish, kifu)
        share = await asyncio.to_thread(_share_of_a_core, kifu, seconds)
        for task in waiting:
            if not task.cancel():
                raise RuntimeError(f"A wait ended with {task.result()}.")
        await asyncio.wait(waiting)
    return share


async def _pairing_rush(options, targets, kifu):
    few, many = (20, 200) if options.small else (200, 2000)
    async with _Crowd.at(kifu) as crowd:
        tokens = await crowd.sign_up(many)
    await _rush(kifu, tokens)
    runs = {f"{few}": (small := []), f"{many:,}": (large := [])}
    for _ in _repeats(options):
        small.append(await _rush(kifu, tokens[:few]))
        large.append(await _rush(kifu, tokens))
    print_runs("Players who ask for a match at once", runs)
    more = ratios(large, small, "CPU ms/player")
    targets.at_most(f"CPU a player, {many:,} / {few} asking", more, 1.2, 1, name="pairing_rush")
    troubles = sum(run["refused"] for run in small + large) + kifu.output.count('"outage"')
    targets.at_most("Refusals and outages in those rushes", [troubles], 0)


async def _waiting_cpu(options, targets, kifu):
    """On a server of its own, since a rush's matches soon have no-shows to call."""
    count, seconds = (100, 1) if options.small else (1000, 10)
    async with _Crowd.at(kifu) as crowd:
        tokens = await crowd.sign_up(count)
    await asyncio.to_thread(_let_it_finish, kifu)
    idle = _share_of_a_core(kifu, seconds)
    waiting = await _just_waiting(kifu, tokens, seconds)
    measure = f"% of a core for {count:,} who wait for a match"
    targets.at_most(measure, [100 * (waiting - idle)], 3, 1, name="waiting_cpu")


def pairing_rush(options, targets):
    for part in (_pairing_rush, _waiting_cpu):
        with _kifu(**DEFAULT_LIMITS) as kifu:
            asyncio.run(part(options, targets, kifu))


async def _lateness(kifu, count, seconds):
    """Clocks are in whole seconds, so the deadlines fall within one."""
    async with _Crowd.at(kifu) as crowd:
        tokens, due = await crowd.sign_up(2), time.monotonic() + seconds

        async def start(_):
            if (left := round(due - time.monotonic())) < 2:
                raise RuntimeError("The matches could not be started before their deadline.")
            match = await crowd.command(
                tokens[0], "/v1/matches", game="bossa", clock={"moveSeconds": left}
            )
            path = f"/v1/matches/{match['matchId']}"
            for token in tokens:
                match = await crowd.command(token, f"{path}/join")
            return path, match["seats"][match["toAct"][0]]["deadline"]

        async def late(started):
            path, deadline = started
            [entry, *_] = (await crowd.ask("", f"{path}/entries?after=3&wait=60"))["entries"]
            if entry["command"] != "time_out":
                raise RuntimeError(f"{path} got {entry['command']}, and no time-out.")
            return (
                datetime.fromisoformat(entry["time"]) - datetime.fromisoformat(deadline)
            ).total_seconds()

        matches = await _each(range(count), start)
        await asyncio.sleep(due + 3 - time.monotonic())
        return await _each(matches, late)


def deadlines(options, targets):
    count, seconds = (100, 10) if options.small else (2000, 15)
    runs = []
    for _ in _repeats(options):
        with _kifu() as kifu:
            late = asyncio.run(_lateness(kifu, count, seconds))
        runs.append({"p50 s": median(late), "worst s": max(late)})
    print_runs("How late time is called", {f"{count:,} deadlines": runs})
    worst = [run["worst s"] for run in runs]
    targets.at_most(f"Seconds late, the last of {count:,} deadlines", worst, 2, name="deadlines")


async def _against_bots(kifu, count):
    """The people move at once, so the bots always have as much to do as they can have."""
    async with _Crowd.at(kifu) as crowd:

        async def play(token):
            clock = {"moveSeconds": 15}
            match = await crowd.command(token, "/v1/matches", game="bossa", clock=clock)
            path = f"/v1/matches/{match['matchId']}"
            await crowd.command(token, f"{path}/join")
            await crowd.command(token, f"{path}/bots", level="LEVEL_STRONG")
            while (match := await crowd.ask(token, path))["status"] != "STATUS_ENDED":
                if moves := match["legalMoves"]:
                    await crowd.command(token, f"{path}/moves", move=moves[0])
                else:
                    await crowd.ask(token, f"{path}/entries?after={match['version']}&wait=60")
            return match["outcome"]["reason"]

        return Counter(await asyncio.gather(*map(play, await crowd.sign_up(count))))


def hurried_bots(options, targets):
    count = 10 if options.small else 200
    with _kifu(**DEFAULT_LIMITS) as kifu:
        endings = asyncio.run(_against_bots(kifu, count))
    print(f"\nHow {count} matches against strong bots ended, on a 15 s clock: {dict(endings)}")
    measure = f"Of {count} matches against strong bots, those lost on time"
    targets.at_most(measure, [endings["timed_out"]], 0, name="bots_timed_out")


def idle(options, targets):
    for partitions, name in ((1, "idle_cpu"), (8, "idle_cpu_8_partitions")):
        with _kifu("up", partitions=partitions) as kifu:
            time.sleep(1 if options.small else 6)
            seconds = 2 if options.small else 10
            shares = [100 * _share_of_a_core(kifu, seconds) for _ in _repeats(options)]
        measure = f"% of a core for an idle `kifu up`, KIFU_PARTITIONS={partitions}"
        targets.at_most(measure, shares, 3, name=name)
