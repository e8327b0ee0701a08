"""The calls of a host's back end, which need a server key."""

from collections.abc import AsyncIterator, Sequence

from kifu.client._core import Core
from kifu.client._listing import AsyncListing
from kifu.v1 import requests_pb2 as pb
from kifu.v1.notices_pb2 import Delivery, Feed, Webhook

_POLL_SECONDS = 20


class Hosting(Core):
    async def create_token(self, external_id: str, *, name: str = "") -> pb.Session:
        """A token for one of the host's users. This client stays signed in as it was."""
        request = pb.CreateTokenRequest(external_id=external_id, name=name)
        return await self._call(request, pb.Session)

    async def read_feed(self, cursor: str = "", *, page_size: int = 0, wait: int = 0) -> Feed:
        """The notices after `cursor`. If there are none, waits up to `wait` seconds for one."""
        request = pb.ReadFeedRequest(cursor=cursor, page_size=page_size, wait=wait)
        return await self._call(request, Feed)

    async def follow_feed(self, cursor: str = "", *, page_size: int = 0) -> AsyncIterator[Feed]:
        """Stretches of the feed as they come, for ever. Store each cursor with its effects."""
        while True:
            feed = await self.read_feed(cursor, page_size=page_size, wait=_POLL_SECONDS)
            cursor = feed.cursor
            if feed.notices:
                yield feed

    async def create_webhook(self, url: str, *, types: Sequence[str] = ()) -> Webhook:
        """Only this answer has the secret. A call that may have landed is not tried again."""
        return await self._call(pb.CreateWebhookRequest(url=url, types=types), Webhook)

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
