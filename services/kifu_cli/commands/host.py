"""`kifu host`: the host's word on a match or a player, from a terminal."""

from collections.abc import Callable
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu.client import Client, Match
from kifu.v1.table_pb2 import Level
from kifu_cli.auditing.output import printable, say
from kifu_cli.connection import ServerOption, TokenOption, connect
from kifu_cli.terminal.seating import BotLevel

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    help="Rule on a match or a player. The token is a server key.",
)

MatchId = Annotated[str, typer.Argument(metavar="MATCH", help="The match's id.")]
PlayerId = Annotated[str, typer.Argument(metavar="PLAYER", help="The player's id.")]
Seat = Annotated[int, typer.Argument(min=0, max=31, help="Counted from 0.")]
Note = Annotated[str, typer.Option(help="Why. It is public, and stays for ever.")]


def _rule(server: str | None, token: str | None, command: Callable[[Client], Match]) -> None:
    """Give a command, and say what it caused."""
    with connect(server, _key(token)) as client:
        match = command(client)
        names = [f"Seat {number}" for number in range(len(match.seats))]
        page = client.list_entries(match.match_id, after=match.version - 1, language="en")
        for line in next(iter(page)).lines(names):
            say(printable(line))


def _key(token: str | None) -> str:
    if not token:
        raise SetupError("Set KIFU_TOKEN to a server key, which `kifu keys create` makes.")
    return token


@app.command()
def pause(match: MatchId, server: ServerOption = None, token: TokenOption = None) -> None:
    """Stop a match and its clocks, until you resume it."""
    _rule(server, token, lambda client: client.pause_match(match))


@app.command()
def resume(match: MatchId, server: ServerOption = None, token: TokenOption = None) -> None:
    """Let a paused match go on."""
    _rule(server, token, lambda client: client.resume_match(match))


@app.command()
def stand_in(
    match: MatchId,
    seat: Seat,
    bot: Annotated[BotLevel, typer.Option(help="How well it plays.")] = BotLevel.CASUAL,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Have a bot play a seat until its player is back."""
    level = Level.Value(f"LEVEL_{bot.name}")
    _rule(server, token, lambda client: client.seat_stand_in(match, seat, level=level))


@app.command()
def forfeit(
    match: MatchId,
    seat: Seat,
    note: Note = "",
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Give up a seat, as if it had resigned."""
    _rule(server, token, lambda client: client.forfeit_seat(match, seat, note=note))


@app.command()
def adjudicate(
    match: MatchId,
    winner: Annotated[
        list[int] | None, typer.Option(min=0, max=31, help="A seat that wins. Repeat it for more.")
    ] = None,
    draw: Annotated[bool, typer.Option("--draw", help="Nobody wins.")] = False,
    note: Note = "",
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """End a match with the result that you name."""
    if bool(winner) == draw:
        raise SetupError("Give either --winner or --draw.")
    _rule(server, token, lambda client: client.adjudicate_match(match, winner or [], note=note))


@app.command()
def suspend(
    player: PlayerId,
    forfeit: Annotated[
        bool, typer.Option("--forfeit", help="Also forfeit their running matches.")
    ] = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Refuse a player's tokens, free their open seats, and take them off the leaderboards."""
    with connect(server, _key(token)) as client:
        client.suspend_player(player, forfeit=forfeit)
    say(f"{printable(player)} is suspended.")


@app.command()
def reinstate(player: PlayerId, server: ServerOption = None, token: TokenOption = None) -> None:
    """End a suspension."""
    with connect(server, _key(token)) as client:
        client.reinstate_player(player)
    say(f"{printable(player)} is reinstated.")
