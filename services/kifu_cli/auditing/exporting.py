"""Which matches to export, and where their records go."""

import gzip
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from kifu._errors import SetupError


@dataclass(frozen=True)
class Selection:
    """Ended matches that fit every filter that is given."""

    game: str = ""
    player: str = ""
    ended_after: datetime | None = None
    ended_before: datetime | None = None


class Fetched(NamedTuple):
    match_id: str
    record: bytes = b""
    why_not: str = ""
    voided: bool | None = None
    """None if the source did not say."""


def parse_time(text: str | None, option: str) -> datetime | None:
    if text is None:
        return None
    try:
        found = datetime.fromisoformat(text.strip())
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise SetupError(
            f"{option} takes a date such as 2026-09-01, or a time such as"
            f" 2026-09-01T18:30+09:00, not {text!r}."
        ) from None


class Destination:
    """One file, standard output, or a folder with a file for each match."""

    def __init__(self, output: str | None, *, many: bool, packed: bool) -> None:
        self.piped = output == "-"
        self.path = Path(output or ".")
        self._is_folder = many or (output or "/").endswith(("/", os.sep)) or self.path.is_dir()
        self._packed = packed or (not self._is_folder and self.path.suffix == ".gz")
        if many and (self.piped or self.path.suffix in (".json", ".gz")):
            raise SetupError("Many records need a folder: give one to --output.")

    def save(self, match_id: str, record: bytes) -> str:
        """The file's name. `match_id` must have been validated."""
        data = gzip.compress(record, mtime=0) if self._packed else record
        if self.piped:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return "-"
        path = self.path
        if self._is_folder:
            path /= f"{match_id}.json{'.gz' * self._packed}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _write_whole(path, data)
        except OSError as error:
            raise SetupError(f"{path} can't be written: {error.strerror}.") from None
        return str(path)


def _write_whole(path: Path, data: bytes) -> None:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        # Renaming would replace the link, pipe or device itself.
        path.write_bytes(data)
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
