"""`kifu backup`."""

import asyncio
import json
import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu._files import new_private_file
from kifu_cli.auditing.output import say
from kifu_cli.auditing.progress import shown_progress
from kifu_cli.backup import reporting
from kifu_cli.backup.saving import save
from kifu_cli.deployment import (
    AccountsDbOption,
    DataOption,
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    locate,
)

app = typer.Typer(add_completion=False)


@app.command()
def backup(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A new file, a folder for a dated one, or - for standard output."
        ),
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    data: DataOption = None,
    nats_url: NatsUrlOption = None,
    accounts_db: AccountsDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save the logs, ledgers, keys and accounts of a running or stopped deployment in one file.

    What has been trimmed stays in the archive alone. The file holds every secret, so keep it as
    you would the key ring.
    """
    settings = locate(data, nats_url, accounts_db=accounts_db, key_file=key_file)
    piped = file == "-"
    if piped and sys.stdout.isatty():
        raise SetupError("A backup is not text. Redirect it, or name a file.")
    with reporting.failures_as_sentences("backup"):
        path = Path(file) if piped else _choose(file, force)
        with (
            nullcontext(sys.stdout.buffer) if piped else new_private_file(path) as output,
            shown_progress() as on_progress,
        ):
            manifest = asyncio.run(save(settings, output, on_progress))
            output.flush()
    if as_json:
        typer.echo(json.dumps(reporting.summary(str(path), manifest), indent=2), err=piped)
    else:
        say(f"Saved {reporting.contents(manifest)}{'' if piped else f' in {path}'}.", err=piped)
        for line in reporting.left_in_archive(manifest):
            say(line, err=piped)


def _choose(file: str, force: bool) -> Path:
    path = Path(file)
    if file.endswith("/") or path.is_dir():
        path /= f"kifu-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.zip"
    if path.exists() and not (force and path.is_file()):
        advice = "Add --force to replace it" if path.is_file() else "For a pipe, give -"
        raise SetupError(f"{path} exists. {advice}.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
