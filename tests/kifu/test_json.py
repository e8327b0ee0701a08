import json

import pytest
from google.protobuf import json_format

from kifu import _json
from kifu._errors import Refusal
from kifu._game_service.describing import describe
from kifu._games import installed_game_ids, load_game
from kifu.v1.requests_pb2 import JoinMatchRequest, ListMatchesRequest
from kifu.v1.standings_pb2 import GameStatistics, Standing
from tests.support.histories import History


def by_library(message):
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


@pytest.mark.parametrize("game_id", installed_game_ids())
def test_writing_agrees_with_the_protobuf_library(game_id):
    game = load_game(game_id)
    messages = [
        describe(game),
        GameStatistics(reasons={"b": 1, "a": 2}, mean_entries=0.1),
        Standing(rating=float("inf"), mu=float("nan")),
        ListMatchesRequest(status=77, ended_after={"seconds": 5, "nanos": 1000}),
    ]
    for decision in History(game, move_seconds=9).fill().play(40).decisions:
        match = decision.match
        messages += [decision.entry.body, match.options]
        messages += [game.event.FromString(event.game) for event in decision.entry.body.events]
        if match.started:
            messages.append(match.rules.view(match.state, 0))
    for message in messages:
        assert json.loads(_json.to_json(message)) == by_library(message)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_body_is_read_however_it_was_saved(encoding):
    assert _json.loads('{\r\n "name": "花子"\r\n}'.encode(encoding), 32) == {"name": "花子"}


def test_depth_is_counted_outside_strings_only():
    assert _json.loads('{"a":' * 32 + '"[[[[\\"{{{"' + "}" * 32, 32)
    with pytest.raises(Refusal, match="nested more than 32"):
        _json.loads('{"a":' + "[" * 32 + "]" * 32 + "}", 32)


@pytest.mark.parametrize("text", ["", "[]", "1", '{"a":1,"a":2}', '{"a":', b"\xff\xfe\xfd"])
def test_anything_but_one_clear_object_is_malformed(text):
    with pytest.raises(Refusal) as caught:
        _json.loads(text, 32)
    assert caught.value.reason == "malformed"


@pytest.mark.parametrize(
    "fields",
    [{"sit": 1}, {"seat": -1}, {"seat": 1e99}, {"seat": 0.5}, {"seat": []}, {"entropy": "\ud800"}],
)
def test_a_field_that_does_not_fit_is_malformed(fields):
    with pytest.raises(Refusal) as caught:
        _json.from_dict(fields, JoinMatchRequest)
    assert caught.value.as_error().reason == "malformed"
