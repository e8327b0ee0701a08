"""The archive on a real S3 server, with its catalogue in PostgreSQL, behind a NATS cluster."""

import psycopg
import pytest

from kifu._eventstore import ArchiveUnavailable, Conflict, LogEntry, Partition
from kifu._eventstore.archive.errors import SegmentLost
from kifu._eventstore.archive.urls import open_objects
from kifu._keyring import ARCHIVER
from kifu_bossa import GAME
from tests.support.archives import Tiers, everything, sweep
from tests.support.histories import History, store
from tests.support.log_entries import match
from tests.support.nats import NatsCluster
from tests.support.proxy import Proxy
from tests.support.s3 import BUCKET, LocalS3

pytestmark = pytest.mark.heavy

HISTORIES = [History(GAME, n, time_ms=10**12).fill().play(3).resign(0) for n in range(4)]


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with LocalS3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def link(s3, monkeypatch):
    """Clients reach the server through it."""
    with Proxy(s3.port) as proxy:
        for name, value in s3.variables(f"127.0.0.1:{proxy.port}").items():
            monkeypatch.setenv(name, value)
        yield proxy


async def test_the_tiers_work_together_and_each_failure_is_named(s3, link, postgres_url, tmp_path):
    first = HISTORIES[0]
    with NatsCluster(tmp_path) as nats:
        url = f"s3://{BUCKET}/some/prefix"
        async with Tiers(nats.open_event_store, tmp_path, url, postgres_url) as tiers:
            log, archivers = await tiers.open(), await tiers.archivers_store()
            for history in HISTORIES:
                await store(log, history)
                await sweep(archivers)
            (entries,) = (await everything(log)).values()
            assert [e.data for e in entries] == [d for history in HISTORIES for d in history.stored]
            assert (await log.hot.edge(Partition("bossa"))).trimmed == len(entries) - 1

            with psycopg.connect(postgres_url, autocommit=True) as database:
                database.execute("DROP TABLE archive_matches")
            with pytest.raises(ArchiveUnavailable, match="catalogue"):
                await log.load(first.match_id)
            assert [entry.data for entry in await log.load(first.match_id)] == first.stored

            link.cut()
            with pytest.raises(
                ArchiveUnavailable, match=r"reach, for \S+: it does not answer\.$"
            ) as caught:
                await log.load(first.match_id)
            assert "127.0.0.1" not in str(caught.value)
            with pytest.raises(Conflict):
                await log.append(first.match_id, first.stored[0], 0)
            assert await log.append(match(1, "bossa"), b"new", 0) == len(entries) + 1
            link.heal()

            name = (await log.epoch()).segment(Partition("bossa"), 1)
            s3.bucket.delete(f"some/prefix/{name}")
            with pytest.raises(SegmentLost, match=f"{name} is missing"):
                await log.load(first.match_id)

            # As a restore does: every node begins the partition where it had been trimmed.
            await log.prepare("restored")
            await (await tiers.open(user=ARCHIVER)).hot.trim(Partition("restored"), 70)
            await log.restore(Partition("restored"), [LogEntry(match(1, "restored"), 71, b"")])
            (await nats.leader("restored")).kill()
            assert await log.hot.append(match(1, "restored"), b"next", 71) == 72


async def test_an_object_is_never_overwritten(link):
    bucket = open_objects(f"s3://{BUCKET}", 30)
    for data in (b"first", b"second"):
        await bucket.put_if_absent("once", data)
    assert (await bucket.get("once"), await bucket.get("once", range(3, 99))) == (b"first", b"st")


async def test_a_wrong_password_and_a_silent_server_are_outages(link, monkeypatch):
    link.black_hole()
    with pytest.raises(ArchiveUnavailable, match="it does not answer"):
        await open_objects(f"s3://{BUCKET}", 0.2).get("probe", range(1))
    link.heal()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(ArchiveUnavailable, match="S3 answered SignatureDoesNotMatch"):
        await open_objects(f"s3://{BUCKET}", 30).get("probe")
