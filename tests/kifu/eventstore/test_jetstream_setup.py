"""Logins, TLS, and the servers and streams that the log refuses."""

import asyncio
import json

import pytest

from kifu._errors import SetupError
from kifu._eventstore import Partition, StoreUnavailable
from kifu._eventstore.nats_link import Denied
from kifu._eventstore.opening import open_event_store
from kifu._keyring import NATS_READER, NATS_WRITER, KeyRing
from kifu._runtime.settings import Settings
from kifu._units import MIB
from tests.support.certificates import make_certificates
from tests.support.log_entries import GAME, match
from tests.support.nats import LocalNats
from tests.support.ports import free_port

A = match(1)


async def test_only_a_games_part_of_the_ring_may_write(nats_server):
    settings, ring = Settings(nats_url=nats_server.urls), nats_server.ring
    async with (
        await open_event_store(settings, ring.part_for(GAME)) as writer,
        await open_event_store(settings, ring.part_for("projection")) as reader,
    ):
        with pytest.raises(SetupError, match="login reader may not"):
            await reader.prepare(GAME)
        await writer.prepare(GAME)
        await writer.append(A, b"a1", 0)
        with pytest.raises(StoreUnavailable, match="login reader may not"):
            await reader.append(A, b"a2", 1)
        await reader.prepare(GAME)
        assert await reader.load(A) == await reader.read(Partition(GAME), 0, 9) == [(A, 1, b"a1")]
        assert (await reader.games(), await reader.last_position(Partition(GAME))) == ([GAME], 1)
    with pytest.raises(SetupError, match="no password for the NATS login"):
        await open_event_store(settings, ring.part_for("gateway"))


async def test_no_login_may_change_or_remove_history(nats_server):
    async with await nats_server.open_event_store() as log:
        await log.prepare(GAME)
        await log.append(A, b"a1", 0)
        for user in (NATS_WRITER, NATS_READER):
            for method in ("UPDATE", "PURGE", "DELETE", "MSG.DELETE"):
                with pytest.raises(Denied):
                    await nats_server.ask(f"$JS.API.STREAM.{method}.kifu_{GAME}", {"seq": 1}, user)
        assert await log.load(A) == [(A, 1, b"a1")]


async def test_a_wrong_login_is_named_without_its_password(nats_server):
    other = KeyRing.new()
    with pytest.raises(SetupError, match="refused the login writer") as refusal:
        await open_event_store(Settings(nats_url=nats_server.urls), other)
    assert other.nats_passwords[NATS_WRITER] not in str(refusal.value)


async def test_a_stream_that_could_lose_entries_is_refused(nats_server):
    risks = {
        "max_msgs_per_subject": 1,
        "max_age": 10**12,
        "max_bytes": MIB,
        "max_msgs": 10,
        "storage": "memory",
        "retention": "interest",
        "deny_delete": False,
        "allow_direct": False,
        "subjects": ["elsewhere"],
    }
    async with await nats_server.open_event_store() as log:
        await log.prepare(GAME)
        sound = (await nats_server.ask(f"$JS.API.STREAM.INFO.kifu_{GAME}", {}))["config"]
        for game, value in risks.items():
            config = {**sound, "name": f"kifu_{game}", "subjects": [f"kifu.{game}.*"], game: value}
            assert "error" not in await nats_server.ask(
                f"$JS.API.STREAM.CREATE.kifu_{game}", config
            )
            with pytest.raises(SetupError, match=f"can't keep: {game}=[^,]+$"):
                await log.prepare(game)


async def test_more_replicas_than_one_server_can_hold_are_refused(nats_server):
    async with await nats_server.open_event_store(replicas=3) as log:
        with pytest.raises(SetupError, match=r"can't be made.*replicas"):
            await log.prepare(GAME)


async def test_a_server_that_takes_less_than_an_entry_is_refused(nats_server):
    with pytest.raises(SetupError, match="Raise its max_payload"):
        await open_event_store(
            Settings(nats_url=nats_server.urls, max_entry_bytes=MIB), nats_server.ring
        )
    async with await nats_server.open_event_store() as log:
        await log.prepare(GAME)
        with pytest.raises(StoreUnavailable, match="max_payload"):
            await log.append(A, bytes(MIB), 0)
        assert await log.append(A, b"a1", 0) == 1


async def test_an_old_server_is_refused():
    async def greet_as_old(reader, writer):
        info = {"version": "2.10.27", "headers": True, "max_payload": MIB}
        writer.write(f"INFO {json.dumps(info)}\r\n".encode())
        async for line in reader:
            if line.startswith(b"PING"):
                writer.write(b"PONG\r\n")
        writer.close()

    port = free_port()
    async with await asyncio.start_server(greet_as_old, "127.0.0.1", port):
        with pytest.raises(SetupError, match=r"is version 2\.10, and Kifu needs 2\.11 or newer"):
            await open_event_store(Settings(nats_url=[f"127.0.0.1:{port}"]), KeyRing.new())


async def test_a_server_that_is_not_there_is_named():
    url = f"nats://127.0.0.1:{free_port()}"
    with pytest.raises(SetupError, match=f"can't be reached at {url}: nothing listens there"):
        await open_event_store(Settings(nats_url=[url], log_seconds=0.1), KeyRing.new())


@pytest.mark.parametrize("url", ["http://127.0.0.1:1", "nats://me:hunter2@127.0.0.1:1", "nats://"])
async def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(SetupError, match="KIFU_NATS_URL should") as refusal:
        await open_event_store(Settings(nats_url=[url]), KeyRing.new())
    assert "hunter2" not in str(refusal.value)


async def test_tls_needs_the_servers_own_authority(tmp_path):
    ours, theirs = make_certificates(tmp_path / "ours"), make_certificates(tmp_path / "theirs")
    with LocalNats(tmp_path, **ours._asdict()) as nats:
        async with await open_event_store(
            Settings(nats_url=nats.urls, tls_ca=ours.tls_ca), nats.ring
        ) as log:
            await log.prepare(GAME)
            await log.append(A, b"a1", 0)
            assert await log.load(A) == [(A, 1, b"a1")]
        for authority, cause in [
            (theirs.tls_ca, "is not trusted"),
            (None, "is not trusted"),
            (ours.tls_key, "holds no certificate"),
        ]:
            with pytest.raises(SetupError, match=cause):
                await open_event_store(Settings(nats_url=nats.urls, tls_ca=authority), nats.ring)


async def test_tls_never_falls_back_to_plain_text(nats_server, tmp_path):
    settings = Settings(nats_url=nats_server.urls, tls_ca=make_certificates(tmp_path).tls_ca)
    with pytest.raises(SetupError, match="does not offer it"):
        await open_event_store(settings, nats_server.ring)
