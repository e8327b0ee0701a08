"""Where segments are kept: named objects that are written once, in a folder or on S3."""

import asyncio
import os
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from kifu._eventstore.contract import ArchiveUnavailable

T = TypeVar("T")

_THREADS = 4
_STALE_DRAFT_SECONDS = 3600


class ObjectStore(ABC):
    """A method raises `ArchiveUnavailable` if it gets no answer in time."""

    @abstractmethod
    async def get(self, name: str, span: range | None = None) -> bytes | None:
        """An object, or as much of a span of its bytes as it has. None if there is no such one."""

    @abstractmethod
    async def put_if_absent(self, name: str, data: bytes) -> None:
        """Afterwards an object of that name is whole and durable, though maybe another writer's."""

    def close(self) -> None:  # noqa: B027
        pass


def out_of_reach(name: str, cause: str) -> ArchiveUnavailable:
    return ArchiveUnavailable(f"The archive is out of reach, for {name}: {cause.rstrip('.')}.")


class Folder(ObjectStore):
    def __init__(self, path: Path, seconds: float) -> None:
        self._root = path
        self._seconds = seconds
        # Its own, since a mount that hangs keeps them.
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="archive")

    async def get(self, name: str, span: range | None = None) -> bytes | None:
        def read() -> bytes | None:
            try:
                with (self._root / name).open("rb") as file:
                    return os.pread(file.fileno(), len(span), span.start) if span else file.read()
            except FileNotFoundError:
                return None

        return await self._run(name, read)

    async def put_if_absent(self, name: str, data: bytes) -> None:
        path, drafts = self._root / name, self._root / ".drafts"

        def write() -> None:
            for folder in (drafts, path.parent):
                _make_folder(folder)
            _sweep(drafts)
            with tempfile.NamedTemporaryFile(dir=drafts) as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
            for folder in path.relative_to(self._root).parents:
                _sync(self._root / folder)

        await self._run(name, write)

    async def _run(self, name: str, work: Callable[[], T]) -> T:
        try:
            async with asyncio.timeout(self._seconds):
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        except OSError as error:
            raise out_of_reach(name, error.strerror or "it does not answer") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _make_folder(path: Path) -> None:
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        _sync(path.parent)


def _sweep(drafts: Path) -> None:
    """Removes what writers left when they crashed."""
    for draft in drafts.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _STALE_DRAFT_SECONDS:
                draft.unlink()


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
