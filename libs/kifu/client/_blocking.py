"""Runs the async client on a thread of its own, and gives its objects a blocking face."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from kifu.client._answers import Update
from kifu.client._listing import AsyncListing, Item, Page
from kifu.client._watch import AsyncWatch

P = ParamSpec("P")
T = TypeVar("T")
Inner = TypeVar("Inner", covariant=True)

_TIDYING_SECONDS = 5

_loops: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


def shared_loop() -> asyncio.AbstractEventLoop:
    """One for each process, since a fork leaves the thread behind.

    It answers the server's pings while the caller is busy, and it is not the caller's own loop, so
    blocking calls work where one is running, as in a notebook.
    """
    with _starting:
        if (loop := _loops.get(os.getpid())) is None:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="kifu-client", daemon=True).start()
        return loop


def run(work: Callable[[], Awaitable[T]]) -> T:
    """Ctrl-C cancels the work, and lets it tidy up."""
    loop = shared_loop()
    done: Future[T] = Future()
    tasks: list[asyncio.Task[None]] = []

    async def finish() -> None:
        try:
            done.set_result(await work())
        except BaseException as error:
            done.set_exception(error)

    loop.call_soon_threadsafe(lambda: tasks.append(loop.create_task(finish())))
    try:
        return done.result()
    finally:
        if not done.done():
            loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            wait([done], _TIDYING_SECONDS)


class Face(Generic[Inner]):
    def __init__(self, inner: Inner, owner: object = None) -> None:
        self._async = inner
        self._owner = owner  # A client is closed once nothing refers to it.
        self._process = os.getpid()

    @property
    def _inner(self) -> Inner:
        if self._process != os.getpid():
            raise RuntimeError("A Kifu client does not survive a fork. Make one in each process.")
        return self._async


def blocking(
    method: Callable[Concatenate[Inner, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Face[Inner], P], T]:
    """The same call, with the same signature and docstring, that waits for its answer."""

    def call(self: Face[Inner], /, *args: P.args, **kwargs: P.kwargs) -> T:
        inner = self._inner
        return run(lambda: method(inner, *args, **kwargs))

    return wraps(method)(call)


def iterate(items: AsyncIterator[T], _owner: object = None) -> Iterator[T]:
    while True:
        try:
            yield run(items.__anext__)
        except StopAsyncIteration:
            return


class Listing(Face[AsyncListing[Item, Page]]):
    """`for` gives every item, and fetches each page only when it is needed."""

    def page(self, page_token: str = "") -> Page:
        """One page as the server gave it: the first, or that of a `next_page_token`."""
        listing = self._inner
        return run(lambda: listing.page(page_token))

    def __iter__(self) -> Iterator[Item]:
        for items in iterate(self._inner._by_page()):
            yield from items


class Watch(Face[AsyncWatch]):
    """Yields each match's versions once and in order, until every match has ended.

    An error concerns the one match that its `match_id` names: reading can go on for the others.
    """

    add = blocking(AsyncWatch.add)
    remove = blocking(AsyncWatch.remove)
    next = blocking(AsyncWatch.next)
    close = blocking(AsyncWatch.close)

    def __enter__(self) -> Self:
        run(self._inner.__aenter__)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update:
        if (update := self.next()) is None:
            raise StopIteration
        return update


def listing(
    method: Callable[Concatenate[Inner, P], AsyncListing[Item, Page]],
) -> Callable[Concatenate[Face[Inner], P], Listing[Item, Page]]:
    return _faced(method, Listing)


def watching(
    method: Callable[Concatenate[Inner, P], AsyncWatch],
) -> Callable[Concatenate[Face[Inner], P], Watch]:
    return _faced(method, Watch)


def iterating(
    method: Callable[Concatenate[Inner, P], AsyncIterator[T]],
) -> Callable[Concatenate[Face[Inner], P], Iterator[T]]:
    return _faced(method, iterate)


def _faced(
    method: Callable[Concatenate[Inner, P], Any], face: Callable[[Any, object], T]
) -> Callable[Concatenate[Face[Inner], P], T]:
    """For a call that does not wait itself, and gives something to iterate over."""

    def call(self: Face[Inner], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return face(method(self._inner, *args, **kwargs), self)

    return wraps(method)(call)
