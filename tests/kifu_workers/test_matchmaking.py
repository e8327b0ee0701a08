import random
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from sqlalchemy import select

from kifu._accounts import match_requests, tables
from kifu._accounts.match_requests import Request
from kifu._eventstore import Partition
from kifu._sql import DatabaseUnavailable
from kifu_workers.matchmaking import pairing
from tests.support.api import eventually, ok, refusal


def wish(name, skill, created_ms=0, player=None, seats=2, move_seconds=0):
    return Request(name, player or name, "dice", seats, move_seconds, True, skill, created_ms)


def paired(requests, seconds=0):
    found = pairing.pairings(requests, seconds * 1000)
    return sorted("".join(sorted(one.request_id for one in table)) for table in found)


def test_the_nearest_in_skill_are_paired():
    assert paired([wish("a", 25), wish("b", 35), wish("c", 26), wish("d", 34)], 99) == ["ac", "bd"]


def test_the_reach_widens_with_time():
    far_apart = [wish("a", 20), wish("b", 32)]

    assert (paired(far_apart, 19), paired(far_apart, 20)) == ([], ["ab"])


def test_among_equals_those_who_came_first_play_first():
    assert paired([wish("c", 25, 3), wish("a", 25, 1), wish("b", 25, 2)]) == ["ab"]


def test_no_table_has_a_player_twice_or_mixed_terms_and_no_request_has_two():
    chance = random.Random(1)
    requests = [
        wish(
            str(n), chance.gauss(25, 5), n, f"p{n % 40}", chance.randint(1, 4), chance.randrange(2)
        )
        for n in range(400)
    ]
    found = list(pairing.pairings(requests, 5000))

    assert len(found) > 100
    for table in found:
        assert len({one.player_id for one in table}) == len(table) == table[0].seat_count
        assert len({one.terms for one in table}) == 1
    assert set(Counter(one for table in found for one in table).values()) == {1}


def asking(player, **terms):
    body = {"commandId": uuid.uuid4().hex, "game": "dice", **terms}
    return player.post("/v1/match-requests", **body)


def ask(player, **terms):
    return f"/v1/match-requests/{ok(asking(player, **terms))['requestId']}"


def matched(player, path):
    request = ok(player.get(path, wait=50))
    assert request["state"] == "STATE_MATCHED"
    return request["matchId"]


def states(site):
    return sorted(site.sql(lambda db: db.scalars(select(tables.match_requests.c.state)).all()))


def test_three_copies_seat_each_request_once_and_the_players_join(open_site_on_each):
    site = open_site_on_each()
    players = [site.guest() for _ in range(12)]
    paths = [ask(player, seatCount=3, clock={"moveSeconds": 600}) for player in players]
    site.start_workers(3)

    matches = [matched(player, path) for player, path in zip(players, paths, strict=True)]
    assert list(Counter(matches).values()) == [3] * 4
    assert site.run(site.log.last_position(Partition("dice"))) == 4
    assert refusal(site.guest().command(matches[0], "join")) == (403, "seat_reserved")
    for player, match_id in zip(players, matches, strict=True):
        match = ok(player.command(match_id, "join", entropy=uuid.uuid4().hex))
    assert (match["status"], match["rated"]) == ("STATUS_PLAYING", True)
    assert match["clock"] == {"moveSeconds": 600, "bankSeconds": 0, "incrementSeconds": 0}
    assert all(seat["addedEntropy"] for seat in match["seats"])
    assert ok(players[0].delete(paths[0]))["matchId"] == matches[0]


def test_ratings_come_from_the_projection(open_site):
    site = open_site()
    players = []
    for table in (site.table(rated=True), site.table(rated=True)):
        [won] = table.play()["outcome"]["winners"]
        players += [table.players[1 - won], table.players[won]]
    eventually(lambda: len(ok(players[0].get("/v1/leaderboards/dice"))["standings"]) == 4)
    paths = [ask(player) for player in players]
    site.start_workers()

    loser, winner, other_loser, other_winner = map(matched, players, paths)
    assert loser == other_loser != winner == other_winner


@pytest.mark.parametrize("created", [False, True])
def test_a_pairing_is_finished_after_a_crash(open_site, monkeypatch, created):
    site, crashes = open_site(), []
    players = [site.guest(), site.guest()]
    paths = [ask(player) for player in players]

    def crash(*_):
        crashes.append(True)
        raise DatabaseUnavailable

    with monkeypatch.context() as patch:
        patch.setattr(match_requests, "conclude", crash)
        site.links["dice"].cut = not created
        site.start_workers()
        eventually(lambda: crashes if created else states(site) == ["paired"] * 2)
        site.stop_workers()
    waiting = ok(players[0].get(paths[0]))
    assert (waiting["state"], waiting["matchId"]) == ("STATE_WAITING", "")
    site.links["dice"].cut = False
    site.start_workers(2)

    assert len(set(map(matched, players, paths))) == 1
    assert site.run(site.log.last_position(Partition("dice"))) == 1


def test_an_erased_players_requests_go_and_a_partner_waits_again(open_site_on_each):
    site = open_site_on_each()
    erased, partner, third = (site.guest() for _ in range(3))
    ask(erased)
    path = ask(partner)
    site.links["dice"].cut = True
    site.start_workers()
    eventually(lambda: states(site) == ["paired"] * 2)
    site.stop_workers()
    ok(erased.delete("/v1/players/me"))
    assert len(states(site)) == 1
    site.links["dice"].cut = False
    site.start_workers()

    assert matched(third, ask(third)) == matched(partner, path)


def test_a_player_is_not_paired_with_themselves_and_stale_requests_are_cancelled(open_site):
    site = open_site(match_request_seconds=0.6).start_workers()
    player = site.guest()

    for path in [ask(player), ask(player)]:
        assert ok(player.get(path, wait=50))["state"] == "STATE_CANCELLED"


def test_a_cancelled_request_is_never_paired(open_site_on_each):
    site = open_site_on_each()
    players = [site.guest(), site.guest()]
    paths = [ask(player) for player in players]
    ids = [one.request_id for one in site.sql(match_requests.unsettled)]

    assert ok(players[0].delete(paths[0]))["state"] == "STATE_CANCELLED"
    assert not site.sql(lambda db: match_requests.pair(db, {"dice-1": ids}))
    assert states(site) == ["cancelled", "waiting"]


def test_a_request_is_made_once_is_its_owners_alone_and_is_checked(open_site_on_each):
    site = open_site_on_each()
    player, other = site.guest(), site.guest()
    path = ask(player, commandId="one")

    assert ask(player, commandId="one", seatCount=2) == path != ask(other, commandId="one")
    assert refusal(asking(player, commandId="one", rated=False)) == (409, "command_id_reused")
    for response in (other.get(path), other.delete(path), other.get("/v1/match-requests/%00")):
        assert refusal(response) == (404, "no_such_request")
    assert ok(player.get(path))["state"] == "STATE_WAITING"
    assert refusal(player.get(path, wait=61)) == (413, "too_large")
    assert refusal(asking(player, game="chess")) == (404, "no_such_game")
    for terms in ({"seatCount": 7}, {"commandId": ""}, {"clock": {"moveSeconds": 2**32 - 1}}):
        assert refusal(asking(player, **terms)) == (400, "malformed")
    for _ in range(9):
        ask(player)
    assert refusal(asking(player)) == (429, "too_many_requests_waiting")


def test_a_rush_is_paired_by_nudges_alone_and_a_wait_reads_nothing(open_site_on_each, monkeypatch):
    monkeypatch.setattr("kifu_workers.matchmaking.matchmaker._POLL_SECONDS", 600)
    monkeypatch.setattr("kifu_gateway.operations.matchmaking._POLL_SECONDS", 600)
    site = open_site_on_each().start_workers()
    players = [site.guest() for _ in range(40)]
    with ThreadPoolExecutor(len(players)) as threads:
        matches = list(threads.map(lambda player: matched(player, ask(player)), players))
    assert list(Counter(matches).values()) == [2] * 20

    path = ask(players[0])
    monkeypatch.setattr(match_requests, "find", find := Mock(wraps=match_requests.find))
    assert ok(players[0].get(path, wait=2))["state"] == "STATE_WAITING"
    assert find.call_count == 2


def test_players_are_paired_even_if_every_nudge_is_lost(open_site, monkeypatch):
    monkeypatch.setattr("kifu_workers.matchmaking.matchmaker._POLL_SECONDS", 0.2)
    monkeypatch.setattr("kifu_gateway.operations.matchmaking._POLL_SECONDS", 0.2)
    monkeypatch.setattr("kifu._links.nudges.Nudges.send", lambda *_: None)
    site = open_site().start_workers()
    players = [site.guest(), site.guest()]

    assert len(set(map(matched, players, [ask(player) for player in players]))) == 1
