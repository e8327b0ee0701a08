"""Which other sites' pages may call the API."""

import pytest

ALLOW = "Access-Control-Allow-Origin"


def preflight(kifu, origin):
    asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    return kifu.stranger.request("OPTIONS", "/v1/matches", asked)


@pytest.mark.parametrize("origin", ["https://host.example", "https://lobby.example"])
def test_an_allowed_origin_may_send_a_token_and_read_answers_and_errors(kifu, origin):
    allowed = preflight(kifu, origin)
    assert (allowed.status_code, allowed.headers[ALLOW]) == (204, origin)
    assert "POST" in allowed.headers["Access-Control-Allow-Methods"]
    headers = allowed.headers["Access-Control-Allow-Headers"]
    assert headers == "Authorization, Content-Type, If-None-Match"
    for path in ("/v1/games", "/v1/feed", "/v1/nothing", "/openapi.json"):
        headers = kifu.stranger.request("GET", path, {"Origin": origin}).headers
        assert (headers[ALLOW], headers["Vary"]) == (origin, "Origin")
        assert headers["Access-Control-Expose-Headers"] == "Retry-After, ETag"
        assert "Access-Control-Allow-Credentials" not in headers


@pytest.mark.parametrize(
    "origin",
    ["https://host.example.test", "http://host.example", "https://host.example:8443", "null", ""],
)
def test_any_other_origin_is_given_no_leave(kifu, origin):
    assert ALLOW not in preflight(kifu, origin).headers
    assert ALLOW not in kifu.stranger.request("GET", "/v1/games", {"Origin": origin}).headers


def test_a_star_allows_every_origin(apart):
    assert preflight(apart, "https://anywhere.example").headers[ALLOW] == "*"
