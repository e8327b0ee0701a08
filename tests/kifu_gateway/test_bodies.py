"""How the HTTP routes read a request."""

import json
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from kifu_gateway.transports.encoding import LONG_BYTES
from kifu_gateway.transports.rest import rest_routes


class Api:
    """Answers each request with itself, and counts those that waited for a turn."""

    def __init__(self):
        self.shares, self.admit, self.turns = self, Mock(), 0

    async def identify(self, *_):
        return None

    def charged(self, route, who, work):
        return work

    async def call(self, route, who, request):
        return request

    async def in_turn(self, who, read, *, commands):
        self.turns += 1
        return await read()


@pytest.mark.parametrize(
    ("size", "chunked", "turns"), [(1, None, 0), (LONG_BYTES, None, 1), (LONG_BYTES, True, 1)]
)
async def test_a_long_body_waits_its_turn_even_if_it_states_no_length(size, chunked, turns):
    api, app, fields = Api(), web.Application(), {"name": "x" * size}
    bounds = SimpleNamespace(max_body_bytes=2 * LONG_BYTES, max_depth=32, silence_seconds=60)
    app.add_routes(rest_routes(api, Mock(), Mock(), bounds))
    async with TestClient(TestServer(app)) as client:
        answer = await client.post("/v1/players", data=json.dumps(fields), chunked=chunked)
        assert await answer.json() == fields
    assert api.turns == turns
