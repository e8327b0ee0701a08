import asyncio
import time

import pytest

from kifu.client import AsyncClient, Client, KifuError, Unavailable
from kifu.client._gateways import Gateways
from tests.kifu.client.front import LOSE_ANSWER, SILENCE
from tests.support.club import Seated
from tests.support.ports import free_port


def nowhere():
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def turn(pair):
    """The token of the one who is to act, and the match as they see it."""
    player, match = Seated(pair).turn()
    return player.token, match


def test_a_move_whose_answers_are_lost_or_refused_acts_once(front, turn):
    token, match = turn
    front.spoil("/moves", LOSE_ANSWER, (503, {}), (502, {}), (429, {"Retry-After": "1"}))
    with Client(front.url, token) as client:
        moved = client.make_move(match.match_id, match.legal_moves[0])
        assert moved.version == client.get_match(match.match_id).version == match.version + 1
    assert len(front.bodies) == 5 and len(set(front.bodies)) == 1


def test_dead_and_silent_gateways_are_passed_over(server, front, turn):
    token, match = turn
    front.spoil("", SILENCE)
    with Client([nowhere(), front.url, server.url], token, timeout=0.5) as client:
        assert client.make_move(match.match_id, match.legal_moves[0]).version == match.version + 1
    assert not front.faults


def test_a_gateway_that_failed_is_not_asked_again(server, front):
    front.spoil("", (503, {}))
    with Client([front.url, server.url]) as client:
        assert client.list_games() and client.list_keys()
    assert len(front.bodies) == 1


def test_a_join_that_outlasts_patience_can_be_sent_again_by_its_id(front, pair):
    match_id = pair[0].create_match("bossa").match_id
    front.spoil("/join", LOSE_ANSWER)
    with Client(front.url, pair[0].token, patience=0) as client:
        with pytest.raises(Unavailable) as raised:
            client.join_match(match_id)
        assert client.join_match(match_id, command_id=raised.value.command_id).version == 2


def test_a_wait_longer_than_patience_is_raised_at_once(front, turn):
    token, match = turn
    front.spoil("/moves", (429, {"Retry-After": "600"}))
    with Client(front.url, token) as client, pytest.raises(KifuError) as raised:
        client.make_move(match.match_id, match.legal_moves[0])
    assert (type(raised.value), raised.value.retry_after, len(front.bodies)) == (KifuError, 600, 1)


def test_a_command_that_may_have_landed_is_never_reported_as_refused(front, turn):
    token, match = turn
    front.spoil("/moves", LOSE_ANSWER, (429, {"Retry-After": "600"}))
    with Client(front.url, token) as client, pytest.raises(Unavailable) as raised:
        client.make_move(match.match_id, match.legal_moves[0])
    assert raised.value.command_id


def test_a_pause_is_at_least_what_the_server_asked_for():
    gateways = Gateways("localhost", "", 30, 10, None)
    error = KifuError("RESOURCE_EXHAUSTED", "rate_limited", "", retry_after=5)
    assert 5 <= gateways.pause_after(error, 1, time.monotonic() + 600) <= 6


def test_a_webhook_is_never_registered_twice_and_a_repeated_removal_succeeds(front, host):
    front.spoil("/webhooks", LOSE_ANSWER)
    with Client([nowhere(), front.url], host.token) as client:
        with pytest.raises(Unavailable):
            client.create_webhook(nowhere())
        [hook] = host.list_webhooks()
        client.list_games()
        front.spoil("/webhooks", LOSE_ANSWER)
        client.delete_webhook(hook.webhook_id)
        with pytest.raises(KifuError, match="no such webhook"):
            client.delete_webhook(hook.webhook_id)


@pytest.mark.parametrize("status", [200, 307, 404])
def test_what_is_not_a_kifu_server_is_named_and_no_redirect_is_followed(server, front, status):
    front.spoil("", (status, {"Location": server.url + "/v1/games"}))
    with Client(front.url) as client, pytest.raises(KifuError) as raised:
        client.list_games()
    assert raised.value.reason == "bad_answer" and front.url in raised.value.message


def test_the_socket_follows_no_redirect_either(server, front, pair):
    match_id = pair[0].create_match("bossa").match_id
    front.spoil("/live", (307, {"Location": server.url + "/v1/live"}))
    with Client(front.url, pair[0].token) as client, pytest.raises(KifuError, match="HTTP 307"):
        next(client.watch(match_id))


async def test_a_search_that_is_cancelled_as_it_begins_is_withdrawn(front, pair):
    async with AsyncClient(front.url, pair[0].token) as client:
        search = asyncio.create_task(client.find_match("bossa", move_seconds=772))
        await asyncio.sleep(0)
        search.cancel()
        await asyncio.wait([search])
        [withdrawn] = front.asked("CancelMatchRequest")
        wish = await client.get_match_request(withdrawn.request_id)
    assert search.cancelled() and wish.state == wish.STATE_CANCELLED


async def test_a_watch_that_is_closed_as_it_begins_stays_closed(server, pair):
    match_id = pair[0].create_match("bossa").match_id
    async with AsyncClient(server.url) as client:
        watch = client.watch(match_id)
        reading = asyncio.create_task(watch.next())
        await asyncio.sleep(0)
        await watch.close()
        assert await reading is None


async def test_a_cancelled_search_is_withdrawn(front, pair):
    front.spoil("/match-requests/", SILENCE)
    async with AsyncClient(front.url, pair[0].token) as client:
        search = asyncio.create_task(client.find_match("bossa", move_seconds=888))
        while not front.bodies:
            await asyncio.sleep(0.01)
        search.cancel()
        await asyncio.wait([search])
    assert search.cancelled() and len(front.bodies) == 2
