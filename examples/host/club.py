"""A small host: a club whose members book games. See docs/integrate/getting-started.md."""

import argparse
import asyncio
import contextlib
import os
import sys
from pathlib import Path

from aiohttp import web
from bookings import Bookings
from members import Member, Members
from standardwebhooks import WebhookVerificationError
from storage import open_database

from kifu.client import AsyncClient, KifuError

PAGES = Path(__file__).parent / "web"
AUDIENCE = "kifu"
COOKIE = "club_session"


class Club:
    def __init__(
        self, kifu_url: str, games: dict[str, str], members: Members, bookings: Bookings
    ) -> None:
        self._kifu_url, self._games = kifu_url, games
        self._members, self._bookings = members, bookings
        self.app = web.Application()
        self.app.add_routes(
            [
                web.get("/", self.page),
                web.static("/static", PAGES),
                web.get("/jwks.json", self.key_set),
                web.post("/sign-in", self.sign_in),
                web.get("/lobby", self.lobby),
                web.post("/bookings", self.book),
                web.post("/table-token", self.table_token),
                web.post("/hooks/kifu", self.hear),
            ]
        )

    async def page(self, _: web.Request) -> web.StreamResponse:
        policy = f"default-src 'self'; img-src data:; frame-src {self._kifu_url}"
        return web.FileResponse(PAGES / "index.html", headers={"Content-Security-Policy": policy})

    async def key_set(self, _: web.Request) -> web.Response:
        return web.json_response(self._members.key_set())

    async def sign_in(self, request: web.Request) -> web.Response:
        form = await request.post()
        name, password = str(form.get("name", "")).strip(), str(form.get("password", ""))
        if not (name and password):
            raise web.HTTPBadRequest(text="Give a name and a password.")
        if (session := await self._members.sign_in(name, password)) is None:
            raise web.HTTPForbidden(text="That name has another password.")
        response = web.json_response({})
        response.set_cookie(COOKIE, session, httponly=True, samesite="Strict")
        return response

    def _member(self, request: web.Request) -> Member:
        if member := self._members.signed_in(request.cookies.get(COOKIE, "")):
            return member
        raise web.HTTPUnauthorized(text="Sign in first.")

    async def lobby(self, request: web.Request) -> web.Response:
        if (member := self._members.signed_in(request.cookies.get(COOKIE, ""))) is None:
            return web.json_response(None)
        bookings = [
            {
                "matchId": booking.match_id,
                "title": self._games.get(booking.game, booking.game),
                "opponent": next(
                    (self._members.name_of(one) for one in booking.member_ids if one != member.id),
                    "a bot",
                ),
                "result": booking.result,
            }
            for booking in self._bookings.of(member.id)
        ]
        others = [name for name in self._members.ids_by_name() if name != member.name]
        return web.json_response(
            {"kifu": self._kifu_url, "games": self._games, "others": others, "bookings": bookings}
        )

    async def book(self, request: web.Request) -> web.Response:
        member, form = self._member(request), await request.post()
        game, opponent = str(form.get("game")), str(form.get("opponent", ""))
        opponent_id = self._members.ids_by_name().get(opponent) if opponent else ""
        if game not in self._games or opponent_id is None or opponent_id == member.id:
            raise web.HTTPBadRequest(text="Choose one of the games, and another member or a bot.")
        try:
            match_id = await self._bookings.book(game, member.id, opponent_id)
        except KifuError as error:
            raise web.HTTPBadGateway(text=error.message) from None
        return web.json_response({"matchId": match_id})

    async def table_token(self, request: web.Request) -> web.Response:
        token = self._members.token_for(self._member(request), AUDIENCE)
        return web.json_response({"token": token})

    async def hear(self, request: web.Request) -> web.Response:
        try:
            self._bookings.hear(await request.read(), request.headers)
        except WebhookVerificationError:
            raise web.HTTPUnauthorized(text="The signature is not Kifu's.") from None
        return web.Response(status=204)


async def serve(port: int, kifu_url: str, server_key: str, data: Path) -> None:
    url = f"http://127.0.0.1:{port}"
    database = open_database(data)
    members = Members(database, issuer=url)
    async with AsyncClient(kifu_url, server_key, patience=10) as kifu:
        bookings = Bookings(kifu, database, members)
        await bookings.listen(f"{url}/hooks/kifu")
        games = {g.id: g.title for g in await kifu.list_games() if g.min_seats <= 2 <= g.max_seats}
        runner = web.AppRunner(Club(kifu_url, games, members, bookings).app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port).start()
        print(f"The club is open at {url}", flush=True)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await runner.cleanup()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9000)
    parser.add_argument("--kifu", default="http://127.0.0.1:8080", help="the gateway's address")
    parser.add_argument("--data", type=Path, default="club.db", help="the club's own database")
    options = parser.parse_args()
    if not (server_key := os.environ.get("CLUB_SERVER_KEY")):
        sys.exit("Set CLUB_SERVER_KEY to a key from `kifu keys create`.")
    try:
        asyncio.run(serve(options.port, options.kifu.rstrip("/"), server_key, options.data))
    except (KifuError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
