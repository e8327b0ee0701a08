"""The TLS overlay's pods, run as processes: three NATS nodes, and one replica of each service."""

import json
import os
import re
import ssl
import struct
import subprocess
from contextlib import closing, contextmanager, suppress

import grpc
import httpx
import psutil
import psycopg
import pytest
from google.protobuf import message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from websockets.sync.client import connect

from kifu._game_service.server import GAME_SERVICE
from kifu._keyring import KeyRing
from kifu._links.projection import PROJECTION_SERVICE
from kifu.v1 import requests_pb2
from kifu.v1.gateway_pb2_grpc import GatewayServiceStub
from tests.deploy.containers import PLATFORM, Container, Machine
from tests.deploy.validators import kustomized, of_kind
from tests.support.api import eventually, ok
from tests.support.certificates import certificate_at, make_certificates
from tests.support.deployment import environment, kifu

NODES = [f"nats-{n}.nats" for n in range(3)]
SERVICES = ["bossa", *PLATFORM]
# As an operator would set them in an overlay. One game is enough here.
OWN_SETTINGS = {
    "KIFU_GAMES": "bossa=bossa:50051",
    "KIFU_RATE_LIMIT": "0",
    "KIFU_PARTITIONS": "2",
    "KIFU_ARCHIVE_AFTER_SECONDS": "0",
    "KIFU_LOG_LEVEL": "debug",
    "KIFU_WEBHOOK_ATTEMPTS": "1",
}
TLS_FILES = {"tls_ca": "ca.crt", "tls_cert": "tls.crt", "tls_key": "tls.key"}


def pod(folder, name, workload, secrets, settings):
    """As the kubelet would fill in its environment and its volumes."""
    spec = workload["spec"]["template"]["spec"]
    (container,) = spec["containers"]
    env = settings | OWN_SETTINGS if container.get("envFrom") else {}
    for source in container.get("envFrom", ())[1:]:
        env |= secrets[source["secretRef"]["name"]]

    def expanded(text):
        return re.sub(r"\$\((\w+)\)", lambda found: env[found[1]], text)

    for variable in container.get("env", ()):
        if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
            env[variable["name"]] = secrets[secret["name"]][secret["key"]]
        else:
            env[variable["name"]] = expanded(variable.get("value", name))
    volumes, mounts = {volume["name"]: volume for volume in spec["volumes"]}, {}
    for mount in container["volumeMounts"]:
        (path := folder / name / mount["name"]).mkdir(parents=True)
        mounts[mount["mountPath"]] = path
        if secret := volumes.get(mount["name"], {}).get("secret"):
            files = secrets[secret["secretName"]]
            for key in [item["key"] for item in secret.get("items", ())] or files:
                (path / key).write_text(files[key])
    mounts.pop("/tmp", None)
    words = container.get("command", []) + container.get("args", [])
    return Container.of(container["image"], map(expanded, words), env, mounts)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder, resources = tmp_path_factory.mktemp("kubernetes"), kustomized("tls")
    with Machine(folder) as machine:
        machine.ring = KeyRing.new()
        machine.ring.save(folder / "keys.json")
        tls = environment(**{name: f"/run/tls/{file}" for name, file in TLS_FILES.items()})
        printed = kifu("keys", "for-kubernetes", "--key-file", folder / "keys.json", env=tls)
        items = of_kind(json.loads(printed.stdout)["items"], "Secret")
        machine.secrets = secrets = {name: item["stringData"] for name, item in items.items()}
        secrets["archive"] = {"KIFU_ARCHIVE_URL": str(folder / "archive")}
        addresses = ["127.0.0.1", *machine.addresses]
        machine.inner, machine.public, machine.other = (
            make_certificates(folder / name, addresses) for name in ("inner", "public", "other")
        )
        for name, made in (("internal-tls", machine.inner), ("public-tls", machine.public)):
            secrets[name] = {TLS_FILES[k]: path.read_text() for k, path in made._asdict().items()}
        trust = ssl.create_default_context(cafile=machine.inner.tls_ca)
        trust.load_verify_locations(machine.public.tls_ca)
        machine.http.close()
        machine.http = httpx.Client(verify=trust, timeout=60, trust_env=False)
        machine.scheme = "https"

        workloads = of_kind(resources, "Deployment", "StatefulSet")
        (settings,) = [found["data"] for found in of_kind(resources, "ConfigMap").values()]
        for host in [*NODES, "postgres", *SERVICES]:
            name = host.partition(".")[0]
            workload = workloads[name.partition("-")[0]]
            machine.containers[host] = pod(folder / "pods", name, workload, secrets, settings)
        for node in NODES:
            machine.start(node)
        machine.start_postgres(machine.containers["postgres"])
        for name in SERVICES:
            machine.start(name)
        machine.wait_until_ready(*SERVICES)
        yield machine


def channel(machine, name, authority):
    trust = grpc.ssl_channel_credentials(authority.tls_ca.read_bytes())
    options = [("grpc.enable_http_proxy", 0)]
    return grpc.secure_channel(f"{machine.address(name)}:50051", trust, options)


def health(opened):
    return health_pb2_grpc.HealthStub(opened).Check(health_pb2.HealthCheckRequest(), timeout=60)


def test_a_match_is_played_and_kept_on_three_nodes_that_sync_every_write(machine):
    table = machine.table("bossa")
    assert table.play()["status"] == "STATUS_ENDED"
    eventually(lambda: table.id in machine.caller().get("/v1/matches", status="STATUS_ENDED").text)
    (nats,) = of_kind(kustomized("tls"), "StatefulSet")["nats"]["spec"]["template"]["spec"][
        "containers"
    ]
    for node in NODES:
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            machine.wait_for(node, nats[probe]["httpGet"]["path"], 8222, "http")
        found = machine.get(node, "/jsz?streams=1&config=1", 8222, "http").json()
        assert found["config"]["sync_always"]
        streams = {one["name"]: one for one in found["account_details"][0]["stream_detail"]}
        assert {one["config"]["num_replicas"] for one in streams.values()} == {3}
        assert streams["kifu-ledger_bossa"]["state"]["messages"]
        assert any(streams[f"kifu_bossa-{n}of2"]["state"]["messages"] for n in range(2))
    trimmed = re.compile(r'kifu_archive_entries_total{game="bossa",step="trimmed"} [1-9]')
    eventually(lambda: trimmed.search(machine.get("archiver", "/metrics").text))


def test_the_public_ports_speak_tls_and_nothing_else(machine):
    guest, address = machine.guest(), machine.address("gateway")
    trust = ssl.create_default_context(cafile=machine.public.tls_ca)
    with connect(f"wss://{address}:8080/v1/live", ssl=trust, proxy=None) as live:
        live.send(json.dumps({"id": 1, "signIn": {"token": guest.token}}))
        assert guest.id in live.recv(60)
    with channel(machine, "gateway", machine.public) as opened:
        games = GatewayServiceStub(opened).ListGames(requests_pb2.ListGamesRequest()).games
    assert [game.id for game in games] == ["bossa"]


@pytest.mark.parametrize("name", SERVICES)
def test_no_port_answers_in_the_clear_or_passes_for_another_authority(machine, name):
    address, wrong = machine.address(name), ssl.create_default_context(cafile=machine.other.tls_ca)
    assert machine.get(name, "/healthz").is_success
    assert machine.get(name, "/healthz", scheme="http") is None
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        httpx.get(f"https://{address}:8080/healthz", verify=wrong, trust_env=False)
    if name not in ("workers", "archiver"):
        clear = grpc.insecure_channel(f"{address}:50051", [("grpc.enable_http_proxy", 0)])
        for refused in (clear, channel(machine, name, machine.other)):
            with closing(refused), pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                health(refused)


def test_every_connection_to_the_stores_is_encrypted(machine):
    with psycopg.connect(machine.postgres.url) as database:
        links = database.execute(
            "SELECT DISTINCT usename, ssl FROM pg_stat_activity JOIN pg_stat_ssl USING (pid)"
            " WHERE usename <> 'kifu'"
        )
        assert sorted(links) == [("accounts", True), ("catalogue", True), ("projection", True)]
    reports = [machine.get(node, "/connz", 8222, "http").json() for node in NODES]
    clients = [client for report in reports for client in report["connections"]]
    assert {client.get("tls_version") for client in clients} == {"1.3"}
    assert machine.get(NODES[0], "/varz", 8222, "http").json()["cluster"]["tls_verify"]


def test_a_service_that_trusts_another_authority_uses_no_link(machine):
    (elsewhere := machine.folder / "elsewhere").mkdir()
    for kind, file in TLS_FILES.items():
        (elsewhere / file).write_text(getattr(machine.other, kind).read_text())
    mistrust = {"/run/tls": elsewhere}
    machine.start("doubter", machine.containers["gateway"].changed(mistrust))
    game = machine.run(machine.containers["bossa"].changed(mistrust), text=True)
    assert game.returncode == 1
    assert re.search(r"The certificate of NATS at \S+ is not trusted", game.stderr)

    assert "bossa: Its service can't be reached" in eventually(lambda: machine.unready("doubter"))
    stranger = machine.caller(gateway="doubter")
    assert stranger.get("/v1/matches").status_code == 503
    assert stranger.post("/v1/players", name="Guest").status_code == 503
    assert re.search(
        "accounts database failed.*certificate verify failed", machine.output("doubter")
    )
    machine.kill("doubter")


@pytest.mark.parametrize(
    ("name", "service"), [("bossa", GAME_SERVICE), ("projection", PROJECTION_SERVICE)]
)
def test_a_service_refuses_every_call_without_the_deployments_credential(machine, name, service):
    def status(method, token):
        path, login = f"/{service.full_name}/{method.name}", [("authorization", f"Bearer {token}")]
        empty = message_factory.GetMessageClass(method.input_type)().SerializeToString()
        options = {"metadata": None if token is None else login, "timeout": 60}
        try:
            if method.client_streaming:
                next(opened.stream_stream(path)(iter([empty]), **options))
            else:
                opened.unary_unary(path)(empty, **options)
        except grpc.RpcError as error:
            return error.code().name
        return "OK"

    wrong = [None, "", machine.guest().token, KeyRing.new().service_credential]
    with channel(machine, name, machine.inner) as opened:
        for method in service.methods:
            assert {status(method, token) for token in wrong} == {"UNAUTHENTICATED"}, method.name
            assert status(method, machine.ring.service_credential) != "UNAUTHENTICATED"
        eventually(lambda: health(opened).status == health_pb2.HealthCheckResponse.SERVING)
        asked = iter([reflection_pb2.ServerReflectionRequest(list_services="")])
        answer = next(reflection_pb2_grpc.ServerReflectionStub(opened).ServerReflectionInfo(asked))
    assert service.full_name in [found.name for found in answer.list_services_response.service]


def test_stopping_services_say_so_and_serve_until_they_have_drained(machine):
    draining = {"KIFU_DRAIN_SECONDS": "240"}
    machine.start("bossa-2", machine.containers["bossa"].changed(**draining))
    only_it = {"KIFU_GAMES": "bossa=bossa-2:50051"}
    machine.start("gateway-2", machine.containers["gateway"].changed(**draining, **only_it))
    machine.wait_until_ready("bossa-2", "gateway-2")
    table = machine.table("bossa", "gateway-2")
    for name, authority in (("gateway-2", machine.public), ("bossa-2", machine.inner)):
        machine.processes[name].terminate()
        eventually(lambda name=name: machine.unready(name) == "It is stopping.\n")
        assert machine.get(name, "/healthz").is_success
        with channel(machine, name, authority) as opened:
            eventually(lambda: health(opened).status == health_pb2.HealthCheckResponse.NOT_SERVING)
    assert table.play(moves=2)["version"] == 5
    machine.kill("gateway-2")
    machine.kill("bossa-2")


def test_the_projections_own_secrets_are_enough_for_a_rebuild(machine):
    rebuilt = machine.run(machine.containers["projection"], ["kifu", "rebuild"], text=True)
    assert rebuilt.returncode == 0 and "bossa" in rebuilt.stdout, rebuilt.stderr


@contextmanager
def reloading(store, certificate, pid_file):
    """Runs a store's sidecar, which signals only the process that the test started."""
    pod = of_kind(kustomized("tls"), "StatefulSet")[store]["spec"]["template"]["spec"]
    (sidecar,) = pod["initContainers"]
    env = {"CERTIFICATE": certificate, "PID_FILE": pid_file, "PAUSE_SECONDS": "0.2"}
    assert env.keys() == {variable["name"] for variable in sidecar["env"]}
    with subprocess.Popen(sidecar["command"], env=env | {"PATH": os.defpath}) as process:
        try:
            eventually(lambda: sleeps(process))
            yield
        finally:
            process.kill()


def sleeps(process):
    with suppress(psutil.NoSuchProcess):
        return any(child.name() == "sleep" for child in psutil.Process(process.pid).children())


def test_a_renewed_certificate_is_served_on_every_port_without_a_restart(machine):
    node, postgres = machine.containers[NODES[0]].mounts, machine.postgres
    in_postgres = postgres.folder / "tls.crt", postgres.folder / "data" / "postmaster.pid"
    with (
        reloading("nats", node["/run/tls"] / "tls.crt", node["/run/pid"] / "nats.pid"),
        reloading("postgres", *in_postgres),
    ):
        folders = {"inner": [postgres.folder], "public": []}
        for name in (NODES[0], "bossa", "projection", "workers"):
            folders["inner"].append(machine.containers[name].mounts["/run/tls"])
        folders["public"].append(machine.containers["gateway"].mounts["/run/public-tls"])
        renewed = {}
        for kind, places in folders.items():
            made = make_certificates(machine.folder / kind, ["127.0.0.1", *machine.addresses])
            renewed[kind] = ssl.PEM_cert_to_DER_cert(made.tls_cert.read_text())
            for folder in places:
                (folder / "tls.key").write_text(made.tls_key.read_text())
                (folder / "tls.crt").write_text(made.tls_cert.read_text())
        ports = [
            ("inner", machine.address(NODES[0]), 4222, b""),
            ("inner", "127.0.0.1", postgres.port, struct.pack("!II", 8, 80877103)),
            ("inner", machine.address("workers"), 8080),
        ]
        for kind, name in ("inner", "bossa"), ("inner", "projection"), ("public", "gateway"):
            ports += [(kind, machine.address(name), port) for port in (8080, 50051)]
        for kind, *port in ports:
            eventually(lambda kind=kind, port=port: certificate_at(*port) == renewed[kind])
    assert machine.table("bossa").play(2)["version"] == 5


def test_no_secret_reaches_a_log_even_at_debug_level(machine):
    made = machine.run(machine.containers["gateway"], ["kifu", "keys", "create"], text=True)
    host = machine.caller(made.stdout.strip())
    minted = ok(host.post("/v1/tokens", externalId="someone"))["token"]
    # Its receiver refuses it, so that a failed delivery is logged.
    receiver = f"http://{machine.address(NODES[0])}:8222/hook?code=receivers-own-secret"
    webhook = ok(host.post("/v1/webhooks", url=receiver))
    guest = machine.guest()
    private = ok(guest.create("bossa", private=True))
    ok(machine.caller().get(f"/v1/matches/{private['matchId']}", inviteCode=private["inviteCode"]))
    table = machine.table("bossa")
    table.play(moves=2)
    ok(host.command(table.id, "abort"))
    for token in (minted + "x", host.token[:-1], f"{guest.token} {guest.token}"):
        assert machine.caller(token).create("bossa").status_code == 401
    eventually(lambda: "delivery_failed" in machine.output("workers"))

    handed_out = json.dumps({k: v for k, v in machine.secrets.items() if not k.endswith("tls")})
    secrets = re.findall("[0-9a-f]{64}", machine.ring.encode().decode() + handed_out)
    secrets += [host.token[:-1], minted, guest.token, private["inviteCode"], "receivers-own-secret"]
    secrets += [player.token for player in table.players] + [webhook["secret"].partition("_")[2]]
    logs = {name: machine.output(name) for name in machine.processes}
    logs |= {"postgres": (machine.postgres.folder / "postgres.log").read_text(), "cli": made.stderr}
    assert '"level": "debug"' in logs["bossa"]
    assert [(name, s) for name, text in logs.items() for s in secrets if s[-16:] in text] == []
