"""docker-compose.yml's containers, run as processes with the commands that Compose gives them."""

import json
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psycopg
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from kifu._games import installed_game_ids
from kifu._keyring import KeyRing
from tests.deploy.containers import PLATFORM, Container, Machine
from tests.deploy.queries import alerts, dashboard_queries, selectors
from tests.deploy.validators import ROOT, compose_services
from tests.support.api import eventually, ok
from tests.support.programs import freeze, missing

GAMES = installed_game_ids()
SERVICES = [*GAMES, *PLATFORM]


@pytest.fixture(scope="module")
def collector():
    """Takes traces as an OpenTelemetry collector does."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/v1/traces":
                for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
                    service = attributes(batch.resource)["service.name"]
                    server.spans += [(service, s) for of in batch.scope_spans for s in of.spans]
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.spans, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def attributes(holder):
    return {pair.key: pair.value.string_value for pair in holder.attributes}


def lay_out(machine, settings=None):
    """Empty volumes, and the containers that mount them."""
    volumes, secrets = machine.folder / "volumes", machine.folder / "secrets"
    services = compose_services(machine.folder, settings)
    # Set-up sees its volumes side by side, as these links show them.
    secrets.mkdir()
    for mount in services["setup"]["volumes"]:
        if mount["target"].startswith("/secrets/"):
            (secrets / Path(mount["target"]).name).symlink_to(volumes / mount["source"])
    for name, service in services.items():
        mounts = {mount["target"]: volumes / mount["source"] for mount in service["volumes"]}
        for volume in mounts.values():
            volume.mkdir(parents=True, exist_ok=True)
        machine.containers[name] = Container.of(
            service["image"],
            service["command"] or [],
            service.get("environment", {}),
            mounts | ({"/secrets": secrets} if name == "setup" else {}),
            service.get("healthcheck", {}).get("test", [])[1:],
        )


def start_stores(machine):
    succeeds(machine, "setup")
    machine.start("nats")
    machine.start_postgres(machine.containers["postgres"])


@pytest.fixture(scope="module")
def machine(tmp_path_factory, collector):
    with Machine(tmp_path_factory.mktemp("compose")) as machine:
        settings = {"rate_limit": 0, "archive_after_seconds": 30}
        lay_out(machine, settings | {"otlp_endpoint": collector.url, "trace_ratio": 1})
        start_stores(machine)
        for name in SERVICES:
            machine.start(name)
        machine.wait_until_ready(*SERVICES)
        yield machine


def succeeds(machine, service, *arguments, **more):
    """As `docker compose run SERVICE ARGUMENTS`."""
    done = machine.run(machine.containers[service], arguments and ["kifu", *arguments], **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


def samples(machine, *names):
    texts = [machine.get(name, "/metrics").text for name in names]
    return [s for text in texts for of in text_string_to_metric_families(text) for s in of.samples]


def value(machine, service, metric, **labels):
    found = [s for s in samples(machine, service) if s.name == metric]
    return sum(s.value for s in found if labels.items() <= s.labels.items())


def test_a_match_is_played_to_its_end_and_listed(machine):
    table = machine.table("bossa")
    assert table.play()["status"] == "STATUS_ENDED"
    stranger = machine.caller()
    assert [game["id"] for game in ok(stranger.get("/v1/games"))["games"]] == GAMES
    eventually(lambda: table.id in stranger.get("/v1/matches", status="STATUS_ENDED").text)
    assert not list(machine.home.iterdir()), "a service wrote where the image is read-only"


def test_every_health_check_passes(machine):
    for name in SERVICES:
        eventually(lambda name=name: machine.check_health(name).returncode == 0)
    url = machine.containers["nats"].health[-1]
    assert machine.http.get(url.replace("127.0.0.1", machine.address("nats"))).is_success


def test_each_database_admits_only_its_own_login(machine):
    passfile = machine.containers["projection"].mounts["/run/kifu"] / "pgpass"
    login = {"host": "127.0.0.1", "port": machine.postgres.port, "passfile": str(passfile)}
    psycopg.connect(dbname="projection", user="projection", **login).close()
    with pytest.raises(psycopg.OperationalError, match="permission denied"):
        psycopg.connect(dbname="accounts", user="projection", **login)


def test_a_rotation_reaches_running_services_by_running_set_up_again(machine):
    table = machine.table("bossa")
    new = json.loads(succeeds(machine, "admin", "keys", "rotate", "--after=0", "--json"))["keyId"]
    succeeds(machine, "setup")
    assert KeyRing.load(machine.containers["bossa"].mounts["/run/kifu"] / "keys.json").version(new)
    eventually(lambda: new in machine.caller().get("/v1/keys").text)
    assert table.play(moves=2)["version"] == 5


def appended(machine):
    """To Bossa's log and to its ledger, however much the archiver has trimmed by now."""
    (account,) = machine.get("nats", "/jsz?streams=1", 8222).json()["account_details"]
    counts = {stream["name"]: stream["state"]["last_seq"] for stream in account["stream_detail"]}
    return sum(counts[f"kifu_bossa-{n}of8"] for n in range(8)), counts["kifu-ledger_bossa"]


def test_a_backup_is_restored_onto_empty_volumes_beside_the_archive(machine, tmp_path):
    ok(machine.caller().get(f"/v1/matches/{machine.table('bossa').id}/inclusion"))
    backup = succeeds(machine, "admin", "backup", "-")
    with Machine(tmp_path) as new:
        (tmp_path / "volumes").mkdir()
        (tmp_path / "volumes/archive").symlink_to(machine.folder / "volumes/archive")
        lay_out(new)
        succeeds(new, "setup", "restore", "-", "--keys-only", input=backup)
        start_stores(new)
        said = succeeds(new, "admin", "restore", "-", input=backup)
        restored = appended(new)
    assert said.startswith(b"Restored")
    assert restored == appended(machine) and all(restored)


def test_a_trace_follows_a_move_from_the_gateway_to_the_projection(machine, collector):
    table = machine.table("bossa")
    player, match = table.turn()
    ok(player.command(table.id, "moves", commandId="traced", move=match["legalMoves"][0]))
    wanted = {"kifu.match_id": table.id, "kifu.command_id": "traced"}

    def spans():
        return {service: span for service, span in collector.spans if attributes(span) == wanted}

    eventually(lambda: len(spans()) == 3)
    gateway, game, projection = (spans()[f"kifu-{n}"] for n in ("gateway", "bossa", "projection"))
    assert gateway.trace_id == game.trace_id == projection.trace_id
    parents = [span.parent_span_id for span in (gateway, game, projection)]
    assert parents == [b"", gateway.span_id, game.span_id]
    assert gateway.start_time_unix_nano < game.start_time_unix_nano < game.end_time_unix_nano
    assert game.start_time_unix_nano < projection.end_time_unix_nano


def test_a_scaled_game_is_found_by_its_name_and_takes_a_share(machine):
    wrapper = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)
    if not wrapper:
        missing("libnss-wrapper, which stands in for Docker's DNS, is not installed")
    hosts = machine.folder / "hosts"
    listed = "".join(f"{machine.address(name)} {name}\n" for name in SERVICES)
    hosts.write_text(listed)
    resolving = {"LD_PRELOAD": str(wrapper), "NSS_WRAPPER_HOSTS": str(hosts)}
    machine.start("gateway-2", machine.containers["gateway"].changed(**resolving), hosts=False)
    machine.start("bossa-2", machine.containers["bossa"])
    machine.wait_until_ready("gateway-2", "bossa-2")
    tables = [machine.table("bossa", "gateway-2") for _ in range(4)]
    assert value(machine, "bossa-2", "kifu_entries_total") == 0

    hosts.write_text(f"{listed}{machine.address('bossa-2')} bossa\n")
    creator = tables[0].players[0]
    eventually(
        lambda: ok(creator.create("bossa")) and value(machine, "bossa-2", "kifu_entries_total")
    )
    before = value(machine, "bossa", "kifu_entries_total")
    eventually(
        lambda: (
            ok(creator.create("bossa")) and value(machine, "bossa", "kifu_entries_total") > before
        )
    )
    assert [table.play(moves=1)["version"] for table in tables] == [4] * 4
    machine.kill("gateway-2")
    machine.kill("bossa-2")


def test_every_metric_that_is_queried_or_documented_exists(machine):
    machine.table("bossa").play(moves=1)
    machine.caller().get("/v1/matches/bossa-" + "0" * 32)
    # An alert waits for these values, which a sound deployment doesn't have.
    rare = {"UNAVAILABLE|INTERNAL": "[A-Z_]+"}
    eventually(lambda: value(machine, "archiver", "kifu_hot_entries"))
    found = samples(machine, *SERVICES)
    queries = [*dashboard_queries(), *(rule["expr"] for rule in alerts().values())]
    lacking = [
        (name, labels)
        for query in queries
        for name, labels in selectors(query)
        if not any(
            sample.name == name
            and all(
                re.fullmatch(rare.get(v, v), sample.labels.get(k, "")) for k, v in labels.items()
            )
            for sample in found
        )
    ]
    assert lacking == []
    texts = "".join(machine.get(name, "/metrics").text for name in SERVICES)
    served = set(re.findall(r"# TYPE (kifu_\w+)(?<!_created) ", texts))
    assert (
        set(re.findall(r"`(kifu_\w+)", (ROOT / "docs" / "operate" / "operations.md").read_text()))
        == served
    )


def test_without_the_log_nothing_is_ready_but_all_stay_alive(machine):
    table = machine.table("bossa")
    machine.kill("nats")
    for name in SERVICES:
        eventually(lambda name=name: name == "archiver" or machine.unready(name))
        assert machine.get(name, "/healthz").is_success
    checked = machine.check_health("bossa")
    assert (checked.returncode, checked.stdout) == (1, "The log does not answer.\n")
    assert value(machine, "bossa", "kifu_log_up") == 0
    machine.start("nats")
    machine.wait_until_ready(*SERVICES)
    eventually(lambda: value(machine, "bossa", "kifu_log_up") == 1)
    assert table.play(moves=1)["version"] == 4


def test_a_gateway_is_ready_for_as_long_as_some_game_can_be_played(machine):
    for game in GAMES[:-1]:
        freeze(machine.processes[game].pid)
    machine.kill(GAMES[0])
    for game in GAMES[:-1]:
        eventually(lambda game=game: value(machine, "gateway", "kifu_game_up", game=game) == 0)
    machine.wait_until_ready("gateway")
    assert machine.guest().create(GAMES[-1]).is_success

    machine.kill(GAMES[-1])
    eventually(lambda: all(game in machine.unready("gateway") for game in GAMES))
    for game in GAMES[1:-1]:
        machine.processes[game].send_signal(signal.SIGCONT)
    machine.start(GAMES[0])
    machine.start(GAMES[-1])
    machine.wait_until_ready(*SERVICES)
    eventually(lambda: value(machine, "gateway", "kifu_game_up") == len(GAMES))
