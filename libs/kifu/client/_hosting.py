"""The calls of a host's back end, which need a server key."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from kifu.client._answers import Entry
from kifu.client._core import Core
from kifu.client._listing import AsyncListing
from kifu.v1 import requests_pb2 as pb
from kifu.v1.notices_pb2 import Delivery, Feed, Notice, Webhook

_POLL_SECONDS = 20


class Hosting(Core):
    async def create_token(self, external_id: str, *, name: str = "") -> pb.Session:
        """A token for one of the host's users. This client stays signed in as it was."""
        request = pb.CreateTokenRequest(external_id=external_id, name=name)
        return await self._call(request, pb.Session)

    async def find_player(self, external_id: str) -> pb.Player:
        """One of the host's users, by the host's own id. Needs the scope `support`."""
        return await self._call(pb.FindPlayerRequest(external_id=external_id), pb.Player)

    async def suspend_player(self, player_id: str, *, forfeit: bool = False) -> pb.Player:
        """Refuse all their tokens. With `forfeit` they also lose their running matches."""
        request = pb.SuspendPlayerRequest(player_id=player_id, forfeit=forfeit)
        return await self._call(request, pb.Player)

    async def reinstate_player(self, player_id: str) -> pb.Player:
        """End a suspension."""
        return await self._call(pb.ReinstatePlayerRequest(player_id=player_id), pb.Player)

    async def read_feed(
        self,
        cursor: str = "",
        *,
        types: Sequence[str] = (),
        game: str = "",
        from_: str = "",
        page_size: int = 0,
        wait: int = 0,
    ) -> Feed:
        """The notices after `cursor`. If there are none, waits up to `wait` seconds for one.

        types, game: only such notices. By default, every game's starts, turns and endings.
        from_: "now" begins at the present if there is no cursor, and not at the very beginning.
        """
        request = pb.ReadFeedRequest(
            cursor=cursor, types=_names(types), game=game, page_size=page_size, wait=wait
        )
        setattr(request, "from", from_)
        return await self._call(request, Feed)

    async def follow_feed(
        self,
        cursor: str = "",
        *,
        types: Sequence[str] = (),
        game: str = "",
        from_: str = "",
        page_size: int = 0,
    ) -> AsyncIterator[Feed]:
        """Stretches of the feed as they come, for ever. Store each cursor with its effects.

        The arguments are those of `read_feed`. Beginning "now", the first stretch comes at once,
        even if it is empty, so that there is a cursor to store.
        """
        read = partial(self.read_feed, types=types, game=game, page_size=page_size)
        if from_ and not cursor:
            feed = await read(from_=from_)
            cursor = feed.cursor
            yield feed
        while True:
            feed = await read(cursor, wait=_POLL_SECONDS)
            cursor = feed.cursor
            if feed.notices:
                yield feed

    async def entry_of(self, notice: Notice) -> Entry | None:
        """The entry of an `entry.appended` notice, with its game's messages unpacked."""
        if not notice.data.HasField("entry"):
            return None
        return Entry(notice.data.entry, await self._games.named(notice.data.game))

    async def create_webhook(
        self, url: str, *, types: Sequence[str] = (), game: str = ""
    ) -> Webhook:
        """Only this answer has the secret. A call that may have landed is not tried again."""
        request = pb.CreateWebhookRequest(url=url, types=_names(types), game=game)
        return await self._call(request, Webhook)

    async def list_webhooks(self) -> list[Webhook]:
        return list((await self._call(pb.ListWebhooksRequest(), pb.ListWebhooksResponse)).webhooks)

    async def delete_webhook(self, webhook_id: str) -> None:
        await self._call(pb.DeleteWebhookRequest(webhook_id=webhook_id), pb.Done)

    def list_deliveries(
        self,
        webhook_id: str,
        *,
        state: Delivery.State.ValueType = Delivery.STATE_UNSPECIFIED,
        page_size: int = 0,
    ) -> AsyncListing[Delivery, pb.ListDeliveriesResponse]:
        """Oldest first."""
        request = pb.ListDeliveriesRequest(webhook_id=webhook_id, state=state, page_size=page_size)
        return self._listing(request, pb.ListDeliveriesResponse, lambda page: page.deliveries)

    async def resend_delivery(self, webhook_id: str, delivery_id: str) -> Delivery:
        request = pb.ResendDeliveryRequest(webhook_id=webhook_id, delivery_id=delivery_id)
        return await self._call(request, Delivery)


def _names(types: Sequence[str]) -> Sequence[str]:
    """A string is a sequence too, of letters."""
    return types.split(",") if isinstance(types, str) and types else types
