"""What `kifu backup` and `kifu restore` show."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import exc

from kifu._accounts.tables import players
from kifu._errors import SetupError
from kifu_cli.auditing.output import counted, printable
from kifu_cli.backup.file import Manifest
from kifu_cli.deployment import outages_as_errors


@contextmanager
def failures_as_sentences(what: str) -> Iterator[None]:
    try:
        with outages_as_errors():
            yield
    except OSError as error:
        where = f" ({printable(str(error.filename))})" if error.filename else ""
        raise SetupError(f"The {what} failed: {error.strerror or error}{where}.") from None
    except exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise SetupError(f"The {what} failed in the accounts database: {cause}.") from None


def contents(manifest: Manifest) -> str:
    entries = counted(sum(manifest.games.values()), "entry", "entries")
    people = counted(manifest.tables.get(players.name, 0), "player")
    return f"{entries} of {counted(len(manifest.games), 'game')}, {people} and the keys"


def left_in_archive(manifest: Manifest) -> list[str]:
    """A sentence, if it leaves anything."""
    if not manifest.archive:
        return []
    entries = counted(manifest.entries_left, "older entry", "older entries")
    return [f"It leaves {entries} in the archive at {manifest.archive.url}, and needs that too."]


def made_at(manifest: Manifest) -> str:
    return manifest.made_at.strftime("%Y-%m-%dT%H:%M:%SZ")


def summary(file: str, manifest: Manifest) -> dict[str, Any]:
    return {
        "file": file,
        "madeAt": made_at(manifest),
        "deployment": manifest.deployment,
        "entries": manifest.games,
        "partitions": manifest.partitions,
        "archive": manifest.archive
        and {"url": manifest.archive.url, "entries": manifest.entries_left},
        "ledgerBatches": manifest.ledgers,
        "rows": manifest.tables,
    }
