"""docker-compose.yml as Compose reads it, and the Dockerfile."""

import re

import pytest

from kifu._games import installed_game_ids
from tests.deploy.containers import PLATFORM
from tests.deploy.validators import ROOT, compose_services, dockerfile
from tests.support import nats, postgres

LASTING = [*installed_game_ids(), *PLATFORM, "nats", "postgres"]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return compose_services(tmp_path_factory.mktemp("compose"))


def sources(service):
    return {mount["source"] for mount in service["volumes"]}


def test_every_service_is_checked_restarted_and_started_after_set_up(services):
    def needs(name):
        direct = set(services[name].get("depends_on", ()))
        return direct.union(*map(needs, direct))

    assert set(services) == {*LASTING, "setup", "admin"}
    for name in LASTING:
        assert services[name]["healthcheck"]["test"][0] == "CMD"
        assert services[name]["restart"] == "unless-stopped"
        assert "setup" in needs(name)
        assert "container_name" not in services[name], "it could not be scaled"


def test_only_the_gateway_is_published_and_on_loopback_unless_asked(services, tmp_path):
    def published(found):
        return [(n, p["host_ip"], p["published"]) for n in found for p in found[n].get("ports", ())]

    on_loopback = [("gateway", "127.0.0.1", "8080"), ("gateway", "127.0.0.1", "50051")]
    assert published(services) == on_loopback
    asked = compose_services(tmp_path, PUBLISH_ON="0.0.0.0", HTTP_PORT="80")
    assert published(asked)[0] == ("gateway", "0.0.0.0", "80")


def test_each_container_sees_only_its_own_secrets_and_none_is_in_the_file(services):
    for name in LASTING:
        (own,) = [m for m in services[name]["volumes"] if m["source"] in sources(services["setup"])]
        assert (own["source"], own["read_only"]) == (f"{name}-secrets", True)
        for variable, value in services[name].get("environment", {}).items():
            assert not variable.endswith("PASSWORD") and not re.search("//[^/]*:[^/]*@", value)
    holders = {name for name in services if "ring" in sources(services[name])}
    assert holders == {"setup", "admin"}


def test_the_stores_are_the_versions_that_tests_use_and_are_kept_in_volumes(services):
    assert (services["nats"]["image"], services["postgres"]["image"]) == (
        nats.IMAGE,
        postgres.IMAGE,
    )
    assert "log" in sources(services["nats"]) and "databases" in sources(services["postgres"])


def test_all_who_read_the_log_have_its_archive_and_only_the_archiver_writes_there(services):
    readers = {
        name for name in services if "KIFU_NATS_URL" in services[name].get("environment", {})
    }
    writers = set()
    for name in readers:
        env, mounts = services[name]["environment"], services[name]["volumes"]
        (archive,) = [mount for mount in mounts if mount["target"] == env["KIFU_ARCHIVE_URL"]]
        assert env["KIFU_PARTITIONS"] == "8" and "catalogue" in sources(services[name])
        writers |= set() if archive.get("read_only") else {name}
    assert len(readers) == len(LASTING) - 2 and writers == {"archiver", "admin"}


def test_the_image_is_not_root_and_owns_every_folder_that_set_up_writes(services):
    steps = dockerfile()
    assert dict(steps)["USER"] == "10001:10001"
    (owned,) = [found[1] for _, text in steps if (found := re.search("for name in (.*?);", text))]
    mounted = {mount["target"] for mount in services["setup"]["volumes"]}
    assert mounted == {"/var/tmp", *(f"/secrets/{name}" for name in owned.split())}


def test_the_image_builds_without_buildkit():
    flags = {word for _, text in dockerfile() for word in text.split()[:1] if word.startswith("--")}
    assert flags == {"--from=build"}


@pytest.mark.parametrize("name", ["setup", "admin"])
def test_a_backup_that_is_piped_in_is_kept_on_a_disk(services, name):
    kinds = {mount["target"]: mount["type"] for mount in services[name]["volumes"]}
    assert kinds[services[name]["environment"]["TMPDIR"]] == "volume"


def test_the_build_is_sent_what_it_copies_and_nothing_else():
    copies = [text for verb, text in dockerfile() if verb == "COPY" and "--from" not in text]
    copied = {word for text in copies for word in text.split()[:-1] if not word.startswith("--")}
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert rules[1] == "*" and {rule[1:] for rule in rules if rule.startswith("!")} == copied
    assert all((ROOT / path).exists() for path in copied)
