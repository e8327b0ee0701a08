import contextlib
import random

import pytest

from tests.support.api import ok
from tests.support.deployment import Deployment


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("household")) as deployment:
        yield deployment


@pytest.mark.parametrize("cards", [True, False], ids=["cards", "no cards"])
@pytest.mark.parametrize("master", ["MASTER_AUTOMATIC", "MASTER_SEAT"])
@pytest.mark.parametrize("characters", [1, 3, 6, 10])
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
