"""`kifu pack`: writing, checking and playing with a pack of one's own."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from kifu._errors import SetupError
from kifu.rules import BadOptions
from kifu_household import GAME
from kifu_household._files import BadFile, read_pack, starter_text
from kifu_household.rules.pack_mistakes import mistakes
from kifu_household.rules.versions import VERSIONS
from kifu_household.v1.options_pb2 import MASTER_AUTOMATIC, MASTER_SEAT, Options

app = typer.Typer(add_completion=False, no_args_is_help=True)

_SECTIONS = ("scenarios", "missions", "tasks", "accidents", "symbols", "talents", "characters")

_PackFile = Annotated[Path, typer.Argument(metavar="FILE", help="A pack, in TOML or JSON.")]
_Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file instead of printing.")
]


@app.callback()
def pack() -> None:
    """Write and check packs for Household."""


@app.command()
def check(
    file: _PackFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Name the place and cause of each mistake in a pack. Exits 1 if there is any."""
    try:
        sound = read_pack(file)
    except BadFile as error:
        if as_json:
            found = [mistake._asdict() for mistake in error.mistakes]
            typer.echo(json.dumps({"sound": False, "mistakes": found}))
        else:
            _tell(file, error, err=False)
        raise typer.Exit(1) from None
    counts = {section: len(getattr(sound, section)) for section in _SECTIONS}
    versions = [version.number for version in VERSIONS if not any(mistakes(sound, version))]
    if as_json:
        result = {"sound": True, "mistakes": [], "counts": counts, "rulesVersions": versions}
        typer.echo(json.dumps(result))
        return
    typer.echo(f"{file} is sound: " + ", ".join(f"{name} {n}" for name, n in counts.items()))
    if len(versions) < len(VERSIONS):
        typer.echo(f"It needs a server that has version {versions[0]} of the rules.")


@app.command()
def template(output: _Output = None) -> None:
    """Print the starter pack, as TOML to begin your own from."""
    if output is not None and output.exists():
        raise SetupError(f"{output} is already there. Choose another name, or remove it.")
    _write(starter_text(), output)


@app.command()
def options(
    file: _PackFile,
    scenario: Annotated[str, typer.Option(help="A scenario's id. Without it, chance picks.")] = "",
    master: Annotated[bool, typer.Option("--master", help="Seat 0 is the master.")] = False,
    without_cards: Annotated[
        bool, typer.Option("--without-cards", help="Leave out the cards.")
    ] = False,
    output: _Output = None,
) -> None:
    """Turn a pack into the JSON that `kifu play --options` and the API take."""
    try:
        asked = Options(
            master=MASTER_SEAT if master else MASTER_AUTOMATIC,
            without_cards=without_cards,
            scenario=scenario,
            pack=read_pack(file),
        )
        complete = GAME.latest_rules.complete_options(asked, seats=2)
    except BadFile as error:
        _tell(file, error, err=True)
        raise typer.Exit(1) from None
    except BadOptions as error:
        raise SetupError(str(error)) from None
    if output is not None and output.exists() and output.samefile(file):
        raise SetupError(f"{output} is the pack itself. Choose another name.")
    _write(json.dumps(MessageToDict(complete), ensure_ascii=False) + "\n", output)


def _tell(file: Path, error: BadFile, err: bool) -> None:
    for mistake in error.mistakes:
        typer.echo(f"{file}: {mistake}", err=err)


def _write(text: str, output: Path | None) -> None:
    """Always UTF-8, whatever the terminal's encoding, since the text is bound for a file."""
    if output is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        output.write_bytes(text.encode())
    except OSError as error:
        raise SetupError(f"{output} can't be written: {error.strerror}.") from None
