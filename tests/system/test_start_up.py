"""Each thing that can be wrong at start-up gets one clear sentence."""

import socket

import pytest

from kifu._keyring import KeyRing
from kifu_cli.data_folder import DataFolder
from tests.support.deployment import Deployment, environment, kifu
from tests.support.ports import free_port


def sentence(mode, data, port=None, grpc_port=0, **settings):
    flags = ["--data", data, "--port", port or free_port(), "--grpc-port", grpc_port]
    result = kifu(mode, *flags, env=environment(**settings))
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(("mode", "flag"), [("serve", "port"), ("up", "grpc_port")])
def test_a_port_in_use(tmp_path, mode, flag):
    with socket.create_server(("127.0.0.1", port := free_port())):
        said = sentence(mode, tmp_path, **{flag: port})
    assert f"Port {port} is already in use" in said
    assert "--" + flag.replace("_", "-") in said


def test_a_data_folder_in_use_or_with_the_wrong_keys(tmp_path):
    with Deployment(tmp_path) as running:
        assert f"is in use by process {running.process.pid}" in sentence("serve", running.data)
    assert "belongs to `kifu serve`" in sentence("up", running.data)
    keys = running.data / "keys.json"
    keys.unlink()
    assert f"The key file {keys} is missing" in sentence("serve", running.data)
    assert not keys.exists()
    KeyRing.new().save(keys)
    assert "Put that key file back" in sentence("serve", running.data)
    for path in running.data.glob("accounts.db*"):
        path.write_text("not a database\n" * 100)
    assert "The accounts database can't be used" in sentence("serve", running.data)


def test_a_data_folder_that_no_url_can_name(tmp_path):
    assert "Rename it" in sentence("serve", tmp_path / "what?")
    assert not (tmp_path / "what").exists()


def test_files_of_others_in_the_data_folder_are_left_alone(tmp_path):
    (mine := tmp_path / "run" / "mine.txt").parent.mkdir()
    mine.write_text("mine")
    with DataFolder(tmp_path).locked():
        (tmp_path / "run" / "nats.pid").touch()
    assert list(mine.parent.iterdir()) == [mine]


def test_a_missing_or_old_nats_server(tmp_path):
    old = tmp_path / "nats-server"
    assert "is not a program" in sentence("up", tmp_path / "data", nats_server=old)
    old.write_text("#!/bin/sh\necho 'nats-server: v2.9.10'\n")
    old.chmod(0o755)
    assert "2.11" in sentence("up", tmp_path / "data", nats_server=old)
    assert not (tmp_path / "data").exists()


def test_a_setting_that_is_not_valid(tmp_path):
    assert "KIFU_RATE_LIMIT is not valid" in sentence("serve", tmp_path, rate_limit="lots")
