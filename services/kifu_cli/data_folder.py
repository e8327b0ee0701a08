"""The folder of `kifu serve` or `kifu up`: its lock, its key ring, and where it is running."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from kifu._errors import SetupError
from kifu._eventstore.archive.urls import absolute_url
from kifu._eventstore.opening import LOG_FILE
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings

Kind = Literal["sqlite", "jetstream"]

_COMMANDS: dict[Kind, str] = {"sqlite": "kifu serve", "jetstream": "kifu up"}
# The services of a `kifu up` that was killed hold its lock for a moment longer.
_LOCK_SECONDS = 1.5

COPY_NAME = "data folder"
"""Of the services that run in one. After a crash they need not wait out their own leases."""


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.nats_store = self.path / "nats"
        self.run = self.path / "run"
        self._lock = self.path / "lock"
        self._addresses = self.run / "addresses.json"

    @property
    def kind(self) -> Kind | None:
        """Which kind of event store it holds, if any."""
        if self.nats_store.is_dir():
            return "jetstream"
        return "sqlite" if (self.path / LOG_FILE).exists() else None

    def expect(self, kind: Kind) -> None:
        if (found := self.kind) and found != kind:
            raise SetupError(
                f"The data folder {self.path} belongs to `{_COMMANDS[found]}`: run that, or move"
                " it with `kifu backup` and `kifu restore`."
            )

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Makes the folder if need be. Gives the lock's descriptor, for child processes to hold."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle = os.open(self._lock, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise self._unusable(error) from None
        try:
            deadline = time.monotonic() + _LOCK_SECONDS
            while not _try_lock(handle, fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    owner = os.pread(handle, 20, 0).decode(errors="replace").strip()
                    raise SetupError(
                        f"The data folder {self.path} is in use by process {owner}: stop that,"
                        " or give another --data."
                    )
                time.sleep(0.05)
            os.pwrite(handle, f"{os.getpid():<20}".encode(), 0)
            self._clear_run()
            self.run.mkdir(mode=0o700, exist_ok=True)
            try:
                yield handle
            finally:
                self._clear_run()
        finally:
            os.close(handle)

    def _clear_run(self) -> None:
        """Only of what Kifu puts there: --data may name a folder with a `run` of its own."""
        with suppress(OSError):
            for pattern in ("*.pid", "*addresses.*", "nats.conf"):
                for path in self.run.glob(pattern):
                    path.unlink()
            self.run.rmdir()

    def _unusable(self, error: OSError) -> SetupError:
        return SetupError(f"The data folder {self.path} can't be used: {error.strerror}.")

    def announce(self, settings: Settings, **addresses: Any) -> None:
        """Tell operators' commands, and scripts, where the deployment is."""
        reach = {
            "nats_url": settings.nats_url,
            "key_file": str(settings.key_path.absolute()),
            "projection_db": settings.projection_url,
            "accounts_db": settings.accounts_url,
            "archive_url": absolute_url(settings.archive_url),
            "archive_after_seconds": settings.archive_after_seconds,
            "catalogue_db": settings.catalogue_url,
        }
        draft = self._addresses.with_suffix(".new")
        write_private(draft, json.dumps(addresses | {"settings": reach}, indent=2))
        draft.replace(self._addresses)

    def running(self) -> dict[str, Any] | None:
        """What was announced, if whoever did so still runs."""
        try:
            with self._lock.open() as lock:
                if _try_lock(lock.fileno(), fcntl.LOCK_SH):
                    return None
            announced: dict[str, Any] = json.loads(self._addresses.read_text("utf-8"))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self._unusable(error) from None
        return announced

    def ring(self, settings: Settings) -> KeyRing:
        """The key ring. One is made only for a folder with no data, never to replace a lost one."""
        path = settings.key_path
        if not path.exists() and self.kind is None and not (self.path / "accounts.db").exists():
            KeyRing.new().save(path, overwrite=False)
        return KeyRing.load(path)


def write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text, "utf-8")


def _try_lock(handle: int, mode: int) -> bool:
    try:
        fcntl.flock(handle, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
