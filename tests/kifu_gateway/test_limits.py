"""Each limit, on each transport, against a gateway whose memory is capped."""

import contextlib
import json
import socket
import sys

import grpc
import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from kifu.v1 import live_pb2, requests_pb2
from kifu.v1.gateway_pb2_grpc import GatewayServiceStub
from kifu_household.v1 import moves_pb2
from tests.support.api import HANDSHAKE, Caller, eventually, ok, refusal
from tests.support.deployment import Deployment

KIB, MIB = 1024, 1024 * 1024
TOO_LARGE = (413, "too_large")


def capped(deployment):
    """From here on, the server can take only 256 MiB more."""
    if sys.platform == "linux":
        process = psutil.Process(deployment.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 256 * MIB,) * 2)
    return deployment


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    quotas = {"max_sockets": 2, "max_watches": 2, "max_open_matches": 2}
    with Deployment(tmp_path_factory.mktemp("limits"), **quotas) as deployment:
        yield capped(deployment)
        assert deployment.is_ready()
        assert '"level": "error"' not in deployment.output


@contextlib.contextmanager
def grpc_stub(kifu):
    with grpc.insecure_channel(kifu.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        yield GatewayServiceStub(channel)


def grpc_code(call, *arguments, **more):
    with pytest.raises(grpc.RpcError) as caught:
        list(call(*arguments, timeout=60, **more))
    return caught.value.code().name


def raw(kifu):
    return socket.create_connection(("127.0.0.1", kifu.ports[0]), timeout=60)


def until_closed(connection):
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while data := connection.recv(MIB):
            received += data
    return received


def test_a_body_may_fill_its_limit_and_no_more(kifu):
    body = b'{"name": "A"}'.ljust(256 * KIB)
    assert kifu.stranger.request("POST", "/v1/players", content=body).status_code == 200
    assert refusal(kifu.stranger.request("POST", "/v1/players", content=body + b" ")) == TOO_LARGE
    chunks = iter([body, body])
    assert refusal(kifu.stranger.request("POST", "/v1/players", content=chunks)) == TOO_LARGE


def test_a_huge_body_is_refused_before_it_is_sent(kifu):
    with raw(kifu) as connection:
        head = b"POST /v1/players HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n\r\n"
        connection.sendall(head)
        assert connection.recv(KIB).startswith(b"HTTP/1.1 413")


def test_a_compressed_body_is_not_unpacked(kifu):
    headers = {"Content-Encoding": "gzip"}
    response = kifu.stranger.request("POST", "/v1/players", headers=headers, content=b"\x1f\x8b")
    assert refusal(response) == (400, "malformed")


def test_a_frame_may_fill_its_limit_and_no_more(kifu):
    frame = '{"id": 7, "ping": {}}'.ljust(256 * KIB)
    with kifu.guest().socket() as live:
        live.connection.send(frame)
        assert live.next() == {"id": 7, "done": {}}
        with pytest.raises(ConnectionClosed) as closed:
            live.connection.send(frame + " ")
            live.next()
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009


def test_a_grpc_message_has_the_same_limit_compressed_or_not(kifu):
    request = requests_pb2.GetGameRequest(game="x" * 8 * MIB)
    frames = [live_pb2.LiveRequest(sign_in={"token": request.game})]
    with grpc_stub(kifu) as stub:
        assert grpc_code(stub.GetGame, request) == "RESOURCE_EXHAUSTED"
        packed = {"compression": grpc.Compression.Gzip}
        assert grpc_code(stub.GetGame, request, **packed) == "RESOURCE_EXHAUSTED"
        assert grpc_code(stub.Live, iter(frames)) == "RESOURCE_EXHAUSTED"


def test_deep_nesting_is_refused_everywhere(kifu):
    deep = '{"name":' + "[" * 100_000 + "]" * 100_000 + "}"
    assert refusal(kifu.stranger.request("POST", "/v1/players", content=deep)) == TOO_LARGE
    with kifu.guest().socket() as live:
        live.connection.send(deep)
        assert live.next()["error"]["reason"] == "too_large"
    groups = b"\x13" * 100_000 + b"\x14" * 100_000
    with grpc.insecure_channel(kifu.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.unary_unary("/kifu.v1.GatewayService/CreatePlayer")
        assert grpc_code(call, groups) == "INVALID_ARGUMENT"


def test_a_name_is_counted_in_characters_and_is_one_line(kifu):
    for name in ("棋" * 64, "🎲" * 64, "<b>'; DROP TABLE--"):
        assert ok(kifu.stranger.get(f"/v1/players/{kifu.guest(name).id}"))["name"] == name
    assert refusal(kifu.stranger.post("/v1/players", name="棋" * 65)) == TOO_LARGE
    for name in ("", "  ", "\u200b", "\u3164 \u2800", "a\x00", "a\nb", "\x1b[2J", "\u202eab"):
        assert refusal(kifu.stranger.post("/v1/players", name=name)) == (400, "malformed")
    with grpc_stub(kifu) as stub:
        request = requests_pb2.CreatePlayerRequest(name="x" * 65)
        assert grpc_code(stub.CreatePlayer, request) == "RESOURCE_EXHAUSTED"


def test_a_name_that_shows_nothing_replaces_no_name(kifu):
    guest, host = kifu.guest("Ann"), kifu.server_key("tokens")
    assert refusal(guest.post("/v1/players/me/name", name="\u200b")) == (400, "malformed")
    for name in ("Bo", "\u200b"):
        assert ok(host.post("/v1/tokens", externalId="bo", name=name))["name"] == "Bo"


def test_free_text_has_one_limit_on_every_transport(kifu):
    table = kifu.table("household", seatCount=2, options={"master": "MASTER_SEAT"})
    master, long = table.players[0], {"narrate": {"text": "語" * 2001}}
    assert ok(master.command(table.id, "moves", move={"narrate": {"text": "語" * 2000}}))
    assert refusal(master.command(table.id, "moves", move=long)) == TOO_LARGE
    with master.socket() as live:
        answer = live.ask(move={"matchId": table.id, "commandId": "c", "move": long})
    assert answer["error"]["reason"] == "too_large"
    request = requests_pb2.MakeMoveRequest(match_id=table.id, command_id="c")
    request.move.Pack(moves_pb2.Move(**long))
    with grpc_stub(kifu) as stub:
        login = [("authorization", f"Bearer {master.token}")]
        assert grpc_code(stub.MakeMove, request, metadata=login) == "RESOURCE_EXHAUSTED"


def test_a_page_and_a_wait_have_limits(kifu):
    entries = f"/v1/matches/{kifu.table('bossa').id}/entries"
    for path in ("/v1/matches", "/v1/leaderboards/bossa", entries):
        assert kifu.stranger.get(path, pageSize=500).status_code == 200
        assert refusal(kifu.stranger.get(path, pageSize=501)) == TOO_LARGE
    assert refusal(kifu.stranger.get(entries, wait=61)) == TOO_LARGE
    with grpc_stub(kifu) as stub:
        request = requests_pb2.ListMatchesRequest(page_size=501)
        assert grpc_code(stub.ListMatches, request) == "RESOURCE_EXHAUSTED"


def test_a_player_has_only_so_many_sockets_and_streams(kifu):
    guest = kifu.guest()
    with guest.socket(), guest.socket():
        with guest.socket() as third:
            assert third.signed_in["error"]["reason"] == "too_many_sockets"
        with grpc_stub(kifu) as stub:
            frames = [live_pb2.LiveRequest(sign_in={"token": guest.token})]
            assert grpc_code(stub.Live, iter(frames)) == "RESOURCE_EXHAUSTED"

    def signs_in():
        with guest.socket() as again:
            return "signedIn" in again.signed_in

    assert eventually(signs_in)


def test_a_player_has_only_so_many_watches_and_waits(kifu):
    guest, ids = kifu.guest(), [kifu.table("bossa").id for _ in range(3)]
    with guest.socket() as live:
        live.watch(ids[0]).watch(ids[1]).watch(ids[1])
        assert live.ask(watch={"matchId": ids[2]})["error"]["reason"] == "too_many_watches"
        waiting = guest.get(f"/v1/matches/{ids[2]}/entries", after=3, wait=1)
        assert refusal(waiting) == (429, "too_many_watches")
        live.ask(unwatch={"matchId": ids[0]})
        live.watch(ids[2])


def test_a_player_has_only_so_many_open_matches(kifu):
    guest = kifu.guest()
    assert guest.create("bossa", seatCount=9).status_code == 400
    first, _ = (ok(guest.create("bossa", commandId=name)) for name in "ab")
    assert refusal(guest.create("bossa")) == (429, "too_many_open_matches")
    assert ok(guest.create("bossa", commandId="a")) == first
    for _ in range(2):
        ok(kifu.guest().command(first["matchId"], "join"))
    assert guest.create("bossa").status_code == 200


class TestRates:
    """So slow that no pause of the machine can refill a bucket."""

    @pytest.fixture(scope="class")
    @staticmethod
    def kifu(tmp_path_factory):
        rates = {"rate_limit": 1, "rate_burst": 5, "key_rate_limit": 1, "guests_per_minute": 1}
        folder = tmp_path_factory.mktemp("rates")
        with Deployment(folder, trusted_proxies="127.0.0.0/8", **rates) as deployment:
            yield deployment

    @staticmethod
    def sign_up(kifu, forwarded_for):
        headers = {"X-Forwarded-For": forwarded_for}
        return kifu.stranger.request("POST", "/v1/players", headers=headers, json={"name": "A"})

    def guest(self, kifu, address):
        return Caller(kifu.http, kifu.url, ok(self.sign_up(kifu, address))["token"])

    def test_new_guests_are_counted_by_the_address_that_a_trusted_proxy_saw(self, kifu):
        ok(self.sign_up(kifu, "192.0.2.1"))
        again = self.sign_up(kifu, "198.51.100.9, 192.0.2.1, 127.0.0.2")
        assert refusal(again) == (429, "rate_limited")
        assert 1 <= int(again.headers["Retry-After"]) <= 60
        ok(self.sign_up(kifu, "192.0.2.2"))

    def test_a_player_has_one_rate_on_every_transport(self, kifu):
        guest, other = self.guest(kifu, "192.0.2.3"), self.guest(kifu, "192.0.2.4")
        with guest.socket() as live:
            statuses = [guest.get("/v1/games").status_code for _ in range(100)]
            assert statuses[:4] == [200] * 4
            assert 429 in statuses
            assert any("error" in live.ask(ping={}) for _ in range(100))
        login = [("authorization", f"Bearer {guest.token}")]
        with grpc_stub(kifu) as stub, pytest.raises(grpc.RpcError, match="Too many requests"):
            for _ in range(100):
                stub.ListGames(requests_pb2.ListGamesRequest(), metadata=login)
        assert other.get("/v1/games").status_code == 200

    def test_a_server_key_has_a_rate_of_its_own(self, kifu):
        host = kifu.server_key()
        assert {host.get("/v1/games").status_code for _ in range(100)} == {200, 429}

    def test_guessing_tokens_is_counted_against_the_address(self, kifu):
        guesser = Caller(kifu.http, kifu.url, "guess")
        headers = {"X-Forwarded-For": "192.0.2.5"}
        statuses = {guesser.request("GET", "/v1/games", headers).status_code for _ in range(100)}
        assert statuses == {401, 429}


class TestSilentConnections:
    @pytest.fixture(scope="class")
    @staticmethod
    def kifu(tmp_path_factory):
        limits = {"silence_seconds": 3, "max_connections": 12}
        with Deployment(tmp_path_factory.mktemp("silent"), **limits) as deployment:
            yield capped(deployment)

    def test_connections_that_dawdle_are_closed(self, kifu):
        post = b"POST /v1/players HTTP/1.1\r\nHost: x\r\nContent-Length: 50\r\n\r\n{"
        address = f"ws://127.0.0.1:{kifu.ports[0]}/v1/live"
        with (
            raw(kifu) as silent,
            raw(kifu) as half_a_head,
            raw(kifu) as half_a_body,
            connect(address, proxy=None) as unsigned,
        ):
            half_a_head.sendall(b"GET /healthz HTTP/1.1\r\nHo")
            half_a_body.sendall(post)
            assert until_closed(silent) == until_closed(half_a_head) == b""
            assert b"too_slow" in until_closed(half_a_body)
            assert "No signIn" in json.loads(unsigned.recv(60))["error"]["message"]

    def test_a_socket_that_answers_no_ping_is_dropped_and_one_that_does_stays(self, kifu):
        sign_in = b'{"signIn": {}}'
        address = f"ws://127.0.0.1:{kifu.ports[0]}/v1/live"
        with connect(address, proxy=None, ping_interval=None) as quiet, raw(kifu) as deaf:
            assert quiet.ping(b"before signing in").wait(60)
            quiet.send(sign_in.decode())
            assert "signedIn" in quiet.recv(60)
            deaf.sendall(HANDSHAKE)
            assert deaf.recv(4096).startswith(b"HTTP/1.1 101")
            deaf.sendall(bytes([0x81, 0x80 | len(sign_in), 0, 0, 0, 0]) + sign_in)
            assert until_closed(deaf).endswith(b"}\x89\x00")
            assert quiet.ping(b"after").wait(60)

    def test_connections_past_the_limit_are_told_to_come_back(self, kifu):
        with contextlib.ExitStack() as stack:
            connections = [stack.enter_context(raw(kifu)) for _ in range(20)]
            assert until_closed(connections[-1]).startswith(b"HTTP/1.1 503")
        assert eventually(kifu.is_ready)


def test_a_reader_that_stops_is_dropped_and_holds_up_nobody(kifu):
    table = kifu.table("household", seatCount=2, options={"master": "MASTER_SEAT"})
    master, story = table.players[0], {"narrate": {"text": "🎲" * 2000}}
    move = json.dumps({"move": {"matchId": table.id, "commandId": "c", "move": story}})
    with master.socket() as stuck, kifu.stranger.socket() as keen:
        keen.watch(table.id, after=3)
        # Each repeat is answered, and the client's library reads only a few frames ahead.
        with pytest.raises(ConnectionClosed):
            for _ in range(20_000):
                stuck.connection.send(move)
        ok(master.command(table.id, "moves", move=story))
        assert [update["entry"]["version"] for update in keen.updates_until(5)] == [4, 5]
    assert kifu.output.count("slow_reader_dropped") == 1
