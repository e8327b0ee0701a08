"""What partitions gain, how copies share them, and a hundred thousand live matches."""

import contextlib
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from kifu._games import load_game
from kifu._keyring import KeyRing
from tests.bench.report import COLUMNS, print_rows, print_runs, ratios
from tests.bench.scale import RATE
from tests.bench.stream import append_for
from tests.bench.systems import Kifu, play
from tests.support.api import eventually
from tests.support.deployment import KIFU, environment
from tests.support.histories import played
from tests.support.nats import LocalNats
from tests.support.ports import free_ports

PARTITIONS = 8
COPIES = 4
LAGS = {"projection": "kifu_projection_lag_entries", "workers": "kifu_workers_lag_entries"}
SHARERS = (*LAGS, "bossa")


async def _append_rate(nats, partitions, entries, seconds):
    async with await nats.open_event_store(partitions=partitions) as log:
        await log.prepare("bossa")
        return await append_for(log, entries, seconds)


def gain(options, targets):
    """Each run has a new node, and the two kinds take turns."""
    entries, runs = played(load_game("bossa")).stored[:10], {1: [], PARTITIONS: []}
    for _ in range(options.repeats):
        for count, own in runs.items():
            with tempfile.TemporaryDirectory() as folder, LocalNats(Path(folder)) as nats:
                own.append(uvloop.run(_append_rate(nats, count, entries, options.seconds / 2)))
    print_runs("Partitions on one syncing NATS node", {f"{n} in all": r for n, r in runs.items()})
    faster = ratios(runs[PARTITIONS], runs[1], "entries/s")
    measure = f"Appends a second, {PARTITIONS} partitions / 1"
    targets.at_least(measure, faster, 1.5, 2, name="partitions_gain")


def _samples(port, name):
    try:
        text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False, timeout=60).text
    except httpx.TransportError:
        return []
    families = text_string_to_metric_families(text)
    return [one.value for family in families for one in family.samples if one.name == name]


@contextlib.contextmanager
def _services(folder, copies):
    """A gateway and copies of the others, each a process. Gives them, and each copy's HTTP port."""
    ring, spare = KeyRing.new(), iter(free_ports(2 * (copies * len(SHARERS) + 1)))
    ring.save(folder / "keys.json")
    counts = dict.fromkeys(SHARERS, copies) | {"gateway": 1}
    ports = {name: [(next(spare), next(spare)) for _ in range(n)] for name, n in counts.items()}
    found = {name: ",".join(f"127.0.0.1:{grpc}" for _, grpc in ports[name]) for name in ports}
    with contextlib.ExitStack() as stack:
        nats, processes = stack.enter_context(LocalNats(folder / "nats", ring)), []
        settings = {"data": folder, "nats_url": nats.url, "partitions": PARTITIONS, "rate_limit": 0}
        settings |= {"games": f"bossa={found['bossa']}", "projection": found["projection"]}
        for name in ports:
            for port, grpc_port in ports[name]:
                env = environment(**settings, port=port, grpc_port=grpc_port, log_level="error")
                process = stack.enter_context(subprocess.Popen([*KIFU, "service", name], env=env))
                stack.callback(process.kill)
                processes.append(psutil.Process(process.pid))
        yield processes, {name: [port for port, _ in own] for name, own in ports.items()}


def _settled(ports):
    """Whether all are ready, and every partition has one holder, which has read all of it."""
    for port in (port for own in ports.values() for port in own):
        try:
            httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).raise_for_status()
        except httpx.HTTPError:
            return False
    return all(
        _samples(port, lag) == [0] * (PARTITIONS // len(ports[name]))
        for name, lag in LAGS.items()
        for port in ports[name]
    )


def _shares(copies, tables):
    """What each copy followed, as a share of the entries that were appended."""
    with tempfile.TemporaryDirectory() as data, _services(Path(data), copies) as (processes, ports):
        eventually(lambda: _settled(ports), 300)
        server = Kifu("service")
        server.deployment = SimpleNamespace(
            data=Path(data), ports=ports["gateway"], processes=lambda: processes
        )
        play(
            server, seconds=1, warm_up=1, tables=tables, players=100, rate=RATE, more={"stagger": 3}
        )
        eventually(lambda: _settled(ports), 300)
        appended = sum(sum(_samples(port, "kifu_entries_total")) for port in ports["bossa"])
        return {
            name: [
                sum(_samples(one, "kifu_followed_entries_total")) / appended for one in ports[name]
            ]
            for name in SHARERS
        }


def shared_work(options, targets):
    """A count, so one run does. The busiest copy of any service is the measure."""
    tables = 300 if options.small else 2000
    single, shared = _shares(1, tables), _shares(COPIES, tables)
    print(f"\nEntries followed, for each that was appended to {PARTITIONS} partitions\n")
    rows = [[name, *(f"{n:.3f}" for n in (*single[name], *shared[name]))] for name in SHARERS]
    print_rows([["", "alone", *(f"copy {n + 1} of {COPIES}" for n in range(COPIES))], *rows])
    if missed := [name for name in SHARERS if sum(shared[name]) < 0.95]:
        raise RuntimeError(f"The copies of {missed[0]} did not follow every entry between them.")
    worst = max(max(shared[name]) / single[name][0] for name in SHARERS)
    measure = f"Entries read, the busiest of {COPIES} copies / a single one"
    targets.at_most(measure, [worst], 0.35, 0.25, name="shared_work")


def live_100k(options, targets):
    """Every match is created, joined and watched by both players, and stays in memory."""
    few, many = (100, 2000) if options.small else (1000, 100_000)
    settings = {"partitions": PARTITIONS, "cache_matches": 2 * many, "cache_seconds": 3600}
    load = {"players": 2 * few, "rate": RATE, "more": {"stagger": 3}}
    load |= {"seconds": options.seconds, "warm_up": 6, "windows": options.repeats}
    runs = {}
    for tables in (few, many):
        with Kifu("serve", settings=settings).running() as server:
            runs[tables], _ = play(server, tables=tables, **load)
    title = f"kifu serve, {PARTITIONS} partitions: live, watched matches at {RATE} moves a second"
    named = {f"{tables:,} matches": own for tables, own in runs.items()}
    print_runs(title, named, [*COLUMNS, "generator pause ms"])
    slower = ratios(runs[many], runs[few], "p99 ms")
    targets.at_most(f"p99, {many:,} / {few:,} matches", slower, 2, 1, name="live_100k")
    added = [
        1000 * (more["memory MB"] - less["memory MB"]) / (many - few)
        for less, more in zip(runs[few], runs[many], strict=True)
    ]
    targets.at_most(f"kB for each of {many:,} live matches", added, 40)
