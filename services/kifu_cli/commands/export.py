"""`kifu export`."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kifu._errors import SetupError
from kifu._runtime.settings import Settings
from kifu_cli.auditing.exporting import Destination, Fetched, Selection, parse_time
from kifu_cli.auditing.output import counted, say, say_json
from kifu_cli.connection import ServerOption, TokenOption, connect
from kifu_cli.deployment import (
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    locate,
    outages_as_errors,
    reach,
)

if TYPE_CHECKING:
    from kifu_cli.auditing.bulk import Source
    from kifu_cli.auditing.parquet_tables import ParquetTables

app = typer.Typer(add_completion=False)

_MANY = "Many matches"


class Format(StrEnum):
    JSON = "json"
    PARQUET = "parquet"


@app.command()
def export(
    match_ids: Annotated[
        list[str] | None, typer.Argument(metavar="MATCH", help="Ids of ended matches.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            help="A file, or - for standard output. For many matches, a folder.",
            show_default="MATCH.json",
        ),
    ] = None,
    packed: Annotated[bool, typer.Option("--gzip", help="Gzip each record.")] = False,
    form: Annotated[
        Format, typer.Option("--format", help="Records, or tables of matches, seats and events.")
    ] = Format.JSON,
    game: Annotated[str, typer.Option(help="Those of this game.", rich_help_panel=_MANY)] = "",
    player: Annotated[
        str, typer.Option(help="Those of the player with this id.", rich_help_panel=_MANY)
    ] = "",
    ended_after: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="From this date or time on.", rich_help_panel=_MANY),
    ] = None,
    ended_before: Annotated[
        str | None,
        typer.Option(
            metavar="DATE", help="Before this one. UTC by default.", rich_help_panel=_MANY
        ),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Every ended match, and a MANIFEST.", rich_help_panel=_MANY),
    ] = False,
    server: ServerOption = None,
    token: TokenOption = None,
    invite_code: Annotated[str, typer.Option(help="A private match's code.")] = "",
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read this data folder's log, instead of a server."),
    ] = None,
    as_json: JsonOption = False,
    nats_url: NatsUrlOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """Save the records of ended matches. Exits with 1 if any could not be saved."""
    from kifu_cli.auditing.bulk import Export

    named = list(dict.fromkeys(match_id.strip() for match_id in match_ids or ()))
    after, before = (
        parse_time(ended_after, "--ended-after"),
        parse_time(ended_before, "--ended-before"),
    )
    selection = Selection(game, player, after, before)
    if bool(named) == (everything or selection != Selection()):
        raise typer.BadParameter(
            "Give either ids of matches, or some of --game, --player, --ended-after,"
            " --ended-before and --all."
        )
    tables = _tables(output, packed) if form is Format.PARQUET else None
    destination = Destination(output, many=len(named) != 1 or bool(tables), packed=packed)
    if as_json and destination.piped:
        raise typer.BadParameter("Give --json or --output -, not both.")
    saved: list[dict[str, str]] = []

    def save_record(fetched: Fetched) -> None:
        file = destination.save(fetched.match_id, fetched.record)
        saved.append({"matchId": fetched.match_id, "file": file})
        if not (as_json or destination.piped):
            say(f"Saved {file}")

    opened = (
        _store(locate(data, nats_url, key_file=key_file))
        if data or nats_url or key_file
        else _gateway(server, token, invite_code)
    )
    with opened as source, tables or nullcontext():
        run = Export(source, tables.add if tables else save_record)
        if named:
            run.fetch(source.named(named))
        else:
            run.warn(source.limitation())
            if selection == Selection() and not tables:
                run.fetch_all(destination.path)
            else:
                run.fetch(source.selected(selection))
    files = [str(path) for path in tables.paths.values()] if tables else []
    missed = f", and {len(run.failed):,} could not be" * bool(run.failed)
    if as_json:
        failed = [{"matchId": match_id, "why": why} for match_id, why in run.failed.items()]
        more = {"manifest": str(run.manifest or ""), "tables": files, "warnings": run.warnings}
        say_json({"saved": saved, "failed": failed, **more})
    elif tables:
        say(f"{counted(tables.matches, 'match', 'matches')} saved in {', '.join(files)}{missed}.")
    else:
        if run.manifest:
            say(f"Saved {run.manifest}")
        if not (saved or run.failed):
            say("No match that has ended fits.")
        elif len(named) != 1:
            say(f"{counted(len(saved), 'record')} saved{missed}.")
    raise typer.Exit(1 if run.failed else 0)


def _tables(output: str | None, packed: bool) -> "ParquetTables":
    if packed or output == "-" or (output or "").endswith(".parquet"):
        raise typer.BadParameter("Parquet is three files: give --output a folder, and no --gzip.")
    try:
        from kifu_cli.auditing.parquet_tables import ParquetTables
    except ModuleNotFoundError as error:
        if error.name != "pyarrow":
            raise
        raise SetupError(
            "Parquet needs the extra `parquet`. In Kifu's folder, run:"
            " .venv/bin/uv pip install -e '.[parquet]'"
        ) from None
    return ParquetTables(Path(output or "."))


@contextmanager
def _gateway(server: str | None, token: str | None, invite_code: str) -> "Iterator[Source]":
    from kifu_cli.auditing.gateway_records import GatewaySource

    with connect(server, token) as client:
        yield GatewaySource(client, invite_code)


@contextmanager
def _store(settings: Settings) -> "Iterator[Source]":
    from kifu._audit.tally import GameKeys
    from kifu_cli.auditing.store_records import StoreSource

    stack = AsyncExitStack()
    with asyncio.Runner() as runner, outages_as_errors():
        deployment = runner.run(stack.enter_async_context(reach(settings)))
        try:
            keys_of = cache(partial(GameKeys.of, ring=deployment.ring))
            yield StoreSource(runner, deployment.store, keys_of)
        finally:
            runner.run(stack.aclose())
