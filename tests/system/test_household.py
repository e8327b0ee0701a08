import contextlib
import random
from itertools import product

import pytest

from tests.support.api import eventually, ok
from tests.support.deployment import Deployment


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("household")) as deployment:
        yield deployment


@pytest.mark.parametrize(
    ("characters", "master", "cards"),
    [
        *product([1, 3], ["MASTER_AUTOMATIC", "MASTER_SEAT"], [True, False]),
        pytest.param(6, "MASTER_AUTOMATIC", False, marks=pytest.mark.heavy),
        pytest.param(10, "MASTER_SEAT", True, marks=pytest.mark.heavy),
    ],
)
def test_random_picks_from_the_legal_moves_reach_the_closing(kifu, characters, master, cards):
    seats = characters + (master == "MASTER_SEAT")
    options = {"master": master, "withoutCards": not cards}
    table = kifu.table("household", seats, seatCount=seats, options=options)
    chance = random.Random(characters)
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(player.socket()) for player in table.players]
        to_act = table.players[0].match(table.id)["toAct"]
        onlooker = stack.enter_context(kifu.stranger.socket()).watch(table.id, after=seats + 1)
        while to_act:
            socket = sockets[chance.choice(to_act)]
            match = socket.watch(table.id, legalMoves=True).next()["update"]["match"]
            socket.ask(unwatch={"matchId": table.id})
            move = {"commandId": str(match["version"]), "move": chance.choice(match["legalMoves"])}
            assert "moved" in (answer := socket.ask(move={"matchId": table.id, **move})), answer
            to_act = onlooker.next()["update"]["entry"]["toAct"]
    end = kifu.stranger.match(table.id)
    assert end["outcome"]["kind"] in ("KIND_WIN", "KIND_ALL_LOSE")
    assert ok(kifu.stranger.get(f"/v1/matches/{table.id}/verification"))["sound"]


def table_at_a_ruling(kifu):
    """The dice can end a match before a deed is declared, so this may take several."""
    for _ in range(20):
        table = kifu.table("household", 2, seatCount=2, options={"master": "MASTER_SEAT"})
        while turn := table.turn():
            player, match = turn
            first = match["legalMoves"][0]  # A deed, when one can be declared.
            if "judge" in first:
                return table
            ok(player.command(table.id, "moves", move=first))
    pytest.fail("No match reached a ruling.")


def test_bots_stand_in_for_the_master_and_a_player_until_the_closing(kifu):
    table = table_at_a_ruling(kifu)
    master, player = table.players
    ok(master.command(table.id, "resign"))
    ok(kifu.server_key().command(table.id, "stand-in", seat=1))
    eventually(lambda: player.match(table.id)["status"] == "STATUS_ENDED", 240)

    end = player.match(table.id)
    assert [bool(seat["standIn"]) for seat in end["seats"]] == [True, True]
    assert end["outcome"]["winners"] == []
    entries = player.entries(table.id, pageSize=500)
    masters_moves = {kind for e in entries if e.get("seat") == 0 for kind in e.get("move", {})}
    assert masters_moves >= {"judge", "tellEpisode"}
    assert ok(player.get(f"/v1/matches/{table.id}/verification"))["sound"]
