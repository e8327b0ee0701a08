"""The routes over HTTP, in JSON or in protobuf."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web
from google.protobuf.message import Message

from kifu import _json
from kifu._errors import Code, Refusal, malformed, too_large
from kifu._runtime.effort import aside
from kifu.v1.notices_pb2 import Feed
from kifu.v1.record_pb2 import Record
from kifu_gateway.addresses import Proxies
from kifu_gateway.api import Api
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.routes import ROUTES, Route
from kifu_gateway.transports import decoding
from kifu_gateway.transports.bounds import Bounds
from kifu_gateway.transports.encoding import LONG_BYTES, json_of

PROTOBUF = "application/x-protobuf"
_JSON = "application/json; charset=utf-8"
_NOT_STORED = {"Cache-Control": "no-store"}


def rest_routes(api: Api, games: Catalogue, proxies: Proxies, bounds: Bounds) -> list[web.RouteDef]:
    return [
        web.route(r.verb, r.path, _handler(api, games, proxies, bounds, r)) for r in ROUTES.values()
    ]


def address_of(request: web.Request, proxies: Proxies) -> str:
    forwarded = ",".join(request.headers.getall("X-Forwarded-For", ()))
    return proxies.client(request.remote or "", forwarded)


def _handler(
    api: Api, games: Catalogue, proxies: Proxies, bounds: Bounds, route: Route
) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def read(request: web.Request) -> Message:
        path = dict(request.match_info)
        if route.verb != "POST":
            fields = decoding.query_fields(request.query.items(), route.request)
            return decoding.from_fields(fields, route.request, games, **path)
        if request.query_string:
            raise malformed("A POST takes its fields in the body, and no query.")
        body = await _body(request, bounds)
        if request.content_type == PROTOBUF:
            message = decoding.from_bytes(body, route.request)
            decoding.add_path(message, path)
            return message

        def parse() -> Message:
            fields = _json.loads(body or b"{}", bounds.max_depth)
            return decoding.from_fields(fields, route.request, games, **path)

        return await aside(parse) if len(body) > LONG_BYTES else parse()

    async def respond(request: web.Request, who: Identity) -> web.Response:
        if _may_be_long(request):
            # Until its turn, a long body waits unread in its connection.
            reading = partial(read, request)
            message = await api.shares.in_turn(who, reading, commands=route.is_command)
        else:
            message = await read(request)
        answer = await api.call(route, who, message)
        encoded = answer.SerializeToString(deterministic=True)
        kind = PROTOBUF if _wants_protobuf(request) else _JSON
        headers = _NOT_STORED
        if route.response is Record:
            tag = hashlib.sha256(kind.encode() + encoded).hexdigest()[:32]
            # Who may have a record can change, so a cache must ask each time.
            headers = {"ETag": f'"{tag}"', "Cache-Control": "private, no-cache", "Vary": "Accept"}
            if any(known.value in (tag, "*") for known in request.if_none_match or ()):
                return web.Response(status=304, headers=headers)
        if kind == PROTOBUF:
            body = encoded
        elif route.response is Feed:
            body = await json_of(encoded, Feed, partial(_feed_json, answer, games))
        else:
            schema = decoding.schema_for(message, games)
            write = partial(_json.to_json, answer, schema)
            body = await json_of(encoded, (route.response, schema), write)
        return _response(body, kind, headers=headers)

    async def handle(request: web.Request) -> web.Response:
        authorization = request.headers.get("Authorization", "")
        who = await api.identify(authorization, address_of(request, proxies))
        api.admit(route, who)
        return await api.charged(route, who, respond(request, who))

    return handle


def _feed_json(feed: Feed, games: Catalogue) -> bytes:
    """A page mixes games, so each entry is written with the schema of its own."""
    notices = [
        _json.to_dict(one, games.schema_of(one.data.game) if one.data.HasField("entry") else None)
        for one in feed.notices
    ]
    return _json.dumps({"notices": notices, "cursor": feed.cursor})


def _may_be_long(request: web.Request) -> bool:
    """A body that comes in chunks does not say how long it is."""
    length = request.content_length
    return request.body_exists if length is None else length > LONG_BYTES


async def _body(request: web.Request, bounds: Bounds) -> bytes:
    most = bounds.max_body_bytes
    past_limit = too_large(f"A request's body has at most {most} bytes.")
    if (request.content_length or 0) > most:
        raise past_limit
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise malformed("Send the body without a Content-Encoding.")
    try:
        async with asyncio.timeout(bounds.silence_seconds):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise past_limit from None
    except TimeoutError:
        raise Refusal(Code.INVALID_ARGUMENT, "too_slow", "The body came too slowly.") from None
    except (web.RequestPayloadError, ConnectionError):
        raise malformed("The body is cut short, or is not framed as its headers say.") from None


def _wants_protobuf(request: web.Request) -> bool:
    return request.headers.get("Accept") == PROTOBUF


def _response(
    body: bytes, content_type: str, status: int = 200, headers: dict[str, str] = _NOT_STORED
) -> web.Response:
    return web.Response(body=body, status=status, headers={"Content-Type": content_type, **headers})


def error_response(request: web.Request, refusal: Refusal) -> web.Response:
    error, status = refusal.as_error(), refusal.http_status
    if _wants_protobuf(request):
        response = _response(error.SerializeToString(), PROTOBUF, status)
    else:
        response = _response(_json.to_json(error), _JSON, status)
    if refusal.retry_after:
        response.headers["Retry-After"] = str(refusal.retry_after)
    if refusal.code is Code.UNAUTHENTICATED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
