"""A watch on one match or many, as its reader sees it."""

import asyncio
import weakref
from contextlib import suppress
from typing import Self

from kifu.client._answers import Update
from kifu.client._commitments import Commitments
from kifu.client._errors import KifuError
from kifu.client._following import Following, Inbox
from kifu.client._games import GameMessages, Games
from kifu.client._live import Live
from kifu.v1.live_pb2 import Watch


class AsyncWatch:
    """Yields each match's versions once and in order, until every match has ended.

    An error concerns the one match that its `match_id` names: reading can go on for the others.
    """

    def __init__(
        self,
        live: Live,
        games: Games,
        commitments: Commitments,
        first: list[Watch],
        wants: Watch,
        buffer: int,
    ) -> None:
        self._live = live
        self._games = games
        self._commitments = commitments
        self._due = {watch.match_id: watch for watch in first}
        """The matches that are yet to be followed."""
        self._wants = wants
        self._inbox = Inbox(buffer)
        self._messages: weakref.WeakKeyDictionary[Following, GameMessages] = (
            weakref.WeakKeyDictionary()
        )
        self._finalizer: weakref.finalize[..., AsyncWatch] | None = None

    async def add(
        self, match_id: str, *, after: int | None = None, hash: str = "", invite_code: str = ""
    ) -> None:
        """Watch one more match. The arguments are those of `watch`."""
        watch = Watch(match_id=match_id, after=after, hash=hash, invite_code=invite_code)
        await self._follow(self._due.setdefault(match_id, watch))

    async def remove(self, match_id: str) -> None:
        """Stop watching a match, and forget its unread updates."""
        inbox = self._inbox
        self._due.pop(match_id, None)
        if following := inbox.following.get(match_id):
            following.stop()
        kept = [item for item in inbox.items if item[0].match_id != match_id]
        inbox.items.clear()
        inbox.items.extend(kept)

    async def next(self, timeout: float | None = None) -> Update | None:
        """The next update, or None if no match is left. Nothing is lost by a `TimeoutError`."""
        inbox = self._inbox
        async with asyncio.timeout(timeout):
            await self._start()
            while not inbox.items:
                if not inbox.following:
                    return None
                inbox.changed.clear()
                await inbox.changed.wait()
        following, item = inbox.items.popleft()
        if isinstance(item, KifuError):
            raise item
        following.one_was_read()
        try:
            self._commitments.check(following.match_id, item)
        except KifuError:
            await self.remove(following.match_id)
            raise
        return Update(item, self._messages[following])

    async def close(self) -> None:
        self._due.clear()
        self._inbox.close()

    async def __aenter__(self) -> Self:
        """Waits until the server has answered, so that "from now on" means from here."""
        inbox = self._inbox
        try:
            await self._start()
            while not all(following.begun for following in inbox.following.values()):
                inbox.changed.clear()
                await inbox.changed.wait()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        if (update := await self.next()) is None:
            raise StopAsyncIteration
        return update

    async def _start(self) -> None:
        while self._due:
            await self._follow(next(reversed(self._due.values())))

    async def _follow(self, watch: Watch) -> None:
        inbox = self._inbox
        watch.MergeFrom(self._wants)
        following = Following(inbox, watch)
        refusal = None
        try:
            self._messages[following] = await self._games.of_match(watch.match_id)
        except KifuError as error:
            refusal = error
        if self._due.get(watch.match_id) is not watch:
            return  # Meanwhile it was removed, or another task followed it.
        del self._due[watch.match_id]
        if refusal:
            following.fail(refusal)
            return
        if watch.match_id not in inbox.following:
            inbox.following[watch.match_id] = following
            self._live.follow(following)
        if self._finalizer is None:
            # A loop that is left by `break` must not hold one of the player's watches for ever.
            self._finalizer = weakref.finalize(self, _abandon, asyncio.get_running_loop(), inbox)


def _abandon(loop: asyncio.AbstractEventLoop, inbox: Inbox) -> None:
    with suppress(RuntimeError):  # The loop has closed, and the socket with it.
        loop.call_soon_threadsafe(inbox.close)
