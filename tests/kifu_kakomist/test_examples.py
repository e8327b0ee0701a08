"""Positions that a separate simulation worked out, and counts that pin version 1 of the rules."""

import json
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from kifu.testing import given
from kifu_kakomist import GAME
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist.positions import owners_in
from tests.support.offline_play import chance_of, count_lines, digest_of_games

EXAMPLES = json.loads((Path(__file__).parent / "fixtures/examples.json").read_text("utf-8"))


def examples_with(field):
    chosen = [example for example in EXAMPLES if field in example]
    return pytest.mark.parametrize("example", chosen, ids=lambda example: example["name"])


def table_of(example):
    view = ParseDict(example["view"], pb.View(turn=example["seat"]))
    return given(GAME, state=state_of(pb.Options(), view))


def move_of(fields):
    return GAME.moves.unwrap(ParseDict(fields, pb.Move()))


@examples_with("legalMoves")
def test_the_legal_moves_are_those_of_the_example(example):
    listed = table_of(example).legal_moves(example["seat"])
    expected = map(move_of, example["legalMoves"])
    assert sorted(map(GAME.moves.encode, listed)) == sorted(map(GAME.moves.encode, expected))


@examples_with("move")
def test_the_enclosures_are_those_of_the_example(example):
    table = table_of(example).when(example["seat"], move_of(example["move"]), chance_of(0))
    expected = ParseDict({"enclosures": example["enclosures"]}, pb.View())
    assert owners_in(table.view()) == owners_in(expected)


@examples_with("view")
def test_the_view_has_the_json_of_the_example(example):
    shown = MessageToDict(table_of(example).view(), always_print_fields_with_no_presence=True)
    assert {name: shown[name] for name in example["view"]} == example["view"]


@pytest.mark.parametrize(
    ("seed", "counts"), [(0, [16, 828, 62260]), (1, [16, 768, 53236]), (2, [16, 884, 71224])]
)
def test_the_number_of_ways_to_play_the_first_turns(seed, counts):
    state = given(GAME, version=1).start(chance_of(seed)).state
    assert [count_lines(GAME.rules_of(1), state, depth) for depth in (1, 2, 3)] == counts


def test_seeded_games_give_the_events_that_stored_matches_hold():
    assert digest_of_games(GAME, 5) == "e880fd283a78352c"
