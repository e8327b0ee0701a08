"""`kifu rebuild`."""

import asyncio
from typing import TYPE_CHECKING

import typer

from kifu._errors import SetupError
from kifu._runtime.settings import Settings
from kifu_cli.auditing.output import counted, say, say_json
from kifu_cli.deployment import (
    DataOption,
    JsonOption,
    KeyFileOption,
    NatsUrlOption,
    ProjectionDbOption,
    locate,
    reach,
)

if TYPE_CHECKING:
    from kifu_projection.rebuilding import Rebuilt

app = typer.Typer(add_completion=False)


@app.command()
def rebuild(
    data: DataOption = None,
    nats_url: NatsUrlOption = None,
    projection_db: ProjectionDbOption = None,
    key_file: KeyFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make lists, ratings and statistics anew from the logs and ledgers, also during play.

    Exits with 1 if a match had to be set aside. The accounts are not touched.
    """
    settings = locate(data, nats_url, projection_db, key_file=key_file)
    # The default folder may be another deployment's, whose read models this would replace.
    if settings.nats_url and not settings.projection_db and "data" not in settings.model_fields_set:
        raise SetupError("On a cluster, say where the read models are with --projection-db.")
    games = asyncio.run(_rebuild(settings))
    if as_json:
        say_json({"games": [_described(rebuilt) for rebuilt in games]})
    else:
        _show(games)
    if any(rebuilt.set_aside for rebuilt in games):
        raise typer.Exit(1)


async def _rebuild(settings: Settings) -> "list[Rebuilt]":
    from rich.console import Console
    from rich.progress import Progress, TaskID

    from kifu_projection import rebuilding

    stderr = Console(stderr=True)
    bars = Progress(console=stderr, transient=True, disable=not stderr.is_terminal)
    tasks: dict[str, TaskID] = {}

    def show_progress(game: str, position: int, end: int) -> None:
        if game not in tasks:
            tasks[game] = bars.add_task(game)
        bars.update(tasks[game], completed=position, total=end)

    async with reach(settings) as deployment:
        with bars:
            url = deployment.settings.projection_url
            return await rebuilding.rebuild(url, deployment.store, show_progress)


def _described(rebuilt: "Rebuilt") -> dict[str, object]:
    set_aside = [
        {"matchId": match_id, "position": position, "why": why}
        for match_id, position, why in rebuilt.set_aside
    ]
    return {
        "game": rebuilt.game,
        "entries": rebuilt.entries,
        "leaves": rebuilt.leaves,
        "setAside": set_aside,
    }


def _show(games: "list[Rebuilt]") -> None:
    if not games:
        say("The log has no games yet, so there is nothing to rebuild.")
    for rebuilt in games:
        say(f"{rebuilt.game}: rebuilt from {counted(rebuilt.entries, 'entry', 'entries')}.")
        if rebuilt.leaves:
            say(f"  Its ratings are from the ledger's {counted(rebuilt.leaves, 'leaf', 'leaves')}.")
        elif rebuilt.entries:
            say("  It has no ratings until the sequencer has run, and has begun its ledger.")
        for match_id, position, why in rebuilt.set_aside:
            say(f"  {match_id} is set aside at position {position}, {why}.")
