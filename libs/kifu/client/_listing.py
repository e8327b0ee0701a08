"""A list that the server gives a page at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Page = TypeVar("Page")


class AsyncListing(Generic[Item, Page]):
    """`async for` gives every item, and fetches each page only when it is needed."""

    def __init__(self, fetch: Callable[[str], Awaitable[tuple[Page, Iterable[Item]]]]) -> None:
        self._fetch = fetch

    async def page(self, page_token: str = "") -> Page:
        """One page as the server gave it: the first, or that of a `next_page_token`."""
        return (await self._fetch(page_token))[0]

    async def __aiter__(self) -> AsyncIterator[Item]:
        async for items in self._by_page():
            for item in items:
                yield item

    async def _by_page(self) -> AsyncIterator[Iterable[Item]]:
        token = ""
        while True:
            page: Any
            page, items = await self._fetch(token)
            yield items
            if not (token := page.next_page_token):
                return
