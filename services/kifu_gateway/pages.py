"""The web app's files, and each game's, which its service sent.

A page names its scripts and styles under `/cached/VERSION/`, which browsers keep for good. So only
the first page waits for them, and a new release is loaded whole.
"""

import gzip
import hashlib
import json
import mimetypes
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from importlib.resources import files
from importlib.resources.abc import Traversable

from aiohttp import web

from kifu.v1.game_service_pb2 import DescribeResponse
from kifu_gateway.catalogue import Catalogue, KnownGame

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'{scripts}; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none';"
    " require-trusted-types-for 'script'; frame-ancestors {ancestors}"
)
_FILE_POLICY = _POLICY.format(scripts="", ancestors="'none'")
_EMBEDDED, _MISSING = "embed.html", "missing.html"
_FOR_GOOD = "public, max-age=31536000, immutable"


class _File:
    def __init__(self, name: str, body: bytes) -> None:
        kind = _TYPES.get(name[name.rfind(".") :]) or mimetypes.guess_type(name)[0]
        kind = kind or "application/octet-stream"
        self.type = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
        self.body = body
        self.digest = hashlib.sha256(body).hexdigest()[:24]

    @cached_property
    def zipped(self) -> bytes:
        return gzip.compress(self.body, 6, mtime=0)


class _Folder:
    """Files by name, and a version that changes with any of them."""

    def __init__(self, contents: Iterable[tuple[str, bytes]]) -> None:
        self.files = {name: _File(name, body) for name, body in sorted(contents)}
        listing = json.dumps({name: file.digest for name, file in self.files.items()})
        self.version = hashlib.sha256(listing.encode()).hexdigest()[:12]


class Pages:
    """`web/NAME.html` is served at /NAME, and every other file of `web/` under /static/."""

    def __init__(self, games: Catalogue, embed_origins: list[str]) -> None:
        own = dict(_walk(files("kifu_gateway") / "web", ""))
        self._pages = {name: own.pop(name).decode() for name in list(own) if name.endswith(".html")}
        self._static = _Folder(own.items())
        self._games = games
        self._game_folders: dict[str, tuple[DescribeResponse | None, _Folder]] = {}
        self._embed_origins = embed_origins

    def routes(self) -> list[web.RouteDef]:
        async def page(name: str, request: web.Request) -> web.Response:
            return self._page(request, name)

        async def own_file(request: web.Request) -> web.Response:
            return _file_in(self._static, request)

        async def game_file(request: web.Request) -> web.Response:
            return _file_in(self._folder_of(self._games.named(request.match_info["game"])), request)

        return [
            *(
                web.get("/" + name.removesuffix(".html").removesuffix("index"), partial(page, name))
                for name in self._pages
                if name != _MISSING
            ),
            web.get("/static/{name:.+}", own_file),
            web.get("/games/{game}/{name}", game_file),
            web.get("/cached/{version}/static/{name:.+}", own_file),
            web.get("/cached/{version}/games/{game}/{name}", game_file),
        ]

    def missing(self, request: web.Request) -> web.Response | None:
        """The page for an address that has none, if a person's browser asked for it."""
        wants_page = "text/html" in request.headers.get("Accept", "")
        if request.method != "GET" or request.path.startswith("/v1/") or not wants_page:
            return None
        return self._page(request, _MISSING, status=404)

    def _page(self, request: web.Request, name: str, status: int = 200) -> web.Response:
        folders = {f"/games/{game.id}/": self._folder_of(game) for game in self._games}
        folders["/static/"] = self._static
        places = {path: f"/cached/{folder.version}{path}" for path, folder in folders.items()}
        imports = json.dumps({"imports": places})
        text = self._pages[name].replace('"/static/', f'"{places["/static/"]}')
        text = text.replace("<script", f'<script type="importmap">{imports}</script><script', 1)
        policy = _POLICY.format(
            scripts=f" 'sha256-{b64encode(hashlib.sha256(imports.encode()).digest()).decode()}'",
            ancestors=" ".join(self._embed_origins if name == _EMBEDDED else []) or "'none'",
        )
        return _response(request, _File(name, text.encode()), policy, "no-cache", status)

    def _folder_of(self, game: KnownGame) -> _Folder:
        described, known = game.description, self._game_folders.get(game.id)
        if known is None or known[0] is not described:
            known = described, _Folder(described.assets.items() if described else [])
            self._game_folders[game.id] = known
        return known[1]


def _file_in(folder: _Folder, request: web.Request) -> web.Response:
    if (file := folder.files.get(request.match_info["name"])) is None:
        raise web.HTTPNotFound
    # During an upgrade, a page may come from a gateway of another release.
    current = request.match_info.get("version") == folder.version
    return _response(request, file, _FILE_POLICY, _FOR_GOOD if current else "no-cache")


def _response(
    request: web.Request, file: _File, policy: str, caching: str, status: int = 200
) -> web.Response:
    zipped = "gzip" in request.headers.get("Accept-Encoding", "") and (
        len(file.zipped) < len(file.body)
    )
    headers = {
        "ETag": f'"{file.digest}{"-gzip" if zipped else ""}"',
        "Cache-Control": caching,
        "Vary": "Accept-Encoding",
        "Content-Security-Policy": policy,
        "Referrer-Policy": "no-referrer",
    }
    if status == 200 and request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    headers["Content-Type"] = file.type
    if zipped:
        headers["Content-Encoding"] = "gzip"
    return web.Response(status=status, body=file.zipped if zipped else file.body, headers=headers)


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for item in folder.iterdir():
        if item.is_dir():
            yield from _walk(item, f"{prefix}{item.name}/")
        else:
            yield prefix + item.name, item.read_bytes()
