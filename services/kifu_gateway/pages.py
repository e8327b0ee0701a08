"""The web app's files, and each game's, which its service sent."""

import hashlib
import mimetypes
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

from kifu_gateway.catalogue import Catalogue

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; frame-ancestors "
)
_EMBEDDED = "embed.html"


def page_routes(games: Catalogue, embed_origins: list[str]) -> list[web.RouteDef]:
    """`web/NAME.html` is served at /NAME, and every other file of `web/` under /static/."""
    static = dict(_walk(files("kifu_gateway") / "web", ""))

    def respond(request: web.Request, name: str, body: bytes | None) -> web.Response:
        if body is None:
            raise web.HTTPNotFound
        ancestors = embed_origins if name == _EMBEDDED else []
        headers = {
            "ETag": f'"{hashlib.sha256(body).hexdigest()[:24]}"',
            "Cache-Control": "no-cache",
            "Content-Security-Policy": _POLICY + (" ".join(ancestors) or "'none'"),
            "Referrer-Policy": "no-referrer",
        }
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=body, headers=headers | {"Content-Type": _type_of(name)})

    def page(name: str) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            return respond(request, name, static[name])

        return web.get("/" + name.removesuffix(".html").removesuffix("index"), handle)

    async def own_file(request: web.Request) -> web.Response:
        name = request.match_info["name"]
        return respond(request, name, None if name.endswith(".html") else static.get(name))

    async def game_file(request: web.Request) -> web.Response:
        described = games.named(request.match_info["game"]).description
        name = request.match_info["name"].encode(errors="replace").decode()
        return respond(request, f"game/{name}", described.assets.get(name) if described else None)

    return [
        *(page(name) for name in static if name.endswith(".html")),
        web.get("/static/{name:.+}", own_file),
        web.get("/games/{game}/{name}", game_file),
    ]


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for item in folder.iterdir():
        if item.is_dir():
            yield from _walk(item, f"{prefix}{item.name}/")
        else:
            yield prefix + item.name, item.read_bytes()


def _type_of(name: str) -> str:
    kind = _TYPES.get(name[name.rfind(".") :]) or mimetypes.guess_type(name)[0]
    kind = kind or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
