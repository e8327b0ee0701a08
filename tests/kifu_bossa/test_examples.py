"""Positions that a separate simulation worked out, and counts that pin version 1 of the rules."""

import json
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from kifu.testing import given
from kifu_bossa import GAME
from kifu_bossa.rules.choices import can_move
from kifu_bossa.rules.tiles import messages_of
from kifu_bossa.rules.view import state_of
from kifu_bossa.v1 import bossa_pb2 as pb
from tests.kifu_bossa.positions import key
from tests.support.offline_play import chance_of, count_lines, digest_of_games

EXAMPLES = json.loads((Path(__file__).parent / "fixtures/examples.json").read_text("utf-8"))


def examples_with(field):
    chosen = [example for example in EXAMPLES if field in example]
    return pytest.mark.parametrize("example", chosen, ids=lambda example: example["name"])


def table_of(example):
    view = ParseDict(example["view"], pb.View(turn=example["seat"]))
    # An example doesn't say which tiles lie under its stacks, and it makes no difference.
    unseen = state_of(pb.Options(), view).unseen
    view.covered.extend(messages_of(unseen[view.pile_count + 1 :]))
    return given(GAME, state=state_of(pb.Options(), view))


def move_of(fields):
    return GAME.moves.unwrap(ParseDict(fields, pb.Move()))


@examples_with("legalMoves")
def test_the_legal_moves_are_those_of_the_example(example):
    table, seat = table_of(example), example["seat"]
    expected = sorted(key(move_of(fields)) for fields in example["legalMoves"])
    assert sorted(map(key, table.legal_moves(seat))) == expected
    assert can_move(table.state, seat) == bool(expected)


@examples_with("move")
def test_the_outcome_is_that_of_the_example(example):
    outcome = table_of(example).when(example["seat"], move_of(example["move"])).outcome
    assert {"winners": list(outcome.winners), "reason": outcome.reason} == example["outcome"]


@examples_with("view")
def test_the_view_has_the_json_of_the_example(example):
    shown = MessageToDict(table_of(example).view(), always_print_fields_with_no_presence=True)
    assert {name: shown[name] for name in example["view"]} == example["view"]


@pytest.mark.parametrize(
    ("seed", "counts"), [(0, [31, 996, 18525]), (1, [30, 1021, 18923]), (2, [30, 979, 18333])]
)
def test_the_number_of_ways_to_play_the_first_turns(seed, counts):
    state = given(GAME, version=1).start(chance_of(seed)).state
    assert [count_lines(GAME.rules_of(1), state, depth) for depth in (1, 2, 3)] == counts


def test_seeded_games_give_the_events_that_stored_matches_hold():
    assert digest_of_games(GAME, 50) == "74d0bfc1199bbd47"
