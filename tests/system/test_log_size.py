"""The log's room: its setting, and the warning that comes before it runs out."""

import json
import shutil
import ssl
from types import SimpleNamespace

import httpx
import pytest
from structlog.testing import capture_logs

from kifu._units import MIB
from kifu_bossa import GAME
from kifu_cli.nats_server import default_max_bytes
from kifu_workers.log_size import LogSize
from tests.kifu_projection.scenes import put
from tests.kifu_workers.site import metric
from tests.support.api import eventually
from tests.support.certificates import certificate_at, make_certificates
from tests.support.deployment import Deployment
from tests.support.histories import played


def leave_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size))


def test_a_store_that_fills_most_of_its_disk_still_has_room_after_a_restart(tmp_path, monkeypatch):
    (tmp_path / "nats" / "stream").mkdir(parents=True)
    (tmp_path / "nats" / "stream" / "1.blk").write_bytes(bytes(3 * MIB))
    leave_free(monkeypatch, MIB)
    assert 3.8 * MIB < default_max_bytes(tmp_path / "nats") < 4 * MIB


async def test_the_warning_comes_once_by_the_limit_or_by_the_disk(log, tmp_path, monkeypatch):
    await put(log, history := played(GAME, 0))
    size = await log.stored_bytes()
    assert size > sum(map(len, history.stored))
    for limit, free, most in (
        (2 * size, size * 9, 2 * size),
        (size + 9, size, size + 9),
        (None, 9, size + 9),
    ):
        leave_free(monkeypatch, free)
        gauge = LogSize(log, limit, tmp_path)
        with capture_logs() as said:
            await gauge.measure()
            await gauge.measure()
        assert (metric("kifu_log_bytes"), metric("kifu_log_max_bytes")) == (size, most)
        assert [line["event"] for line in said] == ["log_nearly_full"] * (most < 2 * size)


@pytest.mark.heavy
def test_kifu_up_gives_nats_the_limit_and_a_renewed_certificate(tmp_path):
    files = make_certificates(tmp_path / "tls")
    with Deployment(tmp_path, "up", nats_max_bytes=64 * MIB, **files._asdict()) as kifu:
        config = json.loads((kifu.data / "run" / "nats.conf").read_text())
        assert config["jetstream"]["max_file_store"] == 64 * MIB
        url = f"https://127.0.0.1:{kifu.service_ports('workers')['port']}/metrics"
        trust = ssl.create_default_context(cafile=files.tls_ca)
        metrics = httpx.get(url, verify=trust, trust_env=False, timeout=60).text
        assert "kifu_log_max_bytes 6.7108864e+07" in metrics

        pid = kifu.pid("nats")
        renewed = ssl.PEM_cert_to_DER_cert(make_certificates(tmp_path / "tls").tls_cert.read_text())
        eventually(lambda: certificate_at("127.0.0.1", config["port"], b"") == renewed)
        assert kifu.pid("nats") == pid
        assert kifu.table("bossa").play(2)["version"] == 5
