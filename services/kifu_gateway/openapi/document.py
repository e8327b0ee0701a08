"""The OpenAPI 3.1 document and its route."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from aiohttp import web

from kifu._ids import LONGEST_COMMAND_ID
from kifu._schema import LearntSchema
from kifu.v1.live_pb2 import LiveRequest, LiveResponse
from kifu.v1.table_pb2 import Error
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.openapi.comments import comment_on
from kifu_gateway.openapi.schemas import Schema, Schemas, described
from kifu_gateway.routes import ROUTES, SERVICE, Route

_ABOUT = (
    "Turn-based tabletop games in which a match is its history. Sign in with"
    " `Authorization: Bearer TOKEN`; without a token a caller is a spectator. Each operation under"
    f" /v1 is also the gRPC method of that name in `{SERVICE.full_name}`, and speaks protobuf over"
    " HTTP with `Content-Type` and `Accept` set to `application/x-protobuf`."
)
_SIGN_IN = {
    "playerToken": "From POST /v1/players or POST /v1/tokens, or one of the host's own JWTs.",
    "serverKey": "From `kifu keys create`, for a host's back end or an auditor.",
}
_ERRORS = {
    400: ("Malformed", "Malformed, out of turn, or an illegal move, whose rule `reason` names."),
    401: ("Unauthenticated", "The token is missing, bad, expired or revoked."),
    403: ("NotAllowed", "The caller has no seat here, or may not do this."),
    404: ("NotFound", "There is no such thing, or it is a private match and hidden."),
    409: ("Conflict", "It does not fit the present state, or the `commandId` was used otherwise."),
    413: ("TooLarge", "Past a limit on size."),
    429: ("TooMany", "Past a limit on rate or number. Wait as long as `Retry-After` says."),
    503: ("Unavailable", "A part is down. Retry a command with the same `commandId`."),
}
# The first part of the path after /v1 is the tag, except for these.
_TAGS = {
    "leaderboards": "Games",
    "tokens": "Players",
    "keys": "Matches",
    "match-requests": "Matchmaking",
    "feed": "Notices",
    "webhooks": "Notices",
}
# Proto3 can't say that a field must be given, or how long it may be.
_NEEDED: dict[str, Schema] = {
    "commandId": {
        "minLength": 1,
        "maxLength": LONGEST_COMMAND_ID,
        "description": "Chosen by the caller. Sent again, the command acts only once.",
    },
    "game": {},
    "move": {},
    "externalId": {"minLength": 1},
    "url": {"minLength": 1},
    "CreatePlayer.name": {"minLength": 1},
    "RenamePlayer.name": {"minLength": 1},
}
_STATUS_PAGES = {
    "/healthz": ("GetHealth", "Whether the process is alive.", "text/plain"),
    "/readyz": ("GetReadiness", "Whether a match can be played.", "text/plain"),
    "/metrics": ("GetMetrics", "This process's metrics, for Prometheus.", "text/plain"),
    "/openapi.json": ("GetOpenApi", "This document.", "application/json"),
}


def openapi_route(catalogue: Catalogue) -> web.RouteDef:
    @lru_cache(maxsize=1)
    def encoded(*games: tuple[str, LearntSchema]) -> bytes:
        return json.dumps(document(dict(games)), ensure_ascii=False).encode()

    async def handle(_: web.Request) -> web.Response:
        body = encoded(*((game.id, game.schema) for game in catalogue if game.description))
        headers = {"Cache-Control": "no-cache"}
        return web.Response(body=body, content_type="application/json", headers=headers)

    return web.get("/openapi.json", handle)


def document(games: Mapping[str, LearntSchema]) -> Schema:
    requests = [route.request.DESCRIPTOR for route in ROUTES.values()]
    schemas = Schemas(games, [*requests, LiveRequest.DESCRIPTOR])
    paths: dict[str, Schema] = {}
    for route in ROUTES.values():
        path = re.sub(r"_(\w)", lambda found: found[1].upper(), route.path)
        paths.setdefault(path, {})[route.verb.lower()] = _operation(route, schemas, list(games))
    paths["/v1/live"] = {"get": _live(schemas)}
    paths |= {path: {"get": _status_page(path)} for path in _STATUS_PAGES}
    errors = {name: _error(status, schemas) for status, (name, _) in _ERRORS.items()}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Kifu",
            "version": version("kifu"),
            "description": _ABOUT,
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "servers": [{"url": "/"}],
        "tags": [
            {"name": name}
            for name in (*dict.fromkeys(map(_tag_of, ROUTES.values())), "Live", "Status")
        ],
        "paths": paths,
        "components": {
            "schemas": dict(sorted(schemas.named.items())),
            "responses": errors,
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "description": text}
                for name, text in _SIGN_IN.items()
            },
        },
    }


def _operation(route: Route, schemas: Schemas, games: list[str]) -> Schema:
    request: Any = route.request.DESCRIPTOR
    in_path = [field for field in request.fields if f"{{{field.name}}}" in route.path]
    others = [field for field in request.fields if field not in in_path]
    known: dict[str, Schema] = {"game": {"enum": games}} if games else {}

    def parameter(field: Any) -> Schema:
        schema = schemas.field(field) | known.get(field.name, {})
        place = "path" if field in in_path else "query"
        found = {"name": field.json_name, "in": place, "required": field in in_path}
        return described(found | {"schema": schema}, schema.pop("description", ""))

    summary, stop, more = comment_on(f"{SERVICE.full_name}.{route.name}").partition(". ")
    answer = {"description": "Done.", "content": _json(schemas.message(route.response.DESCRIPTOR))}
    operation = {
        "operationId": route.name,
        "tags": [_tag_of(route)],
        "summary": summary + stop.strip(),
        "security": _security(route),
        "parameters": [parameter(field) for field in in_path],
        "responses": {"200": answer} | _refusals(*_statuses(route)),
    }
    if route.verb != "POST":
        operation["parameters"] = [parameter(field) for field in (*in_path, *others)]
    elif others:
        body = schemas.object(request, others)
        for name, schema in body["properties"].items():
            if (limits := _NEEDED.get(name, _NEEDED.get(f"{route.name}.{name}"))) is not None:
                schema |= limits | known.get(name, {})
                body.setdefault("required", []).append(name)
        operation["requestBody"] = {"required": True, "content": _json(body)}
    return described(operation, more)


def _tag_of(route: Route) -> str:
    subject = route.path.split("/")[2]
    return _TAGS.get(subject, subject.title())


def _security(route: Route) -> list[dict[str, list[str]]]:
    if route.anyone:
        return [{}, {"playerToken": []}, {"serverKey": []}]
    players: list[dict[str, list[str]]] = [{"playerToken": []}] if route.players else []
    return players + [{"serverKey": [scope]} for scope in sorted(route.scopes)]


def _statuses(route: Route) -> list[int]:
    fields = set(route.request.DESCRIPTOR.fields_by_name)
    possible = {
        404: "{" in route.path or "game" in fields,
        409: bool(fields & {"match_id", "command_id", "cursor", "delivery_id", "url", "to"}),
    }
    return [status for status in _ERRORS if possible.get(status, True)]


def _refusals(*statuses: int) -> Schema:
    return {str(n): {"$ref": f"#/components/responses/{_ERRORS[n][0]}"} for n in statuses}


def _error(status: int, schemas: Schemas) -> Schema:
    response = {"content": _json(schemas.message(Error.DESCRIPTOR))}
    if status in (429, 503):
        seconds = {"required": status == 429, "schema": {"type": "integer", "minimum": 1}}
        response["headers"] = {"Retry-After": described(seconds, "Seconds to wait.")}
    return described(response, _ERRORS[status][1])


def _live(schemas: Schemas) -> Schema:
    return {
        "operationId": "Live",
        "tags": ["Live"],
        "summary": "Many matches on one WebSocket.",
        "description": "Each frame is a LiveRequest or a LiveResponse: JSON in a text frame, or"
        " protobuf in a binary one. The first frame signs in.",
        "security": [],
        "x-frames": {
            "sent": schemas.message(LiveRequest.DESCRIPTOR),
            "received": schemas.message(LiveResponse.DESCRIPTOR),
        },
        "responses": {"101": {"description": "The socket is open."}} | _refusals(400, 429, 503),
    }


def _status_page(path: str) -> Schema:
    name, summary, kind = _STATUS_PAGES[path]
    content = {kind: {"schema": {"type": "string" if kind == "text/plain" else "object"}}}
    responses = {"200": {"description": "Done.", "content": content}}
    if path == "/readyz":
        responses["503"] = {"description": "Why it is not ready.", "content": content}
    page = {"operationId": name, "tags": ["Status"], "summary": summary, "security": []}
    return page | {"responses": responses}


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
