"""Matches that are as costly to read as the default limits allow."""

import random

from google.protobuf.json_format import MessageToDict

from kifu.v1.match_pb2 import Match
from kifu_kakomist.rules.grid import EAST, bits
from kifu_kakomist.rules.tiles import MOST_TILES, spellings
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.support.api import ok

PROTOBUF = {"Accept": "application/x-protobuf"}


def wide_kakomist(kifu, laid):
    """The largest set of the longest tiles, laid in a line, which leaves most places for more."""
    chance = random.Random(1)
    tiles = [
        "".join(chance.sample("RBYG", 4) + chance.sample("RBYG", 2)) for _ in range(MOST_TILES)
    ]
    table = kifu.table("kakomist", options={"tiles": tiles})
    for _ in range(laid):
        lay_eastward(table)
    return table


def lay_eastward(table):
    path = f"/v1/matches/{table.id}?spectate=true"
    match = Match.FromString(table.players[0].request("GET", path, PROTOBUF).content)
    state = state_of(
        pb.Options.FromString(match.options.value), pb.View.FromString(match.view.value)
    )
    board = state.board
    x, y, tile = max(
        (*board.grid.square(start), tile)
        for tile in spellings(state.hands[state.turn])
        for start in bits(board.starts(tile, EAST))
    )
    move = MessageToDict(pb.Place(tile=tile, x=x, y=y, direction=EAST))
    return ok(table.players[state.turn].command(table.id, "moves", move={"place": move}))


def long_household(kifu, entries):
    """A master tells a story in that many entries, and the match is ended."""
    table = kifu.table("household", seatCount=2, options={"master": "MASTER_SEAT"})
    with table.players[0].socket() as live:
        for number in range(entries):
            story = {"narrate": {"text": f"{number}: the lamp burns low. " * 20}}
            move = {"matchId": table.id, "commandId": f"story-{number}", "move": story}
            assert "moved" in (answer := live.ask(move=move)), answer
    for player in reversed(table.players):
        ok(player.command(table.id, "resign"))
    return table
