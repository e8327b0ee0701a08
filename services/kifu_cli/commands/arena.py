"""`kifu arena`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kifu._errors import SetupError
from kifu_cli.game_options import OPTIONS_HELP, parse_options

if TYPE_CHECKING:
    from kifu.rules import Game, Level
    from kifu_cli.arena.bouts import Contest

app = typer.Typer(add_completion=False)


@app.command()
def arena(
    game_id: Annotated[str, typer.Argument(metavar="GAME", help="An installed game's id.")],
    levels: Annotated[
        str | None,
        typer.Option(
            help="Who plays, from random, casual and strong, such as strong,casual. They are"
            " seated in turn, and move on a seat with each game.",
            show_default="the game's two strongest",
        ),
    ] = None,
    games: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many games.")] = 100,
    seats: Annotated[int | None, typer.Option(help="The size of the table.")] = None,
    options: Annotated[str | None, typer.Option(help=OPTIONS_HELP)] = None,
    seed: Annotated[int, typer.Option(help="The same seed plays the same games.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=61, help="How many processes play.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Play bots against each other offline, and report win rates with 95% intervals."""
    from rich.console import Console
    from rich.progress import track

    from kifu._games import load_game
    from kifu_cli.arena.bouts import play_bouts
    from kifu_cli.arena.standings import standings

    game = load_game(game_id)
    contest = _contest(game, levels, seats, options, seed)
    stderr = Console(stderr=True)
    bouts = play_bouts(contest, games, jobs)
    quiet = not stderr.is_terminal
    played = list(track(bouts, "Playing", games, console=stderr, transient=True, disable=quiet))
    report = {"game": game.id, "seats": contest.seats, "seed": seed, **standings(played)}
    if as_json:
        typer.echo(json.dumps(report, indent=2))
    else:
        _show(report)


def _contest(
    game: "Game", names: str | None, seats: int | None, given: str | None, seed: int
) -> "Contest":
    from kifu.rules import BadOptions, Level
    from kifu_cli.arena.bouts import Contest

    rules = game.latest_rules
    options = parse_options(given, game.options)
    known = sorted({Level.RANDOM, *game.bots}, reverse=True)
    levels = known[:2] if names is None else _levels(names)
    try:
        if seats is None:
            usual = rules.default_seats(options) or game.min_seats
            seats = min(max(usual, len(levels) if names else 1), game.max_seats)
        if not game.min_seats <= seats <= game.max_seats:
            raise BadOptions(f"it takes {game.min_seats} to {game.max_seats} seats, not {seats}.")
        options = rules.complete_options(options, seats)
    except BadOptions as error:
        raise SetupError(f"{game.id} can't be played like that: {error}") from error
    if names is not None and len(levels) > seats:
        raise SetupError(f"--levels names {len(levels)} bots, for a table of {seats}.")
    for level in sorted(set(levels) - set(known)):
        stand_in = max(weaker for weaker in known if weaker < level).name.lower()
        typer.echo(f"{game.id} has no {level.name.lower()} bot: {stand_in} stands in.", err=True)
    return Contest(game.id, options.SerializeToString(), seats, tuple(levels[:seats]), seed)


def _levels(names: str) -> "list[Level]":
    from kifu.rules import Level

    try:
        return [Level[name.strip().upper()] for name in names.split(",")]
    except KeyError:
        raise SetupError(
            f"--levels takes random, casual or strong, with commas between, not {names!r}."
        ) from None


def _show(report: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    console.print(
        f"{report['game']}, a table of {report['seats']}, seed {report['seed']}:"
        f" {report['games']} games of {report['meanMoves']:.0f} moves on average"
    )
    console.print("Endings: " + ", ".join(f"{r} {n}" for r, n in report["reasons"].items()))
    if team := report["table"]:
        console.print(f"The table won {team['won']} of {team['of']}: {_percent(team)}")
    else:
        console.print(
            f"Decided {report['decided']}, drawn {report['drawn']}, no result {report['noResult']}"
        )
    results = [] if team else ["Won", "Rate (95% interval)"]
    table = Table("Level", "Seats", *results, "Mean CPU", "Worst CPU", box=None, pad_edge=False)
    for row in report["levels"]:
        table.add_row(
            row["level"],
            f"{row['seatShare']:.0%}",
            *([] if team else [str(row["won"]), _percent(row)]),
            f"{row['meanCpuSeconds'] * 1000:.2f} ms",
            f"{row['worstCpuSeconds'] * 1000:.2f} ms",
        )
    console.print(table)
    if report["decided"]:
        console.print("Wins by seat: " + ", ".join(str(row["won"]) for row in report["bySeat"]))


def _percent(row: dict[str, Any]) -> str:
    if row["rate"] is None:
        return "none decided"
    return f"{row['rate']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
