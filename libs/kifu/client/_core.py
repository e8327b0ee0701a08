"""What every group of the async client's calls stands on."""

import hmac
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from ssl import SSLContext
from typing import Any, TypeVar

from google.protobuf.message import Message

from kifu.client._commitments import Commitments
from kifu.client._errors import KifuError
from kifu.client._games import Games
from kifu.client._gateways import Gateways
from kifu.client._listing import AsyncListing, Item
from kifu.client._live import Live
from kifu.client._receipts import Receipts

M = TypeVar("M", bound=Message)

DEFAULT_SERVER = "http://127.0.0.1:8080"
PATIENCE = 30.0
TIMEOUT = 10.0


class Core:
    def __init__(
        self,
        server: str | Sequence[str] = DEFAULT_SERVER,
        token: str = "",
        *,
        patience: float = PATIENCE,
        timeout: float = TIMEOUT,
        receipts: str | os.PathLike[str] | None = None,
        ssl: SSLContext | None = None,
    ) -> None:
        """Nothing connects until the first call.

        server: a gateway's address, or those of several gateways of one deployment.
        token: a player's token or a server key. With none, the client is a spectator.
        patience: for how many seconds a call or a watch is tried again after it first fails.
        timeout: how many seconds of silence count as a lost connection.
        receipts: a file to which a checked receipt is added for each join, move and resignation,
            and for the first entry of each match that is joined.
        ssl: the authorities to trust, if not the system's.
        """
        self._gateways = Gateways(server, token, patience, timeout, ssl)
        self._commitments = Commitments()
        self._games = Games(self._gateways)
        self._live = Live(self._gateways)
        self._receipts = Receipts(self._gateways, self._commitments, receipts)
        self._secret = secrets.token_bytes(32)

    async def _call(self, request: Message, answer: type[M]) -> M:
        """Every answer about a match is held against the commitment that the match first showed."""
        answered = await self._gateways.call(request, answer)
        match_id = getattr(answered, "match_id", "") or getattr(request, "match_id", "")
        with concerning(request):
            self._commitments.check(match_id, answered)
        return answered

    def _entropy(self, match_id: str, command_id: str) -> str:
        """The same for a command that is sent again, which would otherwise count as another."""
        return hmac.digest(self._secret, f"{match_id} {command_id}".encode(), "sha256").hex()

    def _listing(
        self, request: Any, answer: type[M], items: Callable[[M], Iterable[Item]]
    ) -> AsyncListing[Item, M]:
        async def fetch(page_token: str) -> tuple[M, Iterable[Item]]:
            page = await self._call(at_page(request, page_token), answer)
            return page, items(page)

        return AsyncListing(fetch)


def at_page(request: Any, page_token: str) -> Message:
    paged: Message = type(request)(page_token=page_token)
    paged.MergeFrom(request)
    return paged


@contextmanager
def concerning(request: Message) -> Iterator[None]:
    """Gives a command's id to the errors of all its steps, so that it can be sent again."""
    try:
        yield
    except KifuError as error:
        error.command_id = getattr(request, "command_id", "")
        raise


def or_new(command_id: str) -> str:
    return command_id or secrets.token_urlsafe(12)
