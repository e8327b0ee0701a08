"""Parsing a file for a page."""

import base64
import gzip
import json

import pytest

from kifu.client import Client
from tests.support.api import ok, refusal
from tests.support.deployment import Deployment

MIB = 1024 * 1024


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("documents"), rate_limit=50) as deployment:
        yield deployment
        assert '"level": "error"' not in deployment.output


def parse(caller, data, **more):
    return caller.post("/v1/documents/parse", content=base64.b64encode(data).decode(), **more)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932"])
@pytest.mark.parametrize("text", ['name = "花子"\r\nn = [1]', '{"name": "花子", "n": [1]}'])
def test_toml_and_json_come_back_as_json(kifu, text, encoding):
    with Client(kifu.url) as client:
        document = client.parse_document(text.encode(encoding))
    assert json.loads(document.json) == {"name": "花子", "n": [1]}


def test_a_mistake_has_its_place_and_a_hint(kifu):
    found = ok(parse(kifu.stranger, "a = 1\nb = “x”".encode()))["mistake"]
    assert found.items() >= {"reason": "not_toml", "line": 2, "column": 5}.items()
    assert found["hint"] == "lookalike" and "curly quote" in found["message"]


@pytest.mark.parametrize(
    ("reason", "data"),
    [
        ("empty", b""),
        ("repeated_key", rb'{"\ud800": 1, "\ud800": 2}'),
        ("no_json_form", b"a = 2026-01-01"),
        ("no_json_form", b"a = nan"),
        ("too_deep", b"a = " + b"[" * 5000),
        ("too_deep", b"a" + b".a" * 90_000 + b" = 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_json_gets_a_reason(kifu, reason, data):
    assert ok(parse(kifu.guest(), data))["mistake"]["reason"] == reason


def test_gzip_is_unpacked_up_to_the_limit_and_charged_by_its_unpacked_size(kifu):
    caller, bomb = kifu.guest(), gzip.compress(b" " * 4 * MIB) * 30
    assert refusal(parse(caller, b"a = 1", gzipped=True)) == (400, "malformed")
    assert ok(parse(caller, gzip.compress(b"a = 1"), gzipped=True))["json"] == '{"a":1}'
    assert ok(parse(caller, bomb, gzipped=True))["mistake"]["reason"] == "too_large"
    ok(parse(caller, bomb, gzipped=True))
    assert refusal(parse(caller, b"a = 1")) == (429, "rate_limited")
    assert ok(parse(kifu.guest(), b"a = 1"))["json"] == '{"a":1}'
