from unittest.mock import Mock

import pytest

from kifu._errors import Refusal
from kifu.v1.requests_pb2 import ListMatchesRequest, MakeMoveRequest
from kifu_bossa import GAME
from kifu_gateway.transports.decoding import from_fields, query_fields


def refused(fields, kind):
    games = Mock()
    games.of_match.return_value.schema.move = GAME.move
    with pytest.raises(Refusal) as caught:
        from_fields(fields, kind, games)
    assert (caught.value.http_status, caught.value.reason) == (400, "malformed")
    return caught.value.message


def test_an_unknown_query_parameter_is_named():
    fields = query_fields([("nosuch", "1")], ListMatchesRequest)
    assert refused(fields, ListMatchesRequest) == 'There is no field named "nosuch".'


def test_an_unknown_field_of_a_games_message_is_named_with_its_place():
    fields = {"move": {"place": {"nosuch": 1}}}
    assert refused(fields, MakeMoveRequest) == 'There is no field named "nosuch" in move.place.'
