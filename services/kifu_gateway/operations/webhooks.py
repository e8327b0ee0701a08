"""Registering webhooks, and looking after their deliveries. The workers send them."""

import re
from functools import partial
from urllib.parse import urlsplit

from kifu._accounts import deliveries, webhooks
from kifu._domain.notice_types import chosen_types
from kifu._errors import malformed, no_such, too_large
from kifu._links.nudges import Nudges
from kifu._paging import read_token, write_token
from kifu._sql import Database
from kifu._time import timestamp
from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_service_pb2 import Nudge
from kifu.v1.notices_pb2 import Delivery, Webhook
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity

_LONGEST_URL = 2048
_WEBHOOK_ID = re.compile(r"w-[0-9a-f]{24}")
_DELIVERY_ID = re.compile(r"[1-9][0-9]{0,17}")


class WebhookOperations:
    def __init__(
        self,
        accounts: Database,
        games: Catalogue,
        nudges: Nudges,
        id_key: bytes,
        max_page_rows: int,
    ) -> None:
        self._nudges = nudges
        self._games = games
        self._accounts = accounts
        self._id_key = id_key
        self._max_page_rows = max_page_rows

    async def create_webhook(self, who: Identity, request: pb.CreateWebhookRequest) -> Webhook:
        url = _address(request.url)
        types, game = (
            chosen_types(request.types),
            request.game and self._games.named(request.game).id,
        )
        add = partial(
            webhooks.add, url=url, types=types, actor=who.id, game=game, private_entries=who.is_host
        )
        shown = _shown(await self._accounts.write(add))
        shown.secret = webhooks.secret_of(self._id_key, shown.webhook_id)
        return shown

    async def list_webhooks(
        self, who: Identity, request: pb.ListWebhooksRequest
    ) -> pb.ListWebhooksResponse:
        found = await self._accounts.read(webhooks.listed)
        return pb.ListWebhooksResponse(webhooks=map(_shown, found))

    async def delete_webhook(self, who: Identity, request: pb.DeleteWebhookRequest) -> pb.Done:
        webhook_id = _webhook_id(request.webhook_id)
        if not await self._accounts.write(lambda db: webhooks.remove(db, webhook_id, who.id)):
            raise no_such("webhook")
        return pb.Done()

    async def list_deliveries(
        self, who: Identity, request: pb.ListDeliveriesRequest
    ) -> pb.ListDeliveriesResponse:
        webhook_id, token = _webhook_id(request.webhook_id), request.page_token
        size = checks.page_size(request.page_size, self._max_page_rows)
        if request.state not in Delivery.State.values():
            raise malformed("The state is STATE_PENDING, STATE_DELIVERED or STATE_FAILED.")
        after = int(str(read_token(token, webhook_id, int)[0])) if token else 0
        found = await self._accounts.read(
            lambda db: deliveries.page(db, webhook_id, request.state, after, size + 1)
        )
        page = pb.ListDeliveriesResponse(deliveries=found[:size])
        if found[size:]:
            page.next_page_token = write_token(webhook_id, int(found[size - 1].delivery_id))
        return page

    async def resend_delivery(self, who: Identity, request: pb.ResendDeliveryRequest) -> Delivery:
        webhook_id, delivery_id = _webhook_id(request.webhook_id), request.delivery_id
        number = int(delivery_id) if _DELIVERY_ID.fullmatch(delivery_id) else 0
        again = await self._accounts.write(lambda db: deliveries.resend(db, webhook_id, number))
        self._nudges.send(Nudge.TOPIC_RESENT)
        return again


def _webhook_id(text: str) -> str:
    if not _WEBHOOK_ID.fullmatch(text):
        raise no_such("webhook")
    return text


def _address(url: str) -> str:
    if len(url) > _LONGEST_URL:
        raise too_large(f"A webhook's url has at most {_LONGEST_URL} characters.")
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("not a web address")
        if " " in url or not url.isprintable() or not parts.hostname.encode("idna"):
            raise ValueError("not one word")
    except ValueError:
        raise malformed("Give a url such as https://example.com/hooks/kifu.") from None
    if "@" in parts.netloc:
        raise malformed("Leave the user and password out of the url. Check signatures instead.")
    return url


def _shown(webhook: webhooks.Webhook) -> Webhook:
    return Webhook(
        webhook_id=webhook.webhook_id,
        url=webhook.url,
        types=webhook.types,
        created_at=timestamp(webhook.created_ms),
        game=webhook.game,
        private_entries=webhook.private_entries,
        disabled=webhook.disabled,
    )
