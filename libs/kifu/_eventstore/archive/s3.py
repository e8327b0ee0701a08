"""Objects in an S3 bucket. The address and the credentials come from the usual AWS_* variables."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from kifu._errors import SetupError
from kifu._eventstore.archive.objects import ObjectStore, out_of_reach

# A whole segment may be slow to cross a thin link, and no player waits for one.
_WHOLE_OBJECT_SECONDS = 60


class Bucket(ObjectStore):
    def __init__(self, url: str, seconds: float) -> None:
        self._seconds = seconds
        try:
            self._store = S3Store.from_url(
                url,
                client_options={
                    # It matters only if the operator has named an http:// endpoint.
                    "allow_http": True,
                    "timeout": timedelta(seconds=_WHOLE_OBJECT_SECONDS),
                },
                retry_config={"max_retries": 3},
            )
        except (BaseError, ValueError) as error:
            raise SetupError(f"The archive {url} can't be used: {_cause(error)}.") from None

    async def get(self, name: str, span: range | None = None) -> bytes | None:
        async with self._asking(name, self._seconds if span else _WHOLE_OBJECT_SECONDS):
            try:
                if span:
                    return bytes(
                        await self._store.get_range_async(name, start=span.start, end=span.stop)
                    )
                return bytes(await (await self._store.get_async(name)).bytes_async())
            except FileNotFoundError:
                return None

    async def put_if_absent(self, name: str, data: bytes) -> None:
        async with self._asking(name, _WHOLE_OBJECT_SECONDS):
            with suppress(AlreadyExistsError, PreconditionError):
                await self._store.put_async(name, data, mode="create", use_multipart=False)

    @asynccontextmanager
    async def _asking(self, name: str, seconds: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds):
                yield
        except (BaseError, OSError) as error:
            raise out_of_reach(name, _cause(error)) from None


def _cause(error: Exception) -> str:
    """Short, and with no address in it, since a player may be shown it."""
    text = str(error)
    if found := re.search(r"<Code>(\w+)</Code>", text):
        return f"S3 answered {found[1]}"
    # Before the dash, the client tells of its request, its retries and its own settings.
    cause = text.partition("\n")[0].rpartition(" - ")[2]
    if not cause or "error sending request" in cause:
        return "it does not answer"
    return re.sub(r"https?://\S+", "its address", cause)
