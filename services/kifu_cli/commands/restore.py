"""`kifu restore`."""

import asyncio
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._partitions import MOST_PARTITIONS
from kifu._runtime.settings import Settings
from kifu_cli.auditing.output import counted, say, say_json
from kifu_cli.auditing.progress import shown_progress
from kifu_cli.backup import reporting, restoring
from kifu_cli.backup.erasures import Erasures
from kifu_cli.backup.file import Backup
from kifu_cli.backup.source import open_source
from kifu_cli.data_folder import DataFolder, Kind
from kifu_cli.deployment import (
    AccountsDbOption,
    DataOption,
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    locate,
)

app = typer.Typer(add_completion=False)


class Mode(StrEnum):
    SERVE = "serve"
    UP = "up"


_KINDS: dict[Mode | None, Kind] = {Mode.SERVE: "sqlite", Mode.UP: "jetstream"}

Told = tuple[dict[str, Any], list[str]]
"""The same news as JSON and as lines."""


@app.command()
def restore(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")],
    mode: Annotated[
        Mode | None,
        typer.Option("--for", help="The command that will run the data folder; serve by default."),
    ] = None,
    erasures_from: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE",
            help="Keep later erasures: the old data folder or accounts' URL, a later backup, or a"
            " list of ids. Later backups beside FILE are used anyway.",
        ),
    ] = None,
    partitions: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_PARTITIONS,
            metavar="N",
            help="Spread each game over this many, and not as the backup has it.",
        ),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Only check the backup.")] = False,
    keys_only: Annotated[
        bool, typer.Option("--keys-only", help="Only put the key file back.")
    ] = False,
    data: DataOption = None,
    nats_url: NatsUrlOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Restore a backup into a new data folder or an empty cluster, on either kind of log.

    Nothing is overwritten. If a restore is cut off, run it again.
    """
    settings = locate(data, nats_url, accounts_db=accounts_db, key_file=key_file)
    with reporting.failures_as_sentences("restore"), _seekable(file) as opened:
        backup = Backup(opened, "Standard input" if file == "-" else file)
        manifest, ring = backup.manifest, restoring.check(backup)
        told: Told
        if check:
            held = f"{reporting.contents(manifest)}, as of {reporting.made_at(manifest)}"
            told = {}, [f"The backup is whole. It holds {held}.", *_check_archive(backup, settings)]
        elif keys_only:
            restoring.restore_keys(ring, path := settings.key_path)
            told = {"keyFile": str(path)}, [f"Key ring {ring.id} is in {path}."]
        else:
            erasures = Erasures(manifest)
            for source in erasures_from or ():
                erasures.learn_from(source)
            if file != "-":
                erasures.learn_from_later_backups(Path(file))
            wanted = _with_partitions(settings, backup, partitions)
            told = _restore_all(backup, ring, erasures, wanted, mode, settings.partitions)
    if as_json:
        say_json(reporting.summary(file, manifest) | told[0])
    else:
        for line in told[1]:
            say(line)


def _check_archive(backup: Backup, settings: Settings) -> list[str]:
    async def read_all() -> None:
        with open_source(backup, settings.archive_url, settings.log_seconds) as source:
            await source.check_archive()

    if not (lines := reporting.left_in_archive(backup.manifest)):
        return []
    if not settings.archive_url:
        return [*lines, "Set KIFU_ARCHIVE_URL to check those as well."]
    asyncio.run(read_all())
    return [*lines, "Those are whole as well."]


def _with_partitions(settings: Settings, backup: Backup, asked: int | None) -> Settings:
    """A move voids feed cursors, so a setting alone never brings one about."""
    count = asked or backup.manifest.partitions
    if not asked and settings.partitions not in (None, count):
        raise SetupError(
            f"The backup has {counted(count, 'partition')}, but KIFU_PARTITIONS is"
            f" {settings.partitions}. Unset that, or move it with --partitions."
        )
    return settings.model_copy(update={"partitions": count})


def _restore_all(
    backup: Backup,
    ring: KeyRing,
    erasures: Erasures,
    settings: Settings,
    mode: Mode | None,
    partitions_set: int | None,
) -> Told:
    if mode and settings.nats_url and not DataFolder(settings.data).running():
        raise SetupError("--for is for a data folder, and can't go with a cluster's NATS address.")
    with shown_progress() as on_progress:
        erased, revoked = asyncio.run(
            restoring.restore(backup, ring, erasures, settings, _KINDS.get(mode), on_progress)
        )
    when = reporting.made_at(backup.manifest)
    lines = [f"Restored {reporting.contents(backup.manifest)}, as of {when}."]
    if moved := restoring.moves(backup, settings):
        lines.append(
            f"Each game now has {counted(settings.partitions or 1, 'partition')}. Feed cursors from"
            " before are refused."
        )
    if partitions_set not in (None, settings.partitions):
        lines.append(f"KIFU_PARTITIONS is {partitions_set}. Set it to {settings.partitions}.")
    left = counted(backup.manifest.entries_left, "older entry", "older entries")
    if moved and settings.archive_url:
        also = (
            f", with the {left} that the backup had left there" if backup.manifest.archive else ""
        )
        lines.append(f"The archive has all of it anew{also}. Keep KIFU_ARCHIVE_URL set.")
    elif backup.manifest.archive:
        lines.append(
            f"It needs {left} in the archive, so keep KIFU_ARCHIVE_URL set. Only their indexes"
            " were checked: `kifu audit` reads the rest."
        )
    if erasures.sources:
        lines.append(
            f"Erased {counted(erased, 'player')} and revoked {counted(revoked, 'server key')}"
            f" again, going by {', '.join(erasures.sources)}."
        )
    else:
        lines.append(
            "Any player erased or server key revoked since then is back: see --erasures-from."
        )
    lines += [f"No erasures could be read from {name}." for name in erasures.unreadable]
    if not settings.nats_url:
        command = Mode.UP if DataFolder(settings.data).kind == "jetstream" else Mode.SERVE
        lines.append(f"Start it with: kifu {command} --data {shlex.quote(str(settings.data))}")
    return {
        "partitions": settings.partitions,
        "erasedAgain": erased,
        "revokedAgain": revoked,
        "erasuresFrom": erasures.sources,
        "unreadableBackups": erasures.unreadable,
    }, lines


@contextmanager
def _seekable(file: str) -> Iterator[IO[bytes]]:
    """A backup is read twice: all of it is checked before any is written."""
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
        if source.isatty():
            raise SetupError("Pipe a backup in, or name a file.")
        if source.seekable():
            yield source
            return
        with tempfile.TemporaryFile() as copy:
            try:
                shutil.copyfileobj(source, copy)
            except OSError as error:
                raise SetupError(
                    f"A piped backup can't be copied to {tempfile.gettempdir()}: {error.strerror}."
                    " Set TMPDIR to a folder with room for it, or name the file."
                ) from None
            yield copy
