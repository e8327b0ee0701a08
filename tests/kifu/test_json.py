import json

import pytest
from google.protobuf import json_format

from kifu import _json
from kifu._errors import Refusal
from kifu._game_service.describing import describe
from kifu._games import installed_game_ids, load_game
from kifu.v1.live_pb2 import LiveRequest
from kifu.v1.requests_pb2 import CreateMatchRequest, JoinMatchRequest, ListMatchesRequest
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
        ListMatchesRequest(ended_after={"seconds": 5, "nanos": 7_000_000}),
    ]
    for decision in History(game, move_seconds=9).fill().play(40).decisions:
        match = decision.match
        messages += [decision.entry.body, match.options]
        messages += [game.event.FromString(event.game) for event in decision.entry.body.events]
        if match.started:
            messages.append(match.rules.view(match.state, 0))
    for message in messages * 2:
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


@pytest.mark.parametrize(
    ("kind", "fields", "sentence"),
    [
        (ListMatchesRequest, {"nosuch": "1"}, 'There is no field named "nosuch".'),
        (ListMatchesRequest, {"a\n\ud800": None}, 'There is no field named "a\\n?".'),
        (ListMatchesRequest, {"x" * 999: 1}, f'There is no field named "{"x" * 64}…".'),
        (
            CreateMatchRequest,
            {"seat_count": "2", "game": None, "reserved": [{}, {"sit": 1}]},
            'There is no field named "sit" in reserved[1].',
        ),
        (
            ListMatchesRequest,
            {"pageSize": "x"},
            "pageSize must be a whole number from 0 to 4294967295.",
        ),
        (
            ListMatchesRequest,
            {"endedAfter": "today"},
            "endedAfter must be a time such as 2030-01-31T12:00:00Z.",
        ),
        (
            ListMatchesRequest,
            {"status": "open"},
            "status must be one of STATUS_OPEN, STATUS_PLAYING, STATUS_ENDED.",
        ),
        (CreateMatchRequest, {"game": 1}, "game must be text."),
        (CreateMatchRequest, {"private": "yes"}, "private must be true or false."),
        (CreateMatchRequest, {"clock": []}, "clock must be an object."),
        (CreateMatchRequest, {"reserved": {}}, "reserved must be a list."),
        (CreateMatchRequest, {"reserved": [None]}, "reserved[0] must be an object."),
        (CreateMatchRequest, [], "The request must be an object."),
        (LiveRequest, {"ping": {}, "watch": {}}, "Give only one of ping and watch."),
    ],
)
def test_a_refusal_is_one_plain_sentence_that_names_the_field(kind, fields, sentence):
    with pytest.raises(Refusal) as caught:
        _json.from_dict(fields, kind)
    assert (caught.value.reason, caught.value.message) == ("malformed", sentence)


def _oddities(value, random):
    """A copy of some JSON with one thing changed, as a careless caller might."""
    odd = [None, 0, -1, 2**32, 1.0, 1.5, "", "1", "LINE_WHITE", "\ud800", [], {}, [{}], [1]]
    if not isinstance(value, dict | list) or not value or random.random() < 0.15:
        return random.choice(odd)
    place = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    changed[place] = _oddities(value[place], random)
    return changed


@pytest.mark.parametrize("game_id", installed_game_ids())
def test_reading_accepts_nothing_that_the_protobuf_library_reads_otherwise(game_id):
    game = load_game(game_id)
    history = History(game).fill().play(30)
    random, accepted = history.random, 0
    bodies = [decision.entry.body for decision in history.decisions]
    messages = [game.move.FromString(body.command.move) for body in bodies]
    messages += [game.event.FromString(event.game) for body in bodies for event in body.events]
    for message in [*messages, *bodies]:
        kind, fields = type(message), by_library(message)
        assert _json.from_dict(fields, kind) == message
        two_of_a_oneof = fields | by_library(random.choice(messages))
        for odd in (two_of_a_oneof, *(_oddities(fields, random) for _ in range(5))):
            try:
                ours = _json.from_dict(odd, kind)
            except Refusal as refusal:
                assert "does not fit" not in refusal.message
                continue
            assert ours == json_format.ParseDict(odd, kind())
            accepted += 1
    assert accepted > 50
