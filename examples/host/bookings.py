"""All that the club's back end has to do with Kifu: open matches, and hear how they ended."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from members import Member
from standardwebhooks import Webhook

from kifu.client import AsyncClient

MOVE_SECONDS = 300


@dataclass
class Booking:
    id: str
    game: str
    members: list[Member]
    match_id: str = ""
    result: str = ""


class Bookings:
    def __init__(self, kifu: AsyncClient, webhook_secret: str) -> None:
        self.by_id: dict[str, Booking] = {}
        self._kifu = kifu
        self._webhook = Webhook(webhook_secret)

    async def open(self, booking: Booking) -> None:
        """A member who books alone plays a bot."""
        match = await self._kifu.create_match(
            booking.game,
            seat_count=2,
            move_seconds=MOVE_SECONDS,
            private=True,
            reserved={seat: member.id for seat, member in enumerate(booking.members)},
            reference=booking.id,
            command_id=booking.id,
        )
        if len(booking.members) == 1:
            await self._kifu.seat_bot(match.match_id, command_id="bot")
        booking.match_id = match.match_id
        self.by_id[booking.id] = booking

    def hear(self, body: bytes, headers: Mapping[str, str]) -> None:
        """Raises `WebhookVerificationError`. A notice may come twice, which here does no harm."""
        match = self._webhook.verify(body, dict(headers))["data"]
        if booking := self.by_id.get(match["reference"]):
            names = {member.id: member.name for member in booking.members}
            winners = [match["seats"][seat]["externalId"] for seat in match["outcome"]["winners"]]
            who = " and ".join(names.get(winner, "The bot") for winner in winners) or "Nobody"
            booking.result = f"{who} won ({match['outcome']['reason'].replace('_', ' ')})"


@asynccontextmanager
async def listening(kifu: AsyncClient, url: str) -> AsyncIterator[Bookings]:
    """A real platform registers its webhook once, and keeps the secret with its other secrets."""
    for left_over in await kifu.list_webhooks():
        if left_over.url == url:
            await kifu.delete_webhook(left_over.webhook_id)
    webhook = await kifu.create_webhook(url, types=["match.ended"])
    yield Bookings(kifu, webhook.secret)
    await kifu.delete_webhook(webhook.webhook_id)
