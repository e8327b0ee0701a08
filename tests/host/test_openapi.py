"""/openapi.json and docs/integrate/api.md, against the gateway that they describe."""

import copy
import re
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from jsonschema import Draft202012Validator
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from kifu._domain.notice_types import ALL_TYPES
from kifu_gateway.openapi.document import document
from kifu_gateway.routes import ROUTES
from tests.host.operating import seat_users
from tests.support.api import Table, eventually, ok

PAGE = (Path(__file__).parents[2] / "docs" / "integrate" / "api.md").read_text("utf-8")
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def served(kifu):
    return ok(kifu.stranger.get("/openapi.json"))


@pytest.fixture(scope="module")
def closed(served):
    """The document, but with no room for a field that it does not name."""
    strict = copy.deepcopy(served)
    for schema in strict["components"]["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False
    return strict


def operations(described):
    for path, verbs in described["paths"].items():
        for verb, operation in verbs.items():
            yield verb.upper(), path, operation


def test_the_document_is_valid_and_its_references_resolve_with_games_and_without(served):
    schemathesis.openapi.from_dict(served).validate()
    for described in (served, document({})):
        names = set(re.findall(r"#/components/schemas/([^']+)'", str(described)))
        assert names == set(described["components"]["schemas"])


def test_it_has_every_route_with_its_comments_and_its_callers(served):
    found = {operation["operationId"]: operation for _, _, operation in operations(served)}
    assert all(found[name]["summary"] for name in ROUTES)
    assert found["CreateMatch"]["security"] == [{"playerToken": []}, {"serverKey": ["matches"]}]
    assert {} in found["GetMatch"]["security"]
    schemas = served["components"]["schemas"]
    assert schemas["Clock"]["properties"]["moveSeconds"]["description"].endswith("no clock.")
    assert {"$ref": "#/components/schemas/household.Move"} in schemas["AnyGameMove"]["anyOf"]


@pytest.mark.parametrize("game", ["bossa", "kakomist", "household"])
def test_a_real_match_has_the_documented_fields_and_no_others(kifu, host, closed, game):
    def check(message, answer):
        Draft202012Validator(closed | {"$ref": f"#/components/schemas/{message}"}).validate(answer)

    cursor = ok(host.get("/v1/feed?from=now"))["cursor"]
    table = kifu.table(game, seatCount=2)
    table.play(2 if game == "bossa" else 6)  # Bossa can be over after three.
    check("Match", table.turn()[1])
    check("Match", ok(host.command(table.id, "abort")))
    path = f"/v1/matches/{table.id}"
    check("EntryPage", ok(host.get(f"{path}/entries", language="en")))
    check("Record", ok(host.get(f"{path}/record")))
    check("Feed", feed := ok(host.get("/v1/feed", cursor=cursor, types=",".join(ALL_TYPES))))
    assert len({notice["type"] for notice in feed["notices"]}) >= 5
    check("Game", ok(host.get(f"/v1/games/{game}")))


@pytest.mark.heavy
@pytest.mark.parametrize("role", ["stranger", "player", "host"])
def test_schemathesis_finds_no_failure_and_no_answer_outside_the_schema(kifu, host, closed, role):
    match_id, (player, other) = seat_users(host, f"fuzz-{role}", "fuzz", rated=True)
    caller = {"stranger": kifu.stranger, "player": player, "host": host}[role]
    if caller is not player:
        Table.resumed([player, other], match_id).play(2)
        ok(other.command(match_id, "resign"))
        eventually(lambda: player.id in host.get("/v1/leaderboards/bossa", pageSize=500).text)
    headers = {"Authorization": f"Bearer {caller.token}"} if caller.token else {}
    schema = schemathesis.openapi.from_dict(closed)
    statuses = set()

    for verb, path, described in operations(closed):
        route = ROUTES.get(described["operationId"])
        allowed = {
            "stranger": False,
            "player": route and route.players,
            "host": route and route.scopes,
        }
        # A fuzzed address must never be registered: the workers would call it.
        if described["operationId"] == "CreateWebhook":
            continue
        if not (allowed[role] or (role == "stranger" and (route is None or route.anyone))):
            continue

        @settings(
            max_examples=4,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(schema[path][verb].as_strategy(GenerationMode.POSITIVE))
        def attempt(case):
            if "matchId" in case.path_parameters:
                case.path_parameters["matchId"] = match_id
            case.query.pop("wait", None)
            case.headers.pop("Authorization", None)
            response = case.call(base_url=kifu.url, headers=headers, proxies={"http": ""})
            case.validate_response(response, checks=CHECKS)
            statuses.add(response.status_code)

        attempt()
    assert statuses >= {200, 404}


def test_the_manual_lists_every_route(served):
    listed = re.findall(r"^\| `(GET|POST|DELETE) (/\S+)` \|", PAGE, re.MULTILINE)
    assert sorted(listed) == sorted((verb, path) for verb, path, _ in operations(served))
