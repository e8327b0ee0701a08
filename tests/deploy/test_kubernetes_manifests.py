"""deploy/kubernetes as Kustomize builds it."""

import copy
import json
import re
import shutil
import subprocess

import pytest
import yaml

from kifu._eventstore.archive import catalogue
from kifu._games import installed_game_ids
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu._sql import CONNECTIONS
from kifu_cli.secrets import kubernetes_secrets
from tests.deploy.containers import PLATFORM
from tests.deploy.validators import ROOT, kustomized, of_kind, output_of, program
from tests.support import nats, postgres

GAMES = installed_game_ids()
SERVICES = [*GAMES, *PLATFORM]


@pytest.fixture(params=["base", "tls"])
def resources(request):
    return kustomized(request.param)


@pytest.fixture
def secrets(tmp_path):
    KeyRing.new().save(tmp_path / "keys.json")
    return json.loads(kubernetes_secrets(Settings(data=tmp_path), GAMES, "kifu"))["items"]


def pods(resources):
    workloads = of_kind(resources, "Deployment", "StatefulSet")
    return {name: workload["spec"]["template"] for name, workload in workloads.items()}


def selects(selector, pod):
    labels = pod["metadata"]["labels"]
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels[term["key"]] in term["values"] for term in selector.get("matchExpressions", ())
    )


def test_everything_fits_the_schemas_of_kubernetes_and_a_misspelling_does_not(secrets, tmp_path):
    base = kustomized("base")
    sound = [*base, *(found for found in kustomized("tls") if found not in base), *secrets]
    misspelt = copy.deepcopy(of_kind(base, "Deployment")["gateway"])
    misspelt["spec"]["template"]["spec"]["containers"][0]["readynessProbe"] = {}
    (file := tmp_path / "all.yaml").write_text(yaml.safe_dump_all([*sound, misspelt]))
    command = [program("kubernetes-validate"), "--strict", "-k", "1.30", file]
    *passed, last = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line for line in passed if not line.startswith("INFO")] == []
    assert len(passed) == len(sound)
    assert last.startswith("ERROR") and "readynessProbe" in last


def test_each_pod_takes_only_the_secret_that_is_made_for_it(resources, secrets):
    made = of_kind(secrets, "Secret")
    assert made.keys() == {*pods(resources), "catalogue"} and not of_kind(resources, "Secret")
    stores = {name for name in made if made[name]["metadata"]["labels"]["store"] == "true"}
    assert stores == of_kind(resources, "StatefulSet").keys()
    for name, pod in pods(resources).items():
        mounted = {v["secret"]["secretName"] for v in pod["spec"]["volumes"] if "secret" in v}
        assert mounted - {"internal-tls", "public-tls"} == {name}
        for variable in pod["spec"]["containers"][0].get("env", ()):
            if source := variable.get("valueFrom", {}).get("secretKeyRef"):
                assert source["name"] in (name, "catalogue")
                assert source["key"] in made[source["name"]]["stringData"]


def test_the_overlay_in_the_manual_names_the_image_and_adds_a_setting(tmp_path):
    shutil.copytree(ROOT / "deploy" / "kubernetes", tmp_path, dirs_exist_ok=True)
    (overlay,) = re.findall(
        "```yaml\n(.*?)```", (ROOT / "docs" / "operate" / "deploy.md").read_text(), re.S
    )
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "kustomization.yaml").write_text(overlay)
    built = kustomized(tmp_path / "mine")
    ((name, settings),) = of_kind(built, "ConfigMap").items()
    assert (settings["data"]["KIFU_GUESTS"], settings["data"]["KIFU_NATS_REPLICAS"]) == (
        "false",
        "3",
    )
    for service in SERVICES:
        (container,) = pods(built)[service]["spec"]["containers"]
        assert container["image"] == "registry.example.com/kifu:0.1.0"
        assert container["envFrom"][0] == {"configMapRef": {"name": name}}


def test_nats_accepts_its_settings(secrets, tmp_path):
    (file := tmp_path / "nats.conf").write_text(
        of_kind(secrets, "Secret")["nats"]["stringData"]["nats.conf"]
    )
    output_of(nats.nats_program(), "-t", "--config", file)


def test_every_service_is_probed_scaled_budgeted_and_given_time_to_drain(resources):
    (settings,) = of_kind(resources, "ConfigMap").values()
    for name in SERVICES:
        pod = pods(resources)[name]
        (container,) = pod["spec"]["containers"]
        assert container["args"] == ["service", name]
        assert container["envFrom"] == [
            {"configMapRef": {"name": settings["metadata"]["name"]}},
            *[{"secretRef": {"name": "archive"}}] * (name != "gateway"),
        ]
        probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("liveness", "readiness")]
        assert [probe["path"] for probe in probes] == ["/healthz", "/readyz"]
        assert all(("scheme" in probe) == ("KIFU_TLS_CA" in settings["data"]) for probe in probes)
        if name in ("sequencer", "archiver"):
            assert of_kind(resources, "Deployment")[name]["spec"]["replicas"] == 2
        else:
            scaling = of_kind(resources, "HorizontalPodAutoscaler")[name]["spec"]
            assert (scaling["scaleTargetRef"]["name"], scaling["minReplicas"]) == (name, 2)
        assert container["resources"]["requests"]["cpu"]
        drain = int(settings["data"]["KIFU_DRAIN_SECONDS"])
        assert 0 < drain < pod["spec"]["terminationGracePeriodSeconds"]
    for name in [*SERVICES, "nats"]:
        budget = of_kind(resources, "PodDisruptionBudget")[name]["spec"]
        assert [n for n, pod in pods(resources).items() if selects(budget["selector"], pod)] == [
            name
        ]


def test_every_address_in_the_settings_is_a_headless_service(resources):
    (settings,) = of_kind(resources, "ConfigMap").values()
    assert settings["data"]["KIFU_GAMES"].split() == [f"{game}={game}:50051" for game in GAMES]
    for name in [*GAMES, "projection", "sequencer", "nats"]:
        service = of_kind(resources, "Service")[name]["spec"]
        assert (service["clusterIP"], service["selector"]) == ("None", {"app": name})
    assert of_kind(resources, "StatefulSet")["nats"]["spec"]["replicas"] == 3


def test_no_pod_runs_as_root_or_can_change_its_image(resources):
    for pod in pods(resources).values():
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        for container in [*pod["spec"]["containers"], *pod["spec"].get("initContainers", ())]:
            assert container["image"] in ("kifu:local", nats.IMAGE, postgres.IMAGE)
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_postgresql_has_room_for_every_autoscaler_at_its_most_during_an_update(resources):
    scalers, needed = of_kind(resources, "HorizontalPodAutoscaler"), 0
    pools = {"PGPASSWORD": CONNECTIONS, "CATALOGUE_PASSWORD": catalogue.CONNECTIONS}
    for name, deployment in of_kind(resources, "Deployment").items():
        (container,) = pods(resources)[name]["spec"]["containers"]
        most = deployment["spec"].get("replicas") or scalers[name]["spec"]["maxReplicas"]
        # Beside the one that is starting, those that are draining still hold connections.
        most += 4 * deployment["spec"]["strategy"]["rollingUpdate"]["maxSurge"]
        needed += most * sum(pools.get(variable["name"], 0) for variable in container["env"])
    (server,) = pods(resources)["postgres"]["spec"]["containers"]
    allowed = int(dict(word.split("=") for word in server["args"][1::2])["max_connections"])
    for_superusers, operators_commands = 3, 2
    assert 250 < needed + 2 * operators_commands * sum(pools.values()) <= allowed - for_superusers


def test_the_network_admits_the_links_that_kifu_uses_and_no_other(resources):
    policies = [policy["spec"] for policy in of_kind(resources, "NetworkPolicy").values()]
    assert {"podSelector": {}, "policyTypes": ["Ingress"]} in policies

    def callers(rule):
        for peer in rule.get("from", [{}]):
            if "podSelector" in peer:
                yield from (
                    n for n, p in pods(resources).items() if selects(peer["podSelector"], p)
                )
            elif "namespaceSelector" not in peer:
                yield "anyone"

    admitted = {
        (caller, name, port["port"])
        for name, pod in pods(resources).items()
        for policy in policies
        if selects(policy["podSelector"], pod)
        for rule in policy.get("ingress", ())
        for caller in callers(rule)
        for port in rule["ports"]
    }
    assert admitted == {
        *(("anyone", "gateway", port) for port in (8080, 50051)),
        *(
            (one, other, 50051)
            for one in ("gateway", "workers")
            for other in [*GAMES, "projection"]
        ),
        ("gateway", "sequencer", 50051),
        *((one, "nats", 4222) for one in [*GAMES, "projection", "workers", "sequencer"]),
        ("archiver", "nats", 4222),
        *((one, "postgres", 5432) for one in SERVICES),
        ("nats", "nats", 6222),
    }
