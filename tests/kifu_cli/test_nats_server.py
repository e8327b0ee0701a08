import json
from pathlib import Path

import pytest

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu_cli import nats_server
from kifu_cli.nats_server import find_nats_server, nats_config
from tests.support.log_entries import GAME
from tests.support.nats import LocalNats


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a program that says its version into a folder, on a machine that has no other."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(nats_server, "_CHECKOUT", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("KIFU_NATS_SERVER", raising=False)

    def install(folder, says="nats-server: v2.11.0"):
        program = tmp_path / folder / "nats-server"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\necho {says}\n")
        program.chmod(0o755)
        return program

    return install


def test_the_setting_comes_before_tools_and_tools_before_the_path(install):
    assert install("bin") == find_nats_server(Settings().nats_server)
    assert install(".tools") == find_nats_server(Settings().nats_server)
    named = install("named")
    assert find_nats_server(named) == named


def test_a_missing_old_or_wrong_program_is_named(install):
    for program, cause in [
        (None, "There is no nats-server in .tools/ or on PATH"),
        (Path("absent"), "names absent, which is not a program"),
        (install("old", "nats-server: v2.9.10"), "is version 2.9, and Kifu needs 2.11 or newer"),
        (install("other", "Python 3.11.2"), "is not a nats-server"),
    ]:
        with pytest.raises(SetupError, match=cause):
            find_nats_server(program)


def test_the_server_listens_on_loopback_and_syncs_every_write(tmp_path):
    config = json.loads(nats_config(store=tmp_path, port=4222, ring=KeyRing.new()))
    assert (config["host"], config["jetstream"]["sync_interval"]) == ("127.0.0.1", "always")


async def test_the_store_may_have_any_name(tmp_path):
    with LocalNats(tmp_path / '棋譜 "a" $HOME \\ #') as nats:
        async with await nats.open_event_store() as log:
            await log.prepare(GAME)
        (stream,) = nats.store.rglob(f"kifu_{GAME}/meta.inf")
        assert stream.parent.name == f"kifu_{GAME}"
