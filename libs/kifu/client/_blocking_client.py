"""The blocking client. It has no logic of its own: each call waits for the async client's."""

import asyncio
import atexit
import os
import weakref
from collections.abc import Sequence
from ssl import SSLContext
from typing import Self

from kifu.client._async_client import AsyncClient
from kifu.client._blocking import Face, blocking, iterating, listing, shared_loop, watching
from kifu.client._core import DEFAULT_SERVER, PATIENCE, TIMEOUT


class Client(Face[AsyncClient]):
    """One caller's way to a Kifu deployment. Any number of threads may share it."""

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
        """The arguments are those of `AsyncClient`."""
        inner = AsyncClient(
            server, token, patience=patience, timeout=timeout, receipts=receipts, ssl=ssl
        )
        super().__init__(inner)
        _clients.add(self)
        weakref.finalize(self, _close_forgotten, inner, shared_loop(), os.getpid()).atexit = False

    @property
    def token(self) -> str:
        return self._inner.token

    sign_in = blocking(AsyncClient.sign_in)
    sign_in_as_guest = blocking(AsyncClient.sign_in_as_guest)
    get_player = blocking(AsyncClient.get_player)
    rename_player = blocking(AsyncClient.rename_player)
    get_player_statistics = blocking(AsyncClient.get_player_statistics)
    delete_player = blocking(AsyncClient.delete_player)

    create_match = blocking(AsyncClient.create_match)
    join_match = blocking(AsyncClient.join_match)
    seat_bot = blocking(AsyncClient.seat_bot)
    leave_match = blocking(AsyncClient.leave_match)
    make_move = blocking(AsyncClient.make_move)
    resign_match = blocking(AsyncClient.resign_match)
    abort_match = blocking(AsyncClient.abort_match)
    offer_draw = blocking(AsyncClient.offer_draw)
    pause_match = blocking(AsyncClient.pause_match)
    resume_match = blocking(AsyncClient.resume_match)
    seat_stand_in = blocking(AsyncClient.seat_stand_in)
    forfeit_seat = blocking(AsyncClient.forfeit_seat)
    adjudicate_match = blocking(AsyncClient.adjudicate_match)
    rematch = blocking(AsyncClient.rematch)
    find_match = blocking(AsyncClient.find_match)
    request_match = blocking(AsyncClient.request_match)
    get_match_request = blocking(AsyncClient.get_match_request)
    cancel_match_request = blocking(AsyncClient.cancel_match_request)

    list_games = blocking(AsyncClient.list_games)
    get_game = blocking(AsyncClient.get_game)
    get_game_statistics = blocking(AsyncClient.get_game_statistics)
    get_leaderboard = listing(AsyncClient.get_leaderboard)
    list_matches = listing(AsyncClient.list_matches)
    get_match = blocking(AsyncClient.get_match)
    list_entries = listing(AsyncClient.list_entries)
    watch = watching(AsyncClient.watch)
    get_receipt = blocking(AsyncClient.get_receipt)
    first_receipt = blocking(AsyncClient.first_receipt)
    get_record = blocking(AsyncClient.get_record)
    get_record_file = blocking(AsyncClient.get_record_file)
    verify_match = blocking(AsyncClient.verify_match)
    list_keys = blocking(AsyncClient.list_keys)
    parse_document = blocking(AsyncClient.parse_document)

    create_token = blocking(AsyncClient.create_token)
    find_player = blocking(AsyncClient.find_player)
    suspend_player = blocking(AsyncClient.suspend_player)
    reinstate_player = blocking(AsyncClient.reinstate_player)
    read_feed = blocking(AsyncClient.read_feed)
    follow_feed = iterating(AsyncClient.follow_feed)
    entry_of = blocking(AsyncClient.entry_of)
    create_webhook = blocking(AsyncClient.create_webhook)
    list_webhooks = blocking(AsyncClient.list_webhooks)
    delete_webhook = blocking(AsyncClient.delete_webhook)
    list_deliveries = listing(AsyncClient.list_deliveries)
    resend_delivery = blocking(AsyncClient.resend_delivery)

    get_ledger = blocking(AsyncClient.get_ledger)
    get_consistency = blocking(AsyncClient.get_consistency)
    get_inclusion = blocking(AsyncClient.get_inclusion)
    list_leaves = listing(AsyncClient.list_leaves)
    list_ledger_keys = blocking(AsyncClient.list_ledger_keys)
    void_match = blocking(AsyncClient.void_match)
    list_rating_changes = listing(AsyncClient.list_rating_changes)

    close = blocking(AsyncClient.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_clients: weakref.WeakSet[Client] = weakref.WeakSet()


def _close_forgotten(client: AsyncClient, loop: asyncio.AbstractEventLoop, process: int) -> None:
    """Never waits, since the collector may call it on the loop's own thread."""
    if process == os.getpid() and not client._gateways.closed:
        asyncio.run_coroutine_threadsafe(client.close(), loop)


@atexit.register
def _close_all() -> None:
    for client in list(_clients):
        if client._process == os.getpid():
            client.close()
