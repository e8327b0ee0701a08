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
from typing import IO, Annotated, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt

from kifu._errors import SetupError
from kifu._eventstore import LogEntry
from kifu._eventstore.archive.epochs import Inherited
from kifu._eventstore.contract import LEDGER, LOG, PAGE_BYTES
from kifu._eventstore.layout import stored_name
from kifu._ids import split_match_id
from kifu._partitions import MOST_PARTITIONS, Partition, partition_of, partitions_of
from kifu.rules._game import GAME_ID

FORMAT = 2
"""Format 1 has no ledgers, one partition and no archive."""
KEYS = "keys.json"
"""The first member."""
PAGE_ENTRIES = 2000

_MANIFEST = "kifu-backup.json"
_MOST_MANIFEST_BYTES = 4 * 1024 * 1024
# A match's digits, and the length of the entry that follows.
_ENTRY_HEAD = struct.Struct(">16sI")
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, KeyError, ValueError, RuntimeError, OSError),
)
_Counts = dict[Annotated[str, Field(pattern=f"^{GAME_ID.pattern}$")], NonNegativeInt]


class Span(NamedTuple):
    """The positions that a backup holds of a partition. Those before are in the archive."""

    after: NonNegativeInt = 0
    end: NonNegativeInt = 0


class LeftInArchive(BaseModel):
    """What a backup leaves in the archive."""

    url: str
    segments: dict[str, list[Inherited]]
    """By partition."""


class Manifest(BaseModel):
    format: int
    made_at: AwareDatetime
    deployment: str
    """The key ring's id."""
    games: _Counts
    """How many entries of each it holds."""
    partitions: int = Field(1, ge=1, le=MOST_PARTITIONS)
    positions: dict[str, Span] = {}
    """By partition."""
    archive: LeftInArchive | None = None
    ledgers: _Counts = {}
    """How many batches each game's has."""
    accounts_version: str
    """The migration that the accounts had reached."""
    tables: dict[str, NonNegativeInt]
    """How many rows each has."""
    sha256: dict[str, str]

    def spans(self, noun: str = LOG) -> dict[Partition, Span]:
        """Of the logs, or of the ledgers."""
        if noun == LEDGER:
            return {Partition(game): Span(0, end) for game, end in self.ledgers.items()}
        return {
            partition: self.positions.get(str(partition), Span(0, entries))
            for game, entries in self.games.items()
            for partition in partitions_of(game, self.partitions)
        }

    @property
    def entries_left(self) -> int:
        """In the archive."""
        return sum(span.after for span in self.positions.values())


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


def log_member(partition: Partition, noun: str = LOG) -> str:
    return f"{noun}/{stored_name(partition)}.entries"


def table_member(table: str) -> str:
    return f"accounts/{table}.jsonl"


def pack_entries(entries: list[LogEntry]) -> bytes:
    return b"".join(
        _ENTRY_HEAD.pack(bytes.fromhex(split_match_id(match_id)[1]), len(data)) + data
        for match_id, _, data in entries
    )


class BackupWriter:
    """The file need not be seekable. Without `finish` it has no manifest, so is no backup."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zip = zipped
        self.sha256: dict[str, str] = {}

    @contextmanager
    def member(self, name: str) -> Iterator[Callable[[bytes], None]]:
        digest = hashlib.sha256()
        with self._zip.open(name, "w", force_zip64=True) as member:

            def write(data: bytes) -> None:
                digest.update(data)
                member.write(data)

            yield write
        self.sha256[name] = digest.hexdigest()

    def finish(self, manifest: Manifest) -> None:
        self._zip.writestr(_MANIFEST, manifest.model_dump_json(indent=2))


@contextmanager
def writing(file: IO[bytes]) -> Iterator[BackupWriter]:
    # Entries are mostly hashes and salts, which a higher level would not shrink.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        yield BackupWriter(zipped)


class Backup:
    """Reads a backup. `name` is what messages call it."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        with self._reading("its table of contents"):
            self._zip = zipfile.ZipFile(file)
        with self._reading(_MANIFEST), self._zip.open(_MANIFEST) as member:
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
        with self._reading(member), self._zip.open(member) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        if digest.hexdigest() != self.manifest.sha256.get(member):
            raise Damaged(self.name, f"{member} does not match its checksum")

    def check_all(self) -> None:
        self.check(KEYS)
        for table in self.manifest.tables:
            self.check(table_member(table))
        for noun in (LEDGER, LOG):
            for partition in self.manifest.spans(noun):
                self.check(log_member(partition, noun))
                for page in self.pages(partition, noun):
                    if any(partition_of(one.match_id, partition.of) != partition for one in page):
                        raise Damaged(self.name, f"{partition} has another partition's entries")
        for game, entries in self.manifest.games.items():
            spans = (span for one, span in self.manifest.spans().items() if one.game == game)
            if entries != sum(end - after for after, end in spans):
                raise Damaged(self.name, f"{game} has the wrong number of entries")
        if bool(self.manifest.entries_left) != bool(self.manifest.archive):
            raise Damaged(self.name, f"{_MANIFEST} does not say where the older entries are")

    def lines(self, member: str) -> Iterator[bytes]:
        with self._reading(member), self._zip.open(member) as file:
            yield from io.BufferedReader(file)  # type: ignore[type-var]

    def pages(self, partition: Partition, noun: str = LOG) -> Iterator[list[LogEntry]]:
        member, game = log_member(partition, noun), partition.game
        position, end = self.manifest.spans(noun)[partition]
        with self._reading(member), self._zip.open(member) as packed:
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
        if position != end:
            raise Damaged(self.name, f"{member} has the wrong number of entries")
