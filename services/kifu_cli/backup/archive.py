"""The backup file: a ZIP archive, whose manifest has the SHA-256 of each other member."""

import hashlib
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt

from kifu._errors import SetupError
from kifu._eventstore import LogEntry
from kifu._eventstore.contract import LEDGER, LOG, PAGE_BYTES
from kifu._ids import split_match_id
from kifu.rules._game import GAME_ID

FORMAT = 2
"""Format 1 has no ledgers."""
KEYS = "keys.json"
"""The first member."""
PAGE_ENTRIES = 2000

OnProgress = Callable[[str, int, int], None]
"""Is told a game, the position that has been reached, and the last."""

_MANIFEST = "kifu-backup.json"
_MOST_MANIFEST_BYTES = 4 * 1024 * 1024
# A match's digits, and the length of the entry that follows.
_ENTRY_HEAD = struct.Struct(">16sI")
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, KeyError, ValueError, RuntimeError, OSError),
)
_Counts = dict[Annotated[str, Field(pattern=f"^{GAME_ID.pattern}$")], NonNegativeInt]


class Manifest(BaseModel):
    format: int
    made_at: AwareDatetime
    deployment: str
    """The key ring's id."""
    games: _Counts
    """How many entries each has."""
    ledgers: _Counts = {}
    """How many batches each game's has."""
    accounts_version: str
    """The migration that the accounts had reached."""
    tables: dict[str, NonNegativeInt]
    """How many rows each has."""
    sha256: dict[str, str]

    def ends(self, noun: str) -> dict[str, int]:
        """By game, the last position of its log or of its ledger."""
        return self.ledgers if noun == LEDGER else self.games


class _Versioned(BaseModel):
    format: int


class Damaged(SetupError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name} is damaged, cut short or not a Kifu backup: {cause}.")


def looks_like_backup(path: Path) -> bool:
    """Goes by how it begins, so it holds for one that is cut short too."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(30 + len(KEYS))
            return head.startswith(b"PK") and head.endswith(KEYS.encode())
    return False


def log_member(game: str, noun: str = LOG) -> str:
    return f"{noun}/{game}.entries"


def table_member(table: str) -> str:
    return f"accounts/{table}.jsonl"


def pack_entries(entries: list[LogEntry]) -> bytes:
    return b"".join(
        _ENTRY_HEAD.pack(bytes.fromhex(split_match_id(match_id)[1]), len(data)) + data
        for match_id, _, data in entries
    )


class ArchiveWriter:
    """The file need not be seekable. Without `finish` it has no manifest, so is no backup."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.sha256: dict[str, str] = {}

    @contextmanager
    def member(self, name: str) -> Iterator[Callable[[bytes], None]]:
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as member:

            def write(data: bytes) -> None:
                digest.update(data)
                member.write(data)

            yield write
        self.sha256[name] = digest.hexdigest()

    def finish(self, manifest: Manifest) -> None:
        self._archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))


@contextmanager
def writing(file: IO[bytes]) -> Iterator[ArchiveWriter]:
    # Entries are mostly hashes and salts, which a higher level would not shrink.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield ArchiveWriter(archive)


class Archive:
    """Reads a backup. `name` is what messages call it."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        with self._reading("its table of contents"):
            self._archive = zipfile.ZipFile(file)
        with self._reading(_MANIFEST), self._archive.open(_MANIFEST) as member:
            text = member.read(_MOST_MANIFEST_BYTES)
            if (found := _Versioned.model_validate_json(text).format) not in (1, FORMAT):
                raise SetupError(f"The backup {name} has format {found}. Upgrade Kifu.")
            self.manifest = Manifest.model_validate_json(text)

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE:
            raise Damaged(self.name, f"{part} can't be read") from None

    def check(self, member: str) -> None:
        digest = hashlib.sha256()
        with self._reading(member), self._archive.open(member) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        if digest.hexdigest() != self.manifest.sha256.get(member):
            raise Damaged(self.name, f"{member} does not match its checksum")

    def check_all(self) -> None:
        self.check(KEYS)
        for table in self.manifest.tables:
            self.check(table_member(table))
        for noun in (LEDGER, LOG):
            for game in self.manifest.ends(noun):
                self.check(log_member(game, noun))
                for _ in self.pages(game, noun):
                    pass

    def lines(self, member: str) -> Iterator[bytes]:
        with self._reading(member), self._archive.open(member) as file:
            yield from io.BufferedReader(file)  # type: ignore[type-var]

    def pages(self, game: str, noun: str = LOG) -> Iterator[list[LogEntry]]:
        member = log_member(game, noun)
        position = 0
        with self._reading(member), self._archive.open(member) as packed:
            file = io.BufferedReader(packed, 1 << 16)  # type: ignore[type-var]
            page, room = [], PAGE_BYTES
            while head := file.read(_ENTRY_HEAD.size):
                digits, size = _ENTRY_HEAD.unpack(head)
                if len(data := file.read(size)) != size:
                    raise EOFError
                page.append(LogEntry(f"{game}-{digits.hex()}", position := position + 1, data))
                if (room := room - size) <= 0 or len(page) == PAGE_ENTRIES:
                    yield page
                    page, room = [], PAGE_BYTES
            if page:
                yield page
        if position != self.manifest.ends(noun)[game]:
            raise Damaged(self.name, f"{member} has the wrong number of entries")
