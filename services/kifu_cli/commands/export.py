"""`kifu export`."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import typer

from kifu._runtime.settings import Settings
from kifu_cli.auditing.exporting import Destination, Fetched, Selection, moment
from kifu_cli.auditing.output import counted, say, say_json
from kifu_cli.connection import ServerOption, TokenOption, connect
from kifu_cli.deployment import JsonOption, KeyFileOption, NatsUrlOption, locate, reach

app = typer.Typer(add_completion=False)

_MANY = "Many matches"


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
        bool, typer.Option("--all", help="Every match that has ended.", rich_help_panel=_MANY)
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
    named = list(dict.fromkeys(match_id.strip() for match_id in match_ids or ()))
    after, before = moment(ended_after, "--ended-after"), moment(ended_before, "--ended-before")
    selection = Selection(game, player, after, before)
    if bool(named) == (everything or selection != Selection()):
        raise typer.BadParameter(
            "Give either ids of matches, or some of --game, --player, --ended-after,"
            " --ended-before and --all."
        )
    destination = Destination(output, many=len(named) != 1, packed=packed)
    if as_json and destination.piped:
        raise typer.BadParameter("Give --json or --output -, not both.")
    saved: list[dict[str, str]] = []
    failed: list[dict[str, str]] = []

    def keep(fetched: Fetched) -> None:
        if fetched.why_not:
            failed.append({"matchId": fetched.match_id, "why": fetched.why_not})
            say(f"kifu: {fetched.match_id}: {fetched.why_not}", err=True)
            return
        file = destination.save(fetched.match_id, fetched.record)
        saved.append({"matchId": fetched.match_id, "file": file})
        if not (as_json or destination.piped):
            say(f"Saved {file}")

    if data or nats_url or key_file:
        asyncio.run(_from_log(locate(data, nats_url, key_file=key_file), named, selection, keep))
    else:
        from kifu_cli.auditing import gateway_records as records

        with connect(server, token) as client:
            found = records.named(client, named, invite_code) if named else None
            for fetched in found or records.selected(client, selection):
                keep(fetched)
    if as_json:
        say_json({"saved": saved, "failed": failed})
    elif not (saved or failed):
        say("No match that has ended fits.")
    elif len(named) != 1:
        missed = f", and {len(failed):,} could not be" * bool(failed)
        say(f"{counted(len(saved), 'record')} saved{missed}.")
    raise typer.Exit(1 if failed else 0)


async def _from_log(
    settings: Settings, named: Sequence[str], selection: Selection, keep: Callable[[Fetched], None]
) -> None:
    from kifu._audit.tally import GameKeys
    from kifu_cli.auditing import log_records

    async with reach(settings) as deployment:

        def keys_of(game: str) -> GameKeys:
            return GameKeys.of(game, deployment.ring.part_for_game(game))

        store = deployment.store
        found = log_records.named(store, keys_of, named) if named else None
        async with aclosing(found or log_records.selected(store, keys_of, selection)) as records:
            async for fetched in records:
                keep(fetched)
