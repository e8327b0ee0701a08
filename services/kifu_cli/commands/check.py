"""`kifu check`."""

import importlib
import json
import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kifu._errors import SetupError
from kifu_cli.game_options import OPTIONS_HELP, parse_options

if TYPE_CHECKING:
    from kifu.rules import Game
    from kifu.testing import CheckFailed, Report

app = typer.Typer(add_completion=False)


@app.command()
def check(
    game_id: Annotated[str, typer.Argument(metavar="GAME", help="An installed game's id.")],
    games: Annotated[
        int | None,
        typer.Option(min=1, help="How many games.", show_default="50, or fewer if they are long"),
    ] = None,
    seats: Annotated[
        int | None, typer.Option(help="The size of the table.", show_default="every size")
    ] = None,
    options: Annotated[str | None, typer.Option(help=OPTIONS_HELP)] = None,
    seed: Annotated[int, typer.Option(help="The same seed plays the same games.")] = 0,
    most_moves: Annotated[
        int, typer.Option(min=1, help="A longer game is taken never to end.")
    ] = 20_000,
    open_secret: Annotated[
        list[str] | None,
        typer.Option(help="A move or event that is meant to tell what is hidden elsewhere."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check a game's rules over many random games. Exits with 1 at a fault."""
    from kifu import testing
    from kifu.rules import BadOptions

    try:
        # An author's own prints must not get into the JSON.
        with redirect_stdout(sys.stderr):
            game = _load(game_id)
            report = testing.check(
                game,
                games,
                options=parse_options(options, game.options),
                seats=seats,
                seed=seed,
                most_moves=most_moves,
                open_secrets=open_secret or (),
                across_processes=True,
            )
    except BadOptions as error:
        raise SetupError(f"{game_id} can't be played like that: {error}") from error
    except testing.CheckFailed as failed:
        _show_failure(game_id, failed, as_json)
        raise typer.Exit(1) from None
    _show_report(game_id, report, as_json)


def _load(game_id: str) -> "Game":
    """An author whose module fails to import needs the line."""
    from kifu._games import load_game

    try:
        return load_game(game_id)
    except SetupError as error:
        if places := _places(error.__cause__):
            raise SetupError(f"{error}, at {places[-1]}.") from error
        raise


def _show_report(game_id: str, report: "Report", as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps({"game": game_id, "passed": True, **asdict(report)}, indent=2))
        return
    typer.echo(
        f"{game_id} passes: {report.games:,} games and {report.moves:,} moves, with seats"
        f" {list(report.seats)} and rules versions {list(report.versions)}."
    )
    if report.revealed:
        typer.echo(f"Taken to reveal a secret on purpose: {', '.join(report.revealed)}.")
    for note in report.notes:
        typer.echo(f"Note: {note}")


def _show_failure(game_id: str, failed: "CheckFailed", as_json: bool) -> None:
    places = _places(failed.__cause__)
    if as_json:
        found = {
            name: getattr(failed, name) for name in ("check", "problem", "moves", "transcript")
        }
        answer = {"game": game_id, "passed": False, **found, "raisedAt": places}
        typer.echo(json.dumps(answer, indent=2))
        return
    typer.echo(f"{game_id} fails the check {failed}")
    if places:
        typer.echo("\nRaised at:" + "".join(f"\n  {place}" for place in places))


def _places(error: BaseException | None) -> list[str]:
    """Where the game's own code was when it raised, without Kifu's or Python's frames."""
    import kifu

    others = [Path(package.__path__[0]) for package in (kifu, importlib)]
    return [
        f"{frame.filename}:{frame.lineno}, in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__ if error else None)
        if not frame.filename.startswith("<frozen")
        and not any(map(Path(frame.filename).is_relative_to, others))
    ]
