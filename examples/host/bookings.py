"""All that the club's back end has to do with Kifu: open matches, and hear how they ended."""

import secrets
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple

from members import Members
from standardwebhooks import Webhook
from storage import keep_secret, secret

from kifu.client import AsyncClient, KifuError

MOVE_SECONDS = 300


class Booking(NamedTuple):
    """A member who books with no opponent plays a bot."""

    id: str
    game: str
    member_id: str
    opponent_id: str
    match_id: str
    result: str

    @property
    def member_ids(self) -> list[str]:
        """By seat."""
        return [member for member in (self.member_id, self.opponent_id) if member]


class Bookings:
    def __init__(self, kifu: AsyncClient, database: sqlite3.Connection, members: Members) -> None:
        self._kifu, self._database, self._members = kifu, database, members

    def of(self, member_id: str) -> list[Booking]:
        return self._where("match_id != '' AND ? IN (member_id, opponent_id)", member_id)

    async def book(self, game: str, member_id: str, opponent_id: str) -> str:
        """Gives the match's id. Until that match ends, the same request gives the same match."""
        same = "game = ? AND member_id = ? AND opponent_id = ? AND result = ''"
        for earlier in self._where(f"{same} AND match_id != ''", game, member_id, opponent_id):
            await self._catch_up(earlier)
        # Stored before Kifu is called, so that any retry has the same id.
        self._database.execute(
            "INSERT OR IGNORE INTO bookings (id, game, member_id, opponent_id) VALUES (?, ?, ?, ?)",
            [f"booking-{secrets.token_hex(8)}", game, member_id, opponent_id],
        )
        [booking] = self._where(same, game, member_id, opponent_id)
        return booking.match_id or await self._open(booking)

    async def _open(self, booking: Booking) -> str:
        match = await self._kifu.create_match(
            booking.game,
            seat_count=2,
            move_seconds=MOVE_SECONDS,
            private=True,
            reserved=dict(enumerate(booking.member_ids)),
            reference=booking.id,
            command_id=booking.id,
        )
        if not booking.opponent_id:
            await self._kifu.seat_bot(match.match_id, command_id="bot")
        update = "UPDATE bookings SET match_id = ? WHERE id = ?"
        self._database.execute(update, [match.match_id, booking.id])
        return match.match_id

    async def listen(self, url: str) -> None:
        """The webhook is registered once and stays, so Kifu retries what the club was down for."""
        hooks = [hook.webhook_id for hook in await self._kifu.list_webhooks() if hook.url == url]
        if secret(self._database, "webhook_id") not in hooks:
            for without_its_secret in hooks:
                await self._kifu.delete_webhook(without_its_secret)
            webhook = await self._kifu.create_webhook(url, types=["match.ended"])
            keep_secret(self._database, "webhook", webhook.secret)
            keep_secret(self._database, "webhook_id", webhook.webhook_id)
        # By now those retries may be an hour apart.
        for booking in self._where("match_id != '' AND result = ''"):
            await self._catch_up(booking)

    def hear(self, body: bytes, headers: Mapping[str, str]) -> None:
        """Raises `WebhookVerificationError`. A notice may come twice, which here does no harm."""
        notice = Webhook(secret(self._database, "webhook")).verify(body, dict(headers))
        for booking in self._where("id = ?", notice["data"]["reference"]):
            self._settle(booking, notice["data"]["outcome"])

    async def _catch_up(self, booking: Booking) -> None:
        try:
            match = await self._kifu.get_match(booking.match_id)
        except KifuError as error:
            if error.code != "NOT_FOUND":
                raise
            # Kifu was started on other data.
            self._settle(booking, {"winners": [], "reason": "match_not_found"})
        else:
            if match.ended:
                self._settle(booking, match.to_dict()["outcome"])

    def _settle(self, booking: Booking, outcome: Mapping[str, Any]) -> None:
        names = [*map(self._members.name_of, booking.member_ids), "The bot"]
        who = " and ".join(names[seat] for seat in outcome["winners"]) or "Nobody"
        result = f"{who} won ({outcome['reason'].replace('_', ' ')})"
        self._database.execute("UPDATE bookings SET result = ? WHERE id = ?", [result, booking.id])

    def _where(self, condition: str, *values: str) -> list[Booking]:
        query = f"SELECT * FROM bookings WHERE {condition} ORDER BY rowid"
        return [Booking(*row) for row in self._database.execute(query, values)]
